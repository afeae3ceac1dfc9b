/* The first client that one would write, with the bug that one would write: it trusts one send to
 * take the whole request, and one recv to bring the whole reply. ../minimal.c mends both. */
#include <err.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc != 4)
        errx(2, "usage: first_try HOST PORT PATH");
    const char *host = argv[1], *port = argv[2], *path = argv[3];

    struct addrinfo *server, wanted = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    int error = getaddrinfo(host, port, &wanted, &server);
    if (error)
        errx(1, "%s", gai_strerror(error));

    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0)
        err(1, "socket");
    if (connect(fd, server->ai_addr, server->ai_addrlen) < 0)
        err(1, "connect");

    char request[2048], reply[4096] = "";
    size_t length = snprintf(request, sizeof request, "GET %s HTTP/1.0\r\nHost: %s:%s\r\n\r\n",
                             path, host, port);
    if (length >= sizeof request)
        errx(2, "the path is too long");
    if (send(fd, request, length, 0) < 0)
        err(1, "send");
    ssize_t size = recv(fd, reply, sizeof reply - 1, 0);
    if (size < 0)
        err(1, "recv");
    close(fd);

    char line[80] = ""; /* [ -~] stops at the first byte that is not printable */
    sscanf(reply, "%79[ -~]", line);
    printf("recv returned %zd, and the first line is \"%s\"\n", size, line);
    freeaddrinfo(server);
    return 0;
}

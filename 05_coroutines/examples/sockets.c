/* Both ends of a connection, as two tasks on one thread: the server answers a line in capitals. */
#include <ctype.h>
#include <err.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>

#include "aw_group.h"
#include "aw_socket.h"

static int server(void *listener) {
    int fd;
    int error = aw_accept(*(int *)listener, &fd);
    if (error)
        return error;
    char buffer[64], *line;
    size_t length;
    aw_lines lines = {.fd = fd, .buffer = buffer, .capacity = sizeof buffer};
    error = aw_read_line(&lines, &line, &length);
    if (!error && line) {
        printf("the server read \"%s\"\n", line);
        for (size_t i = 0; i < length; i++)
            line[i] = (char)toupper((unsigned char)line[i]);
        error = aw_send(fd, line, length, NULL);
    }
    aw_close(fd);
    return error;
}

static int client(void *address) {
    int fd;
    int error = aw_connect(address, sizeof(struct sockaddr_in), &fd);
    if (error)
        return error;
    error = aw_send(fd, "hello\n", 6, NULL);
    char reply[64];
    size_t size = 0;
    for (size_t received = 1; !error && received > 0; size += received)
        error = aw_recv(fd, reply + size, sizeof reply - size, &received);
    if (!error)
        printf("the client received \"%.*s\"\n", (int)size, reply);
    aw_close(fd);
    return error;
}

static int talk(void *unused) {
    (void)unused;
    /* Port 0 asks the kernel for a free one, and getsockname says which we got. */
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    int listener;
    int error = aw_listen((struct sockaddr *)&address, length, &listener);
    if (!error && getsockname(listener, (struct sockaddr *)&address, &length) < 0)
        error = -errno;
    if (!error)
        error = aw_gather((aw_call[]){{server, &listener, 0}, {client, &address, 0}}, 2);
    aw_close(listener);
    return error;
}

int main(void) {
    int error = aw_run(talk, NULL);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}

// Stage 01: one path after another. The program sleeps inside connect, send and recv until each
// can go on, so the time is the sum of the waits.
//
//     cc minimal.c -o minimal && ./minimal HOST PORT PATH...

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct fetch {
    const char *path;
    char request[2048];
    char reply[256]; // only its beginning
};

static const char *host, *port;
static struct addrinfo *server;
static int failures;

// Like every function here that can fail, returns 0 or a negative errno.
static int write_request(struct fetch *fetch) {
    size_t length = snprintf(fetch->request, sizeof fetch->request,
                             "GET %s HTTP/1.0\r\nHost: %s:%s\r\n\r\n", fetch->path, host, port);
    return length >= sizeof fetch->request || strpbrk(fetch->path, " \r\n") ? -EINVAL : 0;
}

static void keep_reply(struct fetch *fetch, const char *piece, int size) {
    size_t kept = strlen(fetch->reply);
    snprintf(fetch->reply + kept, sizeof fetch->reply - kept, "%.*s", size, piece);
}

static void report(const struct fetch *fetch, int error) {
    char status[80]; // [ -~] stops at the line's end, and at anything else that is not printable
    if (!error && strchr(fetch->reply, '\n') &&
        sscanf(fetch->reply, "HTTP/%79[ -~]", status) == 1) {
        printf("%s: HTTP/%s\n", fetch->path, status);
    } else {
        fprintf(stderr, "%s: %s\n", fetch->path, error ? strerror(-error) : "no status line");
        failures++;
    }
}

static int download(int fd, struct fetch *fetch) {
    if (connect(fd, server->ai_addr, server->ai_addrlen) < 0)
        return -errno;
    for (const char *unsent = fetch->request; *unsent;) { // send may take only a part
        ssize_t size = send(fd, unsent, strlen(unsent), MSG_NOSIGNAL);
        if (size < 0)
            return -errno;
        unsent += size;
    }
    for (;;) { // the reply comes in pieces, and ends when the server closes
        char piece[4096];
        ssize_t size = recv(fd, piece, sizeof piece, 0);
        if (size <= 0)
            return size < 0 ? -errno : 0;
        keep_reply(fetch, piece, size);
    }
}

static int fetch_one(struct fetch *fetch) {
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0)
        return -errno;
    int error = write_request(fetch);
    if (!error)
        error = download(fd, fetch);
    close(fd);
    return error;
}

static void fetch_all(char **paths) {
    for (int i = 0; paths[i]; i++) {
        struct fetch fetch = {.path = paths[i]};
        report(&fetch, fetch_one(&fetch));
    }
}

int main(int argc, char **argv) {
    if (argc < 4 || strtol(argv[2], NULL, 10) > 65535) {
        fputs("usage: minimal HOST PORT PATH...\n", stderr);
        return 2;
    }
    host = argv[1];
    port = argv[2];
    struct addrinfo wanted = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    int error = getaddrinfo(host, port, &wanted, &server);
    if (error) {
        fprintf(stderr, "%s port %s: %s\n", host, port, gai_strerror(error));
        return 1;
    }
    fetch_all(argv + 3);
    freeaddrinfo(server);
    return failures > 0;
}

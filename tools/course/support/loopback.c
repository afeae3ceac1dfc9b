#include "fixtures.h"

#include <errno.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "harness.h"

static struct sockaddr_in loopback(int port) {
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

int loopback_bind(int *port) {
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, size) ||
        getsockname(fd, (struct sockaddr *)&address, &size))
        check_fail("cannot bind a port: %s", strerror(errno));
    *port = ntohs(address.sin_port);
    return fd;
}

int loopback_connect(int port) {
    struct sockaddr_in address = loopback(port);
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address))
        check_fail("cannot connect to port %d: %s", port, strerror(errno));
    return fd;
}

char *loopback_exchange(int port, const char *request, size_t *size) {
    int fd = loopback_connect(port);
    send(fd, request, strlen(request), MSG_NOSIGNAL);
    char *reply, piece[16384];
    size_t total;
    FILE *stream = open_memstream(&reply, &total);
    for (ssize_t got; (got = recv(fd, piece, sizeof piece, 0)) > 0;)
        fwrite(piece, 1, got, stream);
    fclose(stream);
    close(fd);
    at_test_end(free, reply);
    if (size)
        *size = total;
    return reply;
}

/* Reads a request's headers, and returns the script for it or NULL. */
static const struct script *next_script(int fd, const struct script *scripts, size_t count) {
    char head[16384] = "";
    for (size_t size = 0; !strstr(head, "\r\n\r\n");) {
        ssize_t got = recv(fd, head + size, sizeof head - 1 - size, 0);
        if (got <= 0)
            return NULL;
        size += got;
    }
    char *rest = head;
    strsep(&rest, " ");
    const char *path = strsep(&rest, " ");
    for (size_t i = 0; path && i < count; i++)
        if (!scripts[i].path || strcmp(scripts[i].path, path) == 0)
            return &scripts[i];
    return NULL;
}

static _Noreturn void serve_scripts(int fd, const struct script *scripts, size_t count) {
    for (const struct script *script; (script = next_script(fd, scripts, count));) {
        send(fd, script->reply, script->size ? script->size : strlen(script->reply), MSG_NOSIGNAL);
        if (!script->keep_open)
            break;
    }
    _exit(0);
}

static pid_t fork_tied_child(void) {
    pid_t pid = fork();
    if (pid == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    return pid;
}

struct test_server script_start(const struct script *scripts, size_t count) {
    int port, listener = loopback_bind(&port);
    REQUIRE(listen(listener, SOMAXCONN) == 0, "cannot listen: %s", strerror(errno));
    pid_t pid = fork_tied_child();
    if (pid == 0) {
        /* Keep none of the test's descriptors, or its closing one would have no effect. */
        dup2(listener, STDIN_FILENO);
        closefrom(STDOUT_FILENO);
        signal(SIGCHLD, SIG_IGN);
        for (int fd; (fd = accept(STDIN_FILENO, NULL, NULL)) >= 0; close(fd))
            if (fork_tied_child() == 0)
                serve_scripts(fd, scripts, count);
        _exit(1);
    }
    REQUIRE(pid > 0, "cannot fork: %s", strerror(errno));
    close(listener);
    return (struct test_server){.url = textf("http://127.0.0.1:%d", port), .port = port};
}

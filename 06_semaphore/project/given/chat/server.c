#include "server.h"

#include <err.h>
#include <getopt.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "descriptors.h"
#include "interrupt.h"
#include "text.h"

/* A stack and its guard are two mappings, of the 65,530 that Linux allows by default. */
enum { MAX_STACKS = 20000 };

/* Left to itself, the kernel would keep megabytes for each client that does not read. */
enum { SEND_BUFFER_SIZE = 32 * 1024 };

static const char usage[] = "usage: chat [--timeout SECONDS] [PORT]\n"
                            "The defaults are 15 seconds and port 8000. Port 0 is any free one.";

/* The sockets that it accepts inherit its options, though not SOCK_NONBLOCK. */
static int listen_on_loopback(size_t port) {
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    socklen_t length = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_SIZE}, sizeof(int)) ||
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) ||
        bind(fd, (struct sockaddr *)&address, length) || listen(fd, SOMAXCONN) ||
        getsockname(fd, (struct sockaddr *)&address, &length))
        err(1, "cannot listen on port %zu", port);
    printf("listening on http://127.0.0.1:%d/\n", ntohs(address.sin_port));
    fflush(stdout);
    return fd;
}

void server_open(struct server *server, int argc, char **argv) {
    static const struct option options[] = {{"timeout", required_argument, NULL, 't'}, {0}};
    size_t port = 8000;
    server->timeout = 15;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        if (option != 't' || text_to_number(optarg, 0.001, 1e6, &server->timeout))
            errx(2, "%s", usage);
    if (argc - optind > 1 || (argv[optind] && text_to_count(argv[optind], 0, 65535, &port)))
        errx(2, "%s", usage);

    interrupt_init();
    if (interrupt_catch(SIGINT))
        err(1, "cannot catch Ctrl-C");
    descriptors_raise_limit();
    server->max_clients = MIN(descriptors_available(), MAX_STACKS);
    server->listener = listen_on_loopback(port);
}

int server_close(struct server *server, int error) {
    close(server->listener);
    if (!interrupted())
        warnx("the server has stopped: %s", strerror(-error));
    return 1;
}

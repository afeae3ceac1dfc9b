/* Level-triggered beside edge-triggered: twelve bytes arrive, and we read four at each report. */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

static void read_slowly(const char *name, uint32_t events) {
    int ends[2], epoll = epoll_create1(0);
    if (epoll < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) < 0)
        err(1, "cannot set up");
    struct epoll_event event = {.events = events};
    if (epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &event) < 0)
        err(1, "epoll_ctl");

    printf("%s:", name);
    if (send(ends[1], "abcdefghijkl", 12, 0) != 12)
        err(1, "send");
    while (epoll_wait(epoll, &event, 1, 100) == 1) { /* until 100 ms pass with no report */
        char piece[4];
        ssize_t size = recv(ends[0], piece, sizeof piece, 0);
        if (size < 0)
            err(1, "recv");
        printf(" %.*s", (int)size, piece);
    }
    putchar('\n');

    close(ends[0]);
    close(ends[1]);
    close(epoll);
}

int main(void) {
    read_slowly("level", EPOLLIN);
    read_slowly("edge", EPOLLIN | EPOLLET);
    return 0;
}

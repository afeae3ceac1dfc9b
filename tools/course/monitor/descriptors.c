/* The descriptors that the reader's code opens: each must be closed, and only once. */
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "internal.h"

enum { MAX_DESCRIPTORS = 1 << 16 }; /* higher ones are not followed */

static struct descriptor {
    enum { UNKNOWN, OPEN, CLOSED } state;
    ino_t inode;                /* which tells if other code has closed it and reused the number */
    struct backtrace backtrace; /* of the last open or close */
} * descriptors;
static int highest = -1;

__attribute__((constructor(101))) static void make_table(void) {
    descriptors = monitor_reserve(MAX_DESCRIPTORS * sizeof *descriptors);
}

static ino_t inode_of(int fd) {
    struct stat status;
    return fstat(fd, &status) == 0 ? status.st_ino : 0;
}

static int opened(int fd) {
    if (fd >= 0 && fd < MAX_DESCRIPTORS) {
        descriptors[fd] = (struct descriptor){OPEN, inode_of(fd), monitor_backtrace()};
        highest = fd > highest ? fd : highest;
        monitor_event();
    }
    return fd;
}

static int opened_pair(int result, const int fds[2]) {
    if (result == 0) {
        opened(fds[0]);
        opened(fds[1]);
    }
    return result;
}

int monitored_socket(int family, int type, int protocol) {
    monitor_call("socket(%s)", type & SOCK_NONBLOCK ? "SOCK_NONBLOCK" : "");
    int fd = opened(socket(family, type, protocol));
    if (fd >= 0 && getenv("MONITOR_SMALL_BUFFERS")) /* so a long request takes several sends */
        setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){4096}, sizeof(int));
    return monitor_return(fd);
}

int monitored_accept4(int listener, struct sockaddr *address, socklen_t *length, int flags) {
    monitor_call("accept(%d)", listener);
    return monitor_return(opened(accept4(listener, address, length, flags)));
}

int monitored_accept(int listener, struct sockaddr *address, socklen_t *length) {
    return monitored_accept4(listener, address, length, 0);
}

int monitored_epoll_create1(int flags) {
    monitor_call("epoll_create1()");
    return monitor_return(opened(epoll_create1(flags)));
}

int monitored_epoll_create(int size) {
    monitor_call("epoll_create()");
    return monitor_return(opened(epoll_create(size)));
}

int monitored_eventfd(unsigned count, int flags) {
    monitor_call("eventfd()");
    return monitor_return(opened(eventfd(count, flags)));
}

int monitored_timerfd_create(int clock, int flags) {
    monitor_call("timerfd_create()");
    return monitor_return(opened(timerfd_create(clock, flags)));
}

int monitored_dup(int fd) {
    monitor_call("dup(%d)", fd);
    return monitor_return(opened(dup(fd)));
}

int monitored_pipe2(int fds[2], int flags) {
    monitor_call("pipe()");
    return monitor_return(opened_pair(pipe2(fds, flags), fds));
}

int monitored_pipe(int fds[2]) {
    return monitored_pipe2(fds, 0);
}

static _Noreturn void fail_close(int fd, const struct descriptor *descriptor) {
    monitor_begin();
    monitor_print("It closed descriptor %d, which is not open.\nThe kernel gives a free number to "
                  "the next socket, so a second close can cut off another.\n",
                  fd);
    if (descriptor->state == CLOSED) {
        monitor_print("\nIt was closed already, at:\n");
        monitor_print_backtrace(&descriptor->backtrace);
    }
    struct backtrace backtrace = monitor_backtrace();
    monitor_print_running(&backtrace);
    monitor_end();
}

int monitored_close(int fd) {
    monitor_check_unwatched(fd);
    monitor_call("close(%d)", fd);
    int result = monitor_return(close(fd));
    if (fd < 0 || fd >= MAX_DESCRIPTORS) /* -1 is the usual way to say "none" */
        return result;
    if (result < 0 && errno == EBADF)
        fail_close(fd, &descriptors[fd]);
    descriptors[fd] = (struct descriptor){.state = CLOSED, .backtrace = monitor_backtrace()};
    monitor_event();
    return result;
}

void monitor_check_descriptors(int spared) {
    int count = 0, first = 0;
    for (int fd = 0; fd <= highest; fd++) {
        struct stat status;
        if (descriptors[fd].state != OPEN || fstat(fd, &status) < 0 ||
            status.st_ino != descriptors[fd].inode || (!S_ISSOCK(status.st_mode) && spared-- > 0))
            continue;
        if (count++ == 0)
            first = fd;
    }
    if (!count)
        return;
    monitor_begin();
    monitor_print(
        "It leaks descriptors: %d %s still open at the end.\n"
        "Close each on every path, the failing ones too.\n\nDescriptor %d was opened at:\n",
        count, count > 1 ? "are" : "is", first);
    monitor_print_backtrace(&descriptors[first].backtrace);
    monitor_end();
}

/* The reader's system calls that wait or move bytes. interpose.sh turns each call of NAME in their
 * files into one of monitored_NAME. The last few are kept for the report of a hang. */
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <unistd.h>

#include "internal.h"

enum { CALLS_KEPT = 4, RESULT_SIZE = 32 };

static struct call {
    char text[80], result[RESULT_SIZE]; /* no result until it has returned */
    long repeats;
} calls[CALLS_KEPT], current;
static unsigned long call_count;

static struct call *last_call(void) {
    return &calls[(call_count - 1) % CALLS_KEPT];
}

void monitor_call(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current.text, sizeof current.text, format, arguments);
    va_end(arguments);
    current.result[0] = '\0';
    monitor_trace("call", monitor_running, "%s", current.text);
}

const char *monitor_trace_result(long result) {
    static char text[RESULT_SIZE];
    int saved = errno;
    if (result < 0)
        snprintf(text, sizeof text, "-1 %s", strerrorname_np(saved));
    else
        snprintf(text, sizeof text, result >> 32 ? "%#lx" : "%ld", result);
    monitor_trace("return", monitor_running, "%s", text);
    errno = saved;
    return text;
}

long monitor_return(long result) {
    memcpy(current.result, monitor_trace_result(result), RESULT_SIZE);
    monitor_pulse->timeout = 0;
    struct call *last = last_call();
    if (strcmp(last->text, current.text) == 0 && strcmp(last->result, current.result) == 0)
        last->repeats++;
    else
        calls[call_count++ % CALLS_KEPT] = current;
    return result;
}

void monitor_print_calls(void) {
    if (*current.text)
        monitor_print("\nIts last system calls:\n");
    for (unsigned long i = call_count > CALLS_KEPT ? call_count - CALLS_KEPT : 0; i < call_count;
         i++) {
        const struct call *call = &calls[i % CALLS_KEPT];
        monitor_print("    %s = %s", call->text, call->result);
        monitor_print(call->repeats ? ", %ld times\n" : "\n", call->repeats + 1);
    }
    if (*current.text && !*current.result)
        monitor_print("    %s, which has not returned\n", current.text);
}

static ssize_t moved(ssize_t count) {
    if (count > 0)
        monitor_event();
    return monitor_return(count);
}

ssize_t monitored_recv(int fd, void *buffer, size_t size, int flags) {
    monitor_call("recv(%d, %zu bytes%s)", fd, size, flags & MSG_PEEK ? ", MSG_PEEK" : "");
    ssize_t count = recv(fd, buffer, size, flags);
    return flags & MSG_PEEK ? monitor_return(count) : moved(count);
}

ssize_t monitored_send(int fd, const void *data, size_t size, int flags) {
    monitor_call("send(%d, %zu bytes)", fd, size);
    return moved(send(fd, data, size, flags));
}

ssize_t monitored_read(int fd, void *buffer, size_t size) {
    monitor_call("read(%d, %zu bytes)", fd, size);
    return moved(read(fd, buffer, size));
}

ssize_t monitored_write(int fd, const void *data, size_t size) {
    monitor_call("write(%d, %zu bytes)", fd, size);
    return moved(write(fd, data, size));
}

int monitored_connect(int fd, const struct sockaddr *address, socklen_t length) {
    monitor_call("connect(%d)", fd);
    return monitor_return(connect(fd, address, length));
}

int monitored_epoll_ctl(int epoll, int operation, int fd, struct epoll_event *event) {
    static const char *const interests[] = {"", ", EPOLLIN", ", EPOLLOUT", ", EPOLLIN | EPOLLOUT"};
    unsigned events = event && operation != EPOLL_CTL_DEL ? event->events : 0;
    monitor_call("epoll_ctl(%d, %s, %d%s)", epoll,
                 operation == EPOLL_CTL_ADD   ? "ADD"
                 : operation == EPOLL_CTL_MOD ? "MOD"
                                              : "DEL",
                 fd, interests[!!(events & EPOLLIN) + 2 * !!(events & EPOLLOUT)]);
    return monitor_return(epoll_ctl(epoll, operation, fd, event));
}

/* ---- The calls in which a loop sleeps ---- */

static void begin_wait(const char *name, long first, double milliseconds) {
    monitor_activity.waits++;
    if (milliseconds < 0)
        monitor_call("%s(%ld, no timeout)", name, first);
    else
        monitor_call("%s(%ld, timeout %.0f ms)", name, first, milliseconds);
    /* The same wait over and over is polling, and says nothing about when anything is due. */
    bool is_repeat = strcmp(last_call()->text, current.text) == 0;
    monitor_pulse->timeout = is_repeat || milliseconds < 0 ? 0 : milliseconds / 1000;
}

static double milliseconds_of(const struct timespec *time) {
    return time ? time->tv_sec * 1e3 + time->tv_nsec / 1e6 : -1;
}

int monitored_epoll_wait(int epoll, struct epoll_event *events, int capacity, int timeout) {
    begin_wait("epoll_wait", epoll, timeout);
    return monitor_return(epoll_wait(epoll, events, capacity, timeout));
}

int monitored_poll(struct pollfd *fds, nfds_t count, int timeout) {
    begin_wait("poll", count, timeout);
    return monitor_return(poll(fds, count, timeout));
}

int monitored_ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                    const sigset_t *mask) {
    begin_wait("ppoll", count, milliseconds_of(timeout));
    return monitor_return(ppoll(fds, count, timeout, mask));
}

int monitored_select(int count, fd_set *readable, fd_set *writable, fd_set *failed,
                     struct timeval *timeout) {
    begin_wait("select", count, timeout ? timeout->tv_sec * 1e3 + timeout->tv_usec / 1e3 : -1);
    return monitor_return(select(count, readable, writable, failed, timeout));
}

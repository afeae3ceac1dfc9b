/* Another right answer, which the checks must accept: poll, and timers in a sorted list. */
#include <math.h>
#include <poll.h>
#include <stdlib.h>

#include "aw_loop.h"
#include "clock.h"

enum { MAX_DESCRIPTORS = 1 << 16 };

struct aw_loop {
    struct pollfd wanted[MAX_DESCRIPTORS];
    aw_ready_fn *ready[MAX_DESCRIPTORS];
    void *arg[MAX_DESCRIPTORS];
    int end, watching;
    aw_timer *timers;
    long turn;
    double virtual_now; /* 0 on the real clock */
};

int aw_loop_create(aw_loop **loop) {
    return (*loop = calloc(1, sizeof **loop)) ? 0 : -ENOMEM;
}

void aw_loop_destroy(aw_loop *loop) {
    free(loop);
}

int aw_watch(aw_loop *loop, int fd, unsigned events, aw_ready_fn *ready, void *arg) {
    while (loop->end <= fd)
        loop->wanted[loop->end++].fd = -1;
    loop->watching += loop->wanted[fd].fd < 0;
    loop->wanted[fd].fd = fd;
    loop->wanted[fd].events = (events & AW_READ ? POLLIN : 0) | (events & AW_WRITE ? POLLOUT : 0);
    loop->ready[fd] = ready;
    loop->arg[fd] = arg;
    return 0;
}

void aw_unwatch(aw_loop *loop, int fd) {
    if (fd >= 0 && fd < loop->end && loop->wanted[fd].fd >= 0) {
        loop->wanted[fd] = (struct pollfd){.fd = -1};
        loop->watching--;
    }
}

double aw_loop_now(const aw_loop *loop) {
    return loop->virtual_now ? loop->virtual_now : clock_now();
}

void aw_loop_use_virtual_clock(aw_loop *loop) {
    loop->virtual_now = clock_now();
}

void aw_timer_stop(aw_loop *loop, aw_timer *timer) {
    for (aw_timer **link = &loop->timers; *link; link = &(*link)->next) {
        if (*link == timer) {
            *link = timer->next;
            return;
        }
    }
}

int aw_timer_start(aw_loop *loop, aw_timer *timer, double seconds, aw_callback *fire, void *arg) {
    if (timer->fire)
        aw_timer_stop(loop, timer);
    if (seconds == INFINITY)
        return 0;
    double when = aw_loop_now(loop) + fmax(seconds, 0);
    aw_timer **link = &loop->timers;
    while (*link && (*link)->when <= when)
        link = &(*link)->next;
    *timer = (aw_timer){fire, arg, when, loop->turn, *link};
    *link = timer;
    return 0;
}

bool aw_loop_pending(const aw_loop *loop) {
    return loop->watching || loop->timers;
}

int aw_loop_turn(aw_loop *loop, bool may_sleep) {
    int timeout = may_sleep ? -1 : 0;
    if (may_sleep && loop->timers)
        timeout = loop->virtual_now ? 0 : clock_milliseconds(loop->timers->when - clock_now());
    int count = poll(loop->wanted, loop->end, timeout);
    if (count < 0)
        return errno == EINTR ? 0 : -errno;
    if (count == 0 && may_sleep && loop->virtual_now && loop->timers)
        loop->virtual_now = loop->timers->when;
    loop->turn++;
    for (int fd = 0; fd < loop->end; fd++) {
        struct pollfd entry = loop->wanted[fd];
        int ready = entry.revents & (POLLHUP | POLLERR) ? entry.events : entry.revents;
        if (ready)
            loop->ready[fd](loop->arg[fd],
                            (ready & POLLIN ? AW_READ : 0) | (ready & POLLOUT ? AW_WRITE : 0));
    }
    for (aw_timer *timer;
         (timer = loop->timers) && timer->when <= aw_loop_now(loop) && timer->turn < loop->turn;) {
        loop->timers = timer->next;
        timer->fire(timer->arg);
    }
    return 0;
}

int aw_loop_run(aw_loop *loop) {
    int error = 0;
    while (!error && aw_loop_pending(loop))
        error = aw_loop_turn(loop, true);
    return error;
}

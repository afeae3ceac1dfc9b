/* The event loop, on level-triggered epoll and a heap of timers. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "aw_loop.h"
#include "clock.h"
#include "heap.h"

enum { EVENTS_PER_TURN = 256 };

struct watch {
    unsigned events; /* 0 if the descriptor is not watched */
    aw_ready_fn *ready;
    void *arg;
};

struct aw_loop {
    int epoll;
    struct watch *watches; /* indexed by descriptor */
    int capacity;          /* of that table */
    int watching;          /* how many of its entries are in use */
    struct heap timers;
    unsigned long long timers_started;
    bool virtual_clock;
    double virtual_now;
};

int aw_loop_create(aw_loop **loop) {
    int epoll = epoll_create1(EPOLL_CLOEXEC);
    if (epoll < 0)
        return -errno;
    *loop = malloc(sizeof **loop);
    if (!*loop) {
        close(epoll);
        return -ENOMEM;
    }
    **loop = (aw_loop){.epoll = epoll};
    return 0;
}

void aw_loop_destroy(aw_loop *loop) {
    close(loop->epoll);
    free(loop->watches);
    free(loop->timers.at);
    free(loop);
}

/* Grows the table to hold `fd`. That moves it, so nobody may keep a pointer into it. */
static int grow_table(aw_loop *loop, int fd) {
    int capacity = 2 * fd + 16;
    struct watch *watches = reallocarray(loop->watches, capacity, sizeof *watches);
    if (!watches)
        return -ENOMEM;
    memset(watches + loop->capacity, 0, (capacity - loop->capacity) * sizeof *watches);
    loop->watches = watches;
    loop->capacity = capacity;
    return 0;
}

int aw_watch(aw_loop *loop, int fd, unsigned events, aw_ready_fn *ready, void *arg) {
    if (fd < 0)
        return -EBADF;
    if (fd >= loop->capacity && grow_table(loop, fd) < 0)
        return -ENOMEM;
    struct watch *watch = &loop->watches[fd];
    if (events != watch->events) { /* a new callback is no business of the kernel's */
        struct epoll_event event = {.data.fd = fd};
        event.events = (events & AW_READ ? EPOLLIN : 0) | (events & AW_WRITE ? EPOLLOUT : 0);
        if (epoll_ctl(loop->epoll, watch->events ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, fd, &event) < 0)
            return -errno;
    }
    if (!watch->events)
        loop->watching++;
    *watch = (struct watch){events, ready, arg};
    return 0;
}

void aw_unwatch(aw_loop *loop, int fd) {
    if (fd < 0 || fd >= loop->capacity || !loop->watches[fd].events)
        return;
    epoll_ctl(loop->epoll, EPOLL_CTL_DEL, fd, NULL);
    loop->watches[fd].events = 0;
    loop->watching--;
}

/* The watch is looked up only now, since an earlier callback may have changed or removed it. */
static void dispatch(aw_loop *loop, struct epoll_event event) {
    struct watch watch = loop->watches[event.data.fd];
    unsigned ready = (event.events & (EPOLLIN | EPOLLHUP | EPOLLERR) ? AW_READ : 0) |
                     (event.events & (EPOLLOUT | EPOLLHUP | EPOLLERR) ? AW_WRITE : 0);
    if (ready & watch.events)
        watch.ready(watch.arg, ready & watch.events);
}

double aw_loop_now(const aw_loop *loop) {
    return loop->virtual_clock ? loop->virtual_now : clock_now();
}

void aw_loop_use_virtual_clock(aw_loop *loop) {
    loop->virtual_clock = true;
}

int aw_timer_start(aw_loop *loop, aw_timer *timer, double seconds, aw_callback *fire, void *arg) {
    aw_timer_stop(loop, timer);
    if (seconds == INFINITY)
        return 0;
    timer->fire = fire;
    timer->arg = arg;
    timer->when = aw_loop_now(loop) + (seconds > 0 ? seconds : 0);
    timer->order = loop->timers_started++;
    return heap_add(&loop->timers, timer);
}

void aw_timer_stop(aw_loop *loop, aw_timer *timer) {
    if (timer->position)
        heap_remove(&loop->timers, timer);
}

/* A timer that is started from here waits for the next turn, or it could starve the sockets. */
static void fire_timers(aw_loop *loop) {
    double now = aw_loop_now(loop);
    unsigned long long started = loop->timers_started;
    aw_timer *timer;
    while ((timer = heap_first(&loop->timers)) && timer->when <= now && timer->order < started) {
        heap_remove(&loop->timers, timer);
        timer->fire(timer->arg);
    }
}

bool aw_loop_pending(const aw_loop *loop) {
    return loop->watching > 0 || loop->timers.count > 0;
}

/* How long epoll_wait may sleep, in milliseconds, where -1 is for ever. */
static int timeout_until(const aw_loop *loop, const aw_timer *next) {
    if (!next)
        return -1;
    return loop->virtual_clock ? 0 : clock_milliseconds(next->when - clock_now());
}

int aw_loop_turn(aw_loop *loop, bool may_sleep) {
    const aw_timer *next = heap_first(&loop->timers);
    int timeout = may_sleep ? timeout_until(loop, next) : 0;
    struct epoll_event events[EVENTS_PER_TURN];
    int count = epoll_wait(loop->epoll, events, EVENTS_PER_TURN, timeout);
    if (count < 0 && errno != EINTR)
        return -errno;
    if (loop->virtual_clock && may_sleep && next && count == 0)
        loop->virtual_now = next->when; /* in place of the sleep */
    for (int i = 0; i < count; i++)
        dispatch(loop, events[i]);
    fire_timers(loop);
    return 0;
}

int aw_loop_run(aw_loop *loop) {
    int error = 0;
    while (!error && aw_loop_pending(loop))
        error = aw_loop_turn(loop, true);
    return error;
}

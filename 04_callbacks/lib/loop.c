#include "aw_loop.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "timer_heap.h"

enum { EVENTS_PER_TURN = 1024 };

typedef struct {
    aw_ready_fn *ready; /* NULL when the descriptor is not watched */
    void *arg;
    unsigned events;
    /* A callback may close a descriptor and get the same number again while events for the old one
     * are still in hand. Each event carries the generation that it was meant for. */
    uint32_t generation;
} watch;

struct aw_loop {
    int epoll_fd;
    watch *watches; /* indexed by descriptor */
    size_t watch_capacity, watch_count;
    size_t holds; /* aw_loop_hold, and the watches that are not AW_BACKGROUND */
    aw_timer_heap timers;
    bool stopping;

    bool virtual_clock;
    double virtual_now;
    size_t clock_pins;

    struct epoll_event events[EVENTS_PER_TURN];
};

int aw_loop_create(aw_loop **loop) {
    *loop = calloc(1, sizeof **loop);
    if (!*loop)
        return -ENOMEM;
    (*loop)->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if ((*loop)->epoll_fd >= 0)
        return 0;
    int error = -errno;
    free(*loop);
    *loop = NULL;
    return error;
}

void aw_loop_destroy(aw_loop *loop) {
    if (!loop)
        return;
    close(loop->epoll_fd);
    free(loop->watches);
    free(loop->timers.entries);
    free(loop);
}

double aw_loop_now(const aw_loop *loop) {
    if (loop->virtual_clock)
        return loop->virtual_now;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void aw_loop_use_virtual_clock(aw_loop *loop) {
    loop->virtual_clock = true;
}

bool aw_loop_is_virtual(const aw_loop *loop) {
    return loop->virtual_clock;
}

void aw_loop_pin_clock(aw_loop *loop) {
    loop->clock_pins++;
}

void aw_loop_unpin_clock(aw_loop *loop) {
    loop->clock_pins--;
}

void aw_loop_hold(aw_loop *loop) {
    loop->holds++;
}

void aw_loop_release(aw_loop *loop) {
    loop->holds--;
}

bool aw_loop_pending(const aw_loop *loop) {
    return loop->holds > 0 || loop->timers.count > 0;
}

static int make_room_for(aw_loop *loop, int fd) {
    size_t old_capacity = loop->watch_capacity;
    if ((size_t)fd < old_capacity)
        return 0;
    size_t capacity = 2 * (size_t)fd + 16;
    watch *watches = realloc(loop->watches, capacity * sizeof *watches);
    if (!watches)
        return -ENOMEM;
    memset(watches + old_capacity, 0, (capacity - old_capacity) * sizeof *watches);
    loop->watches = watches;
    loop->watch_capacity = capacity;
    return 0;
}

static int update_epoll(aw_loop *loop, int operation, int fd, unsigned events) {
    struct epoll_event event = {
        .events = (events & AW_READ ? EPOLLIN | EPOLLRDHUP : 0) |
                  (events & AW_WRITE ? EPOLLOUT : 0) | (events & AW_EDGE ? EPOLLET : 0) |
                  (events & AW_URGENT ? EPOLLPRI : 0),
        .data.u64 = (uint64_t)loop->watches[fd].generation << 32 | (uint32_t)fd,
    };
    return epoll_ctl(loop->epoll_fd, operation, fd, &event) < 0 ? -errno : 0;
}

/* `reason` is what to tell a watch that has asked for AW_REMOVED, or 0. */
static void forget(aw_loop *loop, watch *slot, unsigned reason) {
    watch old = *slot;
    loop->watch_count--;
    loop->holds -= !(old.events & AW_BACKGROUND);
    slot->ready = NULL;
    if (reason && old.events & AW_REMOVED)
        old.ready(old.arg, reason);
}

int aw_watch(aw_loop *loop, int fd, unsigned events, aw_ready_fn *ready, void *arg) {
    if (fd < 0)
        return -EBADF;
    if (!ready || !(events & (AW_READ | AW_WRITE)))
        return -EINVAL;
    int error = make_room_for(loop, fd);
    if (error)
        return error;

    watch *slot = &loop->watches[fd];
    if (slot->ready) {
        error = update_epoll(loop, EPOLL_CTL_MOD, fd, events);
        /* The kernel forgets a descriptor when it closes. The number may be another's by now. */
        if (error == -ENOENT || error == -EBADF || error == -EPERM)
            forget(loop, slot, AW_REMOVED | AW_HANGUP);
    }
    if (!slot->ready) {
        slot->generation++;
        error = update_epoll(loop, EPOLL_CTL_ADD, fd, events);
        if (error == -EEXIST) /* see aw_unwatch */
            error = update_epoll(loop, EPOLL_CTL_MOD, fd, events);
    }
    if (error)
        return error;

    if (slot->ready)
        forget(loop, slot, slot->ready == ready && slot->arg == arg ? 0 : AW_REMOVED);
    *slot = (watch){ready, arg, events, slot->generation};
    loop->watch_count++;
    loop->holds += !(events & AW_BACKGROUND);
    return 0;
}

bool aw_is_watched(const aw_loop *loop, int fd) {
    return (size_t)fd < loop->watch_capacity && loop->watches[fd].ready;
}

void aw_unwatch(aw_loop *loop, int fd) {
    if (!aw_is_watched(loop, fd))
        return;
    /* An edge-triggered watch cannot keep the loop awake, so we leave it for the close to remove.
     *
     * If fd is closed already this fails, harmlessly, even when the number is another thread's by
     * now. ThreadSanitizer would call that a race if it saw it in libc's epoll_ctl. */
    if (!(loop->watches[fd].events & AW_EDGE))
        syscall(SYS_epoll_ctl, loop->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
    forget(loop, &loop->watches[fd], AW_REMOVED);
}

int aw_timer_start(aw_loop *loop, aw_timer *timer, double seconds, aw_callback *fire, void *arg) {
    if (isnan(seconds))
        return -EINVAL;
    aw_timer_stop(loop, timer);
    if (seconds == INFINITY)
        return 0;
    timer->fire = fire;
    timer->arg = arg;
    return aw_heap_add(&loop->timers, timer, aw_loop_now(loop) + (seconds > 0 ? seconds : 0));
}

void aw_timer_stop(aw_loop *loop, aw_timer *timer) {
    if (timer->position)
        aw_heap_remove(&loop->timers, timer);
}

/* How long the kernel may keep us: until the next timer, or for ever (-1) if there is none. */
static int milliseconds_to_sleep(const aw_loop *loop) {
    const aw_heap_entry *next = aw_heap_top(&loop->timers);
    if (!next)
        return -1;
    double milliseconds = (next->deadline - aw_loop_now(loop)) * 1000;
    if (milliseconds <= 0)
        return 0;
    if (loop->virtual_clock)
        return loop->clock_pins ? -1 : 0;
    /* Rounding down would wake us early, to spin through the last fraction. */
    return milliseconds < INT_MAX ? (int)milliseconds + 1 : INT_MAX;
}

static void dispatch(aw_loop *loop, const struct epoll_event *event) {
    const watch *slot = &loop->watches[(uint32_t)event->data.u64];
    if (!slot->ready || slot->generation != event->data.u64 >> 32)
        return;
    unsigned events =
        (event->events & EPOLLIN ? AW_READ : 0) | (event->events & EPOLLOUT ? AW_WRITE : 0);
    if (event->events & (EPOLLERR | EPOLLHUP))
        events = AW_READ | AW_WRITE;
    events &= slot->events;
    if (!events)
        return;
    if (event->events & (EPOLLERR | EPOLLHUP | EPOLLRDHUP))
        events |= AW_HANGUP;
    if (event->events & EPOLLPRI)
        events |= AW_URGENT;
    slot->ready(slot->arg, events);
}

static void fire_timers(aw_loop *loop) {
    if (!loop->timers.count)
        return;
    /* A timer that these callbacks start waits for the next turn, or one that restarts itself at
     * once would keep us here for ever. */
    uint64_t first_new = loop->timers.next_sequence;
    double now = aw_loop_now(loop);
    const aw_heap_entry *next;
    while ((next = aw_heap_top(&loop->timers)) && next->deadline <= now &&
           next->sequence < first_new) {
        aw_timer *timer = next->timer;
        aw_heap_remove(&loop->timers, timer);
        timer->fire(timer->arg);
    }
}

static void skip_to_next_timer(aw_loop *loop) {
    const aw_heap_entry *next = aw_heap_top(&loop->timers);
    if (next && !loop->clock_pins)
        loop->virtual_now = next->deadline;
}

int aw_loop_turn(aw_loop *loop, bool may_sleep) {
    int timeout = may_sleep ? milliseconds_to_sleep(loop) : 0;
    int count = 0;
    if (timeout != 0 || loop->watch_count > 0)
        count = epoll_wait(loop->epoll_fd, loop->events, EVENTS_PER_TURN, timeout);
    if (count < 0 && errno != EINTR)
        return -errno;

    for (int i = 0; i < count; i++)
        dispatch(loop, &loop->events[i]);
    if (loop->virtual_clock && may_sleep && count == 0)
        skip_to_next_timer(loop);
    fire_timers(loop);
    return 0;
}

int aw_loop_run(aw_loop *loop) {
    int error = 0;
    while (!error && !loop->stopping && aw_loop_pending(loop))
        error = aw_loop_turn(loop, true);
    loop->stopping = false;
    return error;
}

void aw_loop_stop(aw_loop *loop) {
    loop->stopping = true;
}

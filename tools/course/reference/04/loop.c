/* The event loop, on level-triggered epoll. */
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "aw_loop.h"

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

bool aw_loop_pending(const aw_loop *loop) {
    return loop->watching > 0;
}

int aw_loop_turn(aw_loop *loop, bool may_sleep) {
    struct epoll_event events[EVENTS_PER_TURN];
    int count = epoll_wait(loop->epoll, events, EVENTS_PER_TURN, may_sleep ? -1 : 0);
    if (count < 0 && errno != EINTR)
        return -errno;
    for (int i = 0; i < count; i++)
        dispatch(loop, events[i]);
    return 0;
}

int aw_loop_run(aw_loop *loop) {
    int error = 0;
    while (!error && aw_loop_pending(loop))
        error = aw_loop_turn(loop, true);
    return error;
}

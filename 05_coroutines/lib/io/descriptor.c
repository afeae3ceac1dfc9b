/* A descriptor's watch stays in place between waits. But epoll drops it in silence when anyone
 * closes the descriptor, and a task that waited on the number's next holder would never wake.
 *
 * Watching it again finds that out, for one system call: a check. Every wait begins with one,
 * except on the sockets of a busy loop. There a sweep checks the few waits that last. */
#include "descriptor.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "aw_stream.h"

enum { CHECKS_PER_SWEEP = 16 }; /* more waits than this make a loop busy */
static const double SWEEP_SECONDS = 0.25;

static _Thread_local struct descriptor_table {
    aw_loop *loop;
    aw_descriptor **states; /* by number. Each is allocated alone, because lists point into it. */
    size_t count;
    size_t checks_left;    /* 0 only while `sweep` runs; SIZE_MAX checks every wait */
    unsigned plain_closes; /* found so far */
    aw_timer sweep;
    aw_run_hook hook;
} table;

static void free_table(void) {
    aw_timer_stop(table.loop, &table.sweep);
    for (size_t fd = 0; fd < table.count; fd++)
        free(table.states[fd]);
    free(table.states);
    table = (struct descriptor_table){0};
}

static int grow_table(int fd) {
    if (!table.loop) {
        table.loop = aw_current_loop();
        /* A virtual clock must not depend on sweeps. */
        table.checks_left = aw_loop_is_virtual(table.loop) ? SIZE_MAX : CHECKS_PER_SWEEP;
        aw_at_run_end(&table.hook, free_table);
    }
    if (fcntl(fd, F_GETFD) < 0) /* a wild number must not size the table */
        return -EBADF;
    size_t count = 2 * (size_t)fd + 16;
    aw_descriptor **grown = realloc(table.states, count * sizeof(aw_descriptor *));
    if (!grown)
        return -ENOMEM;
    memset(grown + table.count, 0, (count - table.count) * sizeof(aw_descriptor *));
    table.states = grown;
    table.count = count;
    return 0;
}

/* No task may be in its lists. */
static void reset(aw_descriptor *state, int fd) {
    *state = (aw_descriptor){.fd = fd, .generation = state->generation, .waiting = state->waiting};
    aw_list_init(&state->readers);
    aw_list_init(&state->writers);
    aw_list_init(&state->either);
}

static aw_descriptor *known_state(int fd) {
    return (size_t)fd < table.count ? table.states[fd] : NULL;
}

__attribute__((cold)) static int add_state(int fd, aw_descriptor **state) {
    int error = (size_t)fd < table.count ? 0 : grow_table(fd);
    if (error)
        return error;
    if (!(*state = table.states[fd] = calloc(1, sizeof(aw_descriptor))))
        return -ENOMEM;
    reset(*state, fd);
    return 0;
}

int aw_descriptor_find(int fd, aw_descriptor **state) {
    return (*state = known_state(fd)) ? 0 : add_state(fd, state);
}

int aw_descriptor_begin(int fd, aw_descriptor **state) {
    int error = aw_checkpoint();
    return error ? error : aw_descriptor_find(fd, state);
}

static inline void wake(aw_descriptor *state, unsigned events) {
    if (events & AW_READ && !aw_list_empty(&state->readers))
        aw_wake_all(&state->readers, 0);
    if (events & AW_WRITE && !aw_list_empty(&state->writers))
        aw_wake_all(&state->writers, 0);
    if (!aw_list_empty(&state->either))
        aw_wake_all(&state->either, 0);
}

static ino_t inode_of(int fd) {
    struct stat status;
    return fstat(fd, &status) == 0 ? status.st_ino : 0;
}

/* A wait that began with a check was for the closed descriptor, and fails. One that began without
 * may be for the number's new holder, so it tries again; and as it has been kept waiting, this
 * program's waits are all checked from now on. */
static void closed_behind_our_back(aw_descriptor *state) {
    table.plain_closes++;
    if (state->watch_status == AW_CHECKED)
        state->generation++;
    else if (state->waiting)
        table.checks_left = SIZE_MAX;
    wake(state, AW_READ | AW_WRITE);
    reset(state, state->fd);
}

__attribute__((cold)) static void lose_watch(aw_descriptor *state, bool closed) {
    if (closed) {
        closed_behind_our_back(state);
    } else if (state->watched) {
        state->watched = state->tcp = state->empty = false;
        state->inode = inode_of(state->fd);
        wake(state, AW_READ | AW_WRITE);
    }
}

static void on_ready(void *arg, unsigned events) {
    aw_descriptor *state = arg;
    if (events & AW_REMOVED) {
        lose_watch(state, events & AW_HANGUP);
        return;
    }
    if (events & AW_HANGUP)
        state->hung_up = true;
    if (events & AW_URGENT)
        state->urgent = true;
    if (events & AW_READ)
        state->empty = false;
    wake(state, events);
}

enum { WATCH_EVENTS = AW_READ | AW_WRITE | AW_URGENT | AW_EDGE | AW_BACKGROUND };

int aw_descriptor_check(aw_descriptor *state) {
    if (state->inode && state->inode != inode_of(state->fd))
        closed_behind_our_back(state);
    int error = !state->watched && aw_is_watched(table.loop, state->fd)
                    ? -EBUSY
                    : aw_watch(table.loop, state->fd, WATCH_EVENTS | AW_REMOVED, on_ready, state);
    if (!error) {
        state->watched = true;
        state->inode = 0;
    }
    state->watch_status = AW_CHECKED;
    return error;
}

static void sweep(void *unused) {
    table.checks_left = MAX(table.checks_left, CHECKS_PER_SWEEP);
    bool again = false;
    for (size_t fd = 0; fd < table.count; fd++) {
        aw_descriptor *state = table.states[fd];
        if (!state || !state->waiting || state->watch_status == AW_CHECKED)
            continue;
        if (state->watch_status == AW_CHECK_DUE) {
            aw_descriptor_check(state);
        } else {
            state->watch_status = AW_CHECK_DUE;
            again = true;
        }
    }
    if (again) /* which cannot fail: this timer has just left its room in the heap */
        aw_timer_start(table.loop, &table.sweep, SWEEP_SECONDS, sweep, unused);
}

static inline int park(aw_descriptor *state, unsigned events, const char *what) {
    aw_link *waiters = events == AW_READ    ? &state->readers
                       : events == AW_WRITE ? &state->writers
                                            : &state->either;
    unsigned generation = state->generation;
    if (state->waiting++ == 0)
        aw_loop_hold(table.loop);
    int error = aw_park(waiters, what, NULL);
    /* Waits that each time out before a sweep would never be checked. If the check finds that the
     * watch was lost, what we waited for may have come long ago, so the caller tries once more. */
    if (error && state->watch_status != AW_CHECKED) {
        unsigned plain_closes = table.plain_closes;
        aw_descriptor_check(state);
        if (table.plain_closes != plain_closes)
            error = 0;
    }
    if (--state->waiting == 0)
        aw_loop_release(table.loop);
    /* Another task may have closed it between our waking and our turn. */
    return state->generation != generation ? -EBADF : error;
}

/* A descriptor has one watch. While that is somebody else's, ours goes on a duplicate. */
static int wait_on_duplicate(aw_descriptor *state, unsigned events, const char *what) {
    int duplicate = fcntl(state->fd, F_DUPFD_CLOEXEC, 0);
    if (duplicate < 0)
        return -errno;
    int error = aw_watch(table.loop, duplicate, events, on_ready, state);
    if (!error)
        error = park(state, events, what);
    aw_unwatch(table.loop, duplicate);
    close(duplicate);
    return error;
}

int aw_descriptor_wait(aw_descriptor *state, unsigned events, const char *what) {
    int error = aw_descriptor_check(state);
    if (error)
        return error == -EBUSY ? wait_on_duplicate(state, events, what) : error;
    return park(state, events, what);
}

static void count_check(void) {
    if (table.checks_left == 1 && !table.sweep.position &&
        aw_timer_start(table.loop, &table.sweep, SWEEP_SECONDS, sweep, NULL))
        return;
    if (table.checks_left > 0 && table.checks_left < SIZE_MAX)
        table.checks_left--;
}

int aw_socket_wait(aw_descriptor *state, unsigned events, const char *what) {
    /* The tasks that wait on one descriptor are all checked or all unchecked. */
    if (table.checks_left == 0 && state->watched &&
        (!state->waiting || state->watch_status != AW_CHECKED)) {
        if (!state->waiting)
            state->watch_status = AW_UNCHECKED;
        return park(state, events, what);
    }
    count_check();
    return aw_descriptor_wait(state, events, what);
}

void aw_descriptor_forget(int fd) {
    aw_descriptor *state = known_state(fd);
    if (!state)
        return;
    if (state->watched) {
        state->watched = false;
        aw_unwatch(table.loop, fd);
    }
    state->generation++;
    wake(state, AW_READ | AW_WRITE);
    reset(state, fd);
}

void aw_close(int fd) {
    if (fd < 0)
        return;
    aw_descriptor_forget(fd);
    close(fd);
}

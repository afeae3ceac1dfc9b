/* The event loop: "call this when that descriptor is ready" and "call this at that time".
 *
 * A loop belongs to one thread. Callbacks run one at a time, from aw_loop_run or aw_loop_turn and
 * never from the call that registers them. A callback may start, stop, watch and unwatch anything,
 * itself included. A function that can fail returns 0 or a negative errno. */
#ifndef AW_LOOP_H
#define AW_LOOP_H

#include <stdbool.h>
#include <stddef.h>

#include "aw_api.h"

AW_BEGIN_DECLS

typedef struct aw_loop aw_loop;

/* The caller owns *loop and destroys it, outside any callback. Destroying a loop closes none of
 * the descriptors that it watches, and its timers never fire. */
int aw_loop_create(aw_loop **loop);
void aw_loop_destroy(aw_loop *loop);

/* Turns the loop until nothing is pending, or until the end of a turn that calls aw_loop_stop. */
int aw_loop_run(aw_loop *loop);
void aw_loop_stop(aw_loop *loop);

/* One turn: sleeps (if allowed) until something is due, then calls back for the descriptors that
 * are ready and after them for the timers that are due. */
int aw_loop_turn(aw_loop *loop, bool may_sleep);

/* Whether any callback is still to come: a timer, a watch that is not AW_BACKGROUND, or a hold. */
bool aw_loop_pending(const aw_loop *loop);

/* A hold says that someone waits for a background watch. Each hold needs one release. */
void aw_loop_hold(aw_loop *loop);
void aw_loop_release(aw_loop *loop);

/* Seconds on a clock that never goes back. Only differences mean anything. */
double aw_loop_now(const aw_loop *loop);

/* From here on, a loop that would sleep until a timer sets its clock to that timer instead. Call
 * it before starting any timer. While work that takes real time is under way, such as a thread's,
 * pin the clock: the loop then waits for its descriptors. Each pin needs one unpin. */
void aw_loop_use_virtual_clock(aw_loop *loop);
bool aw_loop_is_virtual(const aw_loop *loop);
void aw_loop_pin_clock(aw_loop *loop);
void aw_loop_unpin_clock(aw_loop *loop);

enum {
    AW_READ = 1,
    AW_WRITE = 2,
    AW_HANGUP = 4,      /* reported only: the peer has finished, or the descriptor has an error */
    AW_EDGE = 8,        /* call back when readiness changes, not for as long as it lasts */
    AW_BACKGROUND = 16, /* this watch alone does not keep the loop running */
    AW_URGENT = 32,     /* with AW_READ: also say whether TCP urgent data is waiting */
    /* Also call back, with this and at once, when the watch is removed or another takes its place.
     * AW_HANGUP is added if its descriptor turned out to be closed. That callback may not watch or
     * unwatch. */
    AW_REMOVED = 64,
};

/* `events` holds AW_READ, AW_WRITE or both. A hang-up or an error counts as ready, so that the
 * next recv or send finds it. */
typedef void aw_ready_fn(void *arg, unsigned events);

/* Calls `ready` whenever fd is ready for `events`. A descriptor has one watch; watching it again
 * replaces that. The caller keeps the descriptor, and unwatches it before closing it. After
 * aw_unwatch no callback comes, even for an event of the current turn. Unwatching a descriptor
 * that is not watched, or is already closed, is harmless. */
int aw_watch(aw_loop *loop, int fd, unsigned events, aw_ready_fn *ready, void *arg);
void aw_unwatch(aw_loop *loop, int fd);
bool aw_is_watched(const aw_loop *loop, int fd);

typedef void aw_callback(void *arg);

/* The caller owns a timer, zeroes it before first use, and keeps it in place while it runs. */
typedef struct {
    aw_callback *fire;
    void *arg;
    size_t position; /* in the loop's heap, from 1; 0 when not running */
} aw_timer;

/* Calls `fire` once, no sooner than `seconds` from now; 0 or less means the next turn. Timers that
 * are due together fire in the order in which they were started. Starting a running timer moves
 * it, and stopping one that is not running is harmless. INFINITY leaves it stopped. Fails with
 * -ENOMEM, or -EINVAL for NaN. */
int aw_timer_start(aw_loop *loop, aw_timer *timer, double seconds, aw_callback *fire, void *arg);
void aw_timer_stop(aw_loop *loop, aw_timer *timer);

AW_END_DECLS

#endif

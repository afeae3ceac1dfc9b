/* The event loop: "call this when that descriptor is ready" and "call this at that time".
 *
 * Callbacks run only from aw_loop_turn, never from the call that asks for them. A callback may
 * start and stop anything, itself included. A function that can fail returns 0 or a negative errno.
 */
#ifndef AW_LOOP_H
#define AW_LOOP_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

/* ---- Step 4 ---- */

typedef struct aw_loop aw_loop;

/* The caller owns *loop, and destroys it. That closes none of the descriptors that it watches. */
int aw_loop_create(aw_loop **loop);
void aw_loop_destroy(aw_loop *loop);

enum { AW_READ = 1, AW_WRITE = 2 };

/* `events` says which of the watched events are ready. A hang-up or an error counts as all of
 * them, so that the next recv or send finds it. */
typedef void aw_ready_fn(void *arg, unsigned events);

/* Calls `ready` in each turn in which fd is ready for `events`: AW_READ, AW_WRITE or both. A
 * descriptor has one watch, and watching it again replaces that. */
int aw_watch(aw_loop *loop, int fd, unsigned events, aw_ready_fn *ready, void *arg);

/* No callback for fd comes after this, even for an event of the current turn. Call it before
 * closing fd. It is harmless if fd is not watched, or is -1. */
void aw_unwatch(aw_loop *loop, int fd);

/* Whether any callback is still to come. */
bool aw_loop_pending(const aw_loop *loop);

/* Sleeps, if allowed, until something is due, and then calls back for all that is. A signal that
 * cuts the sleep short is no error. */
int aw_loop_turn(aw_loop *loop, bool may_sleep);

/* Turns the loop for as long as anything is pending. */
int aw_loop_run(aw_loop *loop);

/* ---- Step 5 ---- */

typedef void aw_callback(void *arg);

/* The caller owns a timer, zeroes it before its first use, and keeps it in place while it runs. */
typedef struct aw_timer {
    aw_callback *fire;
    void *arg;
    /* Private. */
    double when;
    unsigned long long order; /* of starting, which breaks ties */
    size_t position;          /* in the heap, from 1; 0 when not running */
} aw_timer;

/* Calls `fire` once, no sooner than `seconds` from now; 0 or less means the next turn. Timers that
 * are due at the same time fire in the order in which they were started. Starting a running timer
 * moves it, and INFINITY leaves it stopped. */
int aw_timer_start(aw_loop *loop, aw_timer *timer, double seconds, aw_callback *fire, void *arg);

/* It is harmless if the timer has fired, has been stopped, or was never started. */
void aw_timer_stop(aw_loop *loop, aw_timer *timer);

/* Seconds on a clock that never goes back. Only differences mean anything. */
double aw_loop_now(const aw_loop *loop);

/* From here on the loop's clock stands still, and a turn that would sleep until a timer sets the
 * clock to that timer instead. Call it before starting any timer. */
void aw_loop_use_virtual_clock(aw_loop *loop);

#endif

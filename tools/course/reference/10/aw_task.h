/* Tasks: functions with a stack each, which take turns on one thread. A task runs until it makes a
 * call that waits. Such a call returns 0 or a negative errno. */
#ifndef AW_TASK_H
#define AW_TASK_H

#include <stdio.h>

#include "aw_list.h"
#include "aw_loop.h"

/* ---- Step 7 ---- */

/* What a task runs. It returns 0 or a negative errno. */
typedef int aw_fn(void *arg);

typedef struct {
    bool virtual_clock;
} aw_options;

/* Runs fn(arg) as the first task of a new loop, and returns its result. */
int aw_run(aw_fn *fn, void *arg);
int aw_run_with(const aw_options *options, aw_fn *fn, void *arg);

/* The loop that the tasks run on, and its clock. */
aw_loop *aw_current_loop(void);
double aw_now(void);

/* Puts the running task at the back of `waiters` until aw_wake takes it off, and returns the
 * waker's result. `what` names the wait for whoever is debugging, and `data` is for the waker. */
int aw_park(aw_link *waiters, const char *what, void *data);

/* Makes the first of `waiters`, which is not empty, ready to run, and returns its data. The task
 * runs later, so a task or a callback of the loop may call this, and does not wait. */
void *aw_wake(aw_link *waiters, int result);
void aw_wake_all(aw_link *waiters, int result);

/* Waits for `seconds`, while the other tasks run. */
int aw_sleep(double seconds);

/* Lets every other task that is ready have a turn. */
int aw_yield(void);

/* ---- Step 8 ---- */

/* Returns -ECANCELED if the running task is cancelled, and otherwise 0. */
int aw_checkpoint(void);

/* Calls fn(arg), on the caller's own stack, and returns its result. After `seconds` it is
 * cancelled: the wait that it is in, and each later one, fails with -ECANCELED. If fn returns a
 * -ECANCELED that only this deadline caused, the result is -ETIMEDOUT. */
int aw_wait_for(double seconds, aw_fn *fn, void *arg);

/* ---- Step 10 ---- */

/* What can be cancelled: a stretch of one task's code, and every task that is started in it. */
typedef struct aw_scope {
    struct aw_scope *outer; /* NULL for the root */
    aw_link inner;          /* the scopes directly inside it */
    aw_link sibling;        /* its place in the `inner` of `outer` */
    struct aw_fiber *owner; /* whose code it covers */
    bool cancelled;         /* and if so, every scope inside it is too */
} aw_scope;

/* Calls fn(arg), and cancels it when `fd` turns readable; it reads nothing. If that happened, a
 * result of 0 or -ECANCELED becomes -EINTR. */
int aw_until_readable(int fd, aw_fn *fn, void *arg);

#endif

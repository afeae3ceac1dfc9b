/* Tasks: functions with a stack each, which take turns on one thread.
 *
 * A task runs until it makes a call that waits. Such a call returns 0 or a negative errno, and
 * -ECANCELED once the scope around it is cancelled, even if it need not block. Everything here but
 * aw_run and aw_run_with is for use inside aw_run; misuse aborts with a message. */
#ifndef AW_TASK_H
#define AW_TASK_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "aw_list.h"
#include "aw_loop.h"

AW_BEGIN_DECLS

typedef int aw_fn(void *arg); /* returns 0, or a negative errno */

typedef struct {
    size_t stack_size;  /* of each task; 0 means 256 KiB. From 16 KiB to 1 GiB. */
    bool virtual_clock; /* when every task waits, jump to the next timer instead of sleeping */
    bool debug;         /* as AW_DEBUG=1 in the environment: see docs/debugging.md */
} aw_options;

/* Runs fn(arg) as the first task of a new loop and returns its result. If all tasks wait for each
 * other, it lists them on stderr, cancels them and returns -EDEADLK. Each thread may have one. */
int aw_run(aw_fn *fn, void *arg);
int aw_run_with(const aw_options *options, aw_fn *fn, void *arg);

/* Waits. Sleeping for INFINITY lasts until cancelled; NaN is -EINVAL. */
int aw_sleep(double seconds);

/* Lets every other task that is ready have a turn. */
int aw_yield(void);

/* Seconds on the loop's clock, which may be virtual. Only differences mean anything. */
double aw_now(void);

/* Names the running task in reports, in place of its function's name. The text is not copied: it
 * must last until the task ends or takes another name. */
void aw_set_name(const char *name);

/* Prints the tree of tasks and what each waits for. */
void aw_print_tasks(FILE *stream);

/* The rest is for building new kinds of waiting. Every wait in libawait is made of it. */

/* The loop that the tasks run on. Its callbacks run on the thread's own stack, outside any task:
 * they may wake, spawn and cancel, and may not wait. */
aw_loop *aw_current_loop(void);

/* Start each call that may wait with this. It returns -ECANCELED in a cancelled scope, and now and
 * then yields, so that a task whose calls never block cannot starve the rest. */
int aw_checkpoint(void);

/* Puts the running task at the back of `waiters` (a list made with aw_list_init) until aw_wake
 * takes it off, and returns the waker's result. If the task is cancelled first, it leaves the list
 * and gets -ECANCELED; once woken, it gets the waker's result whatever happens next. `what` names
 * the wait in reports ("a semaphore"), and `data` is for the waker. */
int aw_park(aw_link *waiters, const char *what, void *data);

/* Makes the first of `waiters`, which must not be empty, ready to run and returns its data. The
 * task runs later, so the waker may still read and write the data. Neither call waits. */
void *aw_wake(aw_link *waiters, int result);
void aw_wake_all(aw_link *waiters, int result);

/* Calls `fn` once this run's last task has ended, to free what a kind of waiting keeps for the
 * whole run. The caller keeps `hook` in place until then. Its fields are private. */
typedef struct aw_run_hook {
    void (*fn)(void);
    struct aw_run_hook *next;
} aw_run_hook;
void aw_at_run_end(aw_run_hook *hook, void (*fn)(void));

AW_END_DECLS

#endif

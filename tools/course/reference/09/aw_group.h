/* Groups: how tasks start and end. No task outlives its group, so a pointer to a local variable is
 * a safe argument for a task. */
#ifndef AW_GROUP_H
#define AW_GROUP_H

#include "aw_task.h"

/* ---- Step 7 ---- */

/* The caller owns a group, and keeps it in place from open to close. */
typedef struct aw_group {
    size_t running;   /* tasks that have not ended */
    aw_link waiters;  /* woken whenever one does */
    int error;        /* the first failure */
    size_t started;   /* those of the running that have a handle */
    aw_link finished; /* handles of tasks that have ended, until they are collected */
} aw_group;

/* `group` may hold anything beforehand. The task that opens it closes it, innermost first. */
void aw_group_open(aw_group *group);

/* Adds fn(arg) to the group as a task, to run once the caller waits. Tasks have their first turns
 * in the order in which they were added. Returns 0, or -ENOMEM, which counts as its failure. */
int aw_spawn(aw_group *group, aw_fn *fn, void *arg);

/* Waits for every task of the group to end. Returns the first failure of one, or 0. */
int aw_group_close(aw_group *group);

/* ---- Step 9 ---- */

/* A handle on a task. The caller owns it, and keeps it in place until it is collected, by aw_join
 * or aw_as_completed, or its group is closed. */
typedef struct aw_task {
    void *arg;  /* as given to aw_start */
    int result; /* -EINPROGRESS until the task ends */
    /* Private. */
    struct aw_fiber *fiber; /* NULL once it has ended */
    aw_link finished;       /* its place in the group's list of that name */
    aw_link waiters;        /* those in aw_join */
} aw_task;

/* Like aw_spawn, and fills in `task`, which may hold anything beforehand. The result is for whoever
 * collects the task: aw_group_close reports its failure only if nobody did. */
int aw_start(aw_group *group, aw_task *task, aw_fn *fn, void *arg);

/* Waits for a started task to end, if it has not, collects it, and returns its result. */
int aw_join(aw_task *task);

/* Collects started tasks in the order in which they ended, and waits for one if need be. Returns
 * NULL when none is left. */
aw_task *aw_as_completed(aw_group *group);

typedef struct {
    aw_fn *fn;
    void *arg;
    int result;
} aw_call;

/* Runs the calls at once, and stores each result. When all have ended, returns the first failure,
 * or 0. */
int aw_gather(aw_call *calls, size_t n);

/* The same, but the failure of a call is only stored, and is not returned. */
int aw_gather_all(aw_call *calls, size_t n);

/* ---- Step 10 ---- */

/* Cancels the group's tasks, and the opener's own code until the close. Does not wait. */
void aw_group_cancel(aw_group *group);

/* Cancels one started task, if it has not ended. Does not wait. */
void aw_cancel(aw_task *task);

#endif

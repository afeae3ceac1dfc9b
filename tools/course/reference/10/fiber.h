/* The inside of a task, which only the runtime sees. */
#ifndef FIBER_H
#define FIBER_H

#include "aw_context.h"
#include "aw_group.h"

typedef struct aw_fiber {
    aw_context context;
    void *stack;
    aw_fn *fn;
    void *arg;
    bool ended;
    aw_group *group; /* NULL for the first task */
    aw_task *handle; /* NULL unless it came from aw_start */

    aw_link link;            /* in the ready queue, or in one list of waiters */
    const char *waiting_for; /* NULL unless it is in aw_park */
    void *data;              /* for its waker */
    int result;              /* from its waker, and in the end from `fn` */

    aw_scope outermost; /* the scope that aw_cancel cancels */
    aw_scope *scope;    /* its innermost */
} aw_fiber;

extern aw_fiber *aw_current;

/* Returns a fiber that is ready to run, or NULL. The scheduler frees it when it has ended. */
aw_fiber *aw_fiber_create(aw_fn *fn, void *arg);

/* Moves the running fiber to `list`, and returns its waker's result. Nothing cancels this wait. */
int aw_suspend(aw_link *list);

/* Moves a fiber from its list of waiters to the ready queue. */
void aw_unpark(aw_fiber *fiber, int result);

/* Tells a fiber's group that it has ended. */
void aw_group_finish(aw_fiber *fiber);

/* Makes `scope` the innermost of `owner`, inside `outer`, which may be another fiber's or NULL. */
void aw_scope_enter(aw_scope *scope, aw_scope *outer, aw_fiber *owner);
void aw_scope_leave(aw_scope *scope);

/* Cancels a scope and all inside it, and wakes the fibers that are parked there. */
void aw_scope_cancel(aw_scope *scope);

#endif

/* The inside of a task, and the state that the files of the task runtime share. What the API calls
 * a task is a fiber here, to keep it apart from aw_task, which is only the caller's handle.
 *
 * Each file calls only those before it, so this is also the order in which to read them:
 *
 *     switch_*, stack.c, symbol.c   stacks, the switch, and the names of functions
 *     report.c                      the tree of tasks, and messages about it
 *     observers.c                   what sanitizers and C++ need of a switch
 *     scheduler.c                   the ready queue, park and wake
 *     scope.c                       cancellation and shields
 *     group.c, gather.c             starting tasks and waiting for them
 *     time.c, event.c, signal*.c    other things to wait for
 *     debug.c, run.c                aw_run, which sets all of it up */
#ifndef AW_FIBER_H
#define AW_FIBER_H

#include <stdint.h>

#include "aw_context.h"
#include "aw_group.h"
#include "stack.h"

/* Where a task's result goes when it ends, or fails to start. */
typedef struct {
    aw_group *group;
    aw_task *handle; /* or NULL */
    int *result;     /* or NULL */
    bool fatal;      /* a failure cancels the group */
} aw_completion;

typedef struct aw_fiber {
    aw_link link; /* in the ready queue, or among some waiters, or in no list while it runs */
    aw_context context;
    aw_stack stack;             /* none until its first turn */
    aw_scope *scope;            /* the innermost */
    struct aw_runtime *runtime; /* its thread's aw_state */

    const char *waiting_for; /* NULL unless parked */
    bool cancellable;        /* parked, in a wait that cancellation ends */
    int wake_result;
    void *data; /* for its waker */

    aw_fn *fn;
    void *arg;
    aw_completion completion;
    aw_link sibling; /* among its group's children */
    aw_scope root;   /* its outermost scope, which aw_cancel cancels */
    struct aw_fiber *next_to_cancel;
    uint64_t number;
    const char *name;
    void *tsan; /* ThreadSanitizer's handle on it, if any */
} aw_fiber;

typedef struct aw_runtime {
    aw_loop *loop;     /* NULL outside aw_run */
    aw_fiber *current; /* NULL while the loop has its turn */
    aw_link ready;
    aw_group top; /* holds the first task */
    aw_stack_pool stacks;
    aw_link free_fibers;
    size_t free_fiber_count;
    uint64_t fibers_made;

    aw_context loop_context; /* the thread's own stack, where aw_run turns the loop */

    int switches;            /* since the loop's last turn */
    int calls_left;          /* before the running task has to yield */
    long tick;               /* the coarse clock at the loop's last turn */
    size_t readable_watches; /* calls of aw_until_readable under way */
    bool virtual_clock;
    bool observed;      /* a sanitizer or C++ has to hear of each switch */
    bool interruptible; /* inside aw_until_interrupt */
    bool forked;        /* this is the child of a fork inside aw_run */

    /* How a file calls one that comes after it. The second may be NULL. */
    void (*finish)(aw_fiber *fiber, int result); /* a task has ended */
    void (*turn_ends)(const aw_fiber *fiber);    /* a task's turn ends; with NULL, the loop's */
    aw_run_hook *hooks;                          /* the run ends */
} aw_runtime;

extern _Thread_local aw_runtime aw_state;

/* report.c */

/* Walks the tree of tasks, parents first: NULL gives the first, and the last gives NULL. */
aw_fiber *aw_next_in_tree(aw_fiber *fiber, int *depth);

/* What a fiber in aw_join waits for. Its data is then the other task's handle. */
extern const char aw_joining[];

/* Prints "libawait: ", the running task and the message, and aborts. */
_Noreturn void aw_misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void aw_misplaced(const char *caller);

/* Writes "task 3 (its name)" into `text` and returns it. */
enum { AW_LABEL_SIZE = 128 };
const char *aw_fiber_label(const aw_fiber *fiber, char text[AW_LABEL_SIZE]);

/* For await.gdb: the context of the task with this number, or NULL if no such task is paused. */
const aw_context *aw_paused_context(uint64_t number);

/* What the caller's storage holds while it is in use, and chance is unlikely to leave there. */
static inline unsigned aw_canary(const void *storage) {
    return (unsigned)(uintptr_t)storage ^ 0x9e3779b9;
}

/* The running fiber, for a function that only a task may call. */
static inline aw_fiber *aw_self(const char *caller) {
    aw_fiber *self = aw_state.current;
    if (!self)
        aw_misplaced(caller);
    return self;
}

/* scheduler.c */

/* Around a run. `finish` is called for each task that ends, or cannot get a stack. */
void aw_scheduler_init(size_t stack_size, void (*finish)(aw_fiber *fiber, int result));
void aw_scheduler_destroy(void);

/* Runs ready tasks until none is left or the loop is due a turn. Only the loop calls it. */
void aw_run_ready(void);

/* Makes a fiber that is ready to run, with no place in the tree yet. NULL without memory. */
aw_fiber *aw_fiber_create(aw_fn *fn, void *arg);

/* aw_park for a wait that cancellation does not end. */
void aw_park_uncancellable(aw_link *waiters, const char *what);

/* Ends the fiber's wait with -ECANCELED, if it is in one that allows that. */
void aw_fiber_interrupt(aw_fiber *fiber);

/* aw_checkpoint, naming the function that the user called. */
int aw_checkpoint_in(const char *caller);

/* scope.c */

/* Reports a scope whose function has returned without ending it. */
_Noreturn void aw_scope_abandoned(void);

/* The running task enters and leaves a scope that lives on its stack. */
void aw_scope_enter(aw_scope *scope, bool shielded, const char *caller);
void aw_scope_leave(aw_scope *scope, const char *caller);

/* Cancels the scope and all inside it, apart from what a shield covers. */
void aw_scope_cancel(aw_scope *scope);

/* group.c */

/* aw_group_open without entering the scope. */
void aw_group_init(aw_group *group);

/* Adds a task to completion.group. If it cannot, the task completes with -ENOMEM, which this also
 * returns. */
int aw_group_add(aw_completion completion, aw_fn *fn, void *arg);

/* Takes an ended fiber out of the tree and delivers its result. */
void aw_group_finish(aw_fiber *fiber, int result);

/* time.c */

/* Whether the memory of an open deadline still holds what it should. */
bool aw_deadline_is_intact(const aw_deadline *deadline);

/* signal.c */

/* Restores the handlers that aw_wait_signal replaced, at the end of aw_run. */
void aw_signals_release(void);

/* debug.c */

/* Around an aw_run with debugging on. aw_debug_start returns 0 or a negative errno. */
int aw_debug_start(void);
void aw_debug_stop(void);

#endif

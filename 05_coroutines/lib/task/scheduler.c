/* Whose turn it is. A task that waits switches straight to the next one that is ready, and to the
 * loop only when there is none, or the loop is due a turn. */
#include <stdlib.h>
#include <time.h>

#include "fiber.h"
#include "observers.h"

enum {
    SWITCHES_PER_TURN = 1024, /* a turn of the loop costs a system call, so tasks share one */
    SWITCHES_PER_CLOCK_READ = 16,
    CALLS_PER_TURN = 64, /* waiting calls that a task may make without ever blocking */
    MAX_FREE_FIBERS = 1024,
};

static void fiber_main(void);

static aw_fiber *first_of(const aw_link *list) {
    return aw_container(list->next, aw_fiber, link);
}

void aw_scheduler_init(size_t stack_size, void (*finish)(aw_fiber *fiber, int result)) {
    aw_list_init(&aw_state.ready);
    aw_list_init(&aw_state.free_fibers);
    aw_stack_pool_init(&aw_state.stacks, stack_size);
    aw_state.finish = finish;
    aw_state.observed = aw_observers_start();
}

void aw_scheduler_destroy(void) {
    for (aw_link *link = aw_state.free_fibers.next, *next; link != &aw_state.free_fibers;
         link = next) {
        next = link->next;
        free(aw_container(link, aw_fiber, link));
    }
    aw_stack_pool_destroy(&aw_state.stacks);
}

aw_fiber *aw_fiber_create(aw_fn *fn, void *arg) {
    aw_fiber *fiber;
    if (aw_state.free_fiber_count) {
        aw_state.free_fiber_count--;
        fiber = first_of(&aw_state.free_fibers);
        aw_list_remove(&fiber->link);
    } else if (!(fiber = malloc(sizeof *fiber))) {
        return NULL;
    }
    fiber->runtime = &aw_state;
    fiber->stack.bottom = NULL;
    fiber->tsan = NULL;
    fiber->waiting_for = fiber->name = NULL;
    fiber->cancellable = false;
    fiber->fn = fn;
    fiber->arg = arg;
    fiber->number = ++aw_state.fibers_made;
    aw_list_append(&aw_state.ready, &fiber->link);
    return fiber;
}

static void fiber_destroy(aw_fiber *fiber) {
    if (aw_state.free_fiber_count == MAX_FREE_FIBERS) {
        free(fiber);
        return;
    }
    aw_state.free_fiber_count++;
    aw_list_append(&aw_state.free_fibers, &fiber->link);
}

/* The coarse clock moves every few milliseconds. It tells us when a few long turns have kept the
 * loop waiting. A virtual run must not depend on it. */
static long coarse_tick(void) {
    struct timespec now = {0};
    if (!aw_state.virtual_clock)
        clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_nsec;
}

/* Even that clock costs as much as a switch. So once a run of turns has proved short, it is read
 * only now and then. */
static inline bool loop_is_due(aw_runtime *runtime) {
    int switches = ++runtime->switches;
    if (switches > SWITCHES_PER_CLOCK_READ && switches % SWITCHES_PER_CLOCK_READ != 0)
        return false;
    return switches >= SWITCHES_PER_TURN || coarse_tick() != runtime->tick;
}

/* Gives a fiber a stack for its first turn. One that cannot have a stack ends here. */
static bool give_stack(aw_fiber *fiber) {
    aw_stack_pool *stacks = &fiber->runtime->stacks;
    int error = aw_stack_take(stacks, &fiber->stack);
    if (error) {
        aw_state.finish(fiber, error);
        fiber_destroy(fiber);
        return false;
    }
    aw_context_make(&fiber->context, fiber->stack.bottom, stacks->stack_size, fiber_main);
    return true;
}

static inline aw_fiber *take_ready(aw_runtime *runtime) {
    while (!aw_list_empty(&runtime->ready)) {
        aw_fiber *fiber = first_of(&runtime->ready);
        aw_list_remove(&fiber->link);
        if (fiber->stack.bottom || give_stack(fiber))
            return fiber;
    }
    return NULL;
}

/* The fiber to run next, or NULL for the loop. */
static inline aw_fiber *choose_next(aw_runtime *runtime) {
    if (runtime->turn_ends)
        runtime->turn_ends(runtime->current);
    return loop_is_due(runtime) ? NULL : take_ready(runtime);
}

/* `next` is NULL for the loop. `last` says that the running fiber has ended. */
static inline void switch_to(aw_runtime *runtime, aw_context *from, aw_fiber *next, bool last) {
    runtime->current = next;
    if (runtime->observed)
        aw_observed_switch(from, next, last);
    else
        aw_context_switch(from, next ? &next->context : &runtime->loop_context);
}

/* Returns when the running fiber, which is in some list by now, has its next turn. */
static inline void suspend(aw_fiber *self) {
    aw_runtime *runtime = self->runtime;
    aw_fiber *next = choose_next(runtime);
    runtime->calls_left = CALLS_PER_TURN;
    if (next != self)
        switch_to(runtime, &self->context, next, false);
}

/* The bottom of every task's backtrace. */
static void fiber_main(void) {
    static _Thread_local aw_context never_resumed;
    aw_fiber *self = aw_state.current;
    aw_runtime *runtime = self->runtime;
    if (runtime->observed)
        aw_observe_new_task(self);

    int result = self->fn(self->arg);
    if (runtime->forked)
        aw_misuse("returned from a task after fork; the child of a task may only exec or _exit");
    if (self->scope != &self->root)
        aw_misuse("returned with a group still open, or a deadline or shield not ended; call "
                  "aw_group_close, aw_deadline_end or aw_shield_end on every path");
    runtime->finish(self, result);

    /* In this order, or the next fiber could be given the stack that we are standing on. */
    aw_fiber *next = choose_next(runtime);
    aw_stack_give_back(&runtime->stacks, self->stack);
    fiber_destroy(self);
    runtime->calls_left = CALLS_PER_TURN;
    switch_to(runtime, &never_resumed, next, true);
}

void aw_run_ready(void) {
    aw_runtime *runtime = &aw_state;
    runtime->switches = 0;
    runtime->calls_left = CALLS_PER_TURN;
    runtime->tick = coarse_tick();
    if (runtime->turn_ends)
        runtime->turn_ends(NULL);
    aw_fiber *next = take_ready(runtime);
    if (next)
        switch_to(runtime, &runtime->loop_context, next, false);
}

static void require_same_thread(const aw_fiber *fiber, const aw_runtime *runtime) {
    if (fiber->runtime != runtime)
        aw_misuse("shared a queue, semaphore, event or task with another thread's aw_run; only "
                  "aw_wakeup_send may cross threads");
}

/* Of a list that is not empty, which a zeroed one also seems not to be. */
static aw_fiber *first_waiter(const aw_link *waiters) {
    if (!waiters->next)
        aw_misuse("used a queue, semaphore, event or list that was never initialized; call its "
                  "_init function first");
    return first_of(waiters);
}

static int park(aw_fiber *self, aw_link *waiters, const char *what, bool cancellable) {
    if (!aw_list_empty(waiters))
        require_same_thread(first_waiter(waiters), self->runtime);
    self->waiting_for = what;
    self->cancellable = cancellable;
    aw_list_append(waiters, &self->link);
    suspend(self);
    return self->wake_result;
}

/* Waking and cancelling both come through here, and whichever is first takes the fiber off its
 * waiters. The other then finds nothing to do, so a wait has exactly one outcome. */
static void unpark(aw_fiber *fiber, int result) {
    require_same_thread(fiber, &aw_state);
    fiber->waiting_for = NULL;
    fiber->cancellable = false;
    fiber->wake_result = result;
    aw_list_remove(&fiber->link);
    aw_list_append(&fiber->runtime->ready, &fiber->link);
}

int aw_park(aw_link *waiters, const char *what, void *data) {
    aw_fiber *self = aw_self(__func__);
    if (self->scope->cancelled)
        return -ECANCELED;
    self->data = data;
    return park(self, waiters, what, true);
}

void aw_park_uncancellable(aw_link *waiters, const char *what) {
    park(aw_state.current, waiters, what, false);
}

void *aw_wake(aw_link *waiters, int result) {
    if (aw_list_empty(waiters))
        aw_misuse("called aw_wake on a list where no task waits");
    aw_fiber *fiber = first_waiter(waiters);
    unpark(fiber, result);
    return fiber->data;
}

void aw_wake_all(aw_link *waiters, int result) {
    while (!aw_list_empty(waiters))
        unpark(first_waiter(waiters), result);
}

void aw_fiber_interrupt(aw_fiber *fiber) {
    if (fiber->cancellable)
        unpark(fiber, -ECANCELED);
}

int aw_yield(void) {
    aw_fiber *self = aw_self(__func__);
    if (self->scope->cancelled)
        return -ECANCELED;
    aw_list_append(&self->runtime->ready, &self->link);
    suspend(self);
    return self->scope->cancelled ? -ECANCELED : 0;
}

int aw_checkpoint_in(const char *caller) {
    aw_fiber *self = aw_self(caller);
    if (self->scope->cancelled)
        return -ECANCELED;
    if (--self->runtime->calls_left > 0)
        return 0;
    self->runtime->switches = SWITCHES_PER_TURN - 1; /* so the loop is next */
    return aw_yield();
}

int aw_checkpoint(void) {
    return aw_checkpoint_in("a function that waits");
}

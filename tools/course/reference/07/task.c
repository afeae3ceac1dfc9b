/* The scheduler, and the one pair of calls that every wait is made of: park and wake. */
#include <err.h>
#include <stdlib.h>

#include "fiber.h"

aw_fiber *aw_current;
static aw_loop *loop;
static aw_link ready;
static aw_context scheduler;

/* Every fiber starts here. Nothing switches back to it after the last line. */
static void fiber_main(void) {
    aw_fiber *self = aw_current;
    self->result = self->fn(self->arg);
    self->ended = true;
    aw_context_switch(&self->context, &scheduler);
}

aw_fiber *aw_fiber_create(aw_fn *fn, void *arg) {
    aw_fiber *fiber = malloc(sizeof *fiber);
    void *stack = fiber ? aw_stack_alloc() : NULL;
    if (!stack) {
        free(fiber);
        return NULL;
    }
    *fiber = (aw_fiber){.stack = stack, .fn = fn, .arg = arg};
    aw_context_make(&fiber->context, stack, AW_STACK_SIZE, fiber_main);
    aw_list_append(&ready, &fiber->link);
    return fiber;
}

/* A fiber cannot free the stack that it stands on, so the scheduler does. */
static void fiber_destroy(aw_fiber *fiber) {
    aw_stack_free(fiber->stack);
    free(fiber);
}

/* Runs those that are ready now. Any that become so meanwhile wait for the next round, or a task
 * that keeps yielding would keep the loop from ever turning. */
static void run_round(void) {
    aw_link end;
    aw_list_append(&ready, &end);
    while (ready.next != &end) {
        aw_current = aw_container(ready.next, aw_fiber, link);
        aw_list_remove(&aw_current->link);
        aw_context_switch(&scheduler, &aw_current->context);
        if (aw_current->ended && aw_current->group) { /* the first task is left to run_to_end */
            aw_group_finish(aw_current);
            fiber_destroy(aw_current);
        }
    }
    aw_list_remove(&end);
}

/* If the loop cannot go on there is no way to unwind the tasks' stacks, so no error to return. */
static void turn_loop(void) {
    bool idle = aw_list_empty(&ready);
    if (idle && !aw_loop_pending(loop))
        errx(EXIT_FAILURE, "deadlock: every task is waiting, and nothing can wake one");
    if (aw_loop_turn(loop, idle) < 0)
        err(EXIT_FAILURE, "the loop cannot wait");
}

/* No task outlives its group, so the first is the last to end. */
static int run_to_end(aw_fiber *first) {
    run_round();
    while (!first->ended) {
        turn_loop();
        run_round();
    }
    int result = first->result;
    fiber_destroy(first);
    return result;
}

int aw_run_with(const aw_options *options, aw_fn *fn, void *arg) {
    int error = aw_loop_create(&loop);
    if (error)
        return error;
    if (options->virtual_clock)
        aw_loop_use_virtual_clock(loop);
    aw_list_init(&ready);
    aw_fiber *first = aw_fiber_create(fn, arg);
    int result = first ? run_to_end(first) : -ENOMEM;
    aw_loop_destroy(loop);
    return result;
}

int aw_run(aw_fn *fn, void *arg) {
    return aw_run_with(&(aw_options){0}, fn, arg);
}

aw_loop *aw_current_loop(void) {
    return loop;
}

double aw_now(void) {
    return aw_loop_now(loop);
}

int aw_suspend(aw_link *list) {
    aw_list_append(list, &aw_current->link);
    aw_context_switch(&aw_current->context, &scheduler);
    return aw_current->result;
}

int aw_park(aw_link *waiters, const char *what, void *data) {
    aw_current->waiting_for = what ? what : "something";
    aw_current->data = data;
    return aw_suspend(waiters);
}

void aw_unpark(aw_fiber *fiber, int result) {
    fiber->waiting_for = NULL;
    fiber->result = result;
    aw_list_remove(&fiber->link);
    aw_list_append(&ready, &fiber->link);
}

void *aw_wake(aw_link *waiters, int result) {
    aw_fiber *fiber = aw_container(waiters->next, aw_fiber, link);
    aw_unpark(fiber, result);
    return fiber->data;
}

void aw_wake_all(aw_link *waiters, int result) {
    while (!aw_list_empty(waiters))
        aw_wake(waiters, result);
}

int aw_yield(void) {
    aw_suspend(&ready);
    return 0;
}

static void wake_sleeper(void *waiters) {
    aw_wake_all(waiters, 0);
}

int aw_sleep(double seconds) {
    aw_link waiters;
    aw_list_init(&waiters);
    aw_timer timer = {0};
    int error = aw_timer_start(loop, &timer, seconds, wake_sleeper, &waiters);
    return error ? error : aw_park(&waiters, "a timer", NULL);
}

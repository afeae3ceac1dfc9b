#include "exercises.h"

#include <stddef.h>

static struct coroutine *running;

static void coroutine_main(void) {
    running->function(running->arg);
    running->finished = true;
}

void create(struct coroutine *coroutine, void (*function)(void *arg), void *arg) {
    coroutine->function = function;
    coroutine->arg = arg;
    getcontext(&coroutine->context);
    coroutine->context.uc_stack.ss_sp = coroutine->stack;
    coroutine->context.uc_stack.ss_size = sizeof coroutine->stack;
    coroutine->context.uc_link = &coroutine->caller;
    makecontext(&coroutine->context, coroutine_main, 0);
}

bool resume(struct coroutine *coroutine, int *value) {
    if (coroutine->finished)
        return false;
    struct coroutine *outer = running;
    running = coroutine;
    swapcontext(&coroutine->caller, &coroutine->context);
    running = outer;
    if (!coroutine->finished)
        *value = coroutine->value;
    return !coroutine->finished;
}

void yield(int value) {
    running->value = value;
    swapcontext(&running->context, &running->caller);
}

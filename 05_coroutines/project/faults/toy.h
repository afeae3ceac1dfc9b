/* A toy scheduler on the switch and the list of step 6. The mistakes are in the programs. */
#ifndef TOY_H
#define TOY_H

#include <poll.h>
#include <stdbool.h>
#include <stdio.h>

#include "aw_context.h"
#include "aw_list.h"

static struct toy {
    aw_context context;
    aw_link link;
    void *stack;
    void (*function)(void *);
    void *arg;
    bool ended;
} toys[4], *current;
static int spawned;

static aw_link ready = {&ready, &ready};
static aw_context scheduler;

static void entry(void) {
    current->function(current->arg);
    current->ended = true;
    aw_context_switch(&current->context, &scheduler);
}

static inline void spawn(void (*function)(void *), void *arg) {
    struct toy *toy = &toys[spawned++];
    *toy = (struct toy){.stack = aw_stack_alloc(), .function = function, .arg = arg};
    aw_context_make(&toy->context, toy->stack, AW_STACK_SIZE, entry);
    aw_list_append(&ready, &toy->link);
}

static inline void park(aw_link *waiters) {
    aw_list_append(waiters, &current->link);
    aw_context_switch(&current->context, &scheduler);
}

static inline void run(void) {
    for (int ended = 0; ended < spawned;) {
        while (aw_list_empty(&ready))
            poll(NULL, 0, -1); /* where a runtime would turn its loop */
        current = aw_container(ready.next, struct toy, link);
        aw_list_remove(&current->link);
        aw_context_switch(&scheduler, &current->context);
        if (current->ended) {
            aw_stack_free(current->stack);
            ended++;
        }
    }
}

#endif

/* A generator cannot wait inside a function that it calls: the inner yield returns to the outer
 * generator, not to the scheduler. The way round is to keep a stack of generators by hand. */
#include <stdio.h>

#include "generator.h"

typedef enum { DONE, WAIT, CALL } request;

/* What the compiler keeps for an ordinary call: the code, where it is, and who gets the return. */
typedef struct frame {
    request (*resume)(struct frame *self);
    bookmark place;
    struct frame *caller, *callee;
} frame;

static request boil_water(frame *self) {
    RESUME(&self->place) {
        puts("  kettle on");
        YIELD(&self->place, WAIT);
        puts("  water boils");
    }
    return DONE;
}

static request make_tea_wrongly(frame *self) {
    RESUME(&self->place) {
        boil_water(self->callee); /* its WAIT comes back here, and goes no further */
        puts("  pour");
    }
    return DONE;
}

static request make_tea(frame *self) {
    RESUME(&self->place) {
        YIELD(&self->place, CALL); /* "run my callee, and resume me when it is done" */
        puts("  pour");
    }
    return DONE;
}

static void run(frame *top) {
    while (top) {
        switch (top->resume(top)) {
        case CALL: /* push */
            top->callee->caller = top;
            top = top->callee;
            break;
        case DONE: /* pop */
            top = top->caller;
            break;
        case WAIT:
            puts("  (the scheduler is free to run others)");
            break;
        }
    }
}

int main(void) {
    puts("with a plain call:");
    run(&(frame){.resume = make_tea_wrongly, .callee = &(frame){.resume = boil_water}});
    puts("with a stack of generators:");
    run(&(frame){.resume = make_tea, .callee = &(frame){.resume = boil_water}});
    return 0;
}

/* Another right answer, which the checks must accept: ucontext, and stacks from malloc. */
#include <stdlib.h>

#include "aw_context.h"

void aw_context_make(aw_context *context, void *stack, size_t size, void (*entry)(void)) {
    getcontext(&context->saved);
    context->saved.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    context->saved.uc_link = NULL;
    makecontext(&context->saved, entry, 0);
}

void aw_context_switch(aw_context *from, aw_context *to) {
    swapcontext(&from->saved, &to->saved);
}

void *aw_stack_alloc(void) {
    return malloc(AW_STACK_SIZE);
}

void aw_stack_free(void *stack) {
    free(stack);
}

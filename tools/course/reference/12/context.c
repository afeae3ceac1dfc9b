/* A stack with a guard, and its first frame. */
#include <stdint.h>
#include <sys/mman.h>

#include "aw_context.h"

/* What aw_context_switch leaves on a stack, from the lowest address up. */
struct frame {
#if defined(__x86_64__)
    uint64_t registers[6];
    void (*return_address)(void);
    void *no_caller; /* where a call would have put a return address, which aligns `entry` */
#else
    uint64_t frame_pointer;
    void (*return_address)(void);
    uint64_t registers[18];
#endif
};

/* It only looks as if it had paused: the first switch "returns" to the start of `entry`. */
void aw_context_make(aw_context *context, void *stack, size_t size, void (*entry)(void)) {
    char *top = (char *)stack + size;
    top -= (uintptr_t)top % 16;
    struct frame *frame = (struct frame *)top - 1;
    *frame = (struct frame){.return_address = entry};
    context->stack_pointer = frame;
}

enum { GUARD_SIZE = 64 * 1024 }; /* whole pages, on every kernel */

/* Stacks that have been used, for the next tasks. The kernel never gets them back. */
static void *spare;

/* A spare stack points to the next from its top, in a page that it has touched already. */
static void **next_spare(void *stack) {
    return (void **)((char *)stack + AW_STACK_SIZE) - 1;
}

void *aw_stack_alloc(void) {
    if (spare) {
        void *stack = spare;
        spare = *next_spare(stack);
        return stack;
    }
    char *guard = mmap(NULL, GUARD_SIZE + AW_STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (guard == MAP_FAILED)
        return NULL;
    if (mprotect(guard, GUARD_SIZE, PROT_NONE) == 0)
        return guard + GUARD_SIZE;
    munmap(guard, GUARD_SIZE + AW_STACK_SIZE);
    return NULL;
}

void aw_stack_free(void *stack) {
    *next_spare(stack) = spare;
    spare = stack;
}

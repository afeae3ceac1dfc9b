/* Step 6: stacks, and switching between them. */
#ifndef AW_CONTEXT_H
#define AW_CONTEXT_H

#include <ucontext.h>

/* A chain of calls that is not running. */
typedef struct aw_context {
    ucontext_t saved;
} aw_context;

/* Prepares `context` so that the first switch to it calls `entry`, on the `size` bytes at `stack`.
 * Nothing runs yet. `entry` never returns: its last act is to switch away. */
void aw_context_make(aw_context *context, void *stack, size_t size, void (*entry)(void));

/* Saves the caller in `from`, which needs no preparing, and goes on with `to`. It returns when
 * somebody switches to `from`. */
void aw_context_switch(aw_context *from, aw_context *to);

enum { AW_STACK_SIZE = 256 * 1024 };

/* The lowest address of AW_STACK_SIZE bytes, or NULL if there is no room. The caller frees it. */
void *aw_stack_alloc(void);
void aw_stack_free(void *stack);

#endif

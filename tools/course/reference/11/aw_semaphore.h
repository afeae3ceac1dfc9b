/* Step 11: a fair semaphore. */
#ifndef AW_SEMAPHORE_H
#define AW_SEMAPHORE_H

#include "aw_task.h"

/* The caller owns a semaphore, and keeps it in place while it is used. It needs no destroying. */
typedef struct aw_semaphore {
    size_t permits; /* free ones; 0 whenever a task waits */
    aw_link waiters;
} aw_semaphore;

void aw_semaphore_init(aw_semaphore *semaphore, size_t permits);

/* Waits for a permit, first come, first served. Returns 0 with one, or -ECANCELED without. */
int aw_semaphore_acquire(aw_semaphore *semaphore);

/* Gives a permit back; any task may. Does not wait. */
void aw_semaphore_release(aw_semaphore *semaphore);

/* Calls fn(arg) holding a permit. Returns fn's result, or -ECANCELED if it never had one. */
int aw_semaphore_with(aw_semaphore *semaphore, aw_fn *fn, void *arg);

#endif

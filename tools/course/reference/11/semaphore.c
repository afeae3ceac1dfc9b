/* A count and a queue. Cancellation needs no code here, since aw_park deals with it. */
#include "aw_semaphore.h"

void aw_semaphore_init(aw_semaphore *semaphore, size_t permits) {
    semaphore->permits = permits;
    aw_list_init(&semaphore->waiters);
}

int aw_semaphore_acquire(aw_semaphore *semaphore) {
    if (aw_checkpoint())
        return -ECANCELED;
    if (semaphore->permits == 0)
        return aw_park(&semaphore->waiters, "a semaphore", NULL); /* being woken is the permit */
    semaphore->permits--;
    return 0;
}

/* The permit goes straight to the first in line, so that no newcomer can take it. */
void aw_semaphore_release(aw_semaphore *semaphore) {
    if (aw_list_empty(&semaphore->waiters))
        semaphore->permits++;
    else
        aw_wake(&semaphore->waiters, 0);
}

int aw_semaphore_with(aw_semaphore *semaphore, aw_fn *fn, void *arg) {
    int error = aw_semaphore_acquire(semaphore);
    if (error)
        return error;
    error = fn(arg);
    aw_semaphore_release(semaphore);
    return error;
}

#include "exercises.h"

#include <errno.h>

int acquire(struct semaphore *semaphore) {
    if (semaphore->permits > 0) { // then nobody is waiting: see release
        semaphore->permits--;
        return 0;
    }
    push(&semaphore->waiters, current);
    int error = park(); // being woken is being handed a permit
    if (error)
        withdraw(&semaphore->waiters, current);
    return error;
}

void release(struct semaphore *semaphore) {
    while (semaphore->waiters.first)
        if (wake(pop(&semaphore->waiters)))
            return;
    semaphore->permits++;
}

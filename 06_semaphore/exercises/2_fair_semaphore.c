// Exercise 06-2: a fair semaphore
//
// The semaphore below keeps to its limit, and has two faults. A task that releases and at once
// acquires again takes the permit before the woken waiter has run, and can do so for ever. And a
// waiter may be cancelled, which this code has not heard of. Mend both.
//
// - Permits go to waiters in the order in which they came. Nobody overtakes.
// - acquire returns 0 holding a permit, or -ECANCELED holding none and in no queue.
// - No permit is ever lost or made up. A waiter that was cancelled but has not yet run cannot take
//   one; a waiter that was given one and is then cancelled keeps it.
//
// In 05_coroutines/exercises/tasks.h, read what park and wake return, and what withdraw does.
//
//     make exercise N=06-2        make hint N=06-2

#include "exercises.h"

#include <errno.h>

int acquire(struct semaphore *semaphore) {
    // TODO
    while (semaphore->permits == 0) {
        push(&semaphore->waiters, current);
        park();
    }
    semaphore->permits--;
    return 0;
}

void release(struct semaphore *semaphore) {
    // TODO
    semaphore->permits++;
    if (semaphore->waiters.first)
        wake(pop(&semaphore->waiters));
}

// Exercise 06-3: a bounded queue
//
// A crawler finds pages faster than it can fetch them. A queue with a limit makes whoever is ahead
// wait for whoever is behind, so memory stays flat. Write one for any number of tasks on each side,
// with `struct channel` of exercises.h and with park, wake, push and pop of
// 05_coroutines/exercises/tasks.h. No task is cancelled in this exercise.
//
// - channel_put adds an item and returns 0. While CAPACITY items are inside, it waits.
// - channel_get takes the oldest item and returns 0. While there is none, it waits.
// - channel_close says that no more will come. From then on a put returns -EPIPE and adds nothing,
//   even one that was already waiting. A get still takes what is inside, and returns -EPIPE once
//   that is gone.
//
// Remember that a woken task does not run at once. Another may get there first.
//
//     make exercise N=06-3        make hint N=06-3

#include "exercises.h"

#include <errno.h>

int channel_put(struct channel *channel, int item) {
    // TODO
    return -ENOSYS;
}

int channel_get(struct channel *channel, int *item) {
    // TODO
    return -ENOSYS;
}

void channel_close(struct channel *channel) {
    // TODO
}

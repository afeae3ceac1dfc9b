/* Another right answer. Each waiter parks on a ticket of its own, and takes that out of the queue
 * itself. So a release passes over the tickets of those that have been woken or cancelled. */
#include "aw_semaphore.h"

struct ticket {
    aw_link holder;
    struct ticket *next;
};

void aw_semaphore_init(aw_semaphore *semaphore, size_t permits) {
    semaphore->queue = NULL;
    semaphore->permits = permits;
}

static struct ticket **find(aw_semaphore *semaphore, const struct ticket *ticket) {
    struct ticket **link = &semaphore->queue;
    while (*link != ticket)
        link = &(*link)->next;
    return link;
}

int aw_semaphore_acquire(aw_semaphore *semaphore) {
    if (semaphore->permits > 0 && aw_checkpoint() == 0) {
        semaphore->permits -= 1;
        return 0;
    }
    struct ticket ticket = {.next = NULL};
    aw_list_init(&ticket.holder);
    *find(semaphore, NULL) = &ticket;
    int result = aw_park(&ticket.holder, "acquire", NULL);
    *find(semaphore, &ticket) = ticket.next;
    return result;
}

void aw_semaphore_release(aw_semaphore *semaphore) {
    for (struct ticket *ticket = semaphore->queue; ticket; ticket = ticket->next) {
        if (!aw_list_empty(&ticket->holder)) {
            aw_wake(&ticket->holder, 0);
            return;
        }
    }
    semaphore->permits += 1;
}

int aw_semaphore_with(aw_semaphore *semaphore, aw_fn *fn, void *arg) {
    if (aw_semaphore_acquire(semaphore) < 0)
        return -ECANCELED;
    int result = fn(arg);
    aw_semaphore_release(semaphore);
    return result;
}

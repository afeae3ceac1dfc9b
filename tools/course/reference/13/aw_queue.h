/* Step 13: a bounded queue of pointers between tasks. Items leave in the order in which they came,
 * and tasks that wait are served in the order in which they began to. */
#ifndef AW_QUEUE_H
#define AW_QUEUE_H

#include "aw_task.h"

/* The caller owns a queue and its slots, and keeps both in place. It needs no destroying. */
typedef struct aw_queue {
    size_t count; /* of the items in its slots */
    void **slots; /* a ring, whose oldest item is at `first` */
    size_t capacity, first;
    aw_link getters, putters;
    bool closed;
} aw_queue;

/* With a capacity of 0 (and NULL slots), each put waits for a get. */
void aw_queue_init(aw_queue *queue, void **slots, size_t capacity);

/* Waits for room. Returns 0 and the item is the queue's; or -EPIPE (closed) or -ECANCELED and it
 * is still the caller's. */
int aw_queue_put(aw_queue *queue, void *item);

/* Waits for an item, which becomes the caller's. Returns 0, -ECANCELED, or -EPIPE once the queue
 * is closed and empty. */
int aw_queue_get(aw_queue *queue, void **item);

/* The same, with -EAGAIN in place of waiting. They work in a cancelled scope, so clean-up can
 * drain a queue. */
int aw_queue_try_put(aw_queue *queue, void *item);
int aw_queue_try_get(aw_queue *queue, void **item);

/* Refuses further puts, waiting ones too. What is queued can still be got. Does not wait. */
void aw_queue_close(aw_queue *queue);

#endif

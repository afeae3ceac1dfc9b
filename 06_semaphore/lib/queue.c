/* Getters wait only while the queue is empty, and putters only while it is full. Whoever ends that
 * state finishes the first waiter's call for it, so an item is always in exactly one place, and a
 * waiter that is cancelled afterwards has nothing to undo. */
#include "aw_queue.h"

void aw_queue_init(aw_queue *queue, void **slots, size_t capacity) {
    *queue = (aw_queue){.slots = slots, .capacity = capacity};
    aw_list_init(&queue->getters);
    aw_list_init(&queue->putters);
}

static size_t wrap(const aw_queue *queue, size_t position) {
    return position < queue->capacity ? position : position - queue->capacity;
}

static void push(aw_queue *queue, void *item) {
    queue->slots[wrap(queue, queue->first + queue->count++)] = item;
}

int aw_queue_try_put(aw_queue *queue, void *item) {
    if (queue->closed)
        return -EPIPE;
    if (!aw_list_empty(&queue->getters))
        *(void **)aw_wake(&queue->getters, 0) = item;
    else if (queue->count < queue->capacity)
        push(queue, item);
    else
        return -EAGAIN;
    return 0;
}

int aw_queue_try_get(aw_queue *queue, void **item) {
    bool putter_waits = !aw_list_empty(&queue->putters);
    if (queue->count > 0) {
        *item = queue->slots[queue->first];
        queue->first = wrap(queue, queue->first + 1);
        queue->count--;
        if (putter_waits)
            push(queue, aw_wake(&queue->putters, 0));
    } else if (putter_waits) { /* a queue with no slots */
        *item = aw_wake(&queue->putters, 0);
    } else {
        return queue->closed ? -EPIPE : -EAGAIN;
    }
    return 0;
}

int aw_queue_put(aw_queue *queue, void *item) {
    int error = aw_checkpoint();
    if (!error)
        error = aw_queue_try_put(queue, item);
    return error == -EAGAIN ? aw_park(&queue->putters, "room in a queue", item) : error;
}

int aw_queue_get(aw_queue *queue, void **item) {
    int error = aw_checkpoint();
    if (!error)
        error = aw_queue_try_get(queue, item);
    return error == -EAGAIN ? aw_park(&queue->getters, "an item from a queue", item) : error;
}

void aw_queue_close(aw_queue *queue) {
    queue->closed = true;
    aw_wake_all(&queue->getters, -EPIPE);
    aw_wake_all(&queue->putters, -EPIPE);
}

/* Whoever makes a waiting call possible also completes it, as a semaphore's release does. So no
 * newcomer can overtake, and a task that is cancelled once it is woken has nothing to undo. */
#include "aw_queue.h"

void aw_queue_init(aw_queue *queue, void **slots, size_t capacity) {
    *queue = (aw_queue){.slots = slots, .capacity = capacity};
    aw_list_init(&queue->getters);
    aw_list_init(&queue->putters);
}

static void push(aw_queue *queue, void *item) {
    queue->slots[(queue->first + queue->count++) % queue->capacity] = item;
}

static void *pop(aw_queue *queue) {
    void *item = queue->slots[queue->first];
    queue->first = (queue->first + 1) % queue->capacity;
    queue->count--;
    return item;
}

int aw_queue_try_put(aw_queue *queue, void *item) {
    if (queue->closed)
        return -EPIPE;
    if (!aw_list_empty(&queue->getters)) {
        void **destination = aw_wake(&queue->getters, 0);
        *destination = item;
        return 0;
    }
    if (queue->count == queue->capacity)
        return -EAGAIN;
    push(queue, item);
    return 0;
}

int aw_queue_try_get(aw_queue *queue, void **item) {
    if (!aw_list_empty(&queue->putters)) { /* so every slot is full, if there are any */
        void *newest = aw_wake(&queue->putters, 0);
        *item = queue->capacity ? pop(queue) : newest;
        if (queue->capacity)
            push(queue, newest);
        return 0;
    }
    if (queue->count == 0)
        return queue->closed ? -EPIPE : -EAGAIN;
    *item = pop(queue);
    return 0;
}

int aw_queue_put(aw_queue *queue, void *item) {
    int error = aw_checkpoint() ? -ECANCELED : aw_queue_try_put(queue, item);
    return error == -EAGAIN ? aw_park(&queue->putters, "room in a queue", item) : error;
}

int aw_queue_get(aw_queue *queue, void **item) {
    int error = aw_checkpoint() ? -ECANCELED : aw_queue_try_get(queue, item);
    return error == -EAGAIN ? aw_park(&queue->getters, "an item from a queue", item) : error;
}

void aw_queue_close(aw_queue *queue) {
    queue->closed = true;
    aw_wake_all(&queue->getters, -EPIPE);
    aw_wake_all(&queue->putters, -EPIPE);
}

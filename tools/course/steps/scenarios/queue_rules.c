/* Step 13's queue. An item is the index of the statement that put it. Getters and putters never
 * wait at the same time, so both park on the queue itself. */
#include "model.h"

static struct node *first_waiting(const struct node *queue, enum operation kind) {
    struct node *first = first_parked(queue);
    return first && first->operation == kind ? first : NULL;
}

int try_put_item(struct node *node) {
    struct node *queue = node->target, *getter = first_waiting(queue, GET);
    if (queue->closed)
        return -EPIPE;
    if (getter)
        make_ready(getter, index_of(node));
    else if (queue->count < queue->number)
        queue->items[queue->count++] = index_of(node);
    else
        return -EAGAIN;
    return 0;
}

int try_get_item(struct node *node) {
    struct node *queue = node->target, *putter = first_waiting(queue, PUT);
    if (putter) {
        queue->items[queue->count++] = index_of(putter);
        make_ready(putter, 0);
    }
    if (queue->count == 0)
        return queue->closed ? -EPIPE : -EAGAIN;
    int oldest = queue->items[0];
    queue->count--;
    for (int i = 0; i < queue->count; i++)
        queue->items[i] = queue->items[i + 1];
    return oldest;
}

int put_or_get_item(struct node *node) {
    int (*attempt)(struct node *) = node->operation == PUT ? try_put_item : try_get_item;
    int result = is_cancelled(node) ? -ECANCELED : attempt(node);
    return result == -EAGAIN ? park(node, node->target) : make_ready(node, result);
}

int close_queue(struct node *node) {
    node->target->closed = true;
    wake_all(node->target, -EPIPE);
    return 0;
}

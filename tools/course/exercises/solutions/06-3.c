#include "exercises.h"

#include <errno.h>

static void wait_in(struct queue *queue) {
    push(queue, current);
    park();
}

static bool wake_one(struct queue *queue) {
    return queue->first && wake(pop(queue));
}

int channel_put(struct channel *channel, int item) {
    while (channel->count == CAPACITY && !channel->closed)
        wait_in(&channel->putters);
    if (channel->closed)
        return -EPIPE;
    channel->items[(channel->oldest + channel->count) % CAPACITY] = item;
    channel->count++;
    wake_one(&channel->getters);
    return 0;
}

int channel_get(struct channel *channel, int *item) {
    while (channel->count == 0 && !channel->closed)
        wait_in(&channel->getters);
    if (channel->count == 0)
        return -EPIPE;
    *item = channel->items[channel->oldest];
    channel->oldest = (channel->oldest + 1) % CAPACITY;
    channel->count--;
    wake_one(&channel->putters);
    return 0;
}

void channel_close(struct channel *channel) {
    channel->closed = true;
    while (wake_one(&channel->putters) || wake_one(&channel->getters))
        continue;
}

#include "heap.h"

#include <stdlib.h>

static bool earlier(const aw_timer *a, const aw_timer *b) {
    return a->when != b->when ? a->when < b->when : a->order < b->order;
}

static void place(struct heap *heap, size_t position, aw_timer *timer) {
    heap->at[position] = timer;
    timer->position = position;
}

/* Moves the hole up or down until `timer` fits in it. */
static void fill(struct heap *heap, size_t hole, aw_timer *timer) {
    for (; hole > 1 && earlier(timer, heap->at[hole / 2]); hole /= 2)
        place(heap, hole, heap->at[hole / 2]);
    for (size_t child; (child = 2 * hole) <= heap->count; hole = child) {
        if (child < heap->count && earlier(heap->at[child + 1], heap->at[child]))
            child++;
        if (earlier(timer, heap->at[child]))
            break;
        place(heap, hole, heap->at[child]);
    }
    place(heap, hole, timer);
}

aw_timer *heap_first(const struct heap *heap) {
    return heap->count ? heap->at[1] : NULL;
}

int heap_add(struct heap *heap, aw_timer *timer) {
    if (heap->count + 1 >= heap->capacity) {
        size_t capacity = 2 * heap->capacity + 16;
        aw_timer **at = reallocarray(heap->at, capacity, sizeof(aw_timer *));
        if (!at)
            return -ENOMEM;
        heap->at = at;
        heap->capacity = capacity;
    }
    fill(heap, ++heap->count, timer);
    return 0;
}

void heap_remove(struct heap *heap, aw_timer *timer) {
    aw_timer *last = heap->at[heap->count--];
    if (last != timer)
        fill(heap, timer->position, last);
    timer->position = 0;
}

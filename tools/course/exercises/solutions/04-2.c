#include "exercises.h"

#include <errno.h>

int heap_push(struct heap *heap, struct timer timer) {
    if (heap->count == sizeof heap->timers / sizeof *heap->timers)
        return -ENOSPC;
    size_t gap = heap->count++;
    while (gap > 0 && earlier(timer, heap->timers[(gap - 1) / 2])) {
        heap->timers[gap] = heap->timers[(gap - 1) / 2];
        gap = (gap - 1) / 2;
    }
    heap->timers[gap] = timer;
    return 0;
}

int heap_pop(struct heap *heap, struct timer *timer) {
    if (heap->count == 0)
        return -ENOENT;
    *timer = heap->timers[0];
    struct timer last = heap->timers[--heap->count];
    size_t gap = 0;
    for (size_t child = 1; child < heap->count; child = 2 * gap + 1) {
        if (child + 1 < heap->count && earlier(heap->timers[child + 1], heap->timers[child]))
            child++;
        if (!earlier(heap->timers[child], last))
            break;
        heap->timers[gap] = heap->timers[child];
        gap = child;
    }
    heap->timers[gap] = last;
    return 0;
}

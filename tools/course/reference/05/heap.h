/* The running timers, as a binary heap. Each knows its position, so any can leave in O(log n). */
#ifndef HEAP_H
#define HEAP_H

#include "aw_loop.h"

/* Zero it before use, and free `at` afterwards. */
struct heap {
    aw_timer **at; /* from 1, so the children of i are 2i and 2i + 1 */
    size_t count, capacity;
};

/* The earliest timer, or NULL. */
aw_timer *heap_first(const struct heap *heap);

/* Returns 0 or -ENOMEM. */
int heap_add(struct heap *heap, aw_timer *timer);
void heap_remove(struct heap *heap, aw_timer *timer);

#endif

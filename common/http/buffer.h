/* A queue of bytes, for code that has to go on when memory runs out. */
#ifndef BUFFER_H
#define BUFFER_H

#include <stddef.h>

#include "prefix.h"

/* Starts zeroed, and holds the bytes from `start` to `end`. The owner frees `data`. */
struct buffer {
    char *data;
    size_t start, end, capacity;
};

/* Each returns 0 or -ENOMEM. The first makes room for `size` bytes after `end`. */
int buffer_reserve(struct buffer *buffer, size_t size);
int buffer_add(struct buffer *buffer, const void *data, size_t size);

#endif

#include "buffer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

int buffer_reserve(struct buffer *buffer, size_t size) {
    if (buffer->start > 0 && size > buffer->capacity - buffer->end) {
        buffer->end -= buffer->start;
        memmove(buffer->data, buffer->data + buffer->start, buffer->end);
        buffer->start = 0;
    }
    if (size > buffer->capacity - buffer->end) {
        size_t capacity = MAX(2 * buffer->capacity, buffer->end + size);
        char *data = realloc(buffer->data, capacity);
        if (!data)
            return -ENOMEM;
        buffer->data = data;
        buffer->capacity = capacity;
    }
    return 0;
}

int buffer_add(struct buffer *buffer, const void *data, size_t size) {
    if (buffer_reserve(buffer, size))
        return -ENOMEM;
    memcpy(buffer->data + buffer->end, data, size);
    buffer->end += size;
    return 0;
}

/* Lets a check see what the reader's code does when memory runs out. */
#include <errno.h>
#include <stdlib.h>

#include "internal.h"

static long countdown;

bool monitor_fail_allocation(long nth) {
    bool has_failed = countdown == 0;
    countdown = nth;
    return has_failed;
}

bool monitor_may_allocate(void) {
    if (countdown == 0 || --countdown > 0)
        return true;
    errno = ENOMEM;
    return false;
}

void *monitored_malloc(size_t size) {
    return monitor_may_allocate() ? malloc(size) : NULL;
}

void *monitored_calloc(size_t count, size_t size) {
    return monitor_may_allocate() ? calloc(count, size) : NULL;
}

void *monitored_realloc(void *block, size_t size) {
    return monitor_may_allocate() ? realloc(block, size) : NULL;
}

void *monitored_reallocarray(void *block, size_t count, size_t size) {
    return monitor_may_allocate() ? reallocarray(block, count, size) : NULL;
}

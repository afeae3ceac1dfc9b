#include "allocations.h"

#include <stddef.h>

allocation_counts allocations;

void *real_malloc(size_t size) __asm__("__real_malloc");
void real_free(void *block) __asm__("__real_free");
void *counted_malloc(size_t size) __asm__("__wrap_malloc");
void counted_free(void *block) __asm__("__wrap_free");

void *counted_malloc(size_t size) {
    long attempt = allocations.attempts++;
    if (attempt >= allocations.fail_from && attempt < allocations.fail_until)
        return NULL;
    if (++allocations.live > allocations.peak)
        allocations.peak = allocations.live;
    return real_malloc(size);
}

void counted_free(void *block) {
    if (block)
        allocations.live--;
    real_free(block);
}

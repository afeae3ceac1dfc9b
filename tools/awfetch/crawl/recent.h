/* The last eight bytes that a tokenizer has read, in one integer, so that it can match a delimiter
 * such as "-->" across two pieces of input. Start it at 0. */
#ifndef RECENT_H
#define RECENT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline void recent_add(uint64_t *recent, char byte) {
    *recent = *recent << 8 | (unsigned char)byte;
}

/* `ending` has at most eight bytes. */
static inline bool recent_ends_with(uint64_t recent, const char *ending) {
    for (size_t i = strlen(ending); i > 0; i--, recent >>= 8)
        if ((char)recent != ending[i - 1])
            return false;
    return true;
}

#endif

/* A page's links as they were written, until all that decides their meaning is known. */
#ifndef HELD_H
#define HELD_H

#include <stdint.h>

#include "charset.h"
#include "links.h"

/* What a value is. */
enum role { ANCHOR = 1, EMBED, SRCSET, REFRESH, LOC, STYLE, CSS_URL };

enum { RECENT_COUNT = 512 };

/* Starts zeroed. The owner fills in the first part as it learns it, and held_free frees that too.
 */
struct held {
    struct links_options options;
    char *url, *base; /* `base` is as it was written, or NULL */
    struct charset charset;
    bool transcoding; /* values come as UTF-8, whatever the charset */
    bool nofollow;
    /* Private. */
    struct bytes values; /* each is its role in a byte, its text and a NUL */
    struct bytes text, decoded;
    uint32_t recent[RECENT_COUNT]; /* by hash, where a value starts */
};

/* Holds a value, unless it is NULL. Flushes if that makes too many. */
void held_add(struct held *held, enum role role, const char *value);

/* Decodes and resolves what is held, and gives it to options.found. */
void held_flush(struct held *held);

void held_free(struct held *held);

#endif

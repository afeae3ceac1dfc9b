/* A page's links as they were written, until all that decides their meaning is known: a `base` or
 * `meta` element applies to the links before it too. A page with too many gives them in batches. */
#ifndef PENDING_H
#define PENDING_H

#include <stdint.h>

#include "charset.h"
#include "links.h"

/* What a value is. */
enum role { ANCHOR = 1, EMBED, SRCSET, REFRESH, STYLE, CSS_URL };

enum { RECENT_COUNT = 512 };

/* Starts zeroed. The owner fills in the first part as it learns it, and pending_free frees that
 * too.
 */
struct pending {
    struct links_options options;
    char *base; /* as it was written, or NULL */
    struct charset charset;
    bool transcoding; /* values come as UTF-8, whatever the charset */
    bool nofollow;
    /* Private. */
    struct bytes values; /* each is its role in a byte, its text and a NUL */
    struct bytes text, decoded;
    uint32_t recent[RECENT_COUNT]; /* by hash, where a value starts */
};

/* Keeps a value, unless it is NULL. Flushes if that makes too many. */
void pending_add(struct pending *pending, enum role role, const char *value);

/* Resolves one reference now, and gives it to options.found. */
void pending_give(struct pending *pending, const char *base, const char *reference,
                  enum link_kind kind);

/* Decodes and resolves what is pending, and gives it to options.found. */
void pending_flush(struct pending *pending);

void pending_free(struct pending *pending);

#endif

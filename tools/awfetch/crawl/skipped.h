/* The links that a crawl did not check, counted by reason for its summary. Each counts once, and
 * not at all if it is fetched after all. */
#ifndef SKIPPED_H
#define SKIPPED_H

#include <stddef.h>

enum skip_reason { OUT_OF_SCOPE, FORBIDDEN, NOFOLLOW, EXCLUDED, TOO_LONG, SKIP_REASON_COUNT };

enum { MAX_URL_LENGTH = 2048 };

/* Starts zeroed. */
struct skipped {
    struct skipped_link *links;
    size_t counts[SKIP_REASON_COUNT];
};

void skipped_add(struct skipped *skipped, const char *url, enum skip_reason reason);
void skipped_remove(struct skipped *skipped, const char *url);

/* Prints a line on stderr for each reason. */
void skipped_print(const struct skipped *skipped);
void skipped_free(struct skipped *skipped);

#endif

/* The text of an HTML attribute: its character references, and the URLs within it. All of it is
 * UTF-8, as far as it matters. */
#ifndef ATTRIBUTE_H
#define ATTRIBUTE_H

#include <stdbool.h>
#include <string.h>

#include "bytes.h"

#define SPACES " \t\n\f\r"

static inline bool starts_with(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0;
}

void add_replacing(struct bytes *out, const char *text, const char *old, const char *new);

/* Adds `value` to `out`, with each character reference, such as &amp;, replaced. */
void attribute_decode(const char *value, struct bytes *out);

/* Cuts the next URL out of a `srcset`, and moves *rest on. NULL after the last. */
char *attribute_next_candidate(char **rest);

/* Cuts the URL out of a refresh, such as "5; url=next". NULL if it has none. */
char *attribute_refresh_url(char *value, long *seconds);

/* Whether a list such as "noindex, nofollow" holds one of `words`, in either case. Each of those
 * has a space before and after it. `value` may be NULL. */
bool attribute_has_word(const char *value, const char *words);

#endif

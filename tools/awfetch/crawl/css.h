/* Finds the URLs in CSS that arrives in pieces: those of url() and of @import. */
#ifndef CSS_H
#define CSS_H

#include <stdbool.h>
#include <stdint.h>

#include "bytes.h"

/* Starts zeroed. The owner frees url.data. */
struct css {
    struct bytes url; /* the one that css_next stopped at */
    /* Private. */
    int state;
    uint64_t recent; /* the last eight bytes in lower case, but for spaces */
    uint64_t before; /* those before a comment */
    char quote;
    bool escaped, wanted, in_prelude;
    unsigned digits, code; /* of an escape */
};

/* Reads from *at, and moves it on. Returns true after a URL, or false at `end`. */
bool css_next(struct css *css, const char **at, const char *end);

#endif

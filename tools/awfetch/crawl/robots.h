/* robots.txt, as RFC 9309 defines it, and the customary Crawl-delay. */
#ifndef ROBOTS_H
#define ROBOTS_H

#include <stdbool.h>

#include "bytes.h"

#define ROBOTS_MAX_SIZE (512 << 10) /* lines that end past this many bytes are ignored */
#define ROBOTS_MAX_STEPS (4 << 20)  /* a path that takes more comparisons than this is forbidden */

/* Zeroed, it allows everything. */
struct robots {
    struct bytes nodes; /* an array */
    size_t star_count;
    double delay; /* seconds; 0 without one */
};

/* The rules for the crawler named `agent`. Any bytes will do. The caller frees the result. */
struct robots robots_parse(const char *text, size_t size, const char *agent);
void robots_free(struct robots *robots);

/* `path` starts with a slash and includes the query. */
bool robots_allow(struct robots *robots, const char *path);

#endif

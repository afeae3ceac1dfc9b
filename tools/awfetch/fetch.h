/* The third station: a task for each started job, which takes it through its redirects and retries,
 * saves its body, and hands on its result. */
#ifndef FETCH_H
#define FETCH_H

#include "source.h"

/* Set the first six fields and zero the rest. */
struct fetcher {
    const struct settings *settings;
    aw_http *client;
    struct source *source;
    struct scheduler *scheduler;
    struct writer *writer;
    int folder; /* of --output, or -1 */

    uint64_t received; /* bytes of bodies so far, whole or not; may be read */
    /* Private. */
    aw_retry retry;
    size_t unsaved_in_a_row;
};

/* Fetches the scheduler's jobs until there are no more. */
int fetch_all(struct fetcher *fetcher);

#endif

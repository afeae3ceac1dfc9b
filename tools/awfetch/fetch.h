/* The third station: a task for each started download, which takes it through its redirects and
 * retries, and saves its body. */
#ifndef FETCH_H
#define FETCH_H

#include "source.h"
#include "temp_file.h"

/* Set the first three fields and zero the rest. */
struct fetcher {
    struct source *source;
    aw_http *client;
    int folder; /* of --output, or -1 */

    uint64_t received; /* bytes of bodies so far, whole or not; may be read */
    /* Private. */
    size_t unsaved_in_a_row;
};

/* Fetches the scheduler's downloads until there are no more. */
int fetch_all(struct fetcher *fetcher);

/* One download, on its task's stack. A source may change the first part before fetch_run. */
struct fetch {
    aw_request request;
    bool save;
    /* If set, it is told that a 2xx body begins or begins again (`data` is NULL), and is given each
     * piece. It may not wait. It returns 0, or AW_SKIP_BODY to succeed without the rest. */
    int (*read)(struct fetch *fetch, const void *data, size_t size);
    void *read_arg;

    struct download *download;
    aw_response response;
    /* Private. */
    struct temp_file temp;
    char *target; /* of this attempt's last redirect, resolved; or NULL */
    char *file, *offered_name;
    aw_retry retry; /* has no retries until there is a body to continue */
    double backoff; /* before the scheduler starts the download again, or -1 */
    int save_error;
};

/* Makes the request. Returns whether the download has come to a result: it has none if it is
 * cancelled, or is to be tried again in a new task. */
bool fetch_run(struct fetch *fetch);

/* Gives the body its name, unless the response has an error. The fetch owns the strings. */
struct result fetch_finish(struct fetch *fetch);

#endif

/* aw_http_retry has the loops for retries and redirects. Its hooks call back here around each
 * request, which is how every hop waits its turn at its own host. A failure with no body to
 * continue goes back to the scheduler instead, so that its backoff needs no task. */
#include "fetch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "fatal.h"
#include "idn.h"
#include "options.h"
#include "store.h"
#include "url.h"

enum { MAX_UNSAVED_IN_A_ROW = 20 };
enum { MAX_BUFFER = 256 << 10, BUFFER_BUDGET = 32 << 20 }; /* for one file, and for all */

static int before_hop(void *arg, const char *url, aw_response *response) {
    struct fetch *fetch = arg;
    free(fetch->target);
    fetch->target = response->location ? idn_encode(url_resolve(NULL, url, NULL)) : NULL;
    if (response->location && !fetch->target)
        return -EINVAL;
    return scheduler_acquire(fetch->download, fetch->target ? fetch->target : fetch->download->url,
                             response);
}

static void after_hop(void *arg, const aw_response *response) {
    struct fetch *fetch = arg;
    if (response->error && !fetch->save_error) /* the slot paid for the descriptor */
        fetch->save_error = temp_file_close(&fetch->temp);
    scheduler_release(fetch->download, response);
    unsigned retries = fetch->download->fetcher->source->stations.settings->retries;
    if (fetch->retry.retries || (retries && response->resumable))
        fetch->retry.retries = retries + fetch->download->excused;
}

static int begin_body(void *arg, aw_response *response) {
    (void)response;
    struct fetch *fetch = arg;
    return fetch->read ? fetch->read(fetch, NULL, 0) : 0;
}

static int take_body(void *arg, const void *data, size_t size) {
    struct fetch *fetch = arg;
    fetch->download->fetcher->received += size;
    if (fetch->save && !fetch->save_error)
        fetch->save_error = temp_file_write(&fetch->temp, data, size);
    return fetch->save_error ? -EIO : fetch->read ? fetch->read(fetch, data, size) : 0;
}

static int rewind_body(void *arg) {
    temp_file_discard(&((struct fetch *)arg)->temp);
    return 0;
}

bool fetch_run(struct fetch *fetch) {
    struct fetcher *fetcher = fetch->download->fetcher;
    fetch->request.earlier_attempts = fetch->download->attempts;
    int error = aw_http_retry(fetcher->client, &fetch->retry, &fetch->request, &fetch->response);
    if (error && !fetch->retry.retries)
        fetch->backoff = scheduler_backoff(fetch->download, &fetch->response);
    return error != -ECANCELED && fetch->backoff < 0;
}

/* Puts the failures that the library cannot know the reason for into awfetch's words. */
static void explain(const struct fetch *fetch, aw_response *response) {
    char *cause = response->cause;
    size_t max_size = fetch->request.max_size, length = strlen(cause);
    if (fetch->save_error) {
        response->error = -EIO;
        snprintf(cause, sizeof response->cause, "cannot save the body: %s",
                 strerror(-fetch->save_error));
    } else if (response->error == -EFBIG && max_size) {
        snprintf(cause, sizeof response->cause, "the body is larger than --max-size, %zu bytes",
                 max_size);
    } else if (response->error == -EFBIG) {
        snprintf(cause + length, sizeof response->cause - length, "; see --max-size");
    } else if (response->location) {
        const char *problem = NULL;
        free(url_resolve(NULL, response->location, &problem));
        if (problem) {
            response->error = -EXDEV;
            snprintf(cause, sizeof response->cause, "cannot follow a redirect (%s) to %s", problem,
                     response->location);
        }
    }
}

/* The body gets its name first, so that a record never names a file that is not whole. */
struct result fetch_finish(struct fetch *fetch) {
    struct download *download = fetch->download;
    aw_response *response = &fetch->response;
    if (fetch->save && !response->error && !fetch->save_error) {
        fetch->file = store_name(download->url);
        fetch->save_error = temp_file_commit(&fetch->temp, fetch->file);
    }
    explain(fetch, response);
    fetch->offered_name = store_offered_name(aw_response_header(response, "Content-Disposition"));
    const char *final_url = fetch->target ? fetch->target : download->url;
    return (struct result){
        .record = {.index = download->index,
                   .url = download->given,
                   .ok = !response->error,
                   .status = response->status,
                   .bytes = response->size,
                   .seconds = download->attempts ? response->finished - download->started : 0,
                   .error = response->error ? response->cause : NULL},
        .final_url = download->attempts ? final_url : NULL,
        .attempts = download->attempts,
        .content_type = response->content_type[0] ? response->content_type : NULL,
        .file = response->error ? NULL : fetch->file,
        .offered_name = fetch->offered_name,
        .error = response->error,
        .marks = {download->queued, fmax(response->connected, 0), fmax(response->sent, 0),
                  fmax(response->answered, 0), response->finished},
    };
}

/* Fetching is pointless while nothing can be saved. */
static int check_disk(struct fetcher *fetcher, int save_error) {
    fetcher->unsaved_in_a_row = save_error ? fetcher->unsaved_in_a_row + 1 : 0;
    if (save_error == -ENOSPC || save_error == -EDQUOT || save_error == -EROFS ||
        fetcher->unsaved_in_a_row >= MAX_UNSAVED_IN_A_ROW)
        return fatal(EXIT_SOME_FAILED, "stopped: cannot save bodies in %s: %s",
                     fetcher->source->stations.settings->output, strerror(-save_error));
    return 0;
}

static int fetch_one(void *arg) {
    static const aw_hooks hooks = {before_hop, begin_body, after_hop};
    struct download *download = arg;
    struct fetcher *fetcher = download->fetcher;
    const struct settings *settings = fetcher->source->stations.settings;
    struct fetch fetch = {
        .request = {.url = download->url,
                    .headers = settings->headers,
                    .max_size = settings->max_size,
                    .sink = take_body,
                    .sink_arg = &fetch,
                    .hooks = &hooks,
                    .hooks_arg = &fetch},
        .save = fetcher->folder >= 0,
        .download = download,
        .retry.rewind = rewind_body,
        .backoff = -1,
        .temp = {fetcher->folder,
                 .buffer_size = MIN(BUFFER_BUDGET / settings->concurrency, MAX_BUFFER)}};
    int error = fetcher->source->fetch(fetcher->source, &fetch);
    if (!error && (fetch.file || fetch.save_error))
        error = check_disk(fetcher, fetch.save_error);

    aw_response_free(&fetch.response);
    temp_file_discard(&fetch.temp);
    free(fetch.target);
    free(fetch.file);
    free(fetch.offered_name);
    scheduler_end(download, fetch.backoff);
    return error;
}

int fetch_all(struct fetcher *fetcher) {
    struct scheduler *scheduler = fetcher->source->stations.scheduler;
    aw_group group;
    aw_group_open(&group);
    for (struct download *download; (download = scheduler_next(scheduler));) {
        download->fetcher = fetcher;
        aw_spawn(&group, fetch_one, download);
    }
    return aw_group_close(&group);
}

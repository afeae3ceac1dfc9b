/* aw_http_retry has the loops for retries and redirects. Its hooks call back here around each
 * request, which is how every hop waits its turn at its own host and a backoff holds no slot. */
#include "fetch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fatal.h"
#include "idn.h"
#include "options.h"
#include "store.h"
#include "temp_file.h"
#include "url.h"

enum { MAX_UNSAVED_IN_A_ROW = 20 };

struct fetch {
    struct job *job;
    struct fetcher *fetcher;
    struct temp_file temp;
    char *target;          /* of this attempt's last redirect, resolved; or NULL */
    struct bytes approved; /* the targets that the source has seen, each with its NUL */
    double started;
    unsigned attempts; /* that reached the network */
    int save_error;
    bool saving, kept_redirect;
};

static int ask_source(struct fetch *fetch, aw_response *response) {
    struct source *source = fetch->fetcher->source;
    struct bytes *approved = &fetch->approved;
    for (size_t at = 0; at < approved->size; at += strlen(approved->data + at) + 1)
        if (strcmp(approved->data + at, fetch->target) == 0)
            return 0;
    bytes_add(approved, fetch->target, strlen(fetch->target) + 1);
    int verdict = source->on_redirect(source, fetch->job, fetch->target, response);
    fetch->kept_redirect = verdict == KEEP_REDIRECT;
    return fetch->kept_redirect ? -EXDEV : verdict;
}

static int before_hop(void *arg, const char *url, aw_response *response) {
    struct fetch *fetch = arg;
    const char *problem = NULL;
    free(fetch->target);
    fetch->target = response->location ? idn_encode(url_resolve(NULL, url, &problem)) : NULL;
    if (response->location && !fetch->target) {
        snprintf(response->cause, sizeof response->cause, "cannot follow a redirect (%s) to %s",
                 problem, url);
        return -EXDEV;
    }
    int error = 0;
    if (fetch->target && fetch->fetcher->source->on_redirect)
        error = ask_source(fetch, response);
    return error ? error
                 : scheduler_acquire(fetch->job, fetch->target ? fetch->target : fetch->job->url,
                                     response);
}

static void after_hop(void *arg, const aw_response *response) {
    struct fetch *fetch = arg;
    if (fetch->attempts == 0)
        fetch->started = response->started;
    fetch->attempts = response->attempts;
    if (!fetch->save_error) /* the temporary file's descriptor was budgeted with the slot */
        fetch->save_error = temp_file_close(&fetch->temp);
    scheduler_release(fetch->job, response);
}

static int begin_body(void *arg, aw_response *response) {
    struct fetch *fetch = arg;
    struct source *source = fetch->fetcher->source;
    int verdict = source->on_headers ? source->on_headers(source, fetch->job, response) : 0;
    fetch->saving = !verdict && fetch->fetcher->folder >= 0 && !fetch->job->auxiliary;
    return verdict;
}

static int take_body(void *arg, const void *data, size_t size) {
    struct fetch *fetch = arg;
    struct source *source = fetch->fetcher->source;
    fetch->fetcher->received += size;
    if (fetch->saving && (fetch->save_error = temp_file_write(&fetch->temp, data, size)))
        return -EIO;
    int verdict = source->on_body ? source->on_body(source, fetch->job, data, size) : 0;
    fetch->saving &= !verdict;
    return verdict;
}

static int rewind_body(void *arg) {
    temp_file_discard(&((struct fetch *)arg)->temp);
    return 0;
}

/* Puts the failures that the library cannot know the reason for into awfetch's words. */
static void explain(const struct fetch *fetch, aw_response *response) {
    char *cause = response->cause;
    size_t max_size = fetch->fetcher->settings->max_size, length = strlen(cause);
    if (fetch->save_error) {
        response->error = -EIO;
        snprintf(cause, sizeof response->cause, "cannot save the body: %s",
                 strerror(-fetch->save_error));
    } else if (response->error == -EFBIG && max_size) {
        snprintf(cause, sizeof response->cause, "the body is larger than --max-size, %zu bytes",
                 max_size);
    } else if (response->error == -EFBIG) {
        snprintf(cause + length, sizeof response->cause - length, "; see --max-size");
    } else if (response->error == -EINVAL && response->location) {
        response->error = -EXDEV;
        snprintf(cause, sizeof response->cause,
                 "cannot follow a redirect (only http and https) to %s", response->location);
    }
}

/* Fetching is pointless while nothing can be saved. */
static int check_disk(struct fetcher *fetcher, int save_error) {
    fetcher->unsaved_in_a_row = save_error ? fetcher->unsaved_in_a_row + 1 : 0;
    if (save_error == -ENOSPC || save_error == -EDQUOT || save_error == -EROFS ||
        fetcher->unsaved_in_a_row >= MAX_UNSAVED_IN_A_ROW)
        return fatal(EXIT_SOME_FAILED, "stopped: cannot save bodies in %s: %s",
                     fetcher->settings->output, strerror(-save_error));
    return 0;
}

/* The body gets its name first, so that a record never names a file that is not whole. */
static int finish(struct fetch *fetch, aw_response *response) {
    struct job *job = fetch->job;
    struct fetcher *fetcher = fetch->fetcher;
    const char *final_url = fetch->target ? fetch->target : job->url;
    char *file = NULL;
    if (fetch->saving && !response->error && !fetch->save_error) {
        file = store_name(job->name_by_final_url ? final_url : job->url);
        fetch->save_error = temp_file_commit(&fetch->temp, file);
    }
    explain(fetch, response);

    bool ok = !response->error || fetch->kept_redirect;
    char *offered = store_offered_name(aw_response_header(response, "Content-Disposition"));
    struct result result = {
        .record = {.index = job->index,
                   .url = job->given,
                   .ok = ok,
                   .status = response->status,
                   .bytes = response->size,
                   .seconds = fetch->attempts ? response->finished - fetch->started : 0,
                   .error = ok ? NULL : response->cause},
        .final_url = fetch->attempts ? final_url : NULL,
        .attempts = fetch->attempts,
        .content_type = response->content_type[0] ? response->content_type : NULL,
        .file = ok ? file : NULL,
        .offered_name = offered,
        .error = ok ? 0 : response->error,
        .marks = {job->queued, fmax(response->connected, 0), fmax(response->sent, 0),
                  fmax(response->answered, 0), response->finished},
    };
    struct source *source = fetcher->source;
    int error = source->on_result ? source->on_result(source, job, &result)
                                  : writer_put(fetcher->writer, &result);
    if (!error && (file || fetch->save_error))
        error = check_disk(fetcher, fetch->save_error);
    free(file);
    free(offered);
    return error;
}

static int fetch_one(void *arg) {
    static const aw_hooks hooks = {before_hop, begin_body, after_hop};
    struct job *job = arg;
    struct fetcher *fetcher = job->fetcher;
    struct fetch fetch = {.job = job, .fetcher = fetcher, .temp = {.folder = fetcher->folder}};
    aw_request request = {.url = job->url,
                          .headers = job->no_headers ? NULL : fetcher->settings->headers,
                          .max_size = job->auxiliary ? 0 : fetcher->settings->max_size,
                          .sink = take_body,
                          .sink_arg = &fetch,
                          .hooks = &hooks,
                          .hooks_arg = &fetch};
    aw_response response;
    int error = aw_http_retry(fetcher->client, &fetcher->retry, &request, &response);
    if (error != -ECANCELED)
        error = finish(&fetch, &response);

    aw_response_free(&response);
    temp_file_discard(&fetch.temp);
    free(fetch.target);
    free(fetch.approved.data);
    scheduler_end(job);
    return error;
}

int fetch_all(struct fetcher *fetcher) {
    fetcher->retry = (aw_retry){.retries = fetcher->settings->retries, .rewind = rewind_body};
    aw_group group;
    aw_group_open(&group);
    for (struct job *job; (job = scheduler_next(fetcher->scheduler));) {
        job->fetcher = fetcher;
        aw_spawn(&group, fetch_one, job);
    }
    return aw_group_close(&group);
}

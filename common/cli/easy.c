#include "easy.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "certificates.h"
#include "framing.h"

enum { MAX_REDIRECTS = 10 };

/* A handle's private pointer, for as long as it has a job. */
struct transfer {
    struct job *job;
    bool in_headers;
    struct framing framing;
    char error[CURL_ERROR_SIZE];
};

static struct transfer *transfer_of(CURL *easy) {
    char *transfer = NULL;
    curl_easy_getinfo(easy, CURLINFO_PRIVATE, &transfer);
    return (struct transfer *)transfer;
}

static void free_transfer(CURL *easy) {
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, NULL);
    curl_easy_setopt(easy, CURLOPT_COOKIEFILE, NULL); /* or 7.88 leaks the name at a reset */
    free(transfer_of(easy));
    curl_easy_setopt(easy, CURLOPT_PRIVATE, NULL);
}

static size_t on_body(char *data, size_t one, size_t size, void *job) {
    return job_body(job, data, one * size) ? 0 : size;
}

/* libcurl would take a close among the headers for their end, and a part for the whole body. */
static size_t on_header(char *line, size_t one, size_t size, void *arg) {
    struct transfer *transfer = arg;
    const char *problem = NULL;
    if (size > 5 && memcmp(line, "HTTP/", 5) == 0) {
        transfer->in_headers = true;
        transfer->framing = (struct framing){0};
        const char *status = memchr(line, ' ', size);
        if (status && status == memmem(line, size, " 206", 4))
            problem = UNEXPECTED_PARTIAL_RESPONSE;
    } else if (transfer->in_headers) {
        transfer->in_headers = line[0] != '\r' && line[0] != '\n';
        if (framing_read(&transfer->framing, line, size))
            problem = transfer->framing.problem;
    }
    return problem && job_fail(transfer->job, -EPROTO, "%s", problem) ? 0 : one * size;
}

static void allow_only_http(CURL *easy) {
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
#else
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
}

int easy_start(CURL *easy, struct job *job) {
    int error = job_start(job);
    if (error)
        return error;
    struct transfer *transfer = easy ? calloc(1, sizeof *transfer) : NULL;
    if (!transfer)
        return -ENOMEM;
    transfer->job = job;
    const struct options *options = job->options;
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->error);
    curl_easy_setopt(easy, CURLOPT_URL, job->resolved_url);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, USER_AGENT);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, job);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)clock_milliseconds(options->timeout));
    curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(easy, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
    curl_easy_setopt(easy, CURLOPT_COOKIEFILE, ""); /* keeps those that a redirect sets */
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    /* A proxy's loopback is not ours. NULL leaves the choice to the environment. */
    curl_easy_setopt(easy, CURLOPT_PROXY, job->origin->host->loopback ? "" : NULL);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L); /* never wait for a DNS lookup that is stuck */
#endif
    allow_only_http(easy);
    return certificates_choose(easy, options->cacert) ? -ENOMEM : 0;
}

static curl_off_t microseconds_to(CURL *easy, CURLINFO moment) {
    curl_off_t microseconds = 0;
    curl_easy_getinfo(easy, moment, &microseconds);
    return microseconds;
}

static void copy_marks(CURL *easy, struct job *job) {
    double now = clock_now();
    double began = now - (double)microseconds_to(easy, CURLINFO_TOTAL_TIME_T) / 1e6;
    curl_off_t connected = microseconds_to(easy, CURLINFO_CONNECT_TIME_T);
    curl_off_t sent = microseconds_to(easy, CURLINFO_PRETRANSFER_TIME_T);
    curl_off_t answered = microseconds_to(easy, CURLINFO_STARTTRANSFER_TIME_T);
    if (connected > 0 || job->status) /* a reused connection took no time */
        job_mark_at(job, MARK_CONNECTED, began + (double)connected / 1e6);
    if ((connected > 0 || job->status) && sent > 0)
        job_mark_at(job, MARK_SENT, began + (double)sent / 1e6);
    if (job->status)
        job_mark_at(job, MARK_ANSWERED, began + (double)answered / 1e6);
}

static int outcome(CURL *easy, const struct transfer *transfer, CURLcode code) {
    struct job *job = transfer->job;
    long cause = 0;
    long proxy_status = 0;
    curl_easy_getinfo(easy, CURLINFO_HTTP_CONNECTCODE, &proxy_status);
    curl_easy_getinfo(easy, CURLINFO_OS_ERRNO, &cause);
    if (code == CURLE_OK)
        return transfer->in_headers ? job_fail(job, -EPROTO, "the response was cut short") : 0;
    if (code == CURLE_ABORTED_BY_CALLBACK)
        return -EINTR;
    if (code == CURLE_OPERATION_TIMEDOUT)
        return -ETIMEDOUT;
    if (proxy_status >= 300)
        return job_fail(job, -EACCES, "the proxy answered CONNECT with status %ld", proxy_status);
    if (code == CURLE_COULDNT_CONNECT && cause) /* libcurl's own text leaves out why */
        return -(int)cause;
    if (code == CURLE_COULDNT_CONNECT) /* connect was never called */
        return job_fail(job, -EIO, "cannot open a socket: too many open files? (see ulimit -n)");
    return job_fail(job, -EIO, "%s", *transfer->error ? transfer->error : curl_easy_strerror(code));
}

void easy_done(CURL *easy, CURLcode code) {
    struct transfer *transfer = transfer_of(easy);
    struct job *job = transfer->job;
    long status = 0;
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    job->status = status < 200 ? 0 : (int)status;
    if (job->options->trace)
        copy_marks(easy, job);
    job_done(job, outcome(easy, transfer, code));
    free_transfer(easy);
}

/* NULL is ignored. */
static void remove_handle(CURLM *multi, CURL *easy) {
    if (!easy)
        return;
    curl_multi_remove_handle(multi, easy);
    free_transfer(easy);
    curl_easy_cleanup(easy);
}

CURL *easy_add(CURLM *multi, struct job *job) {
    CURL *easy = curl_easy_init();
    int error = easy_start(easy, job);
    CURLMcode code = error ? CURLM_OK : curl_multi_add_handle(multi, easy);
    if (code)
        error = job_fail(job, -EIO, "%s", curl_multi_strerror(code));
    if (!error)
        return easy;
    job_done(job, error);
    remove_handle(multi, easy);
    return NULL;
}

void easy_collect(CURLM *multi, CURL **handles) {
    CURLMsg *message;
    int queued;
    while ((message = curl_multi_info_read(multi, &queued))) {
        CURL *easy = message->easy_handle;
        handles[transfer_of(easy)->job->index] = NULL;
        easy_done(easy, message->data.result);
        remove_handle(multi, easy);
    }
}

int easy_with_multi(struct batch *batch,
                    int (*fetch_all)(struct batch *batch, CURLM *multi, CURL **handles)) {
    if (curl_global_init(CURL_GLOBAL_DEFAULT))
        return -ENOMEM;
    CURLM *multi = curl_multi_init();
    /* A connection for each transfer: libcurl 7.88 can stall on one that several share. */
    curl_multi_setopt(multi, CURLMOPT_PIPELINING, (long)CURLPIPE_NOTHING);
#if CURL_AT_LEAST_VERSION(8, 20, 0) /* so that no DNS lookup queues behind those that are stuck */
    curl_multi_setopt(multi, CURLMOPT_RESOLVE_THREADS_MAX, 1024L);
    curl_multi_setopt(multi, CURLMOPT_QUICK_EXIT, 1L);
#endif
    CURL **handles = calloc(batch->count, sizeof *handles);
    int error = multi && handles ? fetch_all(batch, multi, handles) : -ENOMEM;
    for (size_t i = 0; handles && i < batch->count; i++)
        remove_handle(multi, handles[i]);
    free(handles);
    curl_multi_cleanup(multi);
    curl_global_cleanup();
    return error;
}

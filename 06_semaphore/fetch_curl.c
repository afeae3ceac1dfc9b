/* Stage 06 on libcurl: stage 05's program under a semaphore. The client's pool of kept-alive
 * connections was there all along, but only a request that starts after another ends can use it. */
#include <math.h>
#include <stdint.h>

#include "await.h"
#include "batch.h"

static aw_http *client;
static aw_semaphore limit;

static int on_body(void *job, const void *data, size_t size) {
    return job_body(job, data, size);
}

static void record(struct job *job, const aw_response *response) {
    job->status = response->status;
    if (response->status >= 300) /* its body was counted, and never reached on_body */
        job_body(job, NULL, response->size);
    if (!isnan(response->sent)) {
        job_mark_at(job, MARK_CONNECTED, response->connected);
        job_mark_at(job, MARK_SENT, response->sent);
    }
    if (response->status)
        job_mark_at(job, MARK_ANSWERED, response->answered);
    if (response->error && response->error != -ECANCELED)
        job_fail(job, response->error, "%s", response->cause);
}

static int fetch_one(struct job *job) {
    int error = job_start(job);
    if (error)
        return error;
    aw_request request = {.url = job->request, .sink = on_body, .sink_arg = job};
    aw_response response;
    error = aw_http_send(client, &request, &response);
    record(job, &response);
    aw_response_free(&response);
    return error;
}

/* A URL that fails is a result like any other, so the task succeeds and cancels nothing. */
static int fetch_and_report(void *job) {
    job_done(job, fetch_one(job));
    aw_semaphore_release(&limit);
    return 0;
}

static int fetch_all(void *arg) {
    struct batch *batch = arg;
    aw_http_options options = {.timeout = batch->options.timeout,
                               .max_size = SIZE_MAX,
                               .cacert = batch->options.cacert,
                               .user_agent = USER_AGENT};
    int error = aw_http_open(&options, &client);
    if (error)
        return error;
    aw_group group;
    aw_group_open(&group);
    /* The permit comes before the task, so a long list costs no more stacks than a short one. */
    aw_semaphore_init(&limit, batch->options.concurrency);
    for (size_t i = 0; i < batch->count && aw_semaphore_acquire(&limit) == 0; i++)
        aw_spawn(&group, fetch_and_report, &batch->jobs[i]);
    error = aw_group_close(&group);
    aw_http_close(client);
    return error;
}

static int fetch_until_interrupt(void *batch) {
    return aw_until_interrupt(fetch_all, batch);
}

int main(int argc, char **argv) {
    struct batch batch;
    batch_open(&batch, argc, argv, USES_CURL | BOUNDED);
    return batch_close(&batch, aw_run(fetch_until_interrupt, &batch));
}

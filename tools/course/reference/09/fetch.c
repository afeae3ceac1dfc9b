/* A task for each URL, whose code reads as it did when every call blocked. */
#include <stdlib.h>

#include "await.h"
#include "batch.h"

static struct batch batch;

static int download(struct job *job, int fd) {
    job_mark(job, MARK_CONNECTED);
    int error = aw_send(fd, job->request, job->request_size, NULL);
    if (!error)
        job_mark(job, MARK_SENT);
    while (!error && !job_complete(job)) {
        size_t received;
        error = aw_recv(fd, receive_buffer(), RECEIVE_BUFFER_SIZE, &received);
        if (!error)
            error = job_feed(job, receive_buffer(), received);
    }
    return error;
}

static int fetch_one(void *arg) {
    struct job *job = arg;
    int error = job_start(job);
    if (error)
        return error;

    int fd;
    error = aw_connect(&job->origin->address.any, job->origin->address_length, &fd);
    if (error)
        return error;
    error = download(job, fd);
    aw_close(fd);
    return error;
}

/* The task itself succeeds, since one URL's failure is no reason to stop the rest. */
static int fetch_in_time(void *job) {
    job_finish(job, aw_wait_for(batch.options.timeout, fetch_one, job));
    return 0;
}

static int report_in_order(void) {
    aw_call *calls = calloc(batch.count, sizeof *calls);
    if (!calls)
        return -ENOMEM;
    for (size_t i = 0; i < batch.count; i++)
        calls[i] = (aw_call){.fn = fetch_in_time, .arg = &batch.jobs[i]};
    int error = aw_gather_all(calls, batch.count);
    for (size_t i = 0; i < batch.count; i++)
        job_report(calls[i].arg);
    free(calls);
    return error;
}

static int report_as_completed(void) {
    aw_task *tasks = calloc(batch.count, sizeof *tasks);
    if (!tasks)
        return -ENOMEM;
    aw_group group;
    aw_group_open(&group);
    for (size_t i = 0; i < batch.count; i++)
        aw_start(&group, &tasks[i], fetch_in_time, &batch.jobs[i]);
    for (aw_task *task; (task = aw_as_completed(&group));)
        job_done(task->arg, task->result); /* the result matters only if the task never ran */
    int error = aw_group_close(&group);
    free(tasks);
    return error;
}

static int fetch_all(void *unused) {
    (void)unused;
    return getenv("IN_ORDER") ? report_in_order() : report_as_completed();
}

int main(int argc, char **argv) {
    batch_open(&batch, argc, argv, USES_SOCKETS | ALL_AT_ONCE);
    return batch_close(&batch, aw_run(fetch_all, NULL));
}

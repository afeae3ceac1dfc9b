/* A task for each URL, and no more than -c of them at a time. */
#include <stdlib.h>

#include "await.h"
#include "batch.h"

static struct batch batch;
static aw_semaphore permits;
static bool in_order;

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
    if (!in_order) /* otherwise batch_close reports it */
        job_report(job);
    aw_semaphore_release(&permits);
    return 0;
}

/* The permit first, then the task: a million URLs need only -c stacks. */
static int fetch_all(void *unused) {
    (void)unused;
    aw_group group;
    aw_group_open(&group);
    for (size_t i = 0; i < batch.count && aw_semaphore_acquire(&permits) == 0; i++)
        aw_spawn(&group, fetch_in_time, &batch.jobs[i]);
    return aw_group_close(&group);
}

static int first_task(void *unused) {
    in_order = getenv("IN_ORDER");
    aw_semaphore_init(&permits, batch.options.concurrency);
    return aw_until_readable(interrupt_fd(), fetch_all, unused); /* or until Ctrl-C */
}

int main(int argc, char **argv) {
    batch_open(&batch, argc, argv, USES_SOCKETS | BOUNDED);
    return batch_close(&batch, aw_run(first_task, NULL));
}

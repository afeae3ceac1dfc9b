/* A task for each URL, no more than -c of them at a time, on connections that they hand on. */
#include <stdlib.h>
#include <sys/param.h>

#include "await.h"
#include "batch.h"
#include "descriptors.h"
#include "pool.h"

/* Connections kept beyond those in use, for a list that goes round many hosts. */
enum { IDLE_CONNECTIONS = 256 };

static struct batch batch;
static aw_semaphore permits;
static bool in_order;

/* One request and its reply. Whatever happens, `fd` goes back to the pool. */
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
    if (!error && job_keeps_alive(job))
        pool_keep(job->origin, fd);
    else
        pool_discard(fd);
    return error;
}

static int fetch_one(void *arg) {
    struct job *job = arg;
    int error = job_start(job);
    if (error)
        return error;

    int fd = pool_reuse(job->origin);
    if (fd >= 0) {
        error = download(job, fd);
        if (!error || error == -ECANCELED || job_answered(job))
            return error;
        job_restart(job); /* the server closed it just as we asked: no fault of this URL's */
    }
    error = pool_connect(job->origin, &fd);
    return error ? error : download(job, fd);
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
    size_t descriptors = descriptors_available();
    size_t limit = MIN(batch.options.concurrency, descriptors);
    aw_semaphore_init(&permits, limit);
    int error = pool_open(MIN(limit + IDLE_CONNECTIONS, descriptors));
    if (!error)
        error = aw_until_readable(interrupt_fd(), fetch_all, unused); /* or until Ctrl-C */
    pool_close();
    return error;
}

int main(int argc, char **argv) {
    batch_open(&batch, argc, argv, USES_SOCKETS | BOUNDED | KEEPS_ALIVE);
    return batch_close(&batch, aw_run(first_task, NULL));
}

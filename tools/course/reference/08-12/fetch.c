/* A task for each URL, whose code reads as it did when every call blocked. */
#if STEP >= 9
#include <stdlib.h>
#endif
#if STEP >= 12
#include <sys/param.h>
#endif

#include "await.h"
#include "batch.h"
#if STEP >= 12
#include "descriptors.h"
#include "pool.h"

/* Connections kept beyond those in use, for a list that goes round many hosts. */
enum { IDLE_CONNECTIONS = 256 };
#endif

static struct batch batch;
#if STEP >= 11
static aw_semaphore permits;
static bool in_order;
#endif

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
#if STEP >= 12
    if (!error && job_keeps_alive(job))
        pool_keep(job->origin, fd);
    else
        pool_discard(fd);
#else
    aw_close(fd);
#endif
    return error;
}

static int fetch_one(void *arg) {
    struct job *job = arg;
    int error = job_start(job);
    if (error)
        return error;

#if STEP >= 12
    int fd = pool_reuse(job->origin);
    if (fd >= 0) {
        error = download(job, fd);
        if (!error || error == -ECANCELED || job_answered(job))
            return error;
        job_restart(job); /* the server closed it just as we asked: no fault of this URL's */
    }
    error = pool_connect(job->origin, &fd);
#else
    int fd;
    error = aw_connect(&job->origin->address.any, job->origin->address_length, &fd);
#endif
    return error ? error : download(job, fd);
}

/* The task itself succeeds, since one URL's failure is no reason to stop the rest. */
static int fetch_in_time(void *job) {
#if STEP >= 9
    job_finish(job, aw_wait_for(batch.options.timeout, fetch_one, job));
#else
    job_done(job, aw_wait_for(batch.options.timeout, fetch_one, job));
#endif
#if STEP >= 11
    if (!in_order) /* otherwise batch_close reports it */
        job_report(job);
    aw_semaphore_release(&permits);
#endif
    return 0;
}

#if STEP >= 11
/* The permit first, then the task: a million URLs need only -c stacks. */
static int fetch_all(void *unused) {
    (void)unused;
    aw_group group;
    aw_group_open(&group);
    for (size_t i = 0; i < batch.count && aw_semaphore_acquire(&permits) == 0; i++)
        aw_spawn(&group, fetch_in_time, &batch.jobs[i]);
    return aw_group_close(&group);
}
#elif STEP >= 9
static int report_in_order(void) {
    aw_call *calls = calloc(batch.count + 1, sizeof *calls);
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
    aw_task *tasks = calloc(batch.count + 1, sizeof *tasks);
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
#else
static int fetch_all(void *unused) {
    (void)unused;
    aw_group group;
    aw_group_open(&group);
    for (size_t i = 0; i < batch.count; i++)
        aw_spawn(&group, fetch_in_time, &batch.jobs[i]);
    return aw_group_close(&group);
}
#endif

#if STEP >= 10
static int first_task(void *unused) {
#if STEP >= 11
    in_order = getenv("IN_ORDER");
#endif
#if STEP >= 12
    size_t descriptors = descriptors_available();
    size_t limit = MIN(batch.options.concurrency, descriptors);
    aw_semaphore_init(&permits, limit);
    int error = pool_open(MIN(limit + IDLE_CONNECTIONS, descriptors));
    if (!error)
        error = aw_until_readable(interrupt_fd(), fetch_all, unused); /* or until Ctrl-C */
    pool_close();
    return error;
#elif STEP >= 11
    aw_semaphore_init(&permits, batch.options.concurrency);
    return aw_until_readable(interrupt_fd(), fetch_all, unused); /* or until Ctrl-C */
#else
    return aw_until_readable(interrupt_fd(), fetch_all, unused); /* or until Ctrl-C */
#endif
}

#endif
int main(int argc, char **argv) {
#if STEP >= 12
    batch_open(&batch, argc, argv, USES_SOCKETS | BOUNDED | KEEPS_ALIVE);
#elif STEP >= 11
    batch_open(&batch, argc, argv, USES_SOCKETS | BOUNDED);
#else
    batch_open(&batch, argc, argv, USES_SOCKETS | ALL_AT_ONCE);
#endif
#if STEP >= 10
    return batch_close(&batch, aw_run(first_task, NULL));
#else
    return batch_close(&batch, aw_run(fetch_all, NULL));
#endif
}

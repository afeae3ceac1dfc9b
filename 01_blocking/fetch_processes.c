/* A pool of processes, each of them the plain blocking loop. A worker has its own copy of the jobs,
 * so whatever is to be shared has to be arranged: the queue in shared memory, results by pipe. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "batch.h"
#include "blocking.h"
#include "descriptors.h"
#include "fetch_one.h"

struct pool {
    struct batch *batch;
    atomic_size_t *next_index; /* the queue: a worker that draws an index has that job to itself */
    int results[2];            /* a pipe, from all the workers to the parent */
    pid_t *workers;
    size_t started;
};

static _Noreturn void work(struct pool *pool) {
    /* Only the parent decides when to stop. It says so with SIGTERM, and so does its death. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_DFL);
    int error = interrupt_catch(SIGTERM);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    close(pool->results[0]);

    struct batch *batch = pool->batch;
    size_t index;
    while (!error && !interrupted() &&
           (index = atomic_fetch_add(pool->next_index, 1)) < batch->count) {
        struct job *job = &batch->jobs[index];
        job_finish(job, blocking_wait_for(batch->options.timeout, fetch_one, job));
        if (job->state == JOB_FINISHED) {
            struct job_result result;
            job_export(job, &result);
            error = write_all(pool->results[1], &result, sizeof result);
        }
    }
    _exit(error ? EXIT_FAILURE : EXIT_SUCCESS); /* exit would flush our copy of stdio's buffers */
}

static int start_workers(struct pool *pool, size_t wanted) {
    while (pool->started < wanted && !interrupted()) {
        pid_t pid = fork();
        if (pid == 0)
            work(pool);
        if (pid < 0) { /* those that did start still get through all the jobs */
            int error = -errno;
            fprintf(stderr, "only %zu of %zu processes started: %s\n", pool->started, wanted,
                    strerror(-error));
            return error;
        }
        pool->workers[pool->started++] = pid;
    }
    return 0;
}

/* Reads until the pipe ends, which is when the last worker has. */
static void collect_results(struct pool *pool) {
    struct pollfd news[] = {{.fd = pool->results[0], .events = POLLIN},
                            {.fd = interrupt_fd(), .events = POLLIN}};
    bool stopping = false;
    for (;;) {
        if (!stopping && poll(news, 2, -1) < 0 && errno == EINTR)
            continue;
        if (!stopping && interrupted()) {
            stopping = true;
            for (size_t i = 0; i < pool->started; i++)
                kill(pool->workers[i], SIGTERM);
        }
        struct job_result result;
        if (TEMP_FAILURE_RETRY(read(pool->results[0], &result, sizeof result)) != sizeof result)
            return;
        struct job *job = &pool->batch->jobs[result.index];
        job_import(job, &result);
        job_report(job);
    }
}

static int run_pool(struct pool *pool, size_t size) {
    if (pipe(pool->results) < 0)
        return -errno;
    int error = start_workers(pool, size);
    close(pool->results[1]);
    collect_results(pool);
    close(pool->results[0]);
    for (size_t i = 0; i < pool->started; i++)
        TEMP_FAILURE_RETRY(waitpid(pool->workers[i], NULL, 0));
    return error;
}

int main(int argc, char **argv) {
    struct batch batch;
    batch_open(&batch, argc, argv, USES_SOCKETS | BOUNDED);

    size_t size = MIN(batch.options.concurrency, batch.count);
    struct pool pool = {.batch = &batch, .workers = calloc(size, sizeof *pool.workers)};
    pool.next_index = mmap(NULL, sizeof *pool.next_index, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int error = pool.workers && pool.next_index != MAP_FAILED ? run_pool(&pool, size) : -ENOMEM;
    free(pool.workers);
    return batch_close(&batch, error);
}

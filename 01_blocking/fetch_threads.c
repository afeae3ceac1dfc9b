/* A pool of threads, each of them the plain blocking loop. Waits overlap, at a thread for each. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "batch.h"
#include "blocking.h"
#include "fetch_one.h"

/* The whole queue: a thread that draws an index from it has that job to itself. */
static atomic_size_t next_index;

static void *work(void *arg) {
    struct batch *batch = arg;
    size_t index;
    while (!interrupted() && (index = atomic_fetch_add(&next_index, 1)) < batch->count) {
        struct job *job = &batch->jobs[index];
        job_done(job, blocking_wait_for(batch->options.timeout, fetch_one, job));
    }
    return NULL;
}

int main(int argc, char **argv) {
    struct batch batch;
    batch_open(&batch, argc, argv, USES_SOCKETS | BOUNDED);

    size_t wanted = MIN(batch.options.concurrency, batch.count), started = 0;
    pthread_t *threads = calloc(wanted, sizeof *threads);
    int error = threads ? 0 : -ENOMEM;
    while (started < wanted && !error) {
        error = -pthread_create(&threads[started], NULL, work, &batch);
        if (!error)
            started++;
    }
    if (started < wanted) /* those that did start still get through all the jobs */
        fprintf(stderr, "only %zu of %zu threads started: %s\n", started, wanted, strerror(-error));

    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    free(threads);
    return batch_close(&batch, error);
}

#include "exercises.h"

#include <pthread.h>
#include <stdatomic.h>

struct pool {
    atomic_int next;
    int job_count;
    void (*job)(int index);
};

static void *work(void *arg) {
    struct pool *pool = arg;
    for (int index; (index = atomic_fetch_add(&pool->next, 1)) < pool->job_count;)
        pool->job(index);
    return NULL;
}

void run_pool(int thread_count, int job_count, void (*job)(int index)) {
    // A local is safe to share, because no thread outlives this call.
    struct pool pool = {.job_count = job_count, .job = job};
    pthread_t threads[MAX_THREADS];
    for (int i = 0; i < thread_count; i++)
        pthread_create(&threads[i], NULL, work, &pool);
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
}

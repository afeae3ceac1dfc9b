#include "aw_semaphore.h"

#include "aw_group.h"

void aw_semaphore_init(aw_semaphore *semaphore, size_t permits) {
    semaphore->permits = permits;
    aw_list_init(&semaphore->waiters);
}

int aw_semaphore_acquire(aw_semaphore *semaphore) {
    int error = aw_checkpoint();
    if (error)
        return error;
    if (semaphore->permits == 0)
        return aw_park(&semaphore->waiters, "a semaphore", NULL);
    semaphore->permits--;
    return 0;
}

/* The permit goes straight to the first waiter. Were it put back for the waiter to fetch, a task
 * that ran sooner could take it. */
void aw_semaphore_release(aw_semaphore *semaphore) {
    if (aw_list_empty(&semaphore->waiters))
        semaphore->permits++;
    else
        aw_wake(&semaphore->waiters, 0);
}

int aw_semaphore_with(aw_semaphore *semaphore, aw_fn *fn, void *arg) {
    int error = aw_semaphore_acquire(semaphore);
    if (error)
        return error;
    error = fn(arg);
    aw_semaphore_release(semaphore);
    return error;
}

typedef struct {
    aw_item_fn *fn;
    void *arg;
    size_t next, count;
} map;

static int map_worker(void *arg) {
    map *work = arg;
    int error = 0;
    while (error >= 0 && !(error = aw_checkpoint()) && work->next < work->count)
        error = work->fn(work->arg, work->next++);
    return error;
}

int aw_map(size_t limit, size_t count, aw_item_fn *fn, void *arg) {
    if (limit == 0)
        return -EINVAL;
    map work = {fn, arg, 0, count};
    aw_group group;
    aw_group_open(&group);
    for (size_t i = 0; i < limit && i < count; i++)
        if (aw_spawn(&group, map_worker, &work))
            break;
    return aw_group_close(&group);
}

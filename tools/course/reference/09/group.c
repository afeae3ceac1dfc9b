/* Groups: adding tasks, delivering their results, and waiting for them. */
#include "fiber.h"

void aw_group_open(aw_group *group) {
    *group = (aw_group){0};
    aw_list_init(&group->waiters);
    aw_list_init(&group->finished);
}

static aw_fiber *add_fiber(aw_group *group, aw_fn *fn, void *arg) {
    aw_fiber *fiber = aw_fiber_create(fn, arg);
    if (!fiber)
        return NULL;
    fiber->group = group;
    group->running++;
    return fiber;
}

/* For a result that nobody will collect. The close reports the first failure among those. */
static void keep_failure(aw_group *group, int result) {
    if (result < 0 && !group->error)
        group->error = result;
}

int aw_spawn(aw_group *group, aw_fn *fn, void *arg) {
    if (add_fiber(group, fn, arg))
        return 0;
    keep_failure(group, -ENOMEM);
    return -ENOMEM;
}

/* Hands a result to whoever is joining the task, or else keeps it to be collected. */
static void deliver(aw_group *group, aw_task *task, int result) {
    task->fiber = NULL;
    task->result = result;
    group->started--;
    if (aw_list_empty(&task->waiters))
        aw_list_append(&group->finished, &task->finished);
    aw_wake_all(&task->waiters, result);
}

int aw_start(aw_group *group, aw_task *task, aw_fn *fn, void *arg) {
    *task = (aw_task){.arg = arg, .result = -EINPROGRESS, .fiber = add_fiber(group, fn, arg)};
    aw_list_init(&task->finished);
    aw_list_init(&task->waiters);
    group->started++;
    if (!task->fiber) {
        deliver(group, task, -ENOMEM);
        return -ENOMEM;
    }
    task->fiber->handle = task;
    return 0;
}

void aw_group_finish(aw_fiber *fiber) {
    aw_group *group = fiber->group;
    group->running--;
    if (fiber->handle)
        deliver(group, fiber->handle, fiber->result);
    else
        keep_failure(group, fiber->result);
    aw_wake_all(&group->waiters, 0);
}

int aw_join(aw_task *task) {
    if (aw_checkpoint())
        return -ECANCELED;
    if (task->fiber)
        return aw_park(&task->waiters, "a task", NULL);
    aw_list_remove(&task->finished);
    return task->result;
}

/* The first of the finished handles, or NULL. */
static aw_task *collect(aw_group *group) {
    if (aw_list_empty(&group->finished))
        return NULL;
    aw_task *task = aw_container(group->finished.next, aw_task, finished);
    aw_list_remove(&task->finished);
    return task;
}

aw_task *aw_as_completed(aw_group *group) {
    int error = aw_checkpoint();
    while (!error && aw_list_empty(&group->finished) && group->started > 0)
        error = aw_park(&group->waiters, "the next task to end", NULL);
    return error ? NULL : collect(group);
}

int aw_group_close(aw_group *group) {
    while (group->running > 0) /* whatever happens: the tasks may point into our caller's frame */
        aw_suspend(&group->waiters);
    for (aw_task *task; (task = collect(group));)
        keep_failure(group, task->result);
    return group->error;
}

static int store_result(void *arg) {
    aw_call *call = arg;
    call->result = call->fn(call->arg);
    return call->result;
}

static int store_result_and_succeed(void *call) {
    store_result(call);
    return 0;
}

static int gather(aw_call *calls, size_t n, aw_fn *run) {
    aw_group group;
    aw_group_open(&group);
    for (size_t i = 0; i < n; i++)
        calls[i].result = aw_spawn(&group, run, &calls[i]); /* it stays if the task never runs */
    return aw_group_close(&group);
}

int aw_gather(aw_call *calls, size_t n) {
    return gather(calls, n, store_result);
}

int aw_gather_all(aw_call *calls, size_t n) {
    return gather(calls, n, store_result_and_succeed);
}

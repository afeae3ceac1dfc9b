/* Groups: adding tasks, delivering their results, and waiting for them. */
#include "checkers.h"
#include "fiber.h"

void aw_group_init(aw_group *group) {
    aw_list_init(&group->scope.children);
    aw_list_init(&group->finished);
    aw_list_init(&group->waiters);
    group->running = 0;
    group->error = 0;
    group->open = true;
    group->reading = false;
}

void aw_group_open(aw_group *group) {
    aw_scope_enter(&group->scope, false, __func__);
    aw_group_init(group);
}

static void require_open(const aw_group *group, const char *caller) {
    if (!aw_state.loop)
        aw_misplaced(caller);
    if (!group->open)
        aw_misuse("called %s on a group that is not open", caller);
}

void aw_group_cancel(aw_group *group) {
    require_open(group, __func__);
    aw_scope_cancel(&group->scope);
}

static void complete(const aw_completion *completion, int result, bool cancelled) {
    aw_group *group = completion->group;
    if (completion->result)
        *completion->result = result;

    aw_task *handle = completion->handle;
    if (handle) {
        handle->fiber = NULL;
        group->running--;
        if (aw_list_empty(&handle->waiters))
            aw_list_append(&group->finished, &handle->finished);
        else
            handle->canary = 0;
        aw_wake_all(&handle->waiters, result);
    }

    bool failed = result < 0 && !(result == -ECANCELED && cancelled);
    if (failed && completion->fatal && !group->error) {
        group->error = result;
        aw_scope_cancel(&group->scope);
    }
    if (handle || aw_list_empty(&group->scope.children))
        aw_wake_all(&group->waiters, 0);
}

int aw_group_add(aw_completion completion, aw_fn *fn, void *arg) {
    if (!fn)
        aw_misuse("gave NULL as the function of a task");
    aw_fiber *fiber = aw_fiber_create(fn, arg);
    if (!fiber) {
        complete(&completion, -ENOMEM, false);
        return -ENOMEM;
    }
    aw_scope *home = &completion.group->scope;
    fiber->completion = completion;
    fiber->root = (aw_scope){.owner = fiber, .cancelled = home->cancelled};
    aw_list_init(&fiber->root.children);
    fiber->scope = &fiber->root;
    aw_list_append(&home->children, &fiber->sibling);
    if (completion.handle)
        completion.handle->fiber = fiber;
    return 0;
}

void aw_group_finish(aw_fiber *fiber, int result) {
    aw_list_remove(&fiber->sibling);
    complete(&fiber->completion, result, fiber->root.cancelled);
}

int aw_spawn(aw_group *group, aw_fn *fn, void *arg) {
    require_open(group, __func__);
    return aw_group_add((aw_completion){.group = group, .fatal = true}, fn, arg);
}

int aw_start(aw_group *group, aw_task *task, aw_fn *fn, void *arg) {
    require_open(group, __func__);
    /* A new handle is uninitialized memory, which Valgrind would report our reading. */
    if (!RUNNING_ON_VALGRIND && task->canary == aw_canary(task))
        aw_misuse("called aw_start on a handle whose last task has not been collected; join that "
                  "task first, or give each task a handle of its own");
    task->canary = aw_canary(task);
    task->arg = arg;
    task->result = -EINPROGRESS;
    aw_list_init(&task->finished);
    aw_list_init(&task->waiters);
    group->running++;
    return aw_group_add((aw_completion){.group = group, .handle = task, .result = &task->result},
                        fn, arg);
}

static aw_task *collect(aw_task *task) {
    aw_list_remove(&task->finished);
    task->canary = 0;
    return task;
}

int aw_join(aw_task *task) {
    int error = aw_checkpoint_in(__func__);
    if (error)
        return error;
    if (!task->waiters.next)
        aw_misuse("called aw_join on a task that was never started");
    if (task->fiber)
        return aw_park(&task->waiters, aw_joining, task);
    return collect(task)->result;
}

void aw_cancel(aw_task *task) {
    if (task->fiber)
        aw_scope_cancel(&task->fiber->root);
}

static aw_task *collect_first(aw_group *group) {
    aw_link *finished = &group->finished;
    return aw_list_empty(finished) ? NULL
                                   : collect(aw_container(finished->next, aw_task, finished));
}

aw_task *aw_as_completed(aw_group *group) {
    require_open(group, __func__);
    group->reading = true;
    if (aw_checkpoint_in(__func__))
        return NULL;
    while (aw_list_empty(&group->finished) && group->running > 0)
        if (aw_park(&group->waiters, "the next task to end", NULL))
            return NULL;
    aw_task *task = collect_first(group);
    group->reading = task != NULL;
    return task;
}

int aw_group_close(aw_group *group) {
    aw_fiber *self = aw_self(__func__);
    require_open(group, __func__);
    if (group->scope.owner != self)
        aw_misuse("called aw_group_close on a group that another task opened");
    if (self->scope != &group->scope)
        aw_misuse("called aw_group_close out of order; close the innermost group first, and "
                  "end any deadline or shield");

    /* Whether a result was left uncollected does not depend on whether its task has ended yet. */
    if (group->reading && (group->running > 0 || !aw_list_empty(&group->finished)))
        aw_scope_cancel(&group->scope);
    while (!aw_list_empty(&group->scope.children))
        aw_park_uncancellable(&group->waiters, "the tasks of its group");

    int error = group->error;
    for (aw_task *task; (task = collect_first(group));)
        if (!error && task->result < 0 && task->result != -ECANCELED)
            error = task->result;
    group->open = false;
    aw_scope_leave(&group->scope, __func__);
    return error ? error : self->scope->cancelled ? -ECANCELED : 0;
}

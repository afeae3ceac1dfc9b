/* Another right answer. A handle is in its group's list from its start until it is collected, and
 * is numbered when its task ends. The close waits with a flag that keeps cancellation away. */
#include "runtime.h"

void aw_group_open(aw_group *group) {
    group->members = 0;
    group->failure = 0;
    group->iterated = false;
    group->ends = 0;
    group->uncollected = NULL;
    aw_list_init(&group->closer);
    aw_list_init(&group->readers);
    push_scope(&group->scope);
}

void aw_group_cancel(aw_group *group) {
    cancel(&group->scope);
}

static void collect(aw_task *handle) {
    for (aw_task **link = &handle->group->uncollected; *link; link = &(*link)->next) {
        if (*link == handle) {
            *link = handle->next;
            break;
        }
    }
}

static void report(aw_group *group, aw_task *handle, int result) {
    if (handle) {
        handle->running = NULL;
        handle->result = result;
        handle->place = ++group->ends;
        if (!aw_list_empty(&handle->joiners))
            collect(handle);
        aw_wake_all(&group->readers, 0);
        aw_wake_all(&handle->joiners, result);
    } else if (result != 0 && !(result == -ECANCELED && is_cancelled(&group->scope))) {
        if (group->failure == 0)
            group->failure = result;
        cancel(&group->scope);
    }
}

void leave_group(struct task *task) {
    report(task->group, task->handle, task->result);
    if (--task->group->members == 0)
        aw_wake_all(&task->group->closer, 0);
}

static int launch(aw_group *group, aw_task *handle, aw_fn *fn, void *arg) {
    struct task *task = create_task(&group->scope, fn, arg);
    if (!task) {
        report(group, handle, -ENOMEM);
        return -ENOMEM;
    }
    task->group = group;
    task->handle = handle;
    if (handle)
        handle->running = task;
    group->members++;
    return 0;
}

int aw_spawn(aw_group *group, aw_fn *fn, void *arg) {
    return launch(group, NULL, fn, arg);
}

int aw_start(aw_group *group, aw_task *task, aw_fn *fn, void *arg) {
    task->arg = arg;
    task->result = -EINPROGRESS;
    task->group = group;
    task->next = group->uncollected;
    group->uncollected = task;
    aw_list_init(&task->joiners);
    return launch(group, task, fn, arg);
}

void aw_cancel(aw_task *task) {
    if (task->running)
        cancel(&task->running->own);
}

int aw_join(aw_task *task) {
    if (task->running || aw_checkpoint() < 0)
        return aw_park(&task->joiners, "join", NULL);
    collect(task);
    return task->result;
}

static aw_task *collect_earliest(aw_group *group) {
    aw_task *earliest = NULL;
    for (aw_task *handle = group->uncollected; handle; handle = handle->next)
        if (!handle->running && (!earliest || handle->place < earliest->place))
            earliest = handle;
    if (earliest)
        collect(earliest);
    return earliest;
}

aw_task *aw_as_completed(aw_group *group) {
    group->iterated = true;
    while (group->uncollected && aw_checkpoint() == 0) {
        aw_task *handle = collect_earliest(group);
        if (handle)
            return handle;
        aw_park(&group->readers, "as_completed", NULL);
    }
    return NULL;
}

int aw_group_close(aw_group *group) {
    if (group->iterated && group->uncollected)
        cancel(&group->scope);
    running->shielded = true;
    if (group->members > 0)
        aw_park(&group->closer, "close", NULL);
    running->shielded = false;
    pop_scope();
    int result = group->failure;
    for (aw_task *handle; result == 0 && (handle = collect_earliest(group));)
        result = handle->result == -ECANCELED ? 0 : handle->result;
    return result != 0 ? result : aw_checkpoint();
}

static int call_and_pass_on(void *arg) {
    aw_call *call = arg;
    return call->result = call->fn(call->arg);
}

static int call_and_keep(void *call) {
    call_and_pass_on(call);
    return 0;
}

static int run_calls(aw_fn *caller, aw_call *calls, size_t n) {
    aw_group group;
    aw_group_open(&group);
    for (aw_call *call = calls; n-- > 0; call++)
        aw_spawn(&group, caller, call);
    return aw_group_close(&group);
}

int aw_gather(aw_call *calls, size_t n) {
    return run_calls(call_and_pass_on, calls, n);
}

int aw_gather_all(aw_call *calls, size_t n) {
    return run_calls(call_and_keep, calls, n);
}

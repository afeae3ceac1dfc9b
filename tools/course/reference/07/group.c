/* Groups: adding tasks, delivering their results, and waiting for them. */
#include "fiber.h"

void aw_group_open(aw_group *group) {
    *group = (aw_group){0};
    aw_list_init(&group->waiters);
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

void aw_group_finish(aw_fiber *fiber) {
    aw_group *group = fiber->group;
    group->running--;
    keep_failure(group, fiber->result);
    aw_wake_all(&group->waiters, 0);
}

int aw_group_close(aw_group *group) {
    while (group->running > 0) /* the tasks may point into our caller's frame */
        aw_suspend(&group->waiters);
    return group->error;
}

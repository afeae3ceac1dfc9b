/* Groups and handles, from steps 7, 9 and 10. The members of a group, as a list, are the handles
 * that have finished and are not collected yet. */
#include "model.h"

static bool is_task(const struct node *node) {
    return node->operation == SPAWN || node->operation == START || node->operation == CALL;
}

static int count_running(const struct node *group, bool started_only) {
    int count = 0;
    FOR_EACH_NODE(node) {
        count += is_task(node) && node->called && !node->ended && outer(node) == group &&
                 (node->operation == START || !started_only);
    }
    return count;
}

/* Only a group that is around a statement is sure to be open. */
static void require_inside_target(const struct node *node, bool in_the_same_task) {
    for (const struct node *scope = node->parent; scope != node->target; scope = outer(scope))
        require(node, scope->parent && !(in_the_same_task && is_task(scope)));
}

int add_task(struct node *node) {
    if (node->operation != CALL)
        require_inside_target(node, false);
    /* A loop over aw_as_completed that has run to its end may or may not count as left early. */
    require(node, node->operation != START || !node->target->drained);
    make_ready(node, 0);
    return 0;
}

static bool has_answer(const struct node *group) {
    return first_member(group, START) || count_running(group, true) == 0;
}

/* A group that is closing has ended its body, and waits without being parked. */
static int task_ended(struct node *group) {
    if (has_answer(group))
        wake_all(group, index_of(first_member(group, START)));
    if (group->ended && count_running(group, false) == 0)
        make_ready(group, 0);
    return LATER;
}

int spawned_task_ended(struct node *node, int result) {
    struct node *group = outer(node);
    bool obeyed = result == -ECANCELED && (group->cancelled || is_cancelled(group));
    if (result < 0 && !obeyed && !group->failure && group->operation != GATHER_ALL) {
        group->failure = result;
        cancel(group);
    }
    return task_ended(group);
}

int started_task_ended(struct node *node, int result) {
    node->result = result;
    if (!first_parked(node))
        append(node);
    wake_all(node, result);
    return task_ended(node->target);
}

int close_group(struct node *group, int result) {
    (void)result;
    if (group->iterating && (count_running(group, true) > 0 || first_member(group, START)))
        cancel(group);
    return count_running(group, false) > 0 ? LATER : make_ready(group, 0);
}

int group_result(struct node *group) {
    for (struct node *task; !group->failure && (task = first_member(group, START));) {
        group->failure = task->result == -ECANCELED ? 0 : task->result;
        task->list = NULL;
    }
    return group->failure ? group->failure : checkpoint(group);
}

int join_task(struct node *node) {
    struct node *task = node->target;
    /* A close may look at its handles at any time after its last task has ended. */
    require(node, !task->target->ended || count_running(task->target, false) > 0);
    if (!task->ended || is_cancelled(node))
        return park(node, task);
    task->list = NULL;
    return make_ready(node, task->result);
}

int await_handle(struct node *node) {
    struct node *group = node->target;
    require_inside_target(node, true);
    group->iterating = true;
    if (is_cancelled(node) || !has_answer(group))
        return park(node, group);
    return make_ready(node, index_of(first_member(group, START)));
}

/* A runtime may choose the handle when it wakes the caller or when the caller runs, and may wake it
 * for no reason. So the result is settled only if nothing has changed between the two. */
int collect_handle(struct node *node) {
    struct node *task = first_member(node->target, START);
    if (node->result == -ECANCELED) {
        bool has_waited = node->list;
        require(node, !task || !has_waited);
        return 0;
    }
    require(node, has_answer(node->target) && index_of(task) == node->result);
    require(node, !task || !is_cancelled(node));
    if (task)
        task->list = NULL;
    else
        node->target->drained = true;
    return node->result;
}

int cancel_task(struct node *node) {
    require(node, !node->target->target->returned);
    if (!node->target->ended)
        cancel(node->target);
    return 0;
}

int cancel_group(struct node *node) {
    require_inside_target(node, false);
    cancel(node->target);
    return 0;
}

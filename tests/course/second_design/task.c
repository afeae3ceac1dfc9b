/* Another right answer. As in step 10's toy, a scope knows only the one around it, and cancelling
 * looks at every task, the newest first. A round is counted. A deadlock just hangs. */
#include <stdlib.h>

#include "runtime.h"

struct task *running;
static aw_loop *the_loop;
static aw_context home;
static aw_link queue, all;
static int queued;

static void enqueue(struct task *task) {
    aw_list_append(&queue, &task->in_queue);
    queued++;
}

static void entry(void) {
    running->result = running->fn(running->arg);
    if (running->group)
        leave_group(running);
    running->ended = true;
    aw_context_switch(&running->context, &home);
}

struct task *create_task(aw_scope *outer, aw_fn *fn, void *arg) {
    void *stack = aw_stack_alloc();
    if (!stack)
        return NULL;
    struct task *task = calloc(1, sizeof *task);
    if (!task) {
        aw_stack_free(stack);
        return NULL;
    }
    task->stack = stack;
    task->fn = fn;
    task->arg = arg;
    task->own.outer = outer;
    task->innermost = &task->own;
    aw_context_make(&task->context, stack, AW_STACK_SIZE, entry);
    aw_list_append(&all, &task->in_all);
    enqueue(task);
    return task;
}

/* Returns the result of the task that ended last. */
static int schedule(void) {
    int result = 0;
    while (!aw_list_empty(&all)) {
        aw_loop_turn(the_loop, queued == 0);
        for (int left = queued; left > 0; left--) {
            running = aw_container(queue.next, struct task, in_queue);
            aw_list_remove(queue.next);
            queued--;
            aw_context_switch(&home, &running->context);
            if (!running->ended)
                continue;
            result = running->result;
            aw_list_remove(&running->in_all);
            aw_stack_free(running->stack);
            free(running);
        }
    }
    return result;
}

int aw_run_with(const aw_options *options, aw_fn *fn, void *arg) {
    int result = aw_loop_create(&the_loop);
    if (result < 0)
        return result;
    if (options->virtual_clock)
        aw_loop_use_virtual_clock(the_loop);
    aw_list_init(&queue);
    aw_list_init(&all);
    result = create_task(NULL, fn, arg) ? schedule() : -ENOMEM;
    aw_loop_destroy(the_loop);
    return result;
}

int aw_run(aw_fn *fn, void *arg) {
    aw_options options = {.virtual_clock = false};
    return aw_run_with(&options, fn, arg);
}

aw_loop *aw_current_loop(void) {
    return the_loop;
}

double aw_now(void) {
    return aw_loop_now(the_loop);
}

bool is_cancelled(const aw_scope *scope) {
    while (scope && !scope->cancelled)
        scope = scope->outer;
    return scope != NULL;
}

int aw_checkpoint(void) {
    return is_cancelled(running->innermost) ? -ECANCELED : 0;
}

int aw_park(aw_link *waiters, const char *what, void *data) {
    (void)what;
    if (!running->shielded && is_cancelled(running->innermost))
        return -ECANCELED;
    running->parked = true;
    running->data = data;
    aw_list_append(waiters, &running->in_queue);
    aw_context_switch(&running->context, &home);
    return running->result;
}

static void *wake(struct task *task, int result) {
    task->parked = false;
    task->result = result;
    aw_list_remove(&task->in_queue);
    enqueue(task);
    return task->data;
}

void *aw_wake(aw_link *waiters, int result) {
    return wake(aw_container(waiters->next, struct task, in_queue), result);
}

void aw_wake_all(aw_link *waiters, int result) {
    while (waiters->next != waiters)
        aw_wake(waiters, result);
}

void cancel(aw_scope *scope) {
    scope->cancelled = true;
    for (aw_link *link = all.previous; link != &all; link = link->previous) {
        struct task *task = aw_container(link, struct task, in_all);
        if (task->parked && !task->shielded && is_cancelled(task->innermost))
            wake(task, -ECANCELED);
    }
}

void push_scope(aw_scope *scope) {
    scope->outer = running->innermost;
    scope->cancelled = false;
    running->innermost = scope;
}

void pop_scope(void) {
    running->innermost = running->innermost->outer;
}

int aw_yield(void) {
    enqueue(running);
    aw_context_switch(&running->context, &home);
    return aw_checkpoint();
}

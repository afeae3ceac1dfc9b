/* aw_run, which alternates between the ready tasks and the loop. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "fiber.h"

enum {
    DEFAULT_STACK_SIZE = 256 * 1024,
    MIN_STACK_SIZE = 16 * 1024,
    MAX_STACK_SIZE = 1024 * 1024 * 1024,
};

/* Not even a shield can be left to wait, since nothing is going to wake it. */
static void cancel_everything(void) {
    int depth = 0;
    for (aw_fiber *fiber = NULL; (fiber = aw_next_in_tree(fiber, &depth));) {
        for (aw_scope *scope = &fiber->root; scope; scope = scope->inner)
            scope->cancelled = true;
        aw_fiber_interrupt(fiber);
    }
}

static int turn_loop(void) {
    bool idle = aw_list_empty(&aw_state.ready);
    if (idle && !aw_loop_pending(aw_state.loop))
        return -EDEADLK;
    return aw_loop_turn(aw_state.loop, idle);
}

static int run_to_the_end(void) {
    int failure = 0;
    double next_trim = 0;
    for (aw_run_ready(); !aw_list_empty(&aw_state.top.scope.children); aw_run_ready()) {
        int error = turn_loop();
        if (error == -EDEADLK && !failure) {
            fputs("libawait: deadlock: every task is waiting, and nothing can wake one\n", stderr);
            aw_print_tasks(stderr);
        }
        if (error) { /* the tasks still own things, so they unwind before we return */
            failure = failure ? failure : error;
            cancel_everything();
        }
        if (aw_state.stacks.free_count > aw_state.stacks.cold && aw_now() >= next_trim) {
            aw_stack_pool_trim(&aw_state.stacks);
            next_trim = aw_now() + 1;
        }
    }
    return failure;
}

static bool debugging_asked_for(void) {
    const char *setting = getenv("AW_DEBUG");
    return setting && *setting && strcmp(setting, "0") != 0;
}

/* The child of a fork shares its parent's epoll set, so a wait there would take the parent's
 * events. With no loop, any such call is reported as misuse. */
static void disown_run(void) {
    aw_state.forked |= aw_state.loop != NULL;
    aw_state.loop = NULL;
    aw_state.current = NULL;
}

static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, disown_run);
}

void aw_at_run_end(aw_run_hook *hook, void (*fn)(void)) {
    if (!aw_state.loop)
        aw_misplaced(__func__);
    *hook = (aw_run_hook){fn, aw_state.hooks};
    aw_state.hooks = hook;
}

int aw_run_with(const aw_options *options, aw_fn *fn, void *arg) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    if (aw_state.forked)
        aw_misplaced("aw_run");
    if (aw_state.loop)
        aw_misuse("called aw_run inside aw_run; call the function itself, or spawn it");
    aw_options chosen = options ? *options : (aw_options){0};
    size_t stack_size = chosen.stack_size ? chosen.stack_size : DEFAULT_STACK_SIZE;
    if (stack_size < MIN_STACK_SIZE || stack_size > MAX_STACK_SIZE)
        return -EINVAL;
    int error = aw_loop_create(&aw_state.loop);
    if (error)
        return error;

    aw_state.virtual_clock = chosen.virtual_clock;
    if (chosen.virtual_clock)
        aw_loop_use_virtual_clock(aw_state.loop);
    aw_scheduler_init(stack_size, aw_group_finish);
    aw_group_init(&aw_state.top);

    int result = 0;
    if (chosen.debug || debugging_asked_for())
        error = aw_debug_start();
    if (!error)
        error = aw_group_add((aw_completion){.group = &aw_state.top, .result = &result}, fn, arg);
    if (!error)
        error = run_to_the_end();

    if (aw_state.turn_ends)
        aw_debug_stop();
    aw_signals_release();
    for (aw_run_hook *hook; (hook = aw_state.hooks);) {
        aw_state.hooks = hook->next;
        hook->fn();
    }
    aw_scheduler_destroy();
    aw_loop_destroy(aw_state.loop);
    aw_state = (aw_runtime){0};
    return error ? error : result;
}

int aw_run(aw_fn *fn, void *arg) {
    return aw_run_with(NULL, fn, arg);
}

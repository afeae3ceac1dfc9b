/* What AW_DEBUG=1 adds: naming a task that holds the loop, overflows its stack or abandons a scope,
 * and the listing on Ctrl-\. It is opt-in because it reads the clock at each switch and takes two
 * signals. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "fiber.h"
#include "signal_watch.h"

enum { SLOW_MILLISECONDS = 100, HANDLER_STACK_SIZE = 128 * 1024 };

static _Thread_local struct {
    double turn_began; /* in milliseconds */
    stack_t handler_stack, previous_stack;
    aw_signal_watch quit;
} debug;

/* Threads share the one handler for SIGSEGV. */
static pthread_mutex_t handler_lock = PTHREAD_MUTEX_INITIALIZER;
static int handler_users;
static struct sigaction previous_handler;

static void time_turn(const aw_fiber *fiber) {
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec * 1e3 + (double)clock.tv_nsec / 1e6;
    char label[AW_LABEL_SIZE];
    if (fiber && now - debug.turn_began >= SLOW_MILLISECONDS)
        fprintf(stderr, "libawait: %s held the loop for %.0f ms\n", aw_fiber_label(fiber, label),
                now - debug.turn_began);
    debug.turn_began = now;
}

/* A scope whose function has returned lies below the stack pointer, or later calls have written
 * over it. Only once the task waits can the loop or another task come across it. */
static void check_scopes(const aw_fiber *fiber) {
    const char *stack_pointer = __builtin_frame_address(0);
    const aw_scope *scope = &fiber->root; /* which is not on the stack, and so can be trusted */
    while (scope != fiber->scope) {
        const aw_scope *outer = scope;
        scope = outer->inner;
        const char *address = (const char *)scope;
        if (!scope || (address >= fiber->stack.bottom && address < stack_pointer) ||
            scope->owner != fiber || scope->outer != outer ||
            (scope->is_deadline && !aw_deadline_is_intact((const aw_deadline *)scope)))
            aw_scope_abandoned();
    }
    if (scope->inner)
        aw_scope_abandoned();
}

static void end_turn(const aw_fiber *fiber) {
    if (fiber)
        check_scopes(fiber);
    time_turn(fiber);
}

/* Returning repeats the fault under the previous handler, so the program dies as it would have. */
static void name_overflow(int number, siginfo_t *info, void *context) {
    (void)context;
    sigaction(number, &previous_handler, NULL);
    if (info->si_code <= 0) /* sent by someone, so it will not repeat by itself */
        raise(number);
    const char *address = info->si_addr;
    int depth = 0;
    for (aw_fiber *fiber = NULL; aw_state.loop && (fiber = aw_next_in_tree(fiber, &depth));) {
        const char *bottom = fiber->stack.bottom;
        if (!bottom || address >= bottom || address < bottom - AW_GUARD_SIZE)
            continue;
        char label[AW_LABEL_SIZE], message[2 * AW_LABEL_SIZE];
        snprintf(message, sizeof message,
                 "libawait: %s overflowed its stack of %zu KiB; see aw_options.stack_size\n",
                 aw_fiber_label(fiber, label), aw_state.stacks.stack_size / 1024);
        if (write(STDERR_FILENO, message, strlen(message)) < 0)
            return;
    }
}

static void list_tasks(void *arg, int number) {
    (void)arg, (void)number;
    aw_print_tasks(stderr);
}

int aw_debug_start(void) {
    /* The handler needs a stack of its own: the task's is the one that is full. */
    debug.handler_stack =
        (stack_t){.ss_sp = malloc(HANDLER_STACK_SIZE), .ss_size = HANDLER_STACK_SIZE};
    if (!debug.handler_stack.ss_sp)
        return -ENOMEM;
    debug.quit = (aw_signal_watch){.caught = list_tasks};
    int error = aw_signal_watch_add(&debug.quit, SIGQUIT);
    if (error && error != -EBUSY) { /* when busy, another thread's loop answers Ctrl-\ */
        free(debug.handler_stack.ss_sp);
        return error;
    }

    sigaltstack(&debug.handler_stack, &debug.previous_stack);
    struct sigaction action = {.sa_sigaction = name_overflow, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    pthread_mutex_lock(&handler_lock);
    if (handler_users++ == 0)
        sigaction(SIGSEGV, &action, &previous_handler);
    pthread_mutex_unlock(&handler_lock);
    aw_state.turn_ends = end_turn;
    return 0;
}

void aw_debug_stop(void) {
    pthread_mutex_lock(&handler_lock);
    if (--handler_users == 0)
        sigaction(SIGSEGV, &previous_handler, NULL);
    pthread_mutex_unlock(&handler_lock);
    sigaltstack(&debug.previous_stack, NULL);
    free(debug.handler_stack.ss_sp);
    aw_signal_watch_stop(&debug.quit);
}

/* Runs a scenario on the reader's runtime. A step's checks define STEP, include this, and end with
 * SCENARIOS(a name, how many). */
#ifndef PERFORM_H
#define PERFORM_H

#include "check.h"
#include "scenario.h"
#include "show.h"

#if STEP >= 6
#include "aw_context.h"
#include "aw_list.h"
#endif
#if STEP >= 7
#include "aw_group.h"
#endif
#if STEP >= 8
#include "aw_socket.h"
#endif
#if STEP >= 11
#include "aw_semaphore.h"
#endif
#if STEP >= 13
#include "aw_accept.h"
#include "aw_queue.h"
#endif

#define OBJECTS(type, name) static type name[MAX_STATEMENTS];
#define ACTION(name, ...)
#define QUERY ACTION
#define WAIT ACTION
#include "calls.h"

static const struct scenario *performed;
static struct log *performance;
static int last_target; /* which tells a new context who it is */

static int perform_body(void *statement);

static void record_event(enum event_kind kind, int index, int result) {
    double time = aw_loop_now(loop) - loop_began;
    log_add(performance, (struct event){kind, index, result, (int)(time + 0.5)});
}

static void perform_callback(void *statement) {
    perform_body(statement);
}

#if STEP >= 6
static void perform_context(void) {
    int self = last_target;
    perform_body((void *)&performed->statements[self]);
    aw_context_switch(&contexts[self], &contexts[0]);
}
#endif

#if STEP >= 9

static aw_call gathered[MAX_STATEMENTS][MAX_STATEMENTS];

static size_t fill_calls(int gather) {
    size_t count = 0;
    for (int i = gather; (i = next_in_body(performed, gather, i));)
        gathered[gather][count++] = (aw_call){perform_body, (void *)&performed->statements[i], 0};
    return count;
}
#endif

#define SELF index
#define TARGET statement->target
#define HERE function_of(performed, index)
#define NUMBER statement->number
#define ERROR error_of(statement->number)
#define FUNCTION perform_body, (void *)statement
#define CALLBACK perform_callback, (void *)statement
#define ENTRY perform_context
#define CALLS gathered[index], fill_calls(index)

/* The sanitizers are for the reader's code, and would only make this slow to compile. */
__attribute__((no_sanitize("address", "undefined"))) static int perform_statement(int index) {
    const struct statement *statement = &performed->statements[index];
    last_target = statement->target;
#if STEP >= 7
    if (statement->operation == GROUP) {
        aw_group_open(&groups[index]);
        perform_body((void *)statement);
    }
#endif
    switch (statement->operation) {
#define OBJECTS(type, name)
#define ACTION(name, ...)                                                                          \
    case name:                                                                                     \
        __VA_ARGS__;                                                                               \
        return 0;
#define QUERY(name, ...)                                                                           \
    case name:                                                                                     \
        return __VA_ARGS__;
#define WAIT QUERY
#include "calls.h"
    default:
        return 0;
    }
}

static int perform_body(void *statement) {
    int parent = (struct statement *)statement - performed->statements, result = 0;
    record_event(ENTERED, parent, 0);
    for (int i = parent; (i = next_in_body(performed, parent, i));) {
        result = perform_statement(i);
        record_event(RETURNED, i, result);
        result = is_returned(performed->statements[i].operation) ? result : 0;
    }
    return result;
}

/* Also gives back what the statements took, since thousands of scenarios share a process. */
static int perform_first(void *statement) {
#if STEP >= 7
    use_loop(aw_current_loop());
#endif
    perform_body(statement);
    for (int i = 0; i < performed->count; i++) {
#if STEP == 6
        if (stacks[i])
            aw_stack_free(stacks[i]);
#elif STEP >= 8
        for (int end = 0; end < 2 && performed->statements[i].operation == SOCKETS; end++)
            aw_close(sockets[i][end]);
#endif
#if STEP >= 13
        aw_close(listeners[i] ? listeners[i] : -1);
        aw_close(clients[i] ? clients[i] : -1);
#endif
    }
    return 0;
}

static void perform(const struct scenario *scenario, struct log *log) {
    performed = scenario;
    performance = log;
#define OBJECTS(type, name) memset(name, 0, scenario->count * sizeof(type));
#define ACTION(name, ...)
#define QUERY ACTION
#define WAIT ACTION
#include "calls.h"
#if STEP >= 7
    aw_run_with(&(aw_options){.virtual_clock = true}, perform_first, (void *)scenario->statements);
#else
    OK(aw_loop_create(&loop));
    aw_loop_use_virtual_clock(loop);
    use_loop(loop);
    perform_first((void *)scenario->statements);
    aw_loop_run(loop);
    aw_loop_destroy(loop);
#endif
}

#define SCENARIOS(name, count)                                                                     \
    CHECK(name, "Run the program above, and follow it through your code.") {                       \
        check_scenarios(STEP, count, perform);                                                     \
    }

#endif

/* Random scenarios: small programs on the virtual clock, which run both on the reader's runtime and
 * on a model of what the pages promise. Only perform.h needs the reader's headers.
 *
 * To add a call, give it a line in calls.h and a rule in rules.c. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>

/* The type lists every call, whatever step the including file is for. */
#pragma push_macro("STEP")
#undef STEP
#define STEP 99
enum operation {
    FIRST, /* the first function, which holds all the rest */
#define OBJECTS(type, name)
#define ACTION(name, ...) name,
#define QUERY ACTION
#define WAIT ACTION
#include "calls.h"
    OPERATION_COUNT
};
#pragma pop_macro("STEP")

enum { MAX_STATEMENTS = 64, MAX_EVENTS = 2 * MAX_STATEMENTS };

/* A tree, in preorder: a statement's body is those that have it for a parent. There are no loops,
 * so each runs at most once, and its index can name whatever it creates. */
struct scenario {
    int step, count;
    struct statement {
        enum operation operation;
        int parent, target, number;
    } statements[MAX_STATEMENTS];
};

/* What ERROR is for a statement's number. */
static inline int error_of(int number) {
    return (int[]){0, -EIO, -EPIPE}[number];
}

/* Whether a function that ends with this call returns its result. Otherwise it returns 0. */
bool is_returned(enum operation operation);

/* The first statement after `after` in the body of `parent`, or 0. */
int next_in_body(const struct scenario *scenario, int parent, int after);

/* The statement whose function `index` is written in. A group's body is no function. */
int function_of(const struct scenario *scenario, int index);

/* What happened in a run, in order. */
struct log {
    int count;
    struct event {
        enum event_kind { ENTERED, RETURNED } kind; /* its body began; its call returned */
        int statement, result, time;
    } events[MAX_EVENTS];
};

void log_add(struct log *log, struct event event);

/* ---- generate.c. Each leaves a scenario whose outcome the pages settle. ---- */

void generate(struct scenario *scenario, int step, unsigned seed);

/* Makes a failing scenario as small as it can be while `fails` still holds of it. */
void shrink(struct scenario *scenario, bool (*fails)(const struct scenario *));

/* ---- model.c ---- */

/* Fills in what should happen. Tasks that are ready together may run in any order, and they take
 * the one in `actual`. Returns 0, or a statement that misuses a call, waits for ever, or has an
 * outcome that the pages leave open. */
int predict(const struct scenario *scenario, const struct log *actual, struct log *expected);

/* ---- print.c ---- */

void print_program(FILE *file, const struct scenario *scenario);

/* Copies the events for which that program prints a line. */
struct log shown_events(const struct scenario *scenario, const struct log *log);
void print_event(FILE *file, const struct scenario *scenario, struct event event);

/* ---- search.c ---- */

typedef void perform_fn(const struct scenario *scenario, struct log *log);

/* Runs `count` scenarios, the same ones every time, and fails the check with the first that goes
 * wrong, shrunk. */
void check_scenarios(int step, int count, perform_fn *perform);

#endif

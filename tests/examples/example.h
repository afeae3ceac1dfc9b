/* Runs an example as its reader would. `name` is such as "04_callbacks/examples/timers". */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include "support.h"

/* Starts it with PRACTICE_URL set to a new practice server. */
struct process *start_example(const char *name);

/* Starts it, fails the test unless it exits with 0, and returns its stdout. */
const char *run_example(const char *name);

/* The same, and fills in what the server counted. */
const char *run_counted(const char *name, struct practice_stats *stats);

/* Runs it, and its stdout must be exactly `expected`. */
void expect_example(const char *name, const char *expected);

/* What follows `text` in `output`, where it must be. */
const char *after(const char *output, const char *text);
double number_after(const char *output, const char *text);

#endif

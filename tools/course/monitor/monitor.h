/* The monitor is linked into every program that is built on the reader's runtime, and watches it
 * from outside. At a crash, a hang or a leak it prints a report and exits with MONITOR_STATUS.
 * ../README.md says how it is built and what the environment can ask of it. */
#ifndef MONITOR_H
#define MONITOR_H

#include <stdbool.h>

enum { MONITOR_STATUS = 99 };

/* What is worth a look after a crash or a hang, if the report does not explain it; or NULL. */
extern const char *monitor_hint;

/* Ends the program with a report: `message`, the running stack, and where each task is. */
_Noreturn void monitor_fail(const char *message);

/* Ends the program if a descriptor, a mapping or heap memory has leaked. `exit` does this too,
 * but allows for a loop that has not been destroyed. */
void monitor_check_leaks(void);

/* Says that one more piece of a long job is done, so that the job is not taken for a hang. */
void monitor_progress(void);

/* Makes the reader's `nth` call from now of malloc, its relatives or mmap fail; or none, for 0.
 * Returns whether the failure that was last asked for has happened. */
bool monitor_fail_allocation(long nth);

/* Starts a watchdog for this process. Only the child of a fork needs to ask. */
void monitor_watch(void);

#endif

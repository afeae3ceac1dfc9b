/* What the monitor's files share. Every global name has the prefix, to leave the rest to the
 * reader. */
#ifndef INTERNAL_H
#define INTERNAL_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "monitor.h"

/* ---- ranges.c: sets of address ranges that do not overlap ---- */

struct range {
    char *start, *end;
};

/* A set is a tsearch tree. Its members are structs from malloc that begin with a range. */
void monitor_range_add(void **set, struct range *member);
void monitor_range_remove(void **set, struct range *member);
/* A member that has any of the `size` bytes at `start`, or NULL. */
void *monitor_range_find(void *const *set, const void *start, size_t size);

/* Whether a word could be an address. Zero, text, and what fresh memory is filled with are not. */
bool monitor_is_pointer(const void *word);
/* Copies a few bytes from an address that may be bad, and says whether it could. */
bool monitor_peek(void *to, const void *from, size_t size);
/* Zeroed memory that no leak check looks into. A page costs nothing until it is used. */
void *monitor_reserve(size_t size);

/* ---- backtrace.c ---- */

enum { MAX_FRAMES = 24 };

struct backtrace {
    int count;
    char *addresses[MAX_FRAMES]; /* innermost first, each within its call instruction */
};

struct location {
    char *function, *file;
    long line;
};

/* Follows the frame pointers up from `frame`, within `stack`. */
struct backtrace monitor_walk(void *frame, struct range stack);
/* The caller's own. */
struct backtrace monitor_backtrace(void);
/* The same, but slow, and it sees through libc and a signal's handler. */
struct backtrace monitor_unwind(void);
/* False for code of libc, the sanitizers, the harness or the monitor. The text lasts until the
 * next call. */
bool monitor_locate(const void *address, struct location *location);
void monitor_print_backtrace(const struct backtrace *backtrace);
/* Only the innermost frames, for something that happened earlier. */
void monitor_print_history(const struct backtrace *backtrace);

/* ---- tasks.c ---- */

/* A stack that aw_context_make was given, or the main one. */
struct task {
    struct range stack;
    struct task *next, *previous; /* a ring through monitor_main, by age */
    long number;                  /* from 1; the main stack has 0 */
    void (*entry)(void);
    void *paused_frame;         /* of its last switch; NULL until it has made one */
    void *paused_stack_pointer; /* this and the registers are for gdb */
    jmp_buf registers;
    bool started, freed;  /* `freed` while it still stands on a stack that it gave back */
    char waiting_for[32]; /* aw_park's `what`; empty outside aw_park */
    bool has_fake_stack;
    void *fake_stack;
};

extern struct task monitor_main, *monitor_running;
/* True from the call of a switch until the other side has arrived. */
extern bool monitor_switching;

/* Where a task that is not running has paused. */
struct backtrace monitor_task_backtrace(const struct task *task);
/* Forgets the tasks whose stacks have any of these bytes, which are being released. */
void monitor_release_stacks(const void *start, size_t size);
void monitor_forget_tasks(void);

/* ---- report.c: a report is monitor_begin, any printing, and monitor_end ---- */

#define PRINTF __attribute__((format(printf, 1, 2)))

void monitor_begin(void);
PRINTF void monitor_print(const char *format, ...);
/* Prints `backtrace` as that of the running task. */
void monitor_print_running(const struct backtrace *backtrace);
/* That, then where each other task is, and any misuse. */
void monitor_print_state(const struct backtrace *backtrace);
void monitor_print_hint(void);
_Noreturn void monitor_end(void);

/* ---- crashes.c, addresses.c ---- */

/* Ends the program if the running task has used up its stack. */
void monitor_check_overflow(void);
/* Says which variable or block has this address, if that can be told. */
void monitor_print_address(const void *address);

/* ---- misuse.c ---- */

/* Prints the first misuse, and returns whether there was one. */
bool monitor_print_misuse(void);
void monitor_check_unwatched(int fd);

/* ---- calls.c, allocations.c, descriptors.c, mappings.c ---- */

/* Notes a system call of the reader's, and then its result, which is passed through with errno. */
PRINTF void monitor_call(const char *format, ...);
long monitor_return(long result);
/* Only traces a result, and returns it as text. */
const char *monitor_trace_result(long result);
void monitor_print_calls(void);

bool monitor_may_allocate(void);
/* `spared` that are not sockets may still be open. */
void monitor_check_descriptors(int spared);
void monitor_check_mappings(void);

/* ---- hangs.c, watchdog.c ---- */

/* Shared with the watchdog, if there is one. */
struct pulse {
    unsigned long events;     /* bytes have moved, or a descriptor or task has come or gone */
    unsigned long milestones; /* calls of monitor_progress */
    double timeout;           /* seconds, of the wait that it is in; 0 if none is to be trusted */
    bool ending;
    enum verdict { NO_VERDICT, ASLEEP, SPINNING, ENDLESS } verdict;
};
extern volatile struct pulse *monitor_pulse;

/* Counts since the last event. */
extern struct activity { long switches, waits; } monitor_activity;

void monitor_event(void);
_Noreturn void monitor_fail_hang(void);

/* ---- debugger.c ---- */

void monitor_wait_for_debugger(const char *moment);

/* ---- trace.c ---- */

/* Adds an event to the trace, if one is being recorded, with the caller's backtrace. */
__attribute__((format(printf, 3, 4))) void monitor_trace(const char *kind, const struct task *task,
                                                         const char *format, ...);
/* Adds the last event, even to a trace that is full. */
void monitor_trace_fault(const struct backtrace *backtrace);

#endif

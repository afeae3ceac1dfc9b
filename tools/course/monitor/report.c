/* The parts of a report. They may run in a signal handler or on a stack that has overflowed, so
 * they use neither malloc nor large locals. */
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "internal.h"

enum { MAX_PLACES = 5, NUMBERS_SHOWN = 3 };

const char *monitor_hint;

void monitor_begin(void) {
    static bool begun;
    if (begun) /* the report itself has gone wrong */
        _exit(MONITOR_STATUS);
    begun = monitor_pulse->ending = true;
    signal(SIGPIPE, SIG_IGN);
    fflush_unlocked(stdout);
}

void monitor_print(const char *format, ...) {
    static char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        _exit(MONITOR_STATUS);
}

void monitor_print_running(const struct backtrace *backtrace) {
    /* Halfway through a switch, the registers belong to neither side. */
    struct backtrace own = monitor_switching ? monitor_task_backtrace(monitor_running) : *backtrace;
    const char *state = monitor_switching ? "switching away" : "running";
    monitor_trace_fault(&own);
    if (monitor_running->number)
        monitor_print("\nTask %ld is %s:\n", monitor_running->number, state);
    else
        monitor_print("\nThe main stack is %s:\n", state);
    monitor_print_backtrace(&own);
}

/* Tasks that have paused at the same place are printed once. */
struct place {
    const struct task *tasks[NUMBERS_SHOWN];
    long count;
    struct backtrace backtrace;
};

static void print_place(const struct place *place) {
    monitor_print("\n%s", place->count > 1 ? "Tasks" : "Task");
    for (int i = 0; i < place->count && i < NUMBERS_SHOWN; i++)
        monitor_print("%s %ld",
                      !i                      ? ""
                      : i + 1 == place->count ? " and"
                                              : ",",
                      place->tasks[i]->number);
    if (place->count > NUMBERS_SHOWN)
        monitor_print(" and %ld more", place->count - NUMBERS_SHOWN);
    const struct task *task = place->tasks[0];
    if (!task->started)
        monitor_print(" %s not started.\n", place->count > 1 ? "have" : "has");
    else if (*task->waiting_for)
        monitor_print(", parked for %s:\n", task->waiting_for);
    else
        monitor_print(", paused at:\n");
    monitor_print_backtrace(&place->backtrace);
}

static void print_tasks(void) {
    static struct place places[MAX_PLACES];
    long others = 0;
    for (struct task *task = monitor_main.next; task != &monitor_main; task = task->next) {
        if (task == monitor_running)
            continue;
        struct backtrace backtrace = monitor_task_backtrace(task);
        struct place *place = places;
        while (place < places + MAX_PLACES && place->count &&
               memcmp(place->backtrace.addresses, backtrace.addresses,
                      sizeof backtrace.addresses) != 0)
            place++;
        if (place == places + MAX_PLACES) {
            others++;
            continue;
        }
        place->backtrace = backtrace;
        if (place->count < NUMBERS_SHOWN)
            place->tasks[place->count] = task;
        place->count++;
    }
    for (int i = 0; i < MAX_PLACES && places[i].count; i++)
        print_place(&places[i]);
    if (others)
        monitor_print("\n%ld more tasks are elsewhere: make debug lists them all.\n", others);
}

void monitor_print_state(const struct backtrace *backtrace) {
    if (monitor_print_misuse())
        monitor_hint = NULL; /* a guess would only distract from that */
    monitor_print_running(backtrace);
    print_tasks();
}

void monitor_print_hint(void) {
    if (monitor_hint)
        monitor_print(
            "\nIf that does not show the mistake, here is what this check relies on:\n%s\n",
            monitor_hint);
}

/* gdb has a breakpoint here. */
void monitor_end(void) {
    monitor_wait_for_debugger("fault");
    _exit(MONITOR_STATUS);
}

/* A wrong first frame calls this on a stack that is not aligned. */
#ifdef __x86_64__
__attribute__((force_align_arg_pointer))
#endif
void monitor_fail(const char *message) {
    monitor_begin();
    monitor_print("%s\n", message);
    struct backtrace backtrace = monitor_unwind();
    monitor_print_state(&backtrace);
    monitor_end();
}

/* The program's side of a hang: the signs of life that the watchdog reads, and the report. */
#include <pthread.h>

#include "internal.h"

static struct pulse unwatched;
volatile struct pulse *monitor_pulse = &unwatched;
struct activity monitor_activity;

/* The child of a fork must not speak for its parent. */
static void leave_watchdog(void) {
    monitor_pulse = &unwatched;
}

__attribute__((constructor(101))) static void prepare_for_forks(void) {
    pthread_atfork(NULL, NULL, leave_watchdog);
}

void monitor_event(void) {
    monitor_pulse->events++;
    monitor_activity = (struct activity){0};
}

void monitor_progress(void) {
    monitor_pulse->milestones++;
    monitor_event();
}

/* A program that is stuck in one loop may have switched or waited a few times on its way there. */
static const char *how_it_spins(void) {
    enum { OFTEN = 1000 };
    if (monitor_activity.waits > OFTEN)
        return "The loop turns all the time, and never sleeps: its timeout is 0, or something is\n"
               "ready that nobody deals with.";
    if (monitor_activity.switches > OFTEN)
        return "Tasks are switched to all the time, and the loop is never turned.";
    return "It neither switches nor waits, so a loop in one of the functions below never ends.";
}

void monitor_fail_hang(void) {
    monitor_begin();
    switch (monitor_pulse->verdict) {
    case ASLEEP:
        monitor_print("It hung, asleep: it waits for something that is not coming.\n");
        break;
    case SPINNING:
        monitor_print("It hung, spinning: it uses the processor and gets nowhere.\n%s\n",
                      how_it_spins());
        break;
    case ENDLESS:
        monitor_print("It hung: it keeps working, long after it should have ended.\n");
        break;
    case NO_VERDICT:
        monitor_print("It was stopped by SIGQUIT.\n");
    }
    struct backtrace backtrace = monitor_unwind();
    monitor_print_state(&backtrace);
    monitor_print_calls();
    monitor_print_hint();
    monitor_end();
}

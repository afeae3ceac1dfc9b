/* How a program waits. This counts wake-ups rather than CPU time, which depends on the load. */
#include "descendants.h"
#include "fixtures.h"

/* For each thread, in half a second. A housekeeping timer of 100 ms stays below this. */
enum { ALLOWED_WAKE_UPS = 8, TRIES = 6 };

struct activity {
    long threads, running, switches;
};

static void add_thread(const struct thread *thread, void *arg) {
    struct activity *activity = arg;
    activity->threads += thread->state != 'Z';
    activity->running += thread->state == 'R';
    activity->switches += thread->switches;
}

static struct activity observe(const struct process *process) {
    struct activity activity = {0};
    for_each_thread(process->pid, add_thread, &activity);
    return activity;
}

long process_threads(const struct process *process) {
    return observe(process).threads;
}

bool process_sleeps(const struct process *process) {
    for (int i = 0; i < TRIES; i++) {
        struct activity before = observe(process);
        test_pause(0.5);
        struct activity after = observe(process);
        long wake_ups = after.switches - before.switches;
        if (after.threads && !before.running && !after.running && wake_ups >= 0 &&
            wake_ups <= ALLOWED_WAKE_UPS * after.threads)
            return true;
    }
    return false;
}

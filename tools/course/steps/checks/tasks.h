/* What the checks of steps 7 and later share. */
#ifndef TASKS_H
#define TASKS_H

#include "../../monitor/monitor.h"
#include "aw_group.h"
#include "check.h"

static double began;

/* A check whose body is the first task, on the virtual clock or the real one. */
#define TASK_CHECK(name, cause) CHECK_ON(true, name, cause)
#define REAL_TIME_CHECK(name, cause) CHECK_ON(false, name, cause)
#define CHECK_ON(virtual, name, cause)                                                             \
    static void name##_body(void);                                                                 \
    static int name##_task(void *reached_end) {                                                    \
        began = aw_now();                                                                          \
        name##_body();                                                                             \
        *(bool *)reached_end = true;                                                               \
        return 0;                                                                                  \
    }                                                                                              \
    CHECK(name, cause) {                                                                           \
        bool reached_end = false;                                                                  \
        aw_run_with(&(aw_options){.virtual_clock = (virtual)}, name##_task, &reached_end);         \
        EXPECT(reached_end, true, "aw_run returned while the first task was waiting.\n" cause);    \
    }                                                                                              \
    static void name##_body(void)

/* Notes such as "A@3", or "A@3:-EIO" for a failure. Returns `result`. */
static inline int note_result(const char *name, int result) {
    note("%s@%.0f%s%s", name, aw_now() - began, result ? ":" : "",
         result ? result_name(result) : "");
    return result;
}

struct nap {
    const char *name;
    double seconds;
    int result;
};
#define NAP(name, seconds, result) (&(struct nap){name, seconds, result})

/* Sleeps, and then notes and returns its result, or the sleep's if that failed. */
static inline int nap(void *arg) {
    const struct nap *plan = arg;
    int error = aw_sleep(plan->seconds);
    return note_result(plan->name, error ? error : plan->result);
}

/* The caller's memory is not zeroed for the runtime. */
static inline void open_group(aw_group *group) {
    memset(group, 0x55, sizeof *group);
    aw_group_open(group);
}

#endif

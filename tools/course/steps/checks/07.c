#include "tasks.h"

static int fail_with(void *error) {
    return *(int *)error;
}

CHECK(
    run_returns_the_result_and_frees_all_it_had,
    "Once the first task has ended, stop before you turn the loop, or that sleeps for ever.\n"
    "A task's entry function never returns: it switches to the scheduler, which frees the stack.") {
    long before = open_descriptors();
    EXPECT(aw_run(fail_with, &(int){-EIO}), -EIO, "The first task returned -EIO.");
    EXPECT(aw_run(fail_with, &(int){0}), 0, "aw_run can be called again.");
    EXPECT(open_descriptors() - before, 0, "aw_run must destroy its loop.");
}

static int sleep_briefly(void *unused) {
    (void)unused;
    return aw_sleep(0.02);
}

CHECK(run_uses_the_real_clock, "aw_run is aw_run_with, with options that are all zero.") {
    double start = real_seconds();
    OK(aw_run(sleep_briefly, NULL));
    EXPECT(real_seconds() - start >= 0.019, true,
           "The clock is virtual only if that is asked for.");
}

REAL_TIME_CHECK(a_sleeping_task_costs_no_cpu,
                "When no task is ready, turn the loop and let it sleep.") {
    double start = real_seconds();
    begin_sleep();
    OK(aw_sleep(0.3));
    EXPECT(real_seconds() - start >= 0.299, true, "A sleep never ends early.");
    expect_slept("A sleeper parks until a timer wakes it. With no task ready, the loop may sleep.");
}

TASK_CHECK(
    sleeps_in_different_tasks_overlap,
    "aw_group_open sets every field, and its list needs aw_list_init. aw_sleep parks only its\n"
    "task. The last task of a group to end wakes the closer. While a task is ready, aw_run must\n"
    "not let aw_loop_turn sleep.") {
    aw_group group;
    open_group(&group);
    OK(aw_spawn(&group, nap, NAP("A", 300, 0)));
    OK(aw_spawn(&group, nap, NAP("B", 100, 0)));
    OK(aw_spawn(&group, nap, NAP("C", 200, 0)));
    note_result("closed", aw_group_close(&group));
    expect_notes("B@100 C@200 A@300 closed@300", "aw_group_close waits for every task.");
}

TASK_CHECK(closing_a_group_with_no_running_task_does_not_wait,
           "Park only while the count is above 0.") {
    aw_group group;
    open_group(&group);
    OK(aw_group_close(&group));
    open_group(&group);
    aw_spawn(&group, nap, NAP("A", 1, 0));
    aw_sleep(2);
    note_result("closed", aw_group_close(&group));
    expect_notes("A@1 closed@2", "The group's only task had ended before the close.");
}

static int take_turns(void *name) {
    for (int i = 0; i < 2; i++) {
        note("%s", (char *)name);
        OK(aw_yield());
    }
    return 0;
}

TASK_CHECK(tasks_take_turns_in_order, "aw_yield puts the task at the back of the ready queue.") {
    aw_group group;
    open_group(&group);
    aw_spawn(&group, take_turns, "A");
    aw_spawn(&group, take_turns, "B");
    note("spawned");
    OK(aw_group_close(&group));
    expect_notes("spawned A B A B", "aw_spawn runs nothing, and the queue is first in, first out.");
}

static aw_link waiters;

static int wait_in_line(void *name) {
    note_result(name, aw_park(&waiters, "a check", name));
    return 0;
}

TASK_CHECK(wake_hands_over_a_result_and_runs_nothing,
           "A task is in one list at a time: waking moves it to the ready queue.") {
    aw_list_init(&waiters);
    aw_group group;
    open_group(&group);
    aw_spawn(&group, wait_in_line, "A");
    aw_spawn(&group, wait_in_line, "B");
    aw_spawn(&group, wait_in_line, "C");
    aw_sleep(1);
    note("woke-%s", (char *)aw_wake(&waiters, 7));
    aw_sleep(1);
    aw_wake_all(&waiters, -EIO);
    aw_wake_all(&waiters, 0);
    OK(aw_group_close(&group));
    expect_notes("woke-A A@1:7 B@2:-EIO C@2:-EIO",
                 "aw_wake returns the data of the first waiter, whose aw_park returns 7, later.");
}

static int spawn_two(void *unused) {
    (void)unused;
    aw_group group;
    open_group(&group);
    aw_spawn(&group, nap, NAP("A", 1, 0));
    aw_spawn(&group, nap, NAP("B", 2, -EIO));
    return note_result("inner", aw_group_close(&group));
}

TASK_CHECK(groups_nest_and_pass_a_failure_up, "Each group counts its own tasks.") {
    aw_group group;
    open_group(&group);
    aw_spawn(&group, spawn_two, NULL);
    note_result("outer", aw_group_close(&group));
    expect_notes("A@1 B@2:-EIO inner@2:-EIO outer@2:-EIO", "A close returns its first failure.");
}

TASK_CHECK(the_first_failure_is_the_one_that_is_kept, "Keep a failure only if there is none yet.") {
    aw_group group;
    open_group(&group);
    aw_spawn(&group, fail_with, &(int){-EIO});
    aw_spawn(&group, fail_with, &(int){-EPIPE});
    aw_spawn(&group, fail_with, &(int){0});
    EXPECT(aw_group_close(&group), -EIO, "The tasks returned -EIO, then -EPIPE, and then 0.");
}

TASK_CHECK(no_memory_for_a_task_is_the_failure_of_its_group,
           "A task needs a struct and a stack. If either is NULL, give back the other.") {
    bool failed = true;
    for (int nth = 1; failed; nth++) {
        aw_group group;
        open_group(&group);
        monitor_fail_allocation(nth);
        int error = aw_spawn(&group, fail_with, &(int){0});
        failed = monitor_fail_allocation(0);
        EXPECT(error, failed ? -ENOMEM : 0, "aw_spawn fails if there is no memory for the task.");
        EXPECT(aw_group_close(&group), error, "A task that could not be made counts as failed.");
    }
}

static int keep_yielding(void *done) {
    while (!*(bool *)done)
        aw_yield();
    return 0;
}

REAL_TIME_CHECK(
    a_task_that_keeps_yielding_does_not_starve_the_loop,
    "The ready queue was never empty. Turn the loop, without sleeping, after each round.") {
    bool done = false;
    aw_group group;
    open_group(&group);
    aw_spawn(&group, keep_yielding, &done);
    OK(aw_sleep(0.01));
    done = true;
    OK(aw_group_close(&group));
}

static int asleep, awake;

static int sleeper(void *unused) {
    (void)unused;
    int error = aw_sleep(1 + asleep++ % 7);
    awake++;
    return error;
}

TASK_CHECK(five_thousand_tasks_sleep_on_one_thread,
           "Each task needs its own stack, and its own timer, which can be a local variable.") {
    aw_group group;
    open_group(&group);
    for (int i = 0; i < 5000; i++)
        OK(aw_spawn(&group, sleeper, NULL));
    aw_sleep(0.5);
    EXPECT(asleep - awake, 5000, "They should all be asleep now.");
    EXPECT(status_field("Threads"), 1, "Tasks share one thread.");
    OK(aw_group_close(&group));
    EXPECT(awake, 5000, "They should all have ended now.");
}

TASK_CHECK(a_task_that_has_ended_gives_up_its_stack,
           "A task cannot free the stack that it is running on. Let the scheduler do it.") {
    long before = status_field("VmSize");
    aw_group group;
    open_group(&group);
    for (int i = 0; i < 2000; i++) {
        OK(aw_spawn(&group, fail_with, &(int){0}));
        aw_sleep(1);
    }
    EXPECT(status_field("VmSize") - before < 200 * 1024, true,
           "2,000 tasks ran one after another, and their stacks are all still there.");
    OK(aw_group_close(&group));
}

#define STEP 7
#include "../scenarios/perform.h"
SCENARIOS(random_scenarios_with_tasks, 200)

#include "tasks.h"

static aw_group group;
static aw_task tasks[3];
static struct nap naps[3] = {{"A", 3, 0}, {"B", 1, -EIO}, {"C", 2, 0}};

static void start_three(void) {
    open_group(&group);
    memset(tasks, 0x55, sizeof tasks);
    for (int i = 0; i < 3; i++)
        OK(aw_start(&group, &tasks[i], nap, &naps[i]));
}

static void collect_all(void) {
    aw_task *task;
    for (int i = 0; i < 9 && (task = aw_as_completed(&group)); i++)
        note("got-%s/%s", ((struct nap *)task->arg)->name, result_name(task->result));
}

TASK_CHECK(join_returns_a_result_whenever_the_task_ends,
           "aw_join parks only if the task has not ended. Its stack may be gone: use the handle.") {
    start_three();
    EXPECT(tasks[0].result, -EINPROGRESS, "That is a task's result until it ends.");
    note_result("joined-C", aw_join(&tasks[2]));
    note_result("joined-B", aw_join(&tasks[1]));
    note_result("closed", aw_group_close(&group));
    expect_notes("B@1:-EIO C@2 joined-C@2 joined-B@2:-EIO A@3 closed@3",
                 "B's failure was collected by aw_join, so it is not the group's.");
}

TASK_CHECK(as_completed_hands_over_each_task_as_it_ends,
           "With no started task left, running or finished, aw_as_completed returns NULL.") {
    start_three();
    collect_all();
    OK(aw_group_close(&group));
    expect_notes("B@1:-EIO got-B/-EIO C@2 got-C/0 A@3 got-A/0", "Each is handed over once.");
}

TASK_CHECK(results_keep_until_they_are_collected,
           "A task that has been joined is not one for aw_as_completed to wait for.") {
    start_three();
    aw_join(&tasks[0]);
    collect_all();
    OK(aw_group_close(&group));
    expect_notes("B@1:-EIO C@2 A@3 got-B/-EIO got-C/0",
                 "A was joined, so it is collected. The others come in the order of their ends.");
}

TASK_CHECK(as_completed_does_not_wait_for_spawned_tasks, "Count the started tasks apart.") {
    open_group(&group);
    aw_spawn(&group, nap, NAP("spawned", 5, 0));
    aw_start(&group, &tasks[0], nap, &naps[0]);
    collect_all();
    note_result("done", 0);
    OK(aw_group_close(&group));
    expect_notes("A@3 got-A/0 done@3 spawned@5",
                 "A task from aw_spawn has no handle to hand over.");
}

TASK_CHECK(close_reports_a_failure_that_nobody_collected,
           "A handle stays in the finished list until it is collected.") {
    start_three();
    EXPECT(aw_group_close(&group), -EIO, "B failed, and nobody else will ever hear of it.");
    expect_notes("B@1:-EIO C@2 A@3", "The failure of a started task stops no other.");
}

TASK_CHECK(gather_keeps_each_result_in_its_place, "Give each task its own aw_call.") {
    aw_call calls[] = {{nap, &naps[0], 9}, {nap, &naps[1], 9}, {nap, &naps[2], 9}};
    note_result("all", aw_gather_all(calls, 3));
    expect_notes("B@1:-EIO C@2 A@3 all@3", "aw_gather_all runs the calls at once, and succeeds.");
    EXPECT(calls[0].result, 0, "Results are in the order of the calls.");
    EXPECT(calls[1].result, -EIO, "Results are in the order of the calls.");

    aw_call failing[] = {{nap, NAP("D", 2, -EPIPE), 0}, {nap, NAP("E", 1, -EIO), 0}};
    EXPECT(aw_gather(failing, 2), -EIO, "aw_gather returns the failure that happened first.");
    EXPECT(failing[1].result, -EIO, "It stores the results too.");
    OK(aw_gather(NULL, 0));
}

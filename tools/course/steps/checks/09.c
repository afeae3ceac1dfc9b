#include "tasks.h"

static aw_group group;
static aw_task handles[3];
static struct nap naps[3] = {{"A", 3, 0}, {"B", 1, -EIO}, {"C", 2, 0}};

static void start_three(void) {
    open_group(&group);
    memset(handles, 0x55, sizeof handles);
    for (int i = 0; i < 3; i++)
        OK(aw_start(&group, &handles[i], nap, &naps[i]));
}

static void collect_all(void) {
    aw_task *task;
    for (int i = 0; i < 9 && (task = aw_as_completed(&group)); i++)
        note("got-%s/%s", ((struct nap *)task->arg)->name, result_name(task->result));
}

TASK_CHECK(join_returns_a_result_whenever_the_task_ends,
           "aw_join parks only if the task has not ended. So when a task ends, record that in its\n"
           "handle, and keep no pointer to the task there: its stack may be gone.") {
    start_three();
    EXPECT(handles[0].result, -EINPROGRESS, "That is a task's result until it ends.");
    note_result("joined-C", aw_join(&handles[2]));
    note_result("joined-B", aw_join(&handles[1]));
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
    aw_join(&handles[0]);
    collect_all();
    OK(aw_group_close(&group));
    expect_notes("B@1:-EIO C@2 A@3 got-B/-EIO got-C/0",
                 "A was joined, so it is collected. The others come in the order of their ends.");
}

static int join_first(void *name) {
    note_result(name, aw_join(&handles[0]));
    return 0;
}

TASK_CHECK(a_task_that_is_being_joined_belongs_to_its_joiners,
           "Wake every joiner, and aw_as_completed too, which may have nothing left to wait for.") {
    open_group(&group);
    aw_start(&group, &handles[0], nap, &naps[1]);
    aw_spawn(&group, join_first, "joiner");
    aw_spawn(&group, join_first, "joiner");
    collect_all();
    OK(aw_group_close(&group));
    expect_notes("B@1:-EIO joiner@1:-EIO joiner@1:-EIO",
                 "Add a handle to the finished list only if it has no joiner.");
}

TASK_CHECK(a_collected_handle_is_the_callers_again,
           "Once a handle is collected, no list and no task may point to it.") {
    open_group(&group);
    for (int i = 0; i < 4; i++) {
        aw_task *handle = malloc(sizeof *handle);
        aw_start(&group, handle, nap, &naps[1]);
        aw_sleep(i < 2 ? 0.5 : 2);
        if (i % 2)
            aw_as_completed(&group);
        EXPECT(aw_join(handle), -EIO, "A join returns the result, collected already or not.");
        EXPECT(handle->result, -EIO, "The handle holds the result too.");
        free(handle);
    }
    OK(aw_group_close(&group));
}

TASK_CHECK(no_memory_for_a_task_finishes_its_handle,
           "Fill in the handle first, and treat the task as one that has ended with -ENOMEM.") {
    open_group(&group);
    monitor_fail_allocation(1);
    int error = aw_start(&group, &handles[0], nap, &naps[0]);
    int expected = monitor_fail_allocation(0) ? -ENOMEM : 0;
    EXPECT(error, expected, "aw_start fails if there is no memory for the task.");
    EXPECT(aw_as_completed(&group) == &handles[0], true, "Its handle is finished at once.");
    EXPECT(handles[0].result, expected, "That is the result of a task that could not be made.");
    EXPECT(aw_as_completed(&group) == NULL, true, "There was only one.");
    aw_group_close(&group);
}

TASK_CHECK(as_completed_does_not_wait_for_spawned_tasks, "Count the started tasks apart.") {
    open_group(&group);
    aw_spawn(&group, nap, NAP("spawned", 5, 0));
    aw_start(&group, &handles[0], nap, &naps[0]);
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

#define STEP 9
#include "../scenarios/perform.h"
SCENARIOS(random_scenarios_with_handles, 400)

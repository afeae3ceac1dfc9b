#include "aw_socket.h"
#include "tasks.h"

/* ---- Part 1: the tree of scopes ---- */

static int within(void *seconds) {
    note_result("inner", aw_wait_for(*(int *)seconds, nap, NAP("A", 100, 0)));
    return nap(NAP("B", 1, 0));
}

TASK_CHECK(deadlines_nest, "Leaving a scope makes the one around it the task's innermost again.") {
    note_result("outer", aw_wait_for(10, within, &(int){1}));
    expect_notes("A@1:-ECANCELED inner@1:-ETIMEDOUT B@2 outer@2",
                 "The inner deadline passed, which is nothing to the scope around it.");
    note_result("outer", aw_wait_for(1, within, &(int){10}));
    expect_notes("A@3:-ECANCELED inner@3:-ECANCELED B@3:-ECANCELED outer@3:-ETIMEDOUT",
                 "The outer deadline passed, so only the outer call may say -ETIMEDOUT.");
    note_result("outer", aw_wait_for(1, within, &(int){1}));
    expect_notes("A@4:-ECANCELED inner@4:-ECANCELED B@4:-ECANCELED outer@4:-ETIMEDOUT",
                 "Both passed in one turn. The inner call must pass on its caller's cancellation.");
}

static int parent(void *name) {
    aw_group group;
    open_group(&group);
    aw_spawn(&group, nap, NAP("child", 100, 0));
    return note_result(name, aw_group_close(&group));
}

TASK_CHECK(a_deadline_reaches_the_tasks_inside_it, "aw_wait_for is a scope that a timer cancels.") {
    note_result("deadline", aw_wait_for(3, parent, "parent"));
    expect_notes("child@3:-ECANCELED parent@3:-ECANCELED deadline@3:-ETIMEDOUT",
                 "A task's outermost scope is inside that of its group.");
}

static int close_then_sleep(void *unused) {
    (void)unused;
    aw_group group;
    open_group(&group);
    aw_spawn(&group, nap, NAP("child", 1, 0));
    OK(aw_group_close(&group));
    return nap(NAP("closer", 100, 0));
}

TASK_CHECK(
    a_task_can_be_cancelled_again_after_a_close,
    "Whatever keeps a cancellation from the wait in aw_group_close must end with that wait.") {
    note_result("deadline", aw_wait_for(3, close_then_sleep, NULL));
    expect_notes("child@1 closer@3:-ECANCELED deadline@3:-ETIMEDOUT",
                 "Only the wait in aw_group_close is not to be cancelled. The next is ordinary.");
}

static void run_one_task_after_another(void) {
    aw_group group;
    open_group(&group);
    aw_spawn(&group, nap, NAP("B", 1, 0));
    aw_sleep(2);
    aw_spawn(&group, nap, NAP("C", 1, 0));
    OK(aw_group_close(&group));
}

static int leave_scopes_then_sleep(void *name) {
    OK(aw_wait_for(5, nap, NAP("A", 1, 0)));
    run_one_task_after_another();
    return nap(NAP(name, 100, 0));
}

TASK_CHECK(a_scope_that_is_left_is_out_of_the_tree,
           "aw_wait_for, aw_group_close and the end of a task each take a scope out of its list.") {
    note_result("deadline", aw_wait_for(9, leave_scopes_then_sleep, "D"));
    expect_notes("A@1 B@2 C@4 D@9:-ECANCELED deadline@9:-ETIMEDOUT",
                 "Four scopes were entered and left before the one around them was cancelled.");
}

/* ---- Part 2: cancelling groups and tasks ---- */

static int carry_on(void *name) {
    note_result(name, aw_sleep(100));
    return note_result(name, aw_sleep(100));
}

TASK_CHECK(a_cancelled_scope_stays_cancelled,
           "Cancelling wakes the tasks that are parked, and a flag stops them from parking again.\n"
           "So aw_group_close cannot wait with aw_park, which would return at once, for ever.") {
    aw_group group;
    open_group(&group);
    aw_spawn(&group, carry_on, "A");
    aw_sleep(1);
    aw_group_cancel(&group);
    aw_group_cancel(&group);
    note_result("opener", aw_checkpoint());
    aw_spawn(&group, nap, NAP("late", 100, 0));
    note_result("closed", aw_group_close(&group));
    nap(NAP("after", 1, 0));
    expect_notes(
        "opener@1:-ECANCELED A@1:-ECANCELED A@1:-ECANCELED late@1:-ECANCELED closed@1 "
        "after@2",
        "The scope is the group's tasks, a later one too, and the opener until the close.\n"
        "A new scope starts with the flag of the one around it, as aw_spawn's must here.\n"
        "Obeying is no failure, so the close returns 0.");
}

TASK_CHECK(
    a_failure_cancels_the_rest_and_they_end_from_the_leaves_up,
    "aw_group_close goes on waiting when it is cancelled, so its wait cannot be aw_park's.") {
    aw_call calls[] = {{parent, "parent", 0}, {nap, NAP("bad", 2, -EIO), 0}};
    note_result("gather", aw_gather(calls, 2));
    expect_notes("bad@2:-EIO child@2:-ECANCELED parent@2:-ECANCELED gather@2:-EIO",
                 "Cancellation goes down through every group. Each close waits for its tasks, and\n"
                 "returns its first real failure, or else -ECANCELED if its caller is cancelled.");
}

static aw_link waiters;

static int wait_then_sleep(void *name) {
    note_result(name, aw_park(&waiters, "a check", NULL));
    return note_result(name, aw_sleep(1));
}

TASK_CHECK(
    the_first_of_a_wake_and_a_cancel_decides_the_wait,
    "Cancelling takes a parked task off its list, and leaves alone one that is not parked.") {
    aw_list_init(&waiters);
    aw_task a, b, c;
    aw_group group;
    open_group(&group);
    aw_start(&group, &a, wait_then_sleep, "A");
    aw_start(&group, &b, wait_then_sleep, "B");
    aw_start(&group, &c, wait_then_sleep, "C");
    aw_sleep(1);
    aw_wake(&waiters, 0);
    aw_cancel(&a);
    aw_cancel(&b);
    aw_wake(&waiters, 0);
    EXPECT(aw_list_empty(&waiters), true, "B must leave the list as it is cancelled, not later.");
    EXPECT(aw_join(&c), 0, "Cancelling one task cancels no other.");
    aw_cancel(&c);
    EXPECT(aw_group_close(&group), 0, "An uncollected -ECANCELED is no failure of the group.");
    expect_notes("A@1 A@1:-ECANCELED B@1:-ECANCELED B@1:-ECANCELED C@1 C@2",
                 "A was woken first, so that wait succeeds and its next fails. B was cancelled\n"
                 "first, so the second wake is C's.");
}

static int join(void *task) {
    return aw_join(task);
}

TASK_CHECK(a_cancelled_join_leaves_the_task_alone, "A cancelled joiner is no longer waiting.") {
    aw_task task;
    aw_group group;
    open_group(&group);
    aw_start(&group, &task, nap, NAP("A", 5, 0));
    note_result("join", aw_wait_for(1, join, &task));
    EXPECT(aw_as_completed(&group) == &task, true, "The task has not been collected.");
    OK(aw_group_close(&group));
    expect_notes("join@1:-ETIMEDOUT A@5",
                 "The task is the group's, and not in the deadline's scope.");
}

TASK_CHECK(leaving_as_completed_early_cancels_the_rest,
           "A task that ends takes its scope out of the tree.") {
    aw_task handles[2];
    aw_group group;
    open_group(&group);
    aw_start(&group, &handles[0], nap, NAP("slow", 100, 0));
    aw_start(&group, &handles[1], nap, NAP("quick", 1, 0));
    aw_as_completed(&group);
    note_result("closed", aw_group_close(&group));
    expect_notes("quick@1 slow@1:-ECANCELED closed@1",
                 "If aw_as_completed was called and a started task is uncollected, close cancels.");
}

TASK_CHECK(a_cancelled_scope_collects_nothing, "Begin both calls with aw_checkpoint.") {
    aw_task task;
    aw_group group, cancelled;
    open_group(&group);
    aw_start(&group, &task, nap, NAP("A", 1, -EIO));
    aw_sleep(2);
    open_group(&cancelled);
    aw_group_cancel(&cancelled);
    EXPECT(aw_join(&task), -ECANCELED, "The task has ended, but the caller is cancelled.");
    EXPECT(aw_as_completed(&group) == NULL, true, "The caller is cancelled.");
    OK(aw_group_close(&cancelled));
    EXPECT(aw_group_close(&group), -EIO, "Nobody has collected the failure.");
}

/* ---- Part 3: a descriptor that cancels ---- */

static int interrupt_soon(void *fd) {
    aw_sleep(1);
    return aw_send(*(int *)fd, "x", 1, NULL);
}

TASK_CHECK(a_readable_descriptor_cancels, "aw_until_readable is a scope that a watch cancels.") {
    struct pair pair = connect_pair();
    OK(aw_until_readable(pair.ours, nap, NAP("calm", 1, 0)));
    EXPECT(aw_loop_pending(aw_current_loop()), false, "aw_until_readable must remove its watch.");
    aw_group group;
    open_group(&group);
    aw_spawn(&group, interrupt_soon, &pair.theirs);
    note_result("until", aw_until_readable(pair.ours, parent, "parent"));
    OK(aw_group_close(&group));
    expect_notes("calm@1 child@2:-ECANCELED parent@2:-ECANCELED until@2:-EINTR",
                 "A byte came after 2 seconds.");
}

static int be_interrupted(void *result) {
    EXPECT(aw_sleep(1), -ECANCELED, "The descriptor is readable.");
    EXPECT(aw_loop_pending(aw_current_loop()), false,
           "It stays readable, so remove the watch in its callback, or the loop cannot sleep.");
    return *(int *)result;
}

TASK_CHECK(an_interrupt_hides_no_failure, "aw_until_readable records whether its watch fired.") {
    struct pair pair = connect_pair();
    send(pair.theirs, "x", 1, 0);
    EXPECT(aw_until_readable(pair.ours, be_interrupted, &(int){0}), -EINTR,
           "0 becomes -EINTR too.");
    EXPECT(aw_until_readable(pair.ours, be_interrupted, &(int){-EIO}), -EIO,
           "Only 0 and -ECANCELED become -EINTR.");
    EXPECT(recv(pair.ours, &(char){0}, 1, 0), 1, "aw_until_readable reads nothing.");
}

#define STEP 10
#include "../scenarios/perform.h"
SCENARIOS(random_scenarios_with_cancellation, 800)

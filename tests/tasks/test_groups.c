#include "tasks.h"

TASK_TEST(gather, takes_the_longest_and_keeps_call_order) {
    aw_call calls[] = {NAP_CALL('a', 5, 50), NAP_CALL('b', 3, 30), NAP_CALL('c', 4, 40)};
    expect(aw_gather(calls, 3), 0);
    expect(aw_now(), 5);
    expect_events("bca");
    expect(calls[0].result, 50);
    expect(calls[1].result, 30);
    expect(calls[2].result, 40);
    expect(aw_gather(NULL, 0), 0);
}

TASK_TEST(gather, a_failure_cancels_and_joins_the_rest) {
    aw_call calls[] = {NAP_CALL('a', 9, 0, 2), NAP_CALL('b', 1, -EIO), NAP_CALL('c', 9)};
    expect(aw_gather(calls, 3), -EIO);
    expect_events("bCA");
    expect(aw_now(), 3);
    expect(calls[0].result, -ECANCELED);
    expect(aw_sleep(1), 0);
}

TASK_TEST(gather, gather_all_outlasts_a_failure) {
    aw_call calls[] = {NAP_CALL('a', 1, -EIO), NAP_CALL('b', 2)};
    expect(aw_gather_all(calls, 2), 0);
    expect(calls[0].result, -EIO);
    expect(calls[1].result, 0);
}

static int gather_all_of_one(void *plan) {
    return aw_gather_all(&(aw_call){nap, plan, 0}, 1);
}

TASK_TEST(gather, gather_all_reports_its_callers_cancellation) {
    expect(aw_wait_for(1, gather_all_of_one, NAP('a', 5)), -ETIMEDOUT);
}

TASK_TEST(groups, a_failure_cancels_the_openers_own_waits_until_close) {
    aw_group group;
    aw_group_open(&group);
    aw_spawn(&group, nap, NAP('a', 1, -EIO));
    expect(aw_sleep(9), -ECANCELED);
    expect(aw_yield(), -ECANCELED);
    expect(aw_checkpoint(), -ECANCELED);
    aw_spawn(&group, nap, NAP('b', 1)); /* still runs, to release what it was given */
    expect(aw_group_close(&group), -EIO);
    expect_events("aB");
    expect(aw_yield(), 0);
}

TASK_TEST(groups, a_cancellation_that_nobody_asked_for_is_a_failure) {
    expect(aw_gather(&NAP_CALL('a', 1, -ECANCELED), 1), -ECANCELED);
}

TASK_TEST(groups, started_tasks_are_joined_and_cancelled_one_by_one) {
    aw_group group;
    aw_task tasks[3];
    aw_group_open(&group);
    aw_start(&group, &tasks[0], nap, NAP('a', 1, -EIO));
    aw_start(&group, &tasks[1], nap, NAP('b', 2, 7));
    aw_start(&group, &tasks[2], nap, NAP('c', 9));
    expect(tasks[1].result, -EINPROGRESS);
    expect(aw_join(&tasks[1]), 7);
    expect(aw_join(&tasks[0]), -EIO);
    aw_cancel(&tasks[0]);
    aw_cancel(&tasks[2]);
    expect(aw_group_close(&group), 0);
    expect_events("abC");
}

TASK_TEST(groups, close_reports_a_failure_that_nobody_collected) {
    aw_group group;
    aw_task task;
    aw_group_open(&group);
    aw_start(&group, &task, nap, NAP('a', 1, -EIO));
    expect(aw_group_close(&group), -EIO);
}

TASK_TEST(as_completed, gives_each_task_when_it_ends) {
    struct nap plans[] = {{'a', 3, 0, 0}, {'b', 1, -EIO, 0}, {'c', 2, 0, 0}};
    aw_group group;
    aw_task tasks[3], *task;
    aw_group_open(&group);
    for (int i = 0; i < 3; i++)
        aw_start(&group, &tasks[i], nap, &plans[i]);
    while ((task = aw_as_completed(&group))) {
        const struct nap *plan = task->arg;
        expect(aw_now(), plan->seconds);
        expect(task->result, plan->result);
        note('!');
    }
    expect(aw_group_close(&group), 0);
    expect_events("b!c!a!");
}

TASK_TEST(as_completed, leaving_early_cancels_and_joins_the_rest) {
    aw_group group;
    aw_task tasks[2];
    aw_group_open(&group);
    aw_start(&group, &tasks[0], nap, NAP('a', 9, 0, 1));
    aw_start(&group, &tasks[1], nap, NAP('b', 1));
    expect(aw_as_completed(&group) == &tasks[1], true);
    expect(aw_group_close(&group), 0);
    expect_events("bA");
    expect(aw_now(), 2);
}

TASK_TEST(wait_for, returns_the_result_or_times_out) {
    expect(aw_wait_for(2, nap, NAP('a', 1, -EIO)), -EIO);
    expect(aw_wait_for(INFINITY, nap, NAP('b', 1, 5)), 5);
    expect(aw_wait_for(1, nap, NAP('c', 9)), -ETIMEDOUT);
    expect(aw_wait_for(NAN, nap, NAP('d', 1)), -EINVAL);
    expect_events("abC");
    expect(aw_sleep(9), 0);
}

TASK_TEST(wait_for, cancels_joins_and_only_then_returns) {
    expect(aw_wait_for(1, gather_all_of_one, NAP('a', 9, 0, 4)), -ETIMEDOUT);
    expect_events("A");
    expect(aw_now(), 5);
}

static int time_out_slowly(void *inner_result) {
    return *(int *)inner_result = aw_wait_for(1, nap, NAP('a', 9, 0, 4));
}

TASK_TEST(wait_for, an_outer_deadline_during_inner_clean_up_is_reported_by_the_outer) {
    int inner = 0;
    expect(aw_wait_for(2, time_out_slowly, &inner), -ETIMEDOUT);
    expect(inner, -ECANCELED);
    expect(aw_wait_for(9, time_out_slowly, &inner), -ETIMEDOUT);
    expect(inner, -ETIMEDOUT);
}

static int gather_a_failure(void *arg) {
    (void)arg;
    return aw_gather(&NAP_CALL('b', 1, -EPERM), 1);
}

TASK_TEST(races, nested_groups_that_fail_in_one_tick_each_report_their_own) {
    aw_call calls[] = {NAP_CALL('a', 1, -EIO), {gather_a_failure, NULL, 0}};
    expect(aw_gather(calls, 2), -EIO);
    expect(calls[1].result, -EPERM);
}

static int finish_as_the_caller_is_cancelled(void *outer) {
    expect(aw_sleep(1), 0);
    aw_group_cancel(outer);
    return 0;
}

TASK_TEST(races, a_task_that_ends_in_the_tick_of_a_cancellation_does_not_swallow_it) {
    aw_group outer;
    aw_group_open(&outer);
    aw_call call = {finish_as_the_caller_is_cancelled, &outer, 1};
    expect(aw_gather(&call, 1), -ECANCELED);
    expect(call.result, 0);
    expect(aw_sleep(1), -ECANCELED);
    expect(aw_group_close(&outer), 0);
}

static int nap_with_own_deadline(void *plan) {
    return aw_wait_for(3, nap, plan);
}

TASK_TEST(shield, keeps_out_only_what_comes_from_outside) {
    aw_group group;
    aw_group_open(&group);
    aw_group_cancel(&group);
    expect(aw_shield(gather_all_of_one, NAP('a', 1)), 0);
    expect(aw_shield(nap_with_own_deadline, NAP('b', 9)), -ETIMEDOUT);
    expect(aw_sleep(1), -ECANCELED);
    expect(aw_group_close(&group), 0);
    expect_events("aB");
}

TASK_TEST(as_completed, leaving_early_cancels_a_spawned_task_whatever_the_timing) {
    for (int other_seconds = 1; other_seconds <= 2; other_seconds++) {
        aw_group group;
        aw_task tasks[2];
        aw_group_open(&group);
        aw_start(&group, &tasks[0], nap, NAP('a', 1));
        aw_start(&group, &tasks[1], nap, &(struct nap){'b', other_seconds, 0, 0});
        aw_spawn(&group, nap, NAP('c', 9));
        expect(aw_as_completed(&group) == &tasks[0], true);
        expect(aw_group_close(&group), 0);
    }
    expect_events("abCaBC");
}

TASK_TEST(as_completed, collecting_every_result_leaves_a_spawned_task_to_finish) {
    aw_group group;
    aw_task task;
    aw_group_open(&group);
    aw_start(&group, &task, nap, NAP('a', 1));
    aw_spawn(&group, nap, NAP('b', 9));
    expect(aw_as_completed(&group) == &task, true);
    expect(aw_group_close(&group), 0);
    expect_events("ab");
}

TASK_TEST(race, the_first_success_wins_and_the_rest_are_cancelled_and_joined) {
    aw_call calls[] = {NAP_CALL('a', 9, 0, 1), NAP_CALL('b', 1, -EIO), NAP_CALL('c', 2, 7)};
    size_t winner;
    expect(aw_race(calls, 3, &winner), 0);
    expect(winner, 2);
    expect(calls[0].result, -ECANCELED);
    expect(calls[2].result, 7);
    expect_events("bcA");
    expect(aw_now(), 3);
}

TASK_TEST(race, others_that_end_in_the_winners_turn_do_not_change_the_outcome) {
    aw_call calls[] = {NAP_CALL('a', 1, -EIO), NAP_CALL('b', 1), NAP_CALL('c', 1, -EIO),
                       NAP_CALL('d', 1)};
    size_t winner;
    expect(aw_race(calls, 4, &winner), 0);
    expect(winner, 1);
    expect(calls[3].result, 0);
}

TASK_TEST(race, with_no_winner_gives_the_first_failure_or_the_cancellation) {
    aw_call calls[] = {NAP_CALL('a', 3, -EIO), NAP_CALL('b', 1, -EPERM)};
    size_t winner;
    expect(aw_race(calls, 2, &winner), -EPERM);
    expect(winner, 2);
    aw_deadline deadline;
    aw_deadline_begin(&deadline, 2);
    expect(aw_deadline_end(&deadline, aw_race(calls, 2, NULL)), -ETIMEDOUT);
    expect(aw_race(NULL, 0, NULL), -EINVAL);
}

TASK_TEST(deadline, covers_all_its_waits_and_ends_with_its_scope) {
    aw_deadline deadline;
    aw_deadline_begin(&deadline, 3);
    expect(aw_sleep(2), 0);
    expect(aw_sleep(2), -ECANCELED);
    expect(aw_deadline_end(&deadline, aw_yield()), -ETIMEDOUT);
    expect(aw_now(), 3);
    aw_deadline_begin(&deadline, 1);
    expect(aw_deadline_end(&deadline, -ECANCELED), -ECANCELED); /* not of its making */
    expect(aw_sleep(5), 0);
}

TASK_TEST(deadline, the_one_that_passed_reports_it_and_a_shield_keeps_it_out) {
    aw_deadline outer, inner;
    aw_scope shield;
    aw_deadline_begin(&outer, 1);
    aw_deadline_begin(&inner, 5);
    aw_shield_begin(&shield);
    expect(aw_shield_end(&shield, aw_sleep(2)), 0);
    expect(aw_deadline_end(&inner, aw_sleep(9)), -ECANCELED);
    expect(aw_deadline_end(&outer, -ECANCELED), -ETIMEDOUT);
    expect(aw_now(), 2);
}

TASK_TEST(deadline, one_that_cannot_start_fails_its_waits_with_the_reason) {
    aw_deadline deadline;
    aw_deadline_begin(&deadline, NAN);
    expect(aw_deadline_end(&deadline, aw_sleep(INFINITY)), -EINVAL);
}

static int wait_for_event(void *event) {
    return aw_event_wait(event);
}

TASK_TEST(event, wakes_every_waiter_even_if_cleared_at_once_and_stays_set_otherwise) {
    aw_event event;
    aw_event_init(&event);
    aw_group group;
    aw_group_open(&group);
    aw_spawn(&group, wait_for_event, &event);
    aw_spawn(&group, wait_for_event, &event);
    expect(aw_yield(), 0);
    aw_event_set(&event);
    aw_event_clear(&event);
    expect(aw_group_close(&group), 0);
    expect(aw_wait_for(1, wait_for_event, &event), -ETIMEDOUT);
    aw_event_set(&event);
    expect(aw_event_wait(&event), 0);
    expect(aw_event_wait(&event), 0);
}

TASK_TEST(deadlines, one_that_is_moved_passes_at_its_new_time_and_then_stays_cancelled) {
    aw_deadline idle;
    aw_deadline_begin(&idle, 2);
    for (int i = 0; i < 5; i++) {
        expect(aw_sleep(1), 0);
        expect(aw_deadline_move(&idle, 2), 0);
    }
    expect(aw_deadline_move(&idle, INFINITY), 0);
    expect(aw_sleep(100), 0);
    expect(aw_deadline_move(&idle, 3), 0);
    expect(aw_sleep(100), -ECANCELED);
    expect(aw_now(), 108);
    expect(aw_deadline_move(&idle, 3), 0);
    expect(aw_deadline_end(&idle, aw_sleep(1)), -ETIMEDOUT);
}

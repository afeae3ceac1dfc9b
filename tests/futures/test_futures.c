#include <criterion/criterion.h>
#include <errno.h>

#include "allocations.h"
#include "aw_future.h"

/* Enough steps to overflow an 8 MiB stack, if each took the smallest of frames. */
enum { LONG_CHAIN = 600000 };

static struct {
    int calls, error;
    void *value;
} outcome;

static char letters[] = "abcdef";

static void record(void *arg, int error, void *value) {
    (void)arg;
    outcome.calls++;
    outcome.error = error;
    outcome.value = value;
}

static void expect_outcome(int error, const void *value) {
    cr_assert_eq(outcome.calls, 1);
    cr_assert_eq(outcome.error, error);
    cr_assert_eq(outcome.value, value);
    cr_assert_eq(allocations.live, 0, "%ld blocks leaked", allocations.live);
}

static void fail_next_allocation(void) {
    allocations.fail_from = allocations.attempts;
    allocations.fail_until = allocations.attempts + 1;
}

static aw_future *next_letter(void *arg, void *value) {
    (void)arg;
    return aw_future_of((char *)value + 1);
}

static aw_future *open_promise(void *promise, void *value) {
    (void)value;
    return aw_promise_open(promise);
}

static aw_future *first_letter(void *seen, int error) {
    *(int *)seen = error;
    return aw_future_of(letters);
}

TestSuite(futures, .timeout = 60);

Test(futures, a_chain_waits_for_the_future_that_a_step_returns) {
    aw_promise first, second = {0};
    aw_future *future = aw_future_then(aw_promise_open(&first), open_promise, &second);
    aw_future_finish(aw_future_then(future, next_letter, NULL), record, NULL);
    cr_assert_null(second.future);
    aw_promise_settle(&first, 0, NULL);
    cr_assert_eq(outcome.calls, 0);
    aw_promise_settle(&second, 0, &letters[2]);
    expect_outcome(0, &letters[3]);
}

Test(futures, a_failure_skips_steps_until_one_recovers) {
    int seen = 0;
    aw_future *future = aw_future_then(aw_future_failed(-EIO), next_letter, NULL);
    future = aw_future_recover(future, first_letter, &seen);
    aw_future_finish(aw_future_then(future, next_letter, NULL), record, NULL);
    cr_assert_eq(seen, -EIO);
    expect_outcome(0, &letters[1]);
}

Test(futures, the_first_settling_counts_even_before_the_chain_is_built) {
    aw_promise promise;
    aw_future *future = aw_promise_open(&promise);
    aw_promise_settle(&promise, -ETIMEDOUT, letters);
    aw_promise_settle(&promise, 0, letters);
    aw_future_finish(future, record, NULL);
    expect_outcome(-ETIMEDOUT, NULL);
}

Test(futures, all_of_nothing_succeeds) {
    aw_future_finish(aw_future_all(NULL, 0, NULL), record, NULL);
    expect_outcome(0, NULL);
}

Test(futures, all_reports_the_first_failure_once_every_member_has_ended) {
    aw_promise promises[3];
    aw_future *futures[3];
    void *values[3] = {letters, letters, letters};
    for (int i = 0; i < 3; i++)
        futures[i] = aw_promise_open(&promises[i]);
    aw_future_finish(aw_future_all(futures, 3, values), record, NULL);
    aw_promise_settle(&promises[2], -EIO, NULL);
    aw_promise_settle(&promises[0], -EPIPE, NULL);
    cr_assert_eq(outcome.calls, 0);
    aw_promise_settle(&promises[1], 0, &letters[1]);
    expect_outcome(-EIO, NULL);
    cr_assert(!values[0] && values[1] == &letters[1] && !values[2]);
}

Test(futures, running_out_of_memory_still_waits_for_the_work_under_way) {
    aw_promise promise;
    aw_future *future = aw_promise_open(&promise);
    fail_next_allocation();
    aw_future_finish(aw_future_then(future, next_letter, NULL), record, NULL);
    cr_assert_eq(outcome.calls, 0);
    aw_promise_settle(&promise, 0, letters);
    expect_outcome(-ENOMEM, NULL);
}

Test(futures, a_promise_that_failed_to_open_can_be_settled) {
    aw_promise promise;
    fail_next_allocation();
    aw_future_finish(aw_promise_open(&promise), record, NULL);
    aw_promise_settle(&promise, 0, letters);
    expect_outcome(-ENOMEM, NULL);
}

static aw_future *count_step(void *count, void *value) {
    ++*(int *)count;
    return aw_future_of(value);
}

Test(futures, a_long_chain_does_not_grow_the_stack) {
    int count = 0;
    aw_future *future = aw_future_of(letters);
    for (int i = 0; i < LONG_CHAIN; i++)
        future = aw_future_then(future, count_step, &count);
    aw_future_finish(future, record, NULL);
    cr_assert_eq(count, LONG_CHAIN);
    expect_outcome(0, letters);
}

static aw_future *go_round(void *left, void *value) {
    aw_future *future = aw_future_of(value);
    return --*(int *)left > 0 ? aw_future_then(future, go_round, left) : future;
}

Test(futures, a_loop_of_steps_runs_in_constant_memory) {
    int left = LONG_CHAIN;
    aw_future_finish(go_round(&left, letters), record, NULL);
    cr_assert_eq(left, 0);
    cr_assert_leq(allocations.peak, 3);
    expect_outcome(0, letters);
}

static aw_promise dominoes[LONG_CHAIN];

static void topple(void *next, int error, void *value) {
    aw_promise_settle(next, error, value);
}

Test(futures, chains_that_settle_each_other_do_not_grow_the_stack) {
    for (int i = 0; i < LONG_CHAIN - 1; i++)
        aw_future_finish(aw_promise_open(&dominoes[i]), topple, &dominoes[i + 1]);
    aw_future_finish(aw_promise_open(&dominoes[LONG_CHAIN - 1]), record, NULL);
    aw_promise_settle(&dominoes[0], 0, letters);
    expect_outcome(0, letters);
}

Test(futures, deeply_nested_alls_do_not_grow_the_stack) {
    aw_promise promise;
    aw_future *future = aw_promise_open(&promise);
    for (int i = 0; i < LONG_CHAIN; i++)
        future = aw_future_all(&future, 1, NULL);
    aw_future_finish(future, record, NULL);
    aw_promise_settle(&promise, -EIO, NULL);
    expect_outcome(-EIO, NULL);
}

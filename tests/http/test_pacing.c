/* Backoff and the throttle on the virtual clock, fed with made-up responses. */
#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "await.h"
#include "support.h"

TestSuite(pacing, .timeout = 60);

static void run_virtual(aw_fn *fn, void *arg) {
    cr_assert_eq(aw_run_with(&(aw_options){.virtual_clock = true}, fn, arg), 0);
}

static aw_response reply(int status, double retry_after) {
    return (aw_response){.error = status == 200 ? 0 : -EREMOTEIO,
                         .status = status,
                         .retry_after = retry_after,
                         .started = aw_now()};
}

static double backoff(aw_retry *policy, unsigned attempts, aw_response response) {
    return aw_backoff(policy, attempts, &(aw_request){0}, &response);
}

static int draw_backoffs(void *arg) {
    double *delays = arg;
    aw_retry policy = {.retries = 2000};
    for (unsigned i = 0; i < 2000; i++)
        delays[i] = backoff(&policy, i + 1, reply(503, -1));
    cr_assert_eq(backoff(&policy, 2001, reply(503, -1)), -1);
    return 0;
}

Test(pacing, backoff_doubles_with_jitter_up_to_its_cap_and_repeats_on_the_virtual_clock) {
    static double first[2000];
    static double second[2000];
    run_virtual(draw_backoffs, first);
    run_virtual(draw_backoffs, second);
    size_t low = 0;
    for (int i = 0; i < 2000; i++) {
        double ceiling = fmin(0.5 * exp2(i), 60);
        cr_assert(first[i] >= ceiling / 2 && first[i] <= ceiling, "%d: %g", i, first[i]);
        cr_assert_eq(first[i], second[i]);
        low += first[i] < 0.75 * ceiling;
    }
    cr_assert(low > 900 && low < 1100, "the jitter is lopsided: %zu", low);
}

static int judge_failures(void *unused) {
    (void)unused;
    aw_retry policy = {.retries = 1};
    for (int status = 200; status < 600; status++) {
        char digits[12];
        snprintf(digits, sizeof digits, "%d", status);
        bool transient = strstr("408 429 502 503 504 520 521 522 524", digits);
        cr_assert_eq(backoff(&policy, 1, reply(status, -1)) > 0, transient, "%d", status);
    }
    for (int error = 1; error < 134; error++) {
        bool transient = error == ETIMEDOUT || error == ECONNRESET || error == ECONNREFUSED ||
                         error == EHOSTUNREACH || error == ENETUNREACH;
        cr_assert_eq(backoff(&policy, 1, (aw_response){.error = -error}) > 0, transient, "%d",
                     error);
    }
    aw_response busy = reply(503, -1);
    cr_assert_gt(aw_backoff(&policy, 1, &(aw_request){.method = "PUT", .body = ""}, &busy), 0);
    cr_assert_eq(aw_backoff(&policy, 1, &(aw_request){.method = "PATCH"}, &busy), -1);
    cr_assert_eq(aw_backoff(&policy, 1, &(aw_request){.body = ""}, &busy), -1);
    policy.any_method = true;
    cr_assert_gt(aw_backoff(&policy, 1, &(aw_request){.body = ""}, &busy), 0);
    return 0;
}

Test(pacing, only_transient_failures_of_idempotent_requests_are_repeated) {
    run_virtual(judge_failures, NULL);
}

static int space_starts(void *throttle, size_t index) {
    int error = aw_throttle_wait(throttle);
    static double first;
    first = index == 0 ? aw_now() : first;
    cr_assert_float_eq(aw_now() - first, 0.3 * (double)index, 1e-4, "start %zu", index);
    return error;
}

static int be_polite(void *unused) {
    (void)unused;
    aw_throttle throttle;
    aw_throttle_init(&throttle, 0.3);
    return aw_map(50, 200, space_starts, &throttle);
}

Test(pacing, a_delay_spaces_starts_in_order_of_arrival) {
    run_virtual(be_polite, NULL);
}

static int wait_for_throttle(void *throttle) {
    return aw_throttle_wait(throttle);
}

/* Returns whether the attempt was free. */
static bool ask(aw_throttle *throttle, int status, double retry_after) {
    cr_assert_eq(aw_throttle_wait(throttle), 0);
    aw_response response = reply(status, retry_after);
    aw_sleep(0.001);
    return aw_throttle_report(throttle, &response);
}

static int pause_and_recover(void *unused) {
    (void)unused;
    aw_throttle throttle;
    aw_throttle_init(&throttle, 0.01);
    ask(&throttle, 200, -1);
    cr_assert_not(ask(&throttle, 429, 7));
    cr_assert_leq(aw_throttle_try(&throttle), 0.01, "one URL does not speak for its host");
    while (!ask(&throttle, 429, 7))
        cr_assert_lt(throttle.failures, 20);
    for (int probes = 0; aw_now() < 1.01; probes++)
        cr_assert(ask(&throttle, 429, 7) && probes < 10);
    cr_assert_float_eq(aw_throttle_try(&throttle), 7, 1e-6);
    cr_assert_eq(aw_wait_for(1, wait_for_throttle, &throttle), -ETIMEDOUT);
    cr_assert_float_eq(aw_throttle_try(&throttle), 6, 1e-4, "a cancelled wait takes no start");
    ask(&throttle, 200, -1);
    cr_assert_float_eq(aw_throttle_try(&throttle), 0.009, 1e-4, "back at the delay");
    return 0;
}

Test(pacing, a_run_of_refusals_pauses_a_host_and_a_good_response_undoes_it) {
    run_virtual(pause_and_recover, NULL);
}

/* Returns how many requests it took. */
static int fail_until_given_up(aw_throttle *throttle) {
    int requests = 0;
    for (; aw_now() >= throttle->down_until && requests < 100; requests++)
        ask(throttle, 502, -1);
    return requests;
}

static int outlast_the_breaker(void *unused) {
    (void)unused;
    aw_throttle throttle;
    aw_throttle_init(&throttle, 0);
    cr_assert_lt(fail_until_given_up(&throttle), 40);
    cr_assert(aw_now() > 15 && aw_now() < 25, "%g", aw_now());
    cr_assert_eq(aw_throttle_wait(&throttle), -EHOSTDOWN);
    cr_assert(strstr(throttle.cause, "gave up on the host after"));

    aw_sleep(aw_throttle_try(&throttle) + 1e-6);
    for (int i = 0; i < 50; i++)
        ask(&throttle, 200, -1);
    double answered = aw_now();
    cr_assert_lt(fail_until_given_up(&throttle), 50);
    cr_assert(aw_now() > answered + 60 && aw_now() < answered + 70, "%g", aw_now() - answered);

    throttle.max_failures = 0;
    aw_sleep(61);
    cr_assert_eq(fail_until_given_up(&throttle), 100);
    cr_assert_not(ask(&throttle, 502, -1), "free attempts must come to an end");
    return 0;
}

Test(pacing, a_host_is_given_up_on_for_a_while_and_later_if_it_has_answered_or_never) {
    run_virtual(outlast_the_breaker, NULL);
}

static int fail_after_idling(void *unused) {
    (void)unused;
    aw_throttle throttle;
    aw_throttle_init(&throttle, 0);
    ask(&throttle, 200, -1);
    ask(&throttle, 502, -1);
    aw_sleep(3600);
    fail_until_given_up(&throttle);
    cr_assert_geq(aw_now(), 3660);
    return 0;
}

Test(pacing, time_in_which_nothing_was_asked_is_no_part_of_an_outage) {
    run_virtual(fail_after_idling, NULL);
}

static int lose_the_name(void *unused) {
    (void)unused;
    aw_throttle throttle;
    aw_throttle_init(&throttle, 0);
    aw_retry policy = {.retries = 1, .throttle = &throttle};
    cr_assert_eq(backoff(&policy, 1, (aw_response){.error = -ENXIO}), -1);
    ask(&throttle, 200, -1);
    cr_assert_gt(backoff(&policy, 1, (aw_response){.error = -ENXIO}), 0);
    return 0;
}

Test(pacing, a_failed_lookup_is_retried_only_if_the_host_has_answered) {
    run_virtual(lose_the_name, NULL);
}

Test(pacing, free_attempts_come_to_an_end_unless_they_advance_the_body) {
    aw_retry policy = {.retries = 1, .seed = 1};
    aw_response cut = {.error = -ECONNRESET, .attempts = 101};
    cr_assert_gt(backoff(&policy, 1, cut), 0);
    cut.attempts++;
    cr_assert_eq(backoff(&policy, 1, cut), -1);
    cut.advanced = true;
    cr_assert_gt(backoff(&policy, 1, cut), 0);
}

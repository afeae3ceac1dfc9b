/* What awfetch promises of a host, on seeded random hosts. FIRST_SEED=N tries others. */
#include <criterion/criterion.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "simulation.h"

TestSuite(promises, .timeout = 300);

enum { HOSTS = 300 };
static unsigned state;

#define ONE_OF(...)                                                                                \
    ((double[]){                                                                                   \
        __VA_ARGS__})[(size_t)(draw(&state) * sizeof((double[]){__VA_ARGS__})) / sizeof(double)]

static struct scenario healthy_host(unsigned number) {
    const char *first = getenv("FIRST_SEED");
    unsigned seed = number + (first ? (unsigned)strtoul(first, NULL, 10) : 0);
    state = seed * 2654435761U;
    struct scenario host = {.seed = seed};
    host.urls = (size_t)ONE_OF(200, 500, 1500);
    host.per_host = (size_t)ONE_OF(1, 6, 6, 6, 20);
    host.latency = ONE_OF(0.001, 0.005, 0.02, 0.1, 0.3);
    host.jitter = ONE_OF(0, 0.2, 0.9);
    host.round_trip = ONE_OF(0.0002, 0.0005, 0.002, 0.03);
    return host;
}

static struct failure any_failure(double retry_after) {
    int status = (int)ONE_OF(429, 429, 503, 503, 502, 504, 0);
    bool refusal = status == 429 || status == 503;
    return (struct failure){status, -ECONNRESET, refusal ? retry_after : 0, 0};
}

static void add_dead_urls(struct scenario *host, double share) {
    host->dead_share = share;
    host->dead_place = (enum place)(draw(&state) * PLACES);
    host->dead = any_failure(ONE_OF(0, 0, 1, 5, 30, 120));
}

static void add_outage(struct scenario *host) {
    host->outage_after = (size_t)(ONE_OF(0, 0.01, 0.2, 0.5) * (double)host->urls);
    host->outage_seconds = draw(&state) * (host->outage_after ? 60 : 15);
    host->outage = any_failure(ONE_OF(0, 0, 1, 5));
    bool answered = host->outage_after >= host->urls / 5;
    host->outage.error =
        (int)ONE_OF(-ECONNRESET, -ECONNREFUSED, -ETIMEDOUT, answered ? -ENXIO : -ENETUNREACH);
    host->outage.seconds = !host->outage.status && host->outage.error == -ETIMEDOUT ? 30 : 0;
}

static void add_rate_limit(struct scenario *host, double limit) {
    host->limit = limit;
    host->limiter = (enum limiter)ONE_OF(BUCKET, BUCKET, FIXED_WINDOW, SLIDING_WINDOW);
    host->burst = host->limiter == BUCKET ? ONE_OF(1, 5, limit) : 1;
    host->refusal.status = (int)ONE_OF(429, 503);
    host->refusal.retry_after = ONE_OF(0, 1);
    host->urls = (size_t)fmin(200 + 20 * limit, 4000);
    host->latency = fmin(host->latency, 0.005);
    host->round_trip = fmin(host->round_trip, 0.002);
    host->per_host = 6;
}

static void add_flakiness(struct scenario *host, double share) {
    host->flaky_at_first = true;
    host->flaky_share = share;
    host->flaky = any_failure(ONE_OF(0, 1));
}

/* The seconds that so many URLs take on a host with no troubles. */
static double time_alone(const struct scenario *host, size_t urls) {
    return (double)urls * (host->latency + host->round_trip) / (double)host->per_host;
}

static struct outcome lose_none(struct scenario host) {
    struct outcome outcome = simulate(host);
    cr_expect_eq(outcome.lost, 0, "seed %u: %zu good URLs failed", host.seed, outcome.lost);
    return outcome;
}

#define expect(condition) cr_expect(condition, "seed %u: %s", host.seed, #condition)

Test(promises, no_url_is_failed_for_dead_ones_in_any_place_however_slow) {
    for (unsigned i = 0; i < HOSTS; i++) {
        struct scenario host = healthy_host(i);
        add_dead_urls(&host, ONE_OF(0.01, 0.1, 0.25, 0.5, 0.75));
        host.dead.seconds = ONE_OF(0, 0, 1, 10);
        lose_none(host);
    }
}

Test(promises, a_quarter_of_dead_urls_at_most_doubles_the_time_of_the_good_ones) {
    for (unsigned i = 0; i < HOSTS; i++) {
        struct scenario host = healthy_host(i);
        add_dead_urls(&host, ONE_OF(0.01, 0.05, 0.15, 0.25, 0.25));
        struct outcome outcome = lose_none(host);
        /* A false alarm can last a few seconds. */
        expect(outcome.last_served < 2 * time_alone(&host, outcome.good) + 4);
    }
}

Test(promises, an_outage_costs_no_url_and_few_requests_in_a_list_or_a_crawl) {
    for (unsigned i = 0; i < 2 * HOSTS; i++) {
        struct scenario host = healthy_host(i);
        add_outage(&host);
        host.links = (size_t)ONE_OF(0, 0, 0, 1, 2, 10);
        if (!host.links)
            add_dead_urls(&host, ONE_OF(0, 0.05, 0.25));
        struct outcome outcome = lose_none(host);
        expect(outcome.in_outage < 50 + 3 * host.per_host);
        expect(host.dead_share || outcome.good == host.urls);
    }
}

Test(promises, a_host_is_given_up_on_only_once_it_has_served_nothing_for_long) {
    for (unsigned i = 0; i < HOSTS; i++) {
        struct scenario host = healthy_host(i);
        add_outage(&host);
        host.outage_seconds = INFINITY;
        struct outcome outcome = simulate(host);
        double silence = outcome.ended - outcome.last_served,
               patience = host.outage_after ? 60 : 15;
        expect(silence >= patience);
        expect(host.outage.seconds || silence < patience + 20);
        expect(outcome.in_outage < 70 + 3 * host.per_host);
    }
}

Test(promises, dead_urls_beyond_the_read_ahead_do_not_condemn_those_after_them) {
    struct scenario host = {.urls = 160000, .dead_share = 0.75, .dead_place = FIRST};
    host.dead = (struct failure){.status = 503, .retry_after = 120};
    lose_none(host);
}

Test(promises, a_few_dead_urls_alone_end_promptly_with_their_own_retries) {
    for (unsigned i = 0; i < HOSTS; i++) {
        struct scenario host = healthy_host(i);
        host.urls = (size_t)ONE_OF(1, 2, 5);
        host.dead_share = 1;
        host.dead = any_failure(0);
        struct outcome outcome = simulate(host);
        expect(outcome.requests == 4 * host.urls && outcome.ended < 4);
    }
}

Test(promises, a_few_dead_urls_at_the_end_of_a_list_are_not_waited_for) {
    for (unsigned i = 0; i < HOSTS; i++) {
        struct scenario host = healthy_host(i);
        host.dead_share = ONE_OF(1, 2, 3) / (double)host.urls;
        host.dead_place = LAST;
        host.dead = (struct failure){.status = (int)ONE_OF(502, 503, 0), .error = -ECONNRESET};
        struct outcome outcome = lose_none(host);
        expect(outcome.ended < outcome.last_served + 5);
    }
}

/* The shares are of all hosts together, since chance has a say in each. */
static void keep_to_limits(double lowest, double highest, double dead, double most_refused) {
    double refused = 0, speed = 0;
    for (unsigned i = 0; i < HOSTS / 2; i++) {
        struct scenario host = healthy_host(i);
        add_rate_limit(&host, round(lowest * pow(highest / lowest, draw(&state))));
        add_dead_urls(&host, dead);
        struct outcome outcome = lose_none(host);
        refused += (double)outcome.refused / (double)outcome.requests / (HOSTS / 2.0);
        speed += (double)outcome.good / outcome.last_served / host.limit / (HOSTS / 2.0);
    }
    cr_log_info("%g to %g, %g dead: %.2f refused, %.2f of the limit", lowest, highest, dead,
                refused, speed);
    cr_expect_lt(refused, most_refused);
    cr_expect_gt(speed, dead ? 0.6 : 0.8);
}

Test(promises, a_limit_on_the_rate_is_found_and_kept_to) {
    keep_to_limits(1, 10, 0, 0.2);
    keep_to_limits(10, 500, 0, 0.1);
}

Test(promises, a_limit_on_the_rate_is_found_among_dead_urls) {
    keep_to_limits(1, 10, 0.1, 0.2);
    keep_to_limits(10, 500, 0.1, 0.1);
}

Test(promises, a_limit_is_found_even_if_refusals_take_as_long_as_responses) {
    for (unsigned i = 0; i < HOSTS / 3; i++) {
        struct scenario host = healthy_host(i);
        add_rate_limit(&host, round(10 + 90 * draw(&state)));
        host.round_trip = 6 / host.limit * (0.5 + draw(&state) / 2);
        struct outcome outcome = lose_none(host);
        expect(outcome.refused < outcome.requests / 3);
    }
}

Test(promises, a_limit_costs_no_url_on_a_list_too_short_to_find_it) {
    for (unsigned i = 0; i < HOSTS; i++) {
        struct scenario host = healthy_host(i);
        add_rate_limit(&host, ONE_OF(1, 2, 5, 20));
        host.urls = (size_t)(host.limit + ONE_OF(3, 10, 20, 40));
        lose_none(host);
    }
}

Test(promises, a_short_list_outlasts_counted_refusals_penalties_and_long_windows) {
    for (unsigned i = 0; i < 2 * HOSTS; i++) {
        struct scenario host = healthy_host(i);
        add_rate_limit(&host, ONE_OF(1, 2, 3));
        host.urls = (size_t)(5 + 25 * draw(&state));
        host.limiter = SLIDING_WINDOW;
        host.burst = ONE_OF(1, 1, 30);
        host.limit /= host.burst;
        host.penalty = host.burst > 1 ? 0 : ONE_OF(0, 2, 10);
        host.refusals_count = host.burst == 1 && !host.penalty;
        lose_none(host);
    }
}

Test(promises, dead_urls_in_a_short_list_do_not_take_every_probe) {
    unsigned unlucky = 0;
    for (unsigned i = 0; i < HOSTS; i++) {
        struct scenario host = healthy_host(i);
        add_rate_limit(&host, ONE_OF(1, 2, 3));
        add_dead_urls(&host, ONE_OF(0.1, 0.25));
        host.urls = (size_t)(15 + 35 * draw(&state));
        unlucky += simulate(host).lost > 0;
    }
    cr_log_info("%u of %d hosts lost URLs", unlucky, HOSTS);
    cr_expect_lt(unlucky, HOSTS / 100);
}

Test(promises, a_limit_is_found_even_if_refusals_count_towards_it_or_earn_a_penalty) {
    for (unsigned i = 0; i < HOSTS; i++) {
        struct scenario host = healthy_host(i);
        add_rate_limit(&host, round(pow(100, draw(&state))));
        host.limiter = SLIDING_WINDOW;
        host.burst = 1;
        host.penalty = ONE_OF(0, 0, 3, 6, 30);
        host.refusals_count = host.penalty <= (host.refusal.status == 429 ? 6 : 3);
        struct outcome outcome = simulate(host);
        expect(outcome.lost < 8); /* a penalty may fall on the last few */
        expect(outcome.refused < outcome.requests / 2);
    }
}

Test(promises, a_limit_is_found_whatever_transient_failure_shows_it) {
    for (unsigned i = 0; i < HOSTS; i++) {
        struct scenario host = healthy_host(i);
        add_rate_limit(&host, round(pow(100, draw(&state))));
        host.refusal = (struct failure){.status = (int)ONE_OF(502, 504, 0), .error = -ECONNRESET};
        struct outcome outcome = lose_none(host);
        expect(outcome.refused < outcome.requests / 2);
    }
}

Test(promises, a_quota_that_runs_out_just_before_the_list_does_costs_no_url) {
    for (unsigned i = 0; i < HOSTS; i++) {
        struct scenario host = healthy_host(i);
        add_rate_limit(&host, ONE_OF(1, 2, 10));
        host.limiter = SLIDING_WINDOW;
        host.burst = ONE_OF(30, 60);
        host.refusal = (struct failure){.status = 429};
        host.urls = (size_t)(host.limit * host.burst + ONE_OF(2, 3, 5, 7, 10));
        lose_none(host);
    }
}

Test(promises, a_limit_that_is_lifted_is_left_behind) {
    for (unsigned i = 0; i < HOSTS / 6; i++) {
        struct scenario host = healthy_host(i);
        add_rate_limit(&host, ONE_OF(2, 5, 20));
        host.urls = 5000;
        host.limit_ends = 10;
        expect(lose_none(host).ended < 30 + 500 / host.limit);
    }
}

Test(promises, outages_that_recur_cost_no_url) {
    for (unsigned i = 0; i < HOSTS / 2; i++) {
        struct scenario host = healthy_host(i);
        host.urls = 1000;
        add_outage(&host);
        host.outage_after = host.outage_every = (size_t)ONE_OF(150, 280, 450);
        lose_none(host);
    }
}

/* Without other URLs to go by, it cannot always be told from dead ones. */
Test(promises, a_second_outage_seldom_costs_a_list_its_last_few_urls) {
    unsigned unlucky = 0;
    for (unsigned i = 0; i < HOSTS; i++) {
        struct scenario host = healthy_host(i);
        add_outage(&host);
        host.outage_seconds = 10 + 45 * draw(&state);
        host.outage_after = host.outage_every = host.urls / 2 - (size_t)ONE_OF(1, 2, 3);
        unlucky += simulate(host).lost > 0;
    }
    cr_log_info("%u of %d hosts lost URLs", unlucky, HOSTS);
    cr_expect_lt(unlucky, HOSTS / 50);
}

Test(promises, no_url_is_lost_to_all_troubles_at_once) {
    for (unsigned i = 0; i < HOSTS; i++) {
        struct scenario host = healthy_host(i);
        add_rate_limit(&host, round(pow(500, draw(&state))));
        add_outage(&host);
        add_dead_urls(&host, ONE_OF(0.05, 0.25));
        host.dead.seconds = ONE_OF(0, 0, 1);
        add_flakiness(&host, ONE_OF(0.05, 0.2));
        lose_none(host);
    }
}

Test(promises, a_limit_on_concurrency_costs_no_url_even_with_long_downloads) {
    for (unsigned i = 0; i < HOSTS; i++) {
        struct scenario host = healthy_host(i);
        add_rate_limit(&host, ONE_OF(1, 2, 3, 5));
        host.limiter = AT_ONCE;
        host.latency = ONE_OF(0.02, 0.1, 0.3, 2, 100);
        host.urls = host.latency > 2 ? (size_t)ONE_OF(4, 8, 30) : 500;
        struct outcome outcome = lose_none(host);
        expect(host.latency > 2 || outcome.refused < outcome.requests / 2);
    }
}

Test(promises, flaky_urls_are_retried_and_the_delay_always_holds) {
    for (unsigned i = 0; i < HOSTS; i++) {
        struct scenario host = healthy_host(i);
        add_flakiness(&host, ONE_OF(0.01, 0.1, 0.5, 1));
        host.delay = ONE_OF(0, 0.01, 1, 100);
        expect(lose_none(host).least_gap > host.delay - 1e-6);
    }
}

/* Refusals overtake the responses that started with them, and so come in long runs. */
Test(promises, flaky_urls_do_not_slow_a_fast_host_down) {
    for (unsigned i = 0; i < HOSTS / 3; i++) {
        struct scenario host = healthy_host(i);
        host.urls = 2000;
        host.per_host = (size_t)ONE_OF(50, 100);
        host.latency = ONE_OF(0.005, 0.02, 0.05);
        add_flakiness(&host, ONE_OF(0.05, 0.1));
        host.flaky.retry_after = 0;
        /* The last retry backs off for 0.5 s. */
        expect(lose_none(host).ended < 1.5 * time_alone(&host, host.urls) + 0.6);
    }
}

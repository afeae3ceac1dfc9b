/* Stage 06's examples. Counts come from the server's side wherever it can see them. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "example.h"

#define EXAMPLE(name) "06_semaphore/examples/" name

TestSuite(limits, .timeout = 60);

Test(limits, a_semaphore_serves_in_order_and_loses_no_permit_to_a_timeout) {
    expect_example(EXAMPLE("semaphore"), "A asks\nA has the permit\nB asks\nC asks\nB gives up\n"
                                         "A asks\nC has the permit\nA has the permit\n"
                                         "free permits: 1\n");
}

Test(limits, a_full_queue_holds_the_producer_to_the_pace_of_the_consumer) {
    const char *output = run_example(EXAMPLE("queue"));
    after(after(after(output, "t=0  put c\n"), "t=1  put d\n"), "t=2  put e\n");
    for (int i = 0; i < 5; i++)
        output = after(output, textf("t=%d          got %c\n", i, 'a' + i));
}

Test(limits, an_actor_answers_six_askers_with_two_requests) {
    struct practice_stats stats;
    const char *output = run_counted(EXAMPLE("actor"), &stats);
    cr_assert_eq(count_occurrences(output, "team 1 is Sockets\n"), 3, "%s", output);
    cr_assert_eq(count_occurrences(output, "team 2 is Stacks\n"), 3, "%s", output);
    cr_assert_eq(stats.requests, 2);
}

Test(limits, a_map_runs_a_million_items_and_never_more_than_its_limit) {
    after(run_example(EXAMPLE("map")), "\n1000000 done, at most 100 at once");
}

Test(limits, a_name_that_a_worker_looked_up_leads_to_the_server) {
    expect_example(EXAMPLE("lookup"), "localhost says 200\n");
}

Test(limits, a_pipeline_parses_every_body_and_holds_few) {
    const char *output = run_example(EXAMPLE("pipeline"));
    cr_assert_eq(number_after(output, "add up to "), 24 * 25 / 2.0);
    cr_assert_leq(number_after(output, "most parsed at once: "), 2);
    cr_assert_leq(number_after(output, "most bodies held: "), 6);
}

Test(limits, backoffs_double_up_to_a_cap_and_differ_between_clients) {
    const char *output = run_example(EXAMPLE("backoff"));
    for (int failures = 1; failures <= 6; failures++) {
        char *next = (char *)after(output, textf("after failure %d:", failures));
        double ceiling = failures < 5 ? 1 << (failures - 1) : 16, waits[3];
        for (int i = 0; i < 3; i++) {
            waits[i] = strtod(next, &next);
            cr_assert(waits[i] >= ceiling / 2 && waits[i] <= ceiling, "%s", output);
        }
        cr_assert(waits[0] != waits[1] || waits[1] != waits[2], "%s", output);
    }
}

Test(limits, only_transient_failures_are_retried) {
    const char *output = run_example(EXAMPLE("retry"));
    after(output, "429, back in 1 s    attempts: 2, ok\n");
    after(output, "503, twice          attempts: 3, ok\n");
    after(output, "cut off, once       attempts: 2, ok\n");
    after(output, "404                 attempts: 1, HTTP status 404\n");
    after(output, "503, always         attempts: 4, HTTP status 503\n");
    after(output, "no reply, ever      attempts: 4, timed out");
    after(output, "429, back in a day  attempts: 1, HTTP status 429; Retry-After");
}

Test(limits, a_throttle_spaces_the_starts_where_sleeping_bunches_them) {
    expect_example(EXAMPLE("delay"), "a sleep in each task:  starts at 1.0 1.0 1.0 2.2 2.2 2.2\n"
                                     "one shared throttle:   starts at 0.0 1.0 2.0 3.0 4.0 5.0\n");
}

Test(limits, a_throttle_finds_each_limit_with_few_refusals) {
    const char *output = run_example(EXAMPLE("throttle"));
    cr_assert_lt(count_occurrences(output, "x"), 30);
    cr_assert_geq(strspn(after(output, " 8  "), "#"), 17);
    cr_assert_eq(strspn(after(output, "21  "), "#"), 60);
}

Test(limits, the_scraper_gets_each_title_once_with_five_at_once_and_three_retries) {
    struct practice_stats stats;
    const char *output = run_counted(EXAMPLE("scrape"), &stats);
    for (int page = 1; page <= 20; page++)
        after(output, textf("%2d  Page %d%s\n", page, page, page % 7 == 3 ? " (retried)" : ""));
    cr_assert_eq(stats.requests, 23);
    cr_assert_leq(stats.peak_in_flight, 5);
}

Test(limits, the_crawler_visits_each_allowed_page_once) {
    struct practice_stats stats;
    const char *output = run_counted(EXAMPLE("crawl"), &stats);
    for (int page = 1; page <= 20; page++)
        cr_assert_eq(count_occurrences(output, textf("200 /site/page/%d\n", page)), 1);
    after(after(output, "404 /site/missing\n"), "24 URLs visited\n");
    cr_assert_null(strstr(output, "private"));
    cr_assert_null(strstr(output, "trap"));
    cr_assert_eq(stats.requests, 24 + 2, "the URLs, robots.txt and one redirect");
}

Test(limits, everything_at_once_is_refused_and_a_few_at_once_is_not) {
    const char *output = run_example(EXAMPLE("mistake_unbounded"));
    cr_assert_lt(number_after(output, "all at once\n"), 80, "%s", output);
    after(output, "eight at once\n  80 ok, 0 failed\n");
}

Test(limits, blocking_calls_overlap_only_on_worker_threads) {
    const char *output = run_example(EXAMPLE("mistake_blocking"));
    cr_assert_eq(number_after(output, "in the task\n  most saved at once: "), 1);
    cr_assert_gt(number_after(output, "worker thread\n  most saved at once: "), 1);
}

Test(limits, a_shared_client_reuses_its_connections) {
    const char *output = run_example(EXAMPLE("mistake_clients"));
    cr_assert_eq(number_after(output, "each request\n  requests: 500, connections: "), 500);
    cr_assert_leq(number_after(output, "for all\n  requests: 500, connections: "), 5);
}

Test(limits, one_failure_costs_gather_the_batch_and_gather_all_one_item) {
    const char *output = run_example(EXAMPLE("mistake_failure"));
    cr_assert_gt(number_after(after(output, "aw_gather\n"), "1 failed, "), 0, "%s", output);
    after(output, "aw_gather_all\n  9 ok, 1 failed, 0 cancelled\n");
}

Test(limits, sixteen_tasks_parse_one_at_a_time_unless_threads_do_it) {
    const char *output = run_example(EXAMPLE("mistake_parsing"));
    cr_assert_eq(count_occurrences(output, "requests: 16,"), 3, "%s", output);
    cr_assert_eq(number_after(output, "sixteen tasks\n  most parsed at once: "), 1);
    cr_assert_eq(number_after(output, "two threads\n  most parsed at once: "), 2);
}

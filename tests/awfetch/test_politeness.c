/* Who goes when. A loaded machine can only make these waits longer, so each is checked from below.
 */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

#include "runs.h"

TestSuite(politeness, .timeout = 90);

enum { SENT = 3, DONE = 5 };

Test(politeness, a_host_gets_six_at_once_and_all_hosts_get_c) {
    struct test_server server = practice_start(ARGS("--hosts", "3"));
    const char *list = "";
    for (int i = 1; i <= 3; i++)
        list = textf("%s%s", list,
                     numbered(textf("%s/bytes/1?fault=hang&n=", host_url(server, i)), 20));
    for (int c = 10; c <= 100; c += 90) {
        struct process *run = process_start(
            (struct launch){.argv = ARGS(AWFETCH, "-i", "-", "-c", textf("%d", c)), .input = list});
        long most = c < 18 ? c : 18;
        WAIT_UNTIL(practice_stats(server).in_flight >= most);
        test_pause(0.1);
        cr_assert_eq(practice_stats(server).in_flight, most);
        cr_assert_leq(practice_host_stats(server, "127.0.0.1").in_flight, 6);
        process_signal(run, SIGINT);
        WAIT_UNTIL(practice_stats(server).in_flight == 0);
    }
}

Test(politeness, time_in_the_queue_is_not_part_of_the_timeout) {
    const char *list = numbered(textf("%s/bytes/1?delay=100&n=", practice_start(NULL).url), 25);
    RUN(0, list, "-i", "-", "-c", "1", "--timeout", "2", "--retries", "0");
}

Test(politeness, a_slow_host_holds_up_no_other) {
    struct test_server server = practice_start(ARGS("--hosts", "2"));
    const char *slow = numbered(textf("%s/bytes/1?fault=hang&n=", server.url), 20000);
    struct process *run = process_start(
        (struct launch){.argv = ARGS(AWFETCH, "-i", "-", "-c", "7", "--timeout", "600"),
                        .input = textf("%s%s/bytes/1\n", slow, host_url(server, 2))});
    process_expect(run, "{\"index\":20000,");
}

Test(politeness, backing_off_holds_no_slot_and_one_retry_after_holds_up_no_other_url) {
    struct test_server server = practice_start(ARGS("--hosts", "2"));
    const char *list = textf("%s/status/429?retry_after=59\n%s/bytes/1\n%s", server.url, server.url,
                             numbered(textf("%s/bytes/", host_url(server, 2)), 5));
    struct process *run =
        process_start((struct launch){.argv = ARGS(AWFETCH, "-i", "-", "-c", "1"), .input = list});
    WAIT_UNTIL(process_poll(run) && count_occurrences(run->out, "\"ok\":true") == 6);
    cr_assert_eq(practice_host_stats(server, "127.0.0.1").requests, 2);
}

Test(politeness, redirects_obey_the_limit_of_their_target) {
    struct test_server server = practice_start(ARGS("--hosts", "9"));
    const char *list = "";
    for (int i = 2; i <= 9; i++)
        list = textf("%s%s/redirect?to=%s/bytes/1%%3Fdelay=50\n", list, host_url(server, i),
                     server.url);
    RUN(0, list, "-i", "-", "--per-host", "1");
    cr_assert_eq(practice_host_stats(server, "127.0.0.1").requests, 8);
    cr_assert_eq(practice_host_stats(server, "127.0.0.1").peak_in_flight, 1);
}

Test(politeness, delay_spaces_the_starts_of_a_host_even_with_its_queue_empty) {
    const char *url = textf("%s/redirect/1", practice_start(NULL).url),
               *trace = textf("%s/t.csv", temp_folder());
    struct process *run = process_start((struct launch){
        .argv = ARGS(AWFETCH, "-i", "-", "--delay", "0.2", "--trace", trace), .input_pipe = true});
    dprintf(run->input, "%s\n", url);
    process_expect(run, "{\"index\":0,");
    dprintf(run->input, "%s\n", url);
    cr_assert_eq(process_wait(run)->status, 0);
    cr_assert_geq(trace_time(trace, 1, SENT), 0.6);
}

static json_t *after_one_refusal(const char *retry_after) {
    const char *url =
        textf("%s/bytes/1?fail=1&retry_after=%s", practice_start(NULL).url, retry_after);
    return records_of(process_run((struct launch){.argv = ARGS(AWFETCH, url)})->out, 1)[0];
}

Test(politeness, retry_after_in_seconds_is_obeyed) {
    json_t *record = after_one_refusal("1");
    cr_assert(is_ok(record));
    cr_assert_geq(json_real_value(json_object_get(record, "seconds")), 1);
}

Test(politeness, retry_after_as_a_date_is_obeyed) {
    time_t when = time(NULL) + 2;
    char date[40];
    strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S GMT", gmtime(&when));
    cr_assert(is_ok(after_one_refusal(date)));
    cr_assert_geq(time(NULL), when);
}

Test(politeness, retry_after_as_junk_means_the_usual_backoff) {
    json_t *record = after_one_refusal("soon");
    cr_assert(is_ok(record));
    cr_assert_geq(json_real_value(json_object_get(record, "seconds")), 0.25);
}

Test(politeness, retry_after_past_the_cap_gives_up_and_says_why) {
    json_t *record = after_one_refusal("9999999999");
    cr_assert_eq(number_of(record, "attempts"), 1);
    assert_holds(text_of(record, "error"), "Retry-After asks for 9999999999 s");
}

Test(politeness, a_host_that_refuses_is_asked_more_slowly) {
    const char *site = practice_start(NULL).url, *trace = textf("%s/t.csv", temp_folder());
    const char *list = numbered(textf("%s/status/429?n=", site), 18);
    RUN(1, list, "-i", "-", "-c", "1", "--retries", "0", "--trace", trace);
    double last = 0;
    for (size_t i = 0; i < 18; i++)
        last = fmax(last, trace_time(trace, i, SENT));
    cr_assert_geq(last - trace_time(trace, 0, DONE), 0.1);
}

Test(politeness, many_hosts_fit_a_low_limit_on_descriptors) {
    NEED_DESCRIPTORS(1024);
    struct test_server server = practice_start(ARGS("--hosts", "250"));
    const char *list = numbered(textf("http://localhost:%d/bytes/9?n=", server.port), 50);
    for (int i = 1; i <= 250; i++)
        list = textf("%s%s", list,
                     numbered(textf("%s/bytes/9?fault=drip&pause=5&n=", host_url(server, i)), 2));
    for (long hard = 256; hard >= 64; hard /= 4)
        records_of(expect_exit(
                       0, (struct launch){.argv = ARGS(AWFETCH, "-i", "-", "-c", "500", "--retries",
                                                       "0", "--output", temp_folder()),
                                          .input = list,
                                          .soft_files = 32,
                                          .hard_files = hard})
                       ->out,
                   550);
}

Test(politeness, inherited_descriptors_mean_fewer_at_once_and_no_failure) {
    const char *list = numbered(textf("%s/bytes/9?delay=2&n=", practice_start(NULL).url), 300);
    const char *command = "for i in {1..60}; do exec {fd}</dev/null; done; exec \"$@\"";
    expect_exit(0, (struct launch){.argv = ARGS("bash", "-c", command, "-", AWFETCH, "-i", "-",
                                                "--per-host", "100", "--output", temp_folder()),
                                   .input = list,
                                   .soft_files = 100,
                                   .hard_files = 100});
}

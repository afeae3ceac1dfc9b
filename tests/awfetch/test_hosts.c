/* Hosts that refuse, stall or die. */
#include <signal.h>

#include "runs.h"

TestSuite(hosts, .timeout = 90);

Test(hosts, a_run_of_refused_urls_is_not_taken_for_a_bad_host) {
    const char *site = practice_start(NULL).url, *healthy = numbered(textf("%s/bytes/", site), 200);
    for (int i = 0; i < 4; i++) {
        bool ahead = i % 2;
        const char *refused =
            numbered(textf("%s/status/429?retry_after=%s&n=", site, i / 2 ? "1" : ""), 80);
        struct process *run = process_start(
            (struct launch){.argv = ARGS(AWFETCH, "-i", "-"),
                            .input = textf("%s%s%s", ahead ? healthy : "", refused, healthy)});
        size_t count = ahead ? 400 : 200;
        WAIT_UNTIL(!process_poll(run) || count_occurrences(run->out, "\"ok\":true") == count);
        cr_assert_eq(count_occurrences(run->out, "\"ok\":true"), count);
        process_signal(run, SIGINT);
    }
}

Test(hosts, a_long_retry_after_fails_the_hosts_urls_at_once_and_resume_tries_them_again) {
    struct test_server server = practice_start(NULL);
    const char *list = numbered(textf("%s/status/429?retry_after=3600&n=", server.url), 2000);
    const char *results = textf("%s/results", temp_folder());
    for (long run = 1; run <= 2; run++) {
        const char *summary = RUN(1, list, "-i", "-", "--results", results, "--resume")->err;
        assert_holds(summary, "0 ok, 2000 failed");
        assert_holds(summary, "come back in 3600 s");
        long requests = practice_stats(server).requests;
        cr_assert(requests >= 12 * run && requests < 50 * run, "%ld", requests);
    }
}

Test(hosts, a_redirect_to_a_flaky_host_is_followed_again_at_each_retry) {
    struct test_server server = practice_start(ARGS("--hosts", "2"));
    const char *url = textf("%s/redirect?to=%s/bytes/1%%3Ffail=2", server.url, host_url(server, 2));
    cr_assert_eq(number_of(records_of(RUN(0, "", url)->out, 1)[0], "attempts"), 3);
}

static const char *silent_hosts(struct test_server server, int first, int count) {
    const char *list = "";
    for (int i = first; i < first + count; i++)
        list = textf("%s%s", list,
                     numbered(textf("%s/bytes/1?fault=hang&n=", host_url(server, i)), 10));
    return list;
}

Test(hosts, silent_hosts_cannot_take_every_slot) {
    struct test_server server = practice_start(ARGS("--hosts", "281"));
    const char *healthy = numbered(textf("%s/bytes/", server.url), 200);
    for (int count = 20; count <= 140; count += 40) {
        struct process *run = process_start(
            (struct launch){.argv = ARGS(AWFETCH, "-i", "-", "--timeout", "600"),
                            .input = textf("%s%s%s", silent_hosts(server, 2, count), healthy,
                                           silent_hosts(server, 2 + count, count))});
        WAIT_UNTIL(process_poll(run) && count_occurrences(run->out, "\"ok\":true") == 200);
        process_signal(run, SIGINT);
    }
}

Test(hosts, silent_hosts_leave_slots_for_urls_that_a_pipe_brings_later) {
    struct test_server server = practice_start(ARGS("--hosts", "21"));
    struct process *run = process_start(
        (struct launch){.argv = ARGS(AWFETCH, "-i", "-", "--timeout", "600"), .input_pipe = true});
    dprintf(run->input, "%s", silent_hosts(server, 2, 20));
    WAIT_UNTIL(practice_stats(server).in_flight >= 50);
    dprintf(run->input, "%s/bytes/1\n", server.url);
    process_expect(run, "{\"index\":200,");
}

Test(hosts, urls_that_wait_for_a_redirects_host_leave_room_for_other_hosts) {
    struct test_server server = practice_start(ARGS("--hosts", "3"));
    const char *stuck = numbered(
        textf("%s/redirect?to=%s/bytes/1%%3Ffault=hang&n=", server.url, host_url(server, 3)), 9000);
    struct process *run = process_start(
        (struct launch){.argv = ARGS(AWFETCH, "-i", "-", "--timeout", "600"), .input_pipe = true});
    dprintf(run->input, "%s", stuck);
    WAIT_UNTIL(practice_stats(server).requests >= 600);
    dprintf(run->input, "%s/bytes/1\n", host_url(server, 2));
    process_expect(run, "{\"index\":9000,");
    cr_assert_lt(practice_stats(server).requests, 700);
}

Test(hosts, a_long_wait_is_explained_on_stderr) {
    struct test_server server = practice_start(NULL);
    const char *const *targets = ARGS("bytes/1?fault=hang", "status/429?retry_after=50");
    const char *const *causes = ARGS("waiting for 1 response", "waiting to retry, after HTTP 429");
    struct process *runs[2];
    for (int i = 0; i < 2; i++)
        runs[i] = process_start(
            (struct launch){.argv = ARGS(AWFETCH, textf("%s/%s", server.url, targets[i]))});
    for (int i = 0; i < 2; i++) {
        WAIT_UNTIL(process_poll(runs[i]) && strchr(runs[i]->err, '\n'));
        assert_holds(runs[i]->err, textf("1 left on 127.0.0.1:%d: %s", server.port, causes[i]));
    }
}

Test(hosts, a_connection_that_breaks_in_the_tls_handshake_is_retried) {
    int listener;
    const char *url = textf("https://127.0.0.1:%d/", manual_start(&listener).port);
    struct process *run =
        process_start((struct launch){.argv = ARGS(AWFETCH, "--retries", "1", url)});
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(poll(&(struct pollfd){listener, POLLIN, 0}, 1, 30000), 1);
        close(accept(listener, NULL, NULL));
    }
    cr_assert_eq(number_of(records_of(process_wait(run)->out, 1)[0], "attempts"), 2);
}

Test(hosts, a_proxy_that_wants_a_login_is_named_and_not_retried) {
    struct script proxy = {.reply = "HTTP/1.1 407 Login\r\nContent-Length: 0\r\n\r\n"};
    const char *setting = textf("https_proxy=%s", script_start(&proxy, 1).url);
    struct process *run = expect_exit(
        1, (struct launch){.argv = ARGS(AWFETCH, "https://site.invalid/"), .env = ARGS(setting)});
    json_t *record = records_of(run->out, 1)[0];
    assert_holds(text_of(record, "error"), "407");
    cr_assert_eq(number_of(record, "attempts"), 1);
    assert_holds(run->err, "refused by the proxy");
}

/* Bodies that a task reads at its own pace. */
#include <stdlib.h>

#include "mock.h"
#include "support.h"

/* Reads a stream of the practice server's bytes in pieces of random sizes. */
static int read_pattern(struct rng *rng) {
    static unsigned char piece[100000];
    int error;
    for (size_t at = 0, size;
         !(error = aw_response_read(&response, piece, 1 + rng_below(rng, sizeof piece), &size)) &&
         size > 0;
         at += size)
        cr_assert(piece[0] == at % 251 && piece[size - 1] == (at + size - 1) % 251, "at %zu", at);
    return error;
}

HTTP_TEST(streams, the_pieces_make_the_body_and_a_failure_comes_at_its_end) {
    const char *site = practice_start(NULL).url;
    struct rng rng = {5};
    const struct {
        const char *path;
        int error;
    } cases[] = {{"0", 0},
                 {"3000000", 0},
                 {"3000000?framing=chunked", 0},
                 {"3000000?gzip=members&framing=close", 0},
                 {"3000000?fault=cut", -ECONNRESET},
                 {"3000000?gzip=cut", -EBADMSG},
                 {"1?fault=endless", -EFBIG}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *url = textf("%s/bytes/%s", site, cases[i].path);
        expect_error(send_request((aw_request){.url = url, .stream = true, .max_size = 4000000}),
                     0);
        aw_sleep(0.02);
        expect_error(read_pattern(&rng), cases[i].error);
        cr_assert(cases[i].error || response.size == strtoul(cases[i].path, NULL, 10));
        expect_error(read_pattern(&rng), cases[i].error);
    }
    const char *missing = textf("%s/status/404", site);
    expect_error(send_request((aw_request){.url = missing, .stream = true}), -EREMOTEIO);
}

HTTP_TEST(streams, one_over_http2_survives_its_pauses) {
    const char *directory = temp_folder();
    size_t size = 3000000;
    char *body = test_alloc(size);
    for (size_t i = 0; i < size; i++)
        body[i] = (char)(i % 251);
    file_write(directory, "big", body, size);
    struct test_server server = tls_start(directory);
    reopen((aw_http_options){.cacert = server.certificate});
    for (int round = 0; round < 3; round++) {
        expect_error(send_request((aw_request){.url = textf("%s/big", server.url), .stream = true}),
                     0);
        aw_sleep(0.05 * round);
        expect_error(read_pattern(&(struct rng){1}), 0);
        cr_assert(response.size == size && response.version == 2);
    }
}

HTTP_TEST(streams, a_reader_that_waits_holds_the_server_back_and_is_no_stall) {
    struct test_server server = practice_start(NULL);
    reopen((aw_http_options){.stall_timeout = 0.4});
    const char *url = textf("%s/bytes/50000000", server.url);
    expect_error(send_request((aw_request){.url = url, .stream = true}), 0);
    aw_sleep(1);
    cr_assert_eq(practice_stats(server).in_flight, 1);
    expect_error(read_pattern(&(struct rng){1}), 0);
    cr_assert_eq(response.size, 50000000);
}

VIRTUAL_TEST(streams, one_can_be_left_cancelled_or_slept_on) {
    struct test_server server = practice_start(NULL);
    aw_request request = {.url = textf("%s/bytes/1?fault=endless", server.url), .stream = true};
    expect_error(send_request(request), 0);
    cr_assert_eq(aw_sleep(100), 0);
    expect_error(send_request(request), 0); /* frees the first */
    aw_group group;
    aw_group_open(&group);
    aw_group_cancel(&group);
    expect_error(read_pattern(&(struct rng){1}), -ECANCELED);
    aw_group_close(&group);
    aw_response_free(&response);
    WAIT_UNTIL(practice_stats(server).in_flight == 0);
}

HTTP_TEST(streams, a_read_that_runs_out_of_time_loses_nothing) {
    const char *url = textf("%s/bytes/40?fault=drip&pause=5", practice_start(NULL).url);
    expect_error(send_request((aw_request){.url = url, .stream = true}), 0);
    char body[41];
    size_t size = 0, received, timeouts = 0;
    for (int error = -1; error || received > 0; size += received) {
        aw_deadline deadline;
        aw_deadline_begin(&deadline, 0.001);
        if (timeouts == 0)
            aw_sleep(1); /* so that one read is late, however slow the machine */
        error = aw_response_read(&response, body + size, sizeof body - size, &received);
        error = aw_deadline_end(&deadline, error);
        cr_assert((error == 0 || error == -ETIMEDOUT) && response.error == 0, "%d", error);
        timeouts += error != 0;
    }
    cr_assert(size == 40 && is_pattern(body, size) && timeouts > 0);
}

HTTP_TEST(streams, one_may_be_slow_but_not_silent) {
    reopen((aw_http_options){.stall_timeout = 1, .min_speed = 1000});
    const char *url = textf("%s/bytes/130?fault=drip&pause=10", practice_start(NULL).url);
    expect_error(send_request((aw_request){.url = url, .stream = true}), 0);
    expect_error(read_pattern(&(struct rng){1}), 0);
    cr_assert_gt(response.finished - response.answered, 1);
    url = SERVE({.data = "HTTP/1.1 200 OK\r\n\r\n"})->url;
    expect_error(send_request((aw_request){.url = url, .stream = true}), 0);
    expect_error(read_pattern(&(struct rng){1}), -ETIMEDOUT);
}

HTTP_TEST(streams, one_that_is_left_while_paused_does_not_pause_the_next_request) {
    const char *site = practice_start(NULL).url;
    reopen((aw_http_options){.timeout = 20});
    for (int round = 0; round < 2; round++) {
        const char *url = textf("%s/bytes/1?fault=endless", site);
        expect_error(send_request((aw_request){.url = url, .stream = true}), 0);
        aw_sleep(0.1);
        expect_error(get(textf("%s/bytes/100000", site)), 0);
    }
}

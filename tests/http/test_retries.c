/* Retries over real sockets, with the waits between them on the virtual clock. */
#include "mock.h"
#include "support.h"

static int retry(aw_retry *policy, aw_request request) {
    aw_response_free(&response);
    return aw_http_retry(client, policy, &request, &response);
}

#define CUT_REPLY "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nfour"

VIRTUAL_TEST(retries, transient_failures_are_outlasted) {
    mock *server = SERVE({.data = EMPTY_REPLY(503, "")}, {.data = CUT_REPLY, .close = true},
                         {.data = EMPTY_REPLY(429, "Retry-After: junk\r\n")}, {.data = OK_REPLY});
    double began = aw_now();
    expect_error(
        retry(&(aw_retry){.retries = 3, .first_delay = 8}, (aw_request){.url = server->url}), 0);
    cr_assert_str_eq(response.body, "ok");
    cr_assert_eq(response.attempts, 4);
    cr_assert_geq(aw_now() - began, 4 + 8 + 16);
}

VIRTUAL_TEST(retries, a_timeout_still_passes_while_the_clock_is_pinned_and_is_repeated) {
    aw_request request = {.url = SERVE({.data = ""})->url, .timeout = 0.03};
    expect_error(retry(&(aw_retry){.retries = 1}, request), -ETIMEDOUT);
    cr_assert_eq(response.attempts, 2);
}

VIRTUAL_TEST(retries, they_end_with_the_last_failure_and_a_post_gets_none) {
    mock *server = SERVE({.data = EMPTY_REPLY(502, "")});
    aw_retry policy = {.retries = 2};
    expect_error(retry(&policy, (aw_request){.url = server->url}), -EREMOTEIO);
    cr_assert(response.status == 502 && response.attempts == 3 && server->request_count == 3);
    expect_error(retry(&policy, (aw_request){.url = server->url, .method = "POST"}), -EREMOTEIO);
    cr_assert(response.attempts == 1 && server->request_count == 4);
}

VIRTUAL_TEST(retries, retry_after_is_obeyed_up_to_a_cap) {
    mock *server = SERVE({.data = EMPTY_REPLY(429, "Retry-After: 50\r\n")},
                         {.data = EMPTY_REPLY(429, "Retry-After: 9999999999\r\n")});
    double began = aw_now();
    expect_error(retry(&(aw_retry){.retries = 5}, (aw_request){.url = server->url}), -EREMOTEIO);
    cr_assert_geq(response.started - began, 50);
    cr_assert_eq(response.attempts, 2);
    cr_assert(strstr(response.cause, "Retry-After asks for 9999999999 s"), "%s", response.cause);
}

static aw_retry shared_policy;

static int retry_shared(void *url) {
    return retry(&shared_policy, (aw_request){.url = url});
}

VIRTUAL_TEST(retries, backing_off_holds_no_permit_and_can_be_cancelled) {
    mock *server = SERVE({.data = EMPTY_REPLY(503, "Retry-After: 50\r\n")});
    aw_semaphore one;
    aw_throttle throttle;
    aw_semaphore_init(&one, 1);
    aw_throttle_init(&throttle, 0);
    shared_policy = (aw_retry){.retries = 1, .semaphore = &one, .throttle = &throttle};
    aw_group group;
    aw_task task;
    aw_group_open(&group);
    aw_start(&group, &task, retry_shared, server->url);
    aw_yield();
    cr_assert_eq(one.permits, 0);
    cr_assert_eq(aw_semaphore_acquire(&one), 0);
    cr_assert(server->request_count == 1 && task.result == -EINPROGRESS);
    aw_cancel(&task);
    expect_error(aw_join(&task), -ECANCELED);
    cr_assert(response.error == -ECANCELED && one.permits == 0);
    aw_group_close(&group);
}

static int count_bytes(void *count, const void *data, size_t size) {
    (void)data;
    *(size_t *)count += size;
    return 0;
}

static int forget_bytes(void *count) {
    *(size_t *)count = 0;
    return 0;
}

VIRTUAL_TEST(retries, a_sink_never_gets_two_bodies_run_together) {
    step cut = {.data = CUT_REPLY, .close = true};
    mock *server = SERVE(cut, cut, {.data = OK_REPLY});
    size_t count = 0;
    aw_request request = {.url = server->url, .sink = count_bytes, .sink_arg = &count};
    expect_error(retry(&(aw_retry){.retries = 3}, request), -ECONNRESET);
    cr_assert_eq(count, 4);
    expect_error(retry(&(aw_retry){.retries = 3, .rewind = forget_bytes}, request), 0);
    cr_assert_eq(count, 2);
}

VIRTUAL_TEST(retries, once_its_host_is_given_up_on_a_request_fails_unsent_and_says_why) {
    mock *server = SERVE({.data = EMPTY_REPLY(429, "Retry-After: 3600\r\n")});
    aw_throttle throttle;
    aw_throttle_init(&throttle, 0);
    aw_retry policy = {.retries = 3, .throttle = &throttle};
    aw_request request = {.url = textf("http://kim:madeup@%s", server->url + strlen("http://"))};
    for (int i = 0; i < 50; i++)
        retry(&policy, request);
    cr_assert(response.error == -EHOSTDOWN && server->request_count < 30);
    cr_assert(strstr(response.cause, "come back in 3600 s"), "%s", response.cause);
    cr_assert_str_eq(response.url, server->url);
}

#define ONE_MORE_BYTE(from, size)                                                                  \
    {                                                                                              \
        .data = "HTTP/1.1 206 x\r\nETag: \"v\"\r\nContent-Range: bytes " #from "-5/6\r\n"          \
                "Content-Length: " #size "\r\n\r\n" #from,                                         \
        .close = true                                                                              \
    }

VIRTUAL_TEST(retries, an_attempt_that_advances_a_body_is_free) {
    mock *server = SERVE(
        {.data = "HTTP/1.1 200 OK\r\nETag: \"v\"\r\nContent-Length: 6\r\n\r\n0", .close = true},
        ONE_MORE_BYTE(1, 5), ONE_MORE_BYTE(2, 4), ONE_MORE_BYTE(3, 3), ONE_MORE_BYTE(4, 2),
        ONE_MORE_BYTE(5, 1));
    expect_error(retry(&(aw_retry){.retries = 1}, (aw_request){.url = server->url}), 0);
    cr_assert_str_eq(response.body, "012345");
    cr_assert_eq(response.attempts, 6);
}

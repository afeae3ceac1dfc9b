/* The code shown in docs/api/http.md and retry.md. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "mock.h"

static int show(void *url) {
    aw_http *http;
    int error = aw_http_open(NULL, &http);
    if (error)
        return error;

    aw_response reply;
    error = aw_http_get(http, url, &reply);
    puts(error ? reply.cause : reply.body);
    aw_response_free(&reply);

    aw_http_close(http);
    return error;
}

static int post_json(aw_http *http, const char *url, const char *json, aw_response *reply) {
    const char *headers[] = {"Content-Type: application/json", NULL};
    aw_request request = {.url = url, .headers = headers, .body = json, .body_size = strlen(json)};
    return aw_http_send(http, &request, reply);
}

HTTP_TEST(examples, show_prints_a_body_and_post_json_sends_one) {
    mock *server = SERVE({.data = OK_REPLY});
    cr_redirect_stdout();
    cr_assert_eq(show(server->url), 0);
    fflush(stdout);
    cr_assert_stdout_eq_str("ok\n");
    expect_error(post_json(client, server->url, "[1]", &response), 0);
    cr_assert(strstr(server->requests[1], "application/json\r\nContent-Length: 3\r\n\r\n[1]"));
}

VIRTUAL_TEST(examples, a_policy_joins_retries_a_limit_and_a_delay) {
    const char *url = SERVE({.data = EMPTY_REPLY(503, "")}, {.data = OK_REPLY})->url;
    // region: policy
    aw_semaphore limit;
    aw_semaphore_init(&limit, 5);
    aw_throttle polite;
    aw_throttle_init(&polite, 0.1);
    aw_retry policy = {.retries = 3, .semaphore = &limit, .throttle = &polite};

    /* In any number of tasks: */
    int error = aw_http_retry(client, &policy, &(aw_request){.url = url}, &response);
    // endregion
    cr_assert(error == 0 && response.attempts == 2 && limit.permits == 5);
}

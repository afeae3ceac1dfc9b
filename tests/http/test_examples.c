/* The code shown in docs/api/http.md and retry.md. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "mock.h"

static int show(void *url) {
    aw_http *http;
    int error = aw_http_open(NULL, &http);
    if (error)
        return error;

    aw_response page;
    error = aw_http_get(http, url, &page);
    puts(error ? page.cause : page.body);
    aw_response_free(&page);

    aw_http_close(http);
    return error;
}

HTTP_TEST(examples, show_prints_a_body) {
    mock *server = SERVE({.data = OK_REPLY});
    cr_redirect_stdout();
    cr_assert_eq(show(server->url), 0);
    fflush(stdout);
    cr_assert_stdout_eq_str("ok\n");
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

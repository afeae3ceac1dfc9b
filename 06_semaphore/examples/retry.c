/* Seven ways to fail, and what retrying makes of each. All share one permit, yet the first, which
 * is told to stay away for a second, holds up none of the others. */
#include "demo.h"

static const struct {
    const char *trouble, *path;
    double timeout;
} cases[] = {
    {"429, back in 1 s", "/bytes/10?fail=1&fail_status=429&retry_after=1", 0},
    {"503, twice", "/bytes/10?fail=2", 0},
    {"cut off, once", "/bytes/10?fail=1&fault=cut", 0},
    {"404", "/status/404", 0},
    {"503, always", "/status/503", 0},
    {"no reply, ever", "/bytes/10?fault=hang", 0.05},
    {"429, back in a day", "/status/429?retry_after=86400", 0},
};
enum { CASES = sizeof cases / sizeof *cases };

static double start;

static int try_case(void *policy, size_t index) {
    struct url url = demo_url("%s", cases[index].path);
    aw_request request = {.url = url.text, .timeout = cases[index].timeout};
    aw_response response;
    int error = aw_http_retry(client, policy, &request, &response);
    printf("%.2f s  %-19s attempts: %u, %s\n", aw_now() - start, cases[index].trouble,
           response.attempts, error ? response.cause : "ok");
    aw_response_free(&response);
    return 0;
}

static int try_all(void *unused) {
    (void)unused;
    start = aw_now();
    aw_semaphore one;
    aw_semaphore_init(&one, 1);
    aw_retry policy = {.retries = 3, .first_delay = 0.05, .semaphore = &one};
    return aw_map(CASES, CASES, try_case, &policy);
}

int main(void) {
    demo_run(NULL, try_all);
    return 0;
}

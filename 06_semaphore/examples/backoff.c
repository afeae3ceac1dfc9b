/* How long three clients that failed together would each wait. Nothing is sent. */
#include <await.h>

static int print_backoffs(void *unused) {
    (void)unused;
    aw_retry policy = {.retries = 6, .first_delay = 1, .max_delay = 16, .seed = 1};
    aw_request request = {.url = "https://example.org/"};
    aw_response busy = {.error = -EREMOTEIO, .status = 503, .retry_after = -1};
    for (unsigned failures = 1; failures <= policy.retries; failures++) {
        printf("after failure %u:", failures);
        for (int client = 0; client < 3; client++)
            printf(" %6.2f", aw_backoff(&policy, failures, &request, &busy));
        putchar('\n');
    }
    return 0;
}

int main(void) {
    return aw_run(print_backoffs, NULL) != 0;
}

/* A throttle finds a limit that it was never told. The host is made up and the clock is virtual, so
 * nothing is sent and the seconds pass at once. */
#include <await.h>

enum { SECONDS = 22 };
static int served[SECONDS + 2], refused[SECONDS + 2];

/* Serves 20 requests in each second, and from the tenth second on, 60. */
static aw_response pretend_request(void) {
    aw_response response = {.status = 200, .retry_after = -1, .started = aw_now()};
    int second = (int)aw_now();
    if (served[second] < (second < 10 ? 20 : 60)) {
        served[second]++;
    } else {
        refused[second]++;
        response.status = 429;
        response.retry_after = second + 1 - aw_now();
    }
    aw_sleep(0.01);
    return response;
}

static int ask_politely(void *unused) {
    (void)unused;
    aw_throttle throttle;
    aw_throttle_init(&throttle, 0);
    while (aw_throttle_wait(&throttle) == 0 && aw_now() < SECONDS) {
        aw_response response = pretend_request();
        aw_throttle_report(&throttle, &response);
    }
    return 0;
}

int main(void) {
    int error = aw_run_with(&(aw_options){.virtual_clock = true}, ask_politely, NULL);
    for (int second = 0; second < SECONDS; second++) {
        printf("%2d  ", second);
        for (int i = 0; i < served[second] + refused[second]; i++)
            putchar(i < served[second] ? '#' : 'x');
        putchar('\n');
    }
    return error != 0;
}

/* A throttle slows down when a host pushes back, and recovers after. The requests are real, and the
 * clock is virtual, so the gaps between them pass at once. */
#include "demo.h"

static int get_politely(aw_throttle *throttle, const char *url, aw_response *response) {
    int error = aw_throttle_wait(throttle);
    if (error)
        return error;
    error = aw_http_get(client, url, response);
    aw_throttle_report(throttle, response);
    return error;
}

static int ride_out_a_bad_patch(void *unused) {
    (void)unused;
    aw_throttle throttle;
    aw_throttle_init(&throttle, 1);
    double previous = aw_now();
    for (int i = 0; i < 13; i++) {
        struct url url = demo_url("/status/%d", i >= 2 && i < 5 ? 429 : 200);
        aw_response response = {0};
        int error = get_politely(&throttle, url.text, &response);
        aw_response_free(&response);
        if (error && error != -EREMOTEIO)
            return error;
        double gap = response.started - previous;
        previous = response.started;
        printf("waited %.1f, got %d  %.*s\n", gap, response.status, (int)(4 * gap + 0.5),
               "########################################");
    }
    return 0;
}

int main(void) {
    demo_run(&(aw_options){.virtual_clock = true}, ride_out_a_bad_patch);
    return 0;
}

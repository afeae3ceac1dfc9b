/* An exchange's deadline, and its minimum speed. Progress moves no timer: when the timer fires, it
 * finds out whether it should have been moved. */
#include <math.h>

#include "http_exchange.h"

static const double DEFAULT_STALL_TIMEOUT = 30, DEFAULT_MIN_SPEED = 1000;

static void on_timer(void *arg);

static double due(const aw_timeouts *timeouts) {
    return fmin(timeouts->deadline, timeouts->progress_at + timeouts->stall_timeout);
}

static int start_timer(aw_exchange *exchange, double now) {
    aw_timeouts *timeouts = &exchange->timeouts;
    return aw_timer_start(exchange->client->loop, &timeouts->timer, due(timeouts) - now, on_timer,
                          exchange);
}

void aw_timeouts_note_progress(aw_exchange *exchange, double bytes) {
    aw_timeouts *timeouts = &exchange->timeouts;
    timeouts->progress += bytes;
    if (bytes > 0 && timeouts->progress >= timeouts->quota) {
        timeouts->progress = 0;
        timeouts->progress_at = aw_loop_now(exchange->client->loop);
    }
}

void aw_timeouts_limit(aw_exchange *exchange, double seconds) {
    double now = aw_loop_now(exchange->client->loop);
    exchange->timeouts.deadline = fmin(exchange->timeouts.deadline, now + seconds);
    if (start_timer(exchange, now))
        aw_curl_cancel(exchange->client->driver, &exchange->transfer);
}

static void fail(aw_exchange *exchange, double now) {
    const aw_timeouts *timeouts = &exchange->timeouts;
    aw_response *response = exchange->response;
    if (now >= timeouts->deadline)
        aw_response_fail(response, -ETIMEDOUT, "timed out after %g s", exchange->request.timeout);
    else if (timeouts->progress == 0)
        aw_response_fail(response, -ETIMEDOUT, "timed out after %g s with no data",
                         timeouts->stall_timeout);
    else
        aw_response_fail(response, -ETIMEDOUT, "timed out after %g s at under %g bytes per second",
                         timeouts->stall_timeout, timeouts->quota / timeouts->stall_timeout);
}

static void on_timer(void *arg) {
    aw_exchange *exchange = arg;
    aw_timeouts *timeouts = &exchange->timeouts;
    curl_off_t uploaded = 0;
    if (!isnan(exchange->response->sent))
        curl_easy_getinfo(exchange->transfer.easy, CURLINFO_SIZE_UPLOAD_T, &uploaded);
    bool waits_for_us = exchange->transfer.paused || !exchange->running;
    aw_timeouts_note_progress(exchange,
                              waits_for_us ? INFINITY : (double)(uploaded - timeouts->uploaded));
    timeouts->uploaded = uploaded;

    double now = aw_loop_now(exchange->client->loop) + 1e-6; /* past any rounding */
    if (now < due(timeouts) && start_timer(exchange, now) == 0)
        return;
    if (exchange->reading.mode != AW_DISCARD && exchange->reading.mode != AW_ERROR_PAGE)
        fail(exchange, now);
    aw_curl_cancel(exchange->client->driver, &exchange->transfer);
}

/* A timeout that the caller has given means just that, so it turns the defaults off. A stream may
 * be of events, which come at their own pace. */
int aw_timeouts_start(aw_exchange *exchange, double time_left) {
    const aw_http_options *options = &exchange->client->options;
    double stall = options->stall_timeout;
    double speed = options->min_speed;
    if (stall == 0 && speed == 0 && exchange->request.timeout == 0)
        speed = DEFAULT_MIN_SPEED;
    if (stall == 0)
        stall = speed > 0 ? DEFAULT_STALL_TIMEOUT : INFINITY;
    if (exchange->request.stream)
        speed = 0;
    double now = exchange->response->started;
    exchange->timeouts = (aw_timeouts){.timer = exchange->timeouts.timer,
                                       .deadline = now + time_left,
                                       .stall_timeout = stall,
                                       .quota = isinf(stall) ? 0 : speed * stall,
                                       .progress_at = now};
    if (aw_loop_is_virtual(exchange->client->loop)) { /* it stands still, but libcurl's does not */
        CURL *easy = exchange->transfer.easy;
        long stall_seconds = (long)ceil(fmin(stall, 1e6));
        curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)ceil(fmin(time_left, 1e6) * 1000));
        curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, stall_seconds);
        curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, stall_seconds);
        curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, (long)fmax(speed, 1));
    }
    return start_timer(exchange, now);
}

/* One hop, from the calling task's side: start the transfer, time it, and park until it is over. */
#include <math.h>

#include "aw_group.h"
#include "http_exchange.h"

static const double DEFAULT_STALL_TIMEOUT = 30, DEFAULT_MIN_SPEED = 1000;

enum { MAX_SENDS = 3 }; /* of a request that keeps being lost over HTTP/2 */

static void on_timer(void *arg);

static int start_timer(aw_exchange *exchange, double now) {
    double due = fmin(exchange->deadline, exchange->progress_at + exchange->stall_timeout);
    return aw_timer_start(exchange->client->loop, &exchange->timer, due - now, on_timer, exchange);
}

/* Progress moves no timer: when the timer fires, it finds out whether it should have been moved. */
void aw_exchange_note_progress(aw_exchange *exchange, double bytes) {
    exchange->progress += bytes;
    if (bytes > 0 && exchange->progress >= exchange->quota) {
        exchange->progress = 0;
        exchange->progress_at = aw_loop_now(exchange->client->loop);
    }
}

void aw_exchange_limit(aw_exchange *exchange, double seconds) {
    double now = aw_loop_now(exchange->client->loop);
    exchange->deadline = fmin(exchange->deadline, now + seconds);
    if (start_timer(exchange, now))
        aw_curl_cancel(exchange->client->driver, &exchange->transfer);
}

static void fail_timeout(aw_exchange *exchange, double now) {
    aw_response *response = exchange->response;
    if (now >= exchange->deadline)
        aw_response_fail(response, -ETIMEDOUT, "timed out after %g s", exchange->request.timeout);
    else if (exchange->progress == 0)
        aw_response_fail(response, -ETIMEDOUT, "timed out after %g s with no data",
                         exchange->stall_timeout);
    else
        aw_response_fail(response, -ETIMEDOUT, "timed out after %g s at under %g bytes per second",
                         exchange->stall_timeout, exchange->quota / exchange->stall_timeout);
}

static void on_timer(void *arg) {
    aw_exchange *exchange = arg;
    const aw_reading *reading = &exchange->reading;
    curl_off_t uploaded = 0;
    if (exchange->transfer.slot && exchange->transfer.slot->state == AW_STARTED)
        curl_easy_getinfo(exchange->transfer.easy, CURLINFO_SIZE_UPLOAD_T, &uploaded);
    bool held_by_us = reading->paused || !exchange->running;
    aw_exchange_note_progress(exchange,
                              held_by_us ? INFINITY : (double)(uploaded - exchange->uploaded));
    exchange->uploaded = uploaded;

    double now = aw_loop_now(exchange->client->loop) + 1e-6; /* past any rounding */
    if (now < exchange->deadline && now < exchange->progress_at + exchange->stall_timeout &&
        start_timer(exchange, now) == 0)
        return;
    if (reading->mode != AW_DISCARD && reading->mode != AW_ERROR_PAGE)
        fail_timeout(exchange, now);
    aw_curl_cancel(exchange->client->driver, &exchange->transfer);
}

/* A timeout that the caller has given means just that, so it turns the default stall timeout off.
 */
static int set_timeouts(aw_exchange *exchange, double time_left) {
    const aw_http_options *options = &exchange->client->options;
    double stall = options->stall_timeout;
    double speed = options->min_speed;
    if (stall == 0 && speed == 0 && exchange->request.timeout == 0)
        speed = DEFAULT_MIN_SPEED;
    if (stall == 0)
        stall = speed > 0 ? DEFAULT_STALL_TIMEOUT : INFINITY;
    double now = exchange->response->started;
    exchange->deadline = now + time_left;
    exchange->stall_timeout = stall;
    exchange->quota = isinf(stall) ? 0 : speed * stall;
    exchange->progress = 0;
    exchange->progress_at = now;
    exchange->uploaded = 0;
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

/* libcurl has finished. The task is woken as soon as the body is decoded too. */
static void on_done(void *arg, CURLcode code) {
    aw_exchange *exchange = arg;
    exchange->code = code;
    exchange->running = false;
    aw_body_transfer_ended(exchange);
}

static int wait_for_news(aw_exchange *exchange) {
    return aw_park(&exchange->waiter, "an HTTP reply", NULL);
}

/* libcurl still points into the caller's storage, so see it out before going on. */
static void stop(aw_exchange *exchange) {
    if (exchange->finished)
        return;
    aw_curl_cancel(exchange->client->driver, &exchange->transfer);
    aw_scope shield;
    aw_shield_begin(&shield);
    while (!exchange->finished)
        wait_for_news(exchange);
    aw_shield_end(&shield, 0);
}

void aw_exchange_close(aw_exchange *exchange) {
    stop(exchange);
    aw_timer_stop(exchange->client->loop, &exchange->timer);
    aw_body_end(exchange);
    exchange->response->stream = NULL;
    aw_exchange_release(exchange);
}

static void finish(aw_exchange *exchange, int error) {
    if (error)
        aw_response_fail_errno(exchange->response, error);
    stop(exchange);
    aw_reply_end(exchange);
    aw_exchange_close(exchange);
}

static int start(aw_exchange *exchange, const aw_hop *hop, aw_response *response) {
    exchange->request = hop->request;
    exchange->response = response;
    exchange->finished = true;
    exchange->transfer.done = on_done;
    exchange->transfer.arg = exchange;
    aw_reply_begin(exchange);
    if (aw_hop_set_options(exchange, hop) || set_timeouts(exchange, hop->time_left))
        return -ENOMEM;
    int error = aw_curl_start(exchange->client->driver, &exchange->transfer, response->url);
    exchange->running = !error;
    exchange->finished = error != 0;
    return error;
}

/* libcurl does not resend when its own HTTP/2 layer gives up on a reused connection. nghttp2 does
 * that after too many frames for streams that we have cancelled, at the next request's cost. */
static bool should_resend(const aw_exchange *exchange) {
    if (exchange->response->error || exchange->response->status)
        return false;
    long new_connections = 0;
    curl_easy_getinfo(exchange->transfer.easy, CURLINFO_NUM_CONNECTS, &new_connections);
    return exchange->reading.stream_refused ||
           (exchange->code == CURLE_HTTP2 && new_connections == 0 &&
            aw_request_is_idempotent(&exchange->request));
}

void aw_exchange_run(aw_http *client, const aw_hop *hop, aw_response *response) {
    aw_exchange *exchange;
    int error = aw_exchange_acquire(client, &exchange);
    if (error) {
        aw_response_fail_errno(response, error);
        return;
    }
    for (int sends = 1; !(error = start(exchange, hop, response)); sends++)
        if ((error = wait_for_news(exchange)) || sends == MAX_SENDS || !should_resend(exchange))
            break;
    if (!error && !response->error && exchange->reading.mode == AW_STREAM)
        response->stream = exchange;
    else
        finish(exchange, error);
}

int aw_response_read(aw_response *response, void *buffer, size_t capacity, size_t *received) {
    *received = 0;
    if (capacity == 0)
        return -EINVAL;
    while (response->stream && *received == 0) {
        aw_exchange *exchange = response->stream;
        int error = aw_checkpoint();
        bool stepped =
            !error && !response->error && aw_body_step(exchange, buffer, capacity, received) > 0;
        if (stepped || (!error && !response->error && !exchange->finished &&
                        !(error = wait_for_news(exchange))))
            continue;
        finish(exchange, error);
        response->finished = aw_now();
    }
    response->size += *received;
    return response->error;
}

/* One hop, from the calling task's side: start the transfer, and park until it is over. */
#include "http_exchange.h"

#include <stdlib.h>

#include "aw_group.h"

enum { MAX_SENDS = 3 }; /* of a request that keeps being lost over HTTP/2 */

static void destroy(aw_exchange *exchange) {
    curl_easy_cleanup(exchange->transfer.easy);
    curl_slist_free_all(exchange->headers);
    free(exchange->head.data);
    free(exchange);
}

static aw_exchange *take_idle(aw_http *client) {
    aw_exchange *exchange = client->idle;
    client->idle = exchange ? exchange->next_idle : NULL;
    return exchange;
}

void aw_exchanges_destroy(aw_http *client) {
    for (aw_exchange *exchange; (exchange = take_idle(client));)
        destroy(exchange);
}

/* libcurl has finished. The task is woken as soon as the body is decoded too. */
static void on_done(void *arg, CURLcode code) {
    aw_exchange *exchange = arg;
    exchange->code = code;
    exchange->running = false;
    aw_body_decode(exchange);
}

static int wait_for_news(aw_exchange *exchange) {
    return aw_park(&exchange->waiter, "an HTTP response", NULL);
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

/* Reuses an idle exchange if it can. NULL after a failure, which is then in the response. */
static aw_exchange *acquire(aw_http *client, const aw_hop *hop, aw_response *response) {
    aw_exchange *exchange = take_idle(client);
    if (exchange && aw_handle_fits(exchange, &hop->request))
        return exchange;
    if (exchange)
        destroy(exchange);
    if (!(exchange = calloc(1, sizeof *exchange))) {
        aw_response_fail_errno(response, -ENOMEM);
        return NULL;
    }
    exchange->client = client;
    exchange->transfer = (aw_transfer){.done = on_done, .arg = exchange};
    aw_list_init(&exchange->waiter);
    if (aw_response_fail_errno(response, aw_handle_open(exchange, hop)) == 0)
        return exchange;
    destroy(exchange);
    return NULL;
}

/* In libcurl 8.18, a handle that ends while it is paused stays paused for its next transfer. */
static void release(aw_exchange *exchange) {
    aw_http *client = exchange->client;
    stop(exchange);
    aw_timer_stop(client->loop, &exchange->timeouts.timer);
    aw_body_end(exchange);
    exchange->response->stream = NULL;
    client->busy--;
    if (exchange->single_use || exchange->transfer.paused) {
        destroy(exchange);
    } else {
        exchange->next_idle = client->idle;
        client->idle = exchange;
    }
}

/* A body that nobody asked for cannot change the outcome. */
static void check_outcome(aw_exchange *exchange) {
    const aw_reading *reading = &exchange->reading;
    aw_response *response = exchange->response;
    if (reading->mode == AW_DISCARD || reading->mode == AW_ERROR_PAGE) {
        if (response->status / 100 != 2)
            aw_response_fail(response, -EREMOTEIO, "HTTP status %d", response->status);
    } else if (exchange->code) {
        aw_fail_transfer(exchange);
    } else if (reading->mode == AW_HEAD) {
        aw_response_fail(response, -ECONNRESET,
                         "the connection closed in the middle of the response's headers");
    } else if (reading->range_size && reading->received != reading->range_size) {
        aw_response_fail(response, reading->received < reading->range_size ? -ECONNRESET : -EPROTO,
                         "the body does not match its Content-Range");
    } else if (reading->decoder && !decoder_is_whole(reading->decoder)) {
        aw_response_fail(response, -EBADMSG, "the compressed body is cut short");
    }
}

static void finish(aw_exchange *exchange, int error) {
    aw_response_fail_errno(exchange->response, error);
    stop(exchange);
    check_outcome(exchange);
    aw_range_end(exchange);
    release(exchange);
}

static int start(aw_exchange *exchange, const aw_hop *hop) {
    aw_headers_begin(exchange);
    int error = aw_handle_prepare(exchange, hop);
    if (!error)
        error = aw_timeouts_start(exchange, hop->time_left);
    if (!error)
        error =
            aw_curl_start(exchange->client->driver, &exchange->transfer, exchange->response->url);
    exchange->running = !error;
    exchange->finished = error != 0;
    return error;
}

void aw_exchange_run(aw_http *client, const aw_hop *hop, aw_response *response) {
    aw_exchange *exchange = acquire(client, hop, response);
    if (!exchange)
        return;
    exchange->request = hop->request;
    exchange->response = response;
    if (++client->busy > client->most_busy)
        client->most_busy = client->busy;
    int error;
    for (int sends = 1; !(error = start(exchange, hop)); sends++)
        if ((error = wait_for_news(exchange)) || sends == MAX_SENDS || !aw_resend_is_due(exchange))
            break;
    if (!error && !response->error && exchange->reading.mode == AW_STREAM)
        response->stream = exchange;
    else
        finish(exchange, error);
}

/* What has come stays queued, so a read that is cancelled leaves the stream as it was. */
int aw_response_read(aw_response *response, void *buffer, size_t capacity, size_t *received) {
    *received = 0;
    int error = capacity == 0 ? -EINVAL : 0;
    while (!error && response->stream && *received == 0 && !(error = aw_checkpoint())) {
        aw_exchange *exchange = response->stream;
        if (!response->error && aw_body_step(exchange, buffer, capacity, received) > 0)
            continue;
        if (response->error || exchange->finished) {
            finish(exchange, 0);
            response->finished = aw_now();
            break;
        }
        error = wait_for_news(exchange);
    }
    response->size += *received;
    return error ? error : response->error;
}

void aw_response_free(aw_response *response) {
    if (response->stream)
        release(response->stream);
    aw_response_free_memory(response);
}

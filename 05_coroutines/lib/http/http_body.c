/* A body's way from libcurl to its reader. Plain bytes go straight to the sink or the response.
 * Those that must be decoded, or wait for a stream's reader, queue in the decoder, and while that
 * queue is full the transfer is paused. */
#include <math.h>
#include <sys/param.h>

#include "http_exchange.h"

enum {
    DEFAULT_MAX_KEPT = 100000000,
    DEFAULT_MAX_STREAMED = 2000000000,
    MAX_ERROR_PAGE = 1000000,
    MAX_DISCARDED = 131072, /* beyond this, or DISCARD_SECONDS, a new connection is cheaper */
    DISCARD_SECONDS = 1,
    MAX_QUEUED = 262144,
    STEPS_PER_TURN = 4
};

static void discard_rest(aw_exchange *exchange) {
    exchange->reading.mode = AW_DISCARD;
    exchange->reading.max_size = exchange->reading.received + MAX_DISCARDED;
    aw_timeouts_limit(exchange, DISCARD_SECONDS);
}

/* Returns 0 unless it is the request that has failed, and not only an error page. */
static int fail(aw_exchange *exchange, int error) {
    aw_response *response = exchange->response;
    if (exchange->reading.mode == AW_ERROR_PAGE && error != -ENOMEM) {
        discard_rest(exchange);
        return 0;
    }
    if (error == -EFBIG)
        return aw_response_fail(response, error, "the body is larger than %zu bytes",
                                exchange->reading.max_size);
    if (error == -EBADMSG)
        return aw_response_fail(response, error, "the body does not match its Content-Encoding");
    return aw_response_fail_errno(response, error);
}

/* Acts on what a sink or on_headers returned. */
static int obey(aw_exchange *exchange, int result) {
    if (result != AW_SKIP_BODY)
        return aw_response_fail_errno(exchange->response, result);
    discard_rest(exchange);
    return 0;
}

static int choose_mode(aw_exchange *exchange) {
    const aw_request *request = &exchange->request;
    aw_response *response = exchange->response;
    if (response->status / 100 == 2) {
        exchange->reading.mode = request->stream ? AW_STREAM : AW_BODY;
        bool continued = request->resume && exchange->reading.range_size;
        if (request->hooks && request->hooks->on_headers && !continued)
            return obey(exchange, request->hooks->on_headers(request->hooks_arg, response));
    } else if (request->sink || (!request->keep_redirect && aw_response_is_redirect(response))) {
        discard_rest(exchange);
    } else {
        exchange->reading.mode = AW_ERROR_PAGE;
    }
    return 0;
}

/* What the body will come to before decoding, or 0 if that is not declared. */
static size_t declared_size(const aw_exchange *exchange) {
    if (exchange->reading.range_size)
        return exchange->response->size + exchange->reading.range_size;
    return aw_request_method_is(&exchange->request, "HEAD") ? 0 : exchange->reading.framing.length;
}

/* Compression can make a body a little larger, and padding is no reason to read for ever. */
static bool is_too_large(const aw_reading *reading, size_t encoded_size) {
    if (reading->compressed)
        return encoded_size > 4096 && encoded_size / 2 > reading->max_size;
    return encoded_size > reading->max_size;
}

int aw_body_begin(aw_exchange *exchange) {
    const aw_request *request = &exchange->request;
    aw_reading *reading = &exchange->reading;
    int error = choose_mode(exchange);
    if (error || reading->mode == AW_DISCARD)
        return error;
    size_t declared = declared_size(exchange);
    reading->max_size = request->max_size ? request->max_size : exchange->client->options.max_size;
    if (!reading->max_size)
        reading->max_size = request->sink || request->stream ? MAX(declared, DEFAULT_MAX_STREAMED)
                                                             : DEFAULT_MAX_KEPT;
    error = aw_encoding_add_decoders(exchange);
    reading->compressed = reading->decoder != NULL;
    if (reading->mode == AW_ERROR_PAGE)
        reading->max_size = MIN(reading->max_size, MAX_ERROR_PAGE);
    else if (!error && is_too_large(reading, declared))
        error = -EFBIG;
    if (!error && reading->mode == AW_STREAM && !reading->decoder)
        error = decoder_push(&reading->decoder, CODING_IDENTITY);
    if (!error && reading->mode == AW_STREAM)
        aw_wake_all(&exchange->waiter, 0);
    return error ? fail(exchange, error) : 0;
}

/* Hands decoded bytes to the sink or the response. */
static int deliver(aw_exchange *exchange, const void *data, size_t size) {
    const aw_request *request = &exchange->request;
    aw_response *response = exchange->response;
    if (size > exchange->reading.max_size - response->size)
        return fail(exchange, -EFBIG);
    int result = request->sink ? request->sink(request->sink_arg, data, size)
                               : aw_response_keep(response, data, size);
    response->size += result < 0 ? 0 : size;
    return obey(exchange, result);
}

int aw_body_step(aw_exchange *exchange, void *buffer, size_t capacity, size_t *size) {
    aw_reading *reading = &exchange->reading;
    int result = decoder_step(reading->decoder, !exchange->running, buffer, capacity, size);
    if (result > 0 && *size > reading->max_size - exchange->response->size)
        result = -EFBIG;
    if (result == 0 && exchange->transfer.paused) {
        aw_timeouts_note_progress(exchange, INFINITY);
        aw_curl_unpause(exchange->client->driver, &exchange->transfer);
    }
    if (result >= 0)
        return result;
    *size = 0;
    return fail(exchange, result);
}

static void decode_next_turn(void *arg) {
    aw_exchange *exchange = arg;
    exchange->reading.steps = 0;
    aw_body_decode(exchange);
}

/* Decodes what is queued, or as much as is fair for one turn of the loop. */
void aw_body_decode(aw_exchange *exchange) {
    aw_reading *reading = &exchange->reading;
    aw_response *response = exchange->response;
    while (reading->decoder && !response->error &&
           (reading->mode == AW_BODY || reading->mode == AW_ERROR_PAGE)) {
        if (reading->steps == STEPS_PER_TURN) {
            aw_loop *loop = exchange->client->loop;
            if (aw_timer_start(loop, &exchange->decode_timer, 0, decode_next_turn, exchange) == 0)
                return;
            aw_response_fail_errno(response, -ENOMEM);
            break;
        }
        char decoded[65536];
        size_t size;
        if (aw_body_step(exchange, decoded, sizeof decoded, &size) <= 0)
            break;
        reading->steps++;
        if (size > 0)
            deliver(exchange, decoded, size);
    }
    if (exchange->running &&
        (response->error || (exchange->transfer.paused && reading->mode == AW_DISCARD)))
        aw_curl_cancel(exchange->client->driver, &exchange->transfer);
    exchange->finished = !exchange->running;
    if (exchange->finished || reading->mode == AW_STREAM)
        aw_wake_all(&exchange->waiter, 0);
}

size_t aw_body_receive(char *data, size_t one, size_t size, void *arg) {
    (void)one;
    aw_exchange *exchange = arg;
    aw_reading *reading = &exchange->reading;
    if (size == 0 || exchange->response->error || reading->mode == AW_HEAD)
        return 0;
    if (reading->mode == AW_DISCARD) {
        if (exchange->response->status / 100 != 2 && exchange->request.sink)
            exchange->response->size += size;
        return (reading->received += size) > reading->max_size ? 0 : size;
    }
    struct buffer *queue = reading->decoder ? decoder_input(reading->decoder) : NULL;
    if (queue && queue->end - queue->start >= MAX_QUEUED) {
        aw_curl_pause(exchange->client->driver, &exchange->transfer);
        return CURL_WRITEFUNC_PAUSE;
    }
    reading->received += size;
    aw_timeouts_note_progress(exchange, (double)size);
    if (!queue)
        deliver(exchange, data, size);
    else if (reading->compressed && is_too_large(reading, reading->received))
        fail(exchange, -EFBIG);
    else if (buffer_add(queue, data, size))
        fail(exchange, -ENOMEM);
    else
        aw_body_decode(exchange);
    return exchange->response->error ? 0 : size;
}

void aw_body_end(aw_exchange *exchange) {
    aw_timer_stop(exchange->client->loop, &exchange->decode_timer);
    decoder_destroy(exchange->reading.decoder);
    exchange->reading.decoder = NULL;
}

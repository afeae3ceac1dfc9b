/* A reply, from libcurl's side: the callbacks that read its headers, on the loop's stack, and the
 * verdict on the whole. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "http_exchange.h"

enum { MAX_HEAD_SIZE = 300 * 1024 }; /* as newer libcurls have it */

bool aw_status_is_redirect(int status) {
    return (status >= 301 && status <= 303) || status == 307 || status == 308;
}

/* Whole seconds or a date (RFC 9110, 10.2.3). As a double, no number is too large. */
static double parse_retry_after(const char *value) {
    if (value[0] && value[strspn(value, "0123456789")] == '\0')
        return strtod(value, NULL);
    time_t when = curl_getdate(value, NULL);
    return when < 0 ? -1 : fmax(0, difftime(when, time(NULL)));
}

/* Every length in the list must be *length, or the first if that is -1 (RFC 9110, 8.6). */
static bool lengths_agree(const char *list, long long *length) {
    for (char *end; *list; list = end + strspn(end, ", \t")) {
        long long next = strtoll(list, &end, 10);
        if (end == list || (*length >= 0 && next != *length))
            return false;
        *length = next;
    }
    return true;
}

/* One pass over the headers, for those that every reply is checked for. */
static int read_headers(aw_exchange *exchange) {
    aw_response *response = exchange->response;
    long long length = -1;
    for (const char *line = response->headers, *value; *line; line += strlen(line) + 1) {
        if (!strchr("CcRrSsTt", line[0]))
            continue;
        if ((value = aw_header_value(line, "Content-Type"))) {
            size_t size = strnlen(value, sizeof response->content_type - 1);
            *(char *)mempcpy(response->content_type, value, size) = '\0';
        } else if ((value = aw_header_value(line, "Content-Length"))) {
            if (!lengths_agree(value, &length))
                return aw_response_fail(response, -EPROTO,
                                        "the reply has conflicting Content-Length headers");
        } else if (aw_header_value(line, "Set-Cookie")) {
            exchange->client->new_cookies++;
        } else if ((value = aw_header_value(line, "Retry-After"))) {
            response->retry_after = parse_retry_after(value);
        } else if ((value = aw_header_value(line, "Transfer-Encoding"))) {
            if (response->status / 100 == 2 && strcasecmp(value, "chunked") != 0 &&
                strcasecmp(value, "identity") != 0)
                return aw_response_fail(response, -EBADMSG,
                                        "the body has a Transfer-Encoding other than chunked");
        }
    }
    return 0;
}

/* If-Range takes a strong ETag, or a date where there is no ETag (RFC 9110, 13.1.5). */
const char *aw_reply_validator(const aw_response *response) {
    const char *tag = aw_response_header(response, "ETag");
    const char *validator = tag ? tag : aw_response_header(response, "Last-Modified");
    return validator && validator[0] && strncmp(validator, "W/", 2) != 0 ? validator : NULL;
}

/* The size of a 206 reply's range if it runs from `first` to the end of the body; otherwise 0. */
static size_t size_of_rest(const aw_response *response, size_t first) {
    const char *range = aw_response_header(response, "Content-Range");
    char *end;
    if (!range || strncasecmp(range, "bytes ", 6) != 0 || strtoull(range + 6, &end, 10) != first ||
        *end != '-')
        return 0;
    size_t last = strtoull(end + 1, &end, 10);
    bool to_the_end = *end == '/' && last >= first && strtoull(end + 1, NULL, 10) == last + 1;
    return to_the_end ? last + 1 - first : 0;
}

/* Makes the response the earlier one, going on from where that broke off, if this is its rest. */
static int resume(aw_exchange *exchange) {
    const aw_response *earlier = exchange->request.resume;
    aw_response *response = exchange->response;
    bool in_memory = !exchange->request.sink && !exchange->request.stream;
    if (response->status == 200 && in_memory)
        return 0;
    const char *validator = aw_reply_validator(response);
    const char *length = aw_response_header(earlier, "Content-Length");
    size_t rest = response->status == 206 ? size_of_rest(response, earlier->size) : 0;
    if (!rest || aw_response_header(response, "Content-Encoding") ||
        (length && strtoull(length, NULL, 10) != earlier->size + rest) ||
        (validator && strcmp(validator, aw_reply_validator(earlier)) != 0))
        return aw_response_fail(response, -ESTALE, "the server cannot continue the body");
    if (in_memory && aw_response_keep(response, earlier->body, earlier->size))
        return aw_response_fail_errno(response, -ENOMEM);
    exchange->reading.range_size = rest;
    response->status = 200;
    response->size = earlier->size;
    memcpy(response->content_type, earlier->content_type, sizeof response->content_type);
    return aw_response_set_headers(response, earlier->headers);
}

static int check_range(aw_exchange *exchange) {
    aw_response *response = exchange->response;
    if (exchange->request.resume && (response->status / 100 == 2 || response->status == 416))
        return resume(exchange);
    if (response->status != 206 || aw_request_header(&exchange->request, "Range"))
        return 0;
    exchange->reading.range_size = size_of_rest(response, 0); /* the whole body is no part */
    if (exchange->reading.range_size)
        return 0;
    return aw_response_fail(response, -EPROTO, "status 206: part of the body, unasked");
}

static int end_head(aw_exchange *exchange) {
    aw_response *response = exchange->response;
    long status = 0;
    long version = 0;
    curl_easy_getinfo(exchange->transfer.easy, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(exchange->transfer.easy, CURLINFO_HTTP_VERSION, &version);
    if (status < 200) /* an interim reply: the real one follows */
        return 0;
    response->status = (int)status;
    response->version = version < CURL_HTTP_VERSION_2_0 ? 1 : 2;
    aw_exchange_note_progress(exchange, INFINITY);
    response->answered = exchange->progress_at;
    if (buffer_add(&exchange->head, "", 1))
        return aw_response_fail_errno(response, -ENOMEM);
    if (aw_response_set_headers(response, exchange->head.data) || read_headers(exchange) ||
        check_range(exchange))
        return response->error;
    return aw_body_begin(exchange);
}

static bool is_space(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* A line that starts with a space continues the one before (RFC 9112, 5.2). */
static int add_header(struct buffer *head, const char *line, size_t size) {
    bool folded = is_space(line[0]) && head->end > 0;
    size = strnlen(line, size);
    while (size > 0 && is_space(line[size - 1]))
        size--;
    for (; size > 0 && is_space(line[0]); size--)
        line++;
    if (size == 0)
        return 0;
    if (folded)
        head->data[head->end - 1] = ' ';
    int error = buffer_add(head, line, size + 1); /* with the line break, to be overwritten */
    if (!error)
        head->data[head->end - 1] = '\0';
    return error;
}

static size_t on_header(char *line, size_t one, size_t size, void *arg) {
    (void)one;
    aw_exchange *exchange = arg;
    if (size == 0 || line[size - 1] != '\n')
        return size; /* what was left when the connection closed */
    if (size > 5 && memcmp(line, "HTTP/", 5) == 0) {
        exchange->head.end = 0;
        return size;
    }
    if (exchange->reading.mode != AW_HEAD)
        return size; /* a trailer */
    if (line[0] == '\r' || line[0] == '\n')
        return end_head(exchange) ? 0 : size;
    if (exchange->head.end > MAX_HEAD_SIZE)
        aw_response_fail(exchange->response, -EPROTO, "the reply's headers are too large");
    else if (add_header(&exchange->head, line, size))
        aw_response_fail_errno(exchange->response, -ENOMEM);
    return exchange->response->error ? 0 : size;
}

static bool read_after(const char *line, const char *words, unsigned long *number) {
    const char *found = strstr(line, words);
    if (found)
        *number = strtoul(found + strlen(words), NULL, 10);
    return found != NULL;
}

/* Only libcurl's log tells that an HTTP/2 server refused a stream, as it does those beyond the last
 * of a GOAWAY. Mostly libcurl then resends; 7.88 fails if that was the connection's only stream. */
static int on_log(CURL *easy, curl_infotype type, char *text, size_t size, void *arg) {
    (void)easy;
    aw_reading *reading = &((aw_exchange *)arg)->reading;
    char line[64] = "";
    unsigned long last;
    if (type == CURLINFO_TEXT)
        memcpy(line, text, size < sizeof line ? size : sizeof line - 1);
    if (strncmp(line, "Using Stream ID: ", 17) == 0)
        read_after(line, ": ", &reading->stream_id);
    if (strncmp(line, "REFUSED_STREAM", 14) == 0 ||
        (strstr(line, "ived GOAWAY, ") && read_after(line, "last_stream=", &last) &&
         reading->stream_id > last))
        reading->stream_refused = true;
    return 0;
}

void aw_reply_watch_refusals(aw_exchange *exchange, bool watch) {
    if (watch == exchange->watches_refusals)
        return;
    exchange->watches_refusals = watch;
    curl_easy_setopt(exchange->transfer.easy, CURLOPT_DEBUGFUNCTION, watch ? on_log : NULL);
    curl_easy_setopt(exchange->transfer.easy, CURLOPT_DEBUGDATA, exchange);
    curl_easy_setopt(exchange->transfer.easy, CURLOPT_VERBOSE, (long)watch);
}

/* libcurl sends a request again by itself. After a reply that asks for that (401, or 417 to its
 * "Expect: 100-continue"), the next reply is the one that counts. After a reused connection closed
 * with no reply, the server may have acted all the same, so only an idempotent request may go. */
static int allow_resending(aw_exchange *exchange) {
    aw_response *response = exchange->response;
    if (response->status / 100 == 2)
        return aw_response_fail(response, -ECONNRESET, "the server reset the stream");
    if (!response->status && !exchange->reading.stream_refused &&
        !aw_request_is_idempotent(&exchange->request))
        return aw_response_fail(response, -ECONNRESET,
                                "the connection closed before a reply; the request may have "
                                "taken effect, so it was not sent again");
    if (!response->status) { /* if this connection is stale too, try no third */
        curl_easy_setopt(exchange->transfer.easy, CURLOPT_FRESH_CONNECT, 1L);
        exchange->resent = true;
    }
    aw_body_end(exchange);
    aw_reply_begin(exchange);
    return 0;
}

/* libcurl has a connection, and is about to send the request on it. */
static int on_sending(void *arg, char *address, char *own_address, int port, int own_port) {
    (void)address, (void)own_address, (void)port, (void)own_port;
    aw_exchange *exchange = arg;
    aw_multiplex_connected(exchange->transfer.slot);
    if (!isnan(exchange->response->sent) && allow_resending(exchange))
        return CURL_PREREQFUNC_ABORT;
    curl_off_t connected = 0;
    curl_off_t secured = 0;
    curl_easy_getinfo(exchange->transfer.easy, CURLINFO_CONNECT_TIME_T, &connected);
    curl_easy_getinfo(exchange->transfer.easy, CURLINFO_APPCONNECT_TIME_T, &secured);
    double handshake = fmax(0, (double)(secured - connected) / 1e6);
    aw_response *response = exchange->response;
    response->sent = aw_loop_now(exchange->client->loop);
    response->connected = fmax(response->started, response->sent - handshake);
    return CURL_PREREQFUNC_OK;
}

void aw_reply_attach(aw_exchange *exchange) {
    CURL *easy = exchange->transfer.easy;
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, exchange->curl_error);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, 65536L); /* a quarter of the system calls */
    curl_easy_setopt(easy, CURLOPT_HTTP_CONTENT_DECODING, 0L);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_sending);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, aw_body_receive);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, exchange);
}

void aw_reply_begin(aw_exchange *exchange) {
    exchange->reading = (aw_reading){0};
    exchange->head.end = 0;
    exchange->curl_error[0] = '\0';
    aw_response_forget_reply(exchange->response);
}

static bool is_resumable(const aw_exchange *exchange) {
    const aw_response *response = exchange->response;
    const char *ranges = aw_response_header(response, "Accept-Ranges");
    return (response->error == -ECONNRESET || response->error == -ETIMEDOUT) &&
           response->status == 200 && response->size > 0 && aw_reply_validator(response) &&
           !aw_response_header(response, "Content-Encoding") &&
           !(ranges && strcasecmp(ranges, "none") == 0) &&
           strcmp(aw_request_method(&exchange->request), "GET") == 0 &&
           !aw_request_header(&exchange->request, "Range");
}

/* Where the body is not what was asked for, nothing that befalls it changes the status. */
void aw_reply_end(aw_exchange *exchange) {
    const aw_reading *reading = &exchange->reading;
    aw_response *response = exchange->response;
    if (reading->mode == AW_DISCARD || reading->mode == AW_ERROR_PAGE) {
        if (response->status / 100 != 2)
            aw_response_fail(response, -EREMOTEIO, "HTTP status %d", response->status);
    } else if (exchange->code) {
        aw_fail_transfer(exchange);
    } else if (reading->mode == AW_HEAD) {
        aw_response_fail(response, -ECONNRESET,
                         "the connection closed in the middle of the reply's headers");
    } else if (reading->range_size && reading->received != reading->range_size) {
        aw_response_fail(response, reading->received < reading->range_size ? -ECONNRESET : -EPROTO,
                         "the body does not match its Content-Range");
    } else if (reading->decoder && !decoder_is_whole(reading->decoder)) {
        aw_response_fail(response, -EBADMSG, "the compressed body is cut short");
    }
    response->advanced = exchange->request.resume && reading->range_size && reading->received > 0;
    response->resumable = response->error && is_resumable(exchange);
}

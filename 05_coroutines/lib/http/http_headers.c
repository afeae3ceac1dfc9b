/* A response's headers, as libcurl hands them over line by line. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "http_exchange.h"

enum { MAX_HEAD_SIZE = 300 * 1024 }; /* as newer libcurls have it */

void aw_headers_begin(aw_exchange *exchange) {
    aw_body_end(exchange);
    exchange->reading = (aw_reading){0};
    exchange->head.end = 0;
    exchange->curl_error[0] = '\0';
    aw_response_forget_hop(exchange->response);
}

/* Whole seconds or a date (RFC 9110, 10.2.3). As a double, no number is too large. */
static double parse_retry_after(const char *value) {
    if (value[0] && value[strspn(value, "0123456789")] == '\0')
        return strtod(value, NULL);
    time_t when = curl_getdate(value, NULL);
    return when < 0 ? -1 : fmax(0, difftime(when, time(NULL)));
}

/* An error page that cannot be decoded is still that error. */
static int check_framing(aw_exchange *exchange, const char *line) {
    struct framing *framing = &exchange->reading.framing;
    int error = framing_read(framing, line, strlen(line));
    if (!error || (error == -EBADMSG && exchange->response->status / 100 != 2))
        return 0;
    return aw_response_fail(exchange->response, error, "%s", framing->problem);
}

/* One pass over the headers, for those that every response is checked for. */
static int read_headers(aw_exchange *exchange) {
    aw_response *response = exchange->response;
    for (const char *line = response->headers, *value; *line; line += strlen(line) + 1) {
        if (!strchr("CcRrSsTt", line[0]))
            continue;
        if ((value = aw_header_value(line, "Content-Type"))) {
            size_t size = strnlen(value, sizeof response->content_type - 1);
            *(char *)mempcpy(response->content_type, value, size) = '\0';
        } else if (aw_header_value(line, "Set-Cookie")) {
            exchange->reading.cookies++;
        } else if ((value = aw_header_value(line, "Retry-After"))) {
            response->retry_after = parse_retry_after(value);
        } else if (check_framing(exchange, line)) {
            return response->error;
        }
    }
    return check_framing(exchange, "");
}

static int end_head(aw_exchange *exchange) {
    aw_response *response = exchange->response;
    long status = 0;
    long version = 0;
    curl_easy_getinfo(exchange->transfer.easy, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(exchange->transfer.easy, CURLINFO_HTTP_VERSION, &version);
    if (status < 200) /* an interim response: the real one follows */
        return 0;
    response->status = (int)status;
    response->version = version < CURL_HTTP_VERSION_2_0 ? 1 : 2;
    aw_timeouts_note_progress(exchange, INFINITY);
    response->answered = exchange->timeouts.progress_at;
    if (buffer_add(&exchange->head, "", 1))
        return aw_response_fail_errno(response, -ENOMEM);
    if (aw_response_set_headers(response, exchange->head.data) || read_headers(exchange) ||
        aw_range_check(exchange))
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

size_t aw_headers_receive(char *line, size_t one, size_t size, void *arg) {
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
        aw_response_fail(exchange->response, -EPROTO, "the response's headers are too large");
    else if (add_header(&exchange->head, line, size))
        aw_response_fail_errno(exchange->response, -ENOMEM);
    return exchange->response->error ? 0 : size;
}

/* A response's headers, as libcurl hands them over line by line. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "http_exchange.h"
#include "span.h"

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

/* One pass over the headers, for those that every response is checked for. An error page that
 * cannot be decoded is still that error. */
static int read_headers(aw_exchange *exchange) {
    aw_response *response = exchange->response;
    struct framing *framing = &exchange->reading.framing;
    size_t cookies = 0;
    for (const char *line = response->headers, *value;; line += strlen(line) + 1) {
        int error = strchr("CcTt", line[0]) ? framing_read(framing, line, strlen(line)) : 0;
        if (error && (error != -EBADMSG || response->status / 100 == 2))
            return aw_response_fail(response, error, "%s", framing->problem);
        if (!line[0])
            break;
        if ((value = aw_header_value(line, "Content-Type"))) {
            size_t size = strnlen(value, sizeof response->content_type - 1);
            *(char *)mempcpy(response->content_type, value, size) = '\0';
        } else if ((value = aw_header_value(line, "Retry-After"))) {
            response->retry_after = parse_retry_after(value);
        }
        cookies += aw_header_value(line, "Set-Cookie") != NULL;
    }
    aw_cookies_update(&exchange->client->cookies, exchange->jar, exchange->transfer.easy,
                      response->url, cookies, exchange->client->most_busy);
    return 0;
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

/* Takes a line without its LF. One that starts with a space continues the last (RFC 9112, 5.2). */
static int add_header(struct buffer *head, const char *line, size_t size) {
    struct span text = trim((struct span){line, strnlen(line, size - (line[size - 1] == '\r'))});
    if (text.size == 0)
        return 0;
    if (text.data > line && head->end > 0)
        head->data[head->end - 1] = ' ';
    int error = buffer_add(head, text.data, text.size + 1); /* with a byte to be overwritten */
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
    else if (add_header(&exchange->head, line, size - 1))
        aw_response_fail_errno(exchange->response, -ENOMEM);
    return exchange->response->error ? 0 : size;
}

/* Continuing a body that broke off. Two parts are joined only when they are certainly of one file:
 * the same URL, and the same strong validator in both responses. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "http_exchange.h"

/* An ETag that is not weak. Without any, a date that was past when it was sent: the file could
 * still have changed within its own second (RFC 9110, 8.8.2.2 and 13.1.5). */
static const char *strong_validator(const aw_response *response) {
    const char *tag = aw_response_header(response, "ETag");
    if (tag)
        return tag[0] && strncasecmp(tag, "W/", 2) != 0 ? tag : NULL;
    const char *modified = aw_response_header(response, "Last-Modified");
    const char *date = aw_response_header(response, "Date");
    time_t when = modified && date ? curl_getdate(modified, NULL) : -1;
    return when >= 0 && when < curl_getdate(date, NULL) ? modified : NULL;
}

const char *aw_range_validator(const aw_exchange *exchange) {
    const aw_response *earlier = exchange->request.resume;
    bool same_url = earlier && strcmp(earlier->url, exchange->response->url) == 0;
    return same_url ? strong_validator(earlier) : NULL;
}

/* The size of a 206 response's range if it runs from `first` to the end of the body; otherwise 0.
 */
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
    const char *asked = aw_range_validator(exchange), *given = strong_validator(response);
    const char *length = aw_response_header(earlier, "Content-Length");
    size_t rest = response->status == 206 ? size_of_rest(response, earlier->size) : 0;
    if (!rest || !asked || !given || strcmp(asked, given) != 0 ||
        aw_response_header(response, "Content-Encoding") ||
        (length && strtoull(length, NULL, 10) != earlier->size + rest))
        return aw_response_fail(response, -ESTALE, "the server cannot continue the body");
    if (in_memory && aw_response_keep(response, earlier->body, earlier->size))
        return aw_response_fail_errno(response, -ENOMEM);
    exchange->reading.range_size = rest;
    response->status = 200;
    response->size = earlier->size;
    memcpy(response->content_type, earlier->content_type, sizeof response->content_type);
    return aw_response_set_headers(response, earlier->headers);
}

/* The URL has served a 200. So a status that blames the request, and not the moment, may be about
 * its Range header. */
static bool blames_request(int status) {
    return (status / 100 == 4 && status != 408 && status != 429) || status == 501;
}

int aw_range_check(aw_exchange *exchange) {
    aw_response *response = exchange->response;
    if ((exchange->request.resume && response->status / 100 == 2) ||
        (blames_request(response->status) && aw_range_validator(exchange)))
        return resume(exchange);
    if (response->status != 206 || aw_request_header(&exchange->request, "Range"))
        return 0;
    exchange->reading.range_size = size_of_rest(response, 0); /* the whole body is no part */
    if (exchange->reading.range_size)
        return 0;
    return aw_response_fail(response, -EPROTO, UNEXPECTED_PARTIAL_RESPONSE);
}

void aw_range_end(aw_exchange *exchange) {
    const aw_request *request = &exchange->request;
    aw_response *response = exchange->response;
    response->advanced =
        request->resume && exchange->reading.range_size && response->size > request->resume->size;
    if (response->error != -ECONNRESET && response->error != -ETIMEDOUT)
        return;
    const char *ranges = aw_response_header(response, "Accept-Ranges");
    response->resumable =
        response->status == 200 && response->size > 0 && strong_validator(response) &&
        !aw_response_header(response, "Content-Encoding") &&
        !(ranges && strcasecmp(ranges, "none") == 0) && aw_request_method_is(request, "GET") &&
        !aw_request_header(request, "Range");
}

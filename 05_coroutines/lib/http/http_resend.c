/* A request that is lost with its connection, before any response. The server may have acted on it
 * all the same, so it goes again only if it is idempotent, or an HTTP/2 server has refused it. */
#include <stdlib.h>
#include <string.h>

#include "http_exchange.h"

/* Only libcurl's log tells that an HTTP/2 server refused a stream, as it does those beyond the last
 * of a GOAWAY. Mostly libcurl then resends; 7.88 fails if that was the connection's only stream. */
static int on_log(CURL *easy, curl_infotype type, char *text, size_t size, void *arg) {
    (void)easy;
    aw_reading *reading = &((aw_exchange *)arg)->reading;
    char line[64] = "";
    if (type == CURLINFO_TEXT)
        memcpy(line, text, size < sizeof line ? size : sizeof line - 1);
    const char *last = strstr(line, "ived GOAWAY, ") ? strstr(line, "last_stream=") : NULL;
    if (strncmp(line, "Using Stream ID: ", 17) == 0)
        reading->stream_id = strtoul(line + 17, NULL, 10);
    reading->stream_refused |= strncmp(line, "REFUSED_STREAM", 14) == 0 ||
                               (last && reading->stream_id > strtoul(last + 12, NULL, 10));
    return 0;
}

void aw_resend_watch(aw_exchange *exchange, bool watch) {
    if (watch == exchange->watches_refusals)
        return;
    exchange->watches_refusals = watch;
    curl_easy_setopt(exchange->transfer.easy, CURLOPT_DEBUGFUNCTION, watch ? on_log : NULL);
    curl_easy_setopt(exchange->transfer.easy, CURLOPT_DEBUGDATA, exchange);
    curl_easy_setopt(exchange->transfer.easy, CURLOPT_VERBOSE, (long)watch);
}

/* libcurl also sends again after a response that asks for that (401, or 417 to its "Expect:
 * 100-continue"). Then the next response is the one that counts. */
int aw_resend_allow(aw_exchange *exchange) {
    aw_response *response = exchange->response;
    if (response->status / 100 == 2)
        return aw_response_fail(response, -ECONNRESET, "the server reset the stream");
    if (!response->status && !exchange->reading.stream_refused &&
        !aw_request_is_idempotent(&exchange->request))
        return aw_response_fail(response, -ECONNRESET,
                                "the connection closed before a response; the request may have "
                                "taken effect, so it was not sent again");
    if (!response->status) { /* if this connection is stale too, try no third */
        curl_easy_setopt(exchange->transfer.easy, CURLOPT_FRESH_CONNECT, 1L);
        exchange->single_use = true; /* older libcurls refuse the sixth resend in a handle's life */
    }
    aw_headers_begin(exchange);
    return 0;
}

/* libcurl does not resend when its own HTTP/2 layer gives up on a reused connection. nghttp2 does
 * that after too many frames for streams that we have cancelled, at the next request's cost. */
bool aw_resend_is_due(const aw_exchange *exchange) {
    if (exchange->response->error || exchange->response->status)
        return false;
    long new_connections = 0;
    curl_easy_getinfo(exchange->transfer.easy, CURLINFO_NUM_CONNECTS, &new_connections);
    return exchange->reading.stream_refused ||
           (exchange->code == CURLE_HTTP2 && new_connections == 0 &&
            aw_request_is_idempotent(&exchange->request));
}

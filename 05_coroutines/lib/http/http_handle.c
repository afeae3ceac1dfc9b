/* What libcurl is told about one hop. A handle keeps its options, so each is put back by the next
 * hop that does without it, and a plain GET after a plain GET sets next to nothing. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "http_exchange.h"
#include "http_url.h"

enum { MAX_MERGED_COOKIE = 4096 }; /* libcurl drops what would make its own header too long */

const char *aw_request_method(const aw_request *request) {
    if (request->method)
        return request->method;
    return request->body ? "POST" : "GET";
}

bool aw_request_is_idempotent(const aw_request *request) {
    static const char *const methods[] = {"GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE"};
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++)
        if (strcmp(aw_request_method(request), methods[i]) == 0)
            return true;
    return false;
}

const char *aw_request_header(const aw_request *request, const char *name) {
    const char *value = NULL;
    for (size_t i = 0; !value && request->headers && request->headers[i]; i++)
        value = aw_header_value(request->headers[i], name);
    return value;
}

static CURLcode set_method(CURL *easy, const aw_request *request) {
    const char *method = aw_request_method(request);
    const char *implied = "GET";
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, NULL);
    curl_easy_setopt(easy, CURLOPT_HTTPGET, 1L);
    if (strcmp(method, "HEAD") == 0) {
        implied = "HEAD";
        curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
    } else if (request->body || strcmp(method, "POST") == 0 || strcmp(method, "PUT") == 0) {
        implied = "POST";
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_size);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->body ? request->body : "");
    }
    return curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, strcmp(method, implied) ? method : NULL);
}

/* Writes the Range and If-Range lines that continue an earlier response, one after the other. */
static int write_range(struct buffer *lines, const aw_response *earlier) {
    char range[64];
    size_t size = snprintf(range, sizeof range, "Range: bytes=%zu-%cIf-Range: ", earlier->size, 0);
    const char *validator = aw_reply_validator(earlier);
    lines->end = 0;
    int error = buffer_add(lines, range, size);
    return error ? error : buffer_add(lines, validator, strlen(validator) + 1);
}

/* libcurl only reads the list, so its nodes can be ours and need no copies of the strings. The
 * caller's Cookie header goes another way, to make one header with the cookies that libcurl has. */
static CURLcode set_headers(aw_exchange *exchange, const aw_hop *hop) {
    const aw_request *request = &hop->request;
    size_t count = 0;
    while (request->headers && request->headers[count])
        count++;
    if (count + 2 > exchange->header_capacity) {
        struct curl_slist *nodes = reallocarray(exchange->headers, count + 2, sizeof *nodes);
        if (!nodes)
            return CURLE_OUT_OF_MEMORY;
        exchange->headers = nodes;
        exchange->header_capacity = count + 2;
    }
    struct curl_slist *list = NULL;
    if (request->resume) {
        if (write_range(&exchange->range, request->resume))
            return CURLE_OUT_OF_MEMORY;
        char *range = exchange->range.data;
        list = &exchange->headers[count];
        list[0] = (struct curl_slist){range, &list[1]};
        list[1] = (struct curl_slist){range + strlen(range) + 1, NULL};
    }
    const char *cookie = aw_request_header(request, "Cookie");
    cookie = cookie && cookie[0] && strlen(cookie) < MAX_MERGED_COOKIE ? cookie : NULL;
    while (count-- > 0) {
        const char *line = request->headers[count];
        if ((hop->body_dropped && strncasecmp(line, "Content-", 8) == 0) ||
            (cookie && aw_header_value(line, "Cookie") == cookie))
            continue;
        exchange->headers[count] = (struct curl_slist){(char *)line, list};
        list = &exchange->headers[count];
    }
    curl_easy_setopt(exchange->transfer.easy, CURLOPT_HTTPHEADER, list);
    return curl_easy_setopt(exchange->transfer.easy, CURLOPT_COOKIE, cookie);
}

static CURLcode set_login(aw_exchange *exchange, const aw_hop *hop, const char *url) {
    CURL *easy = exchange->transfer.easy;
    bool given = hop->login_url && aw_link_shares_credentials(hop->login_url, url);
    if (exchange->client->netrc_hosts)
        curl_easy_setopt(easy, CURLOPT_NETRC,
                         (long)(!given && aw_netrc_names(exchange->client, url)
                                    ? CURL_NETRC_OPTIONAL
                                    : CURL_NETRC_IGNORED));
    if (!given && !exchange->has_login)
        return CURLE_OK;
    exchange->has_login = given;
    return aw_login_set(easy, given ? hop->login_url : NULL);
}

CURLcode aw_hop_set_options(aw_exchange *exchange, const aw_hop *hop) {
    const aw_request *request = &hop->request;
    const char *url = exchange->response->url;
    CURL *easy = exchange->transfer.easy;
    bool https = aw_link_is_https(url);
    bool plain = !request->headers && !request->body && !request->method && !request->resume;
    if (!plain || exchange->customised) {
        exchange->customised = true;
        if (set_method(easy, request) || set_headers(exchange, hop))
            return CURLE_OUT_OF_MEMORY;
        exchange->customised = !plain;
    }
    if (!exchange->client->options.no_cookies)
        aw_cookies_note_use(exchange->client, url);
    aw_reply_watch_refusals(exchange, https && !aw_request_is_idempotent(request));
    if (exchange->transfer.may_multiplex && !https)
        curl_easy_setopt(easy, CURLOPT_PIPEWAIT, 0L);
    exchange->transfer.may_multiplex = https;
    CURLcode code = set_login(exchange, hop, url);
    if (code || !exchange->client->proxies)
        return code;
    return curl_easy_setopt(easy, CURLOPT_NOPROXY, aw_link_may_use_proxy(url) ? NULL : "*");
}

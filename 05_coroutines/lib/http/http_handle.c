/* An exchange's easy handle: what is set up once, and what libcurl is told about each hop. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "certificates.h"
#include "http_exchange.h"
#include "url.h"

enum {
    RECEIVE_SIZE = 65536,    /* a quarter of the system calls of libcurl's default */
    RECEIVE_BUDGET = 524288, /* the first few handles, which lone downloads use, share this */
    MAX_LARGE_BUFFERS = 128, /* later handles keep the default, to save memory */
    MAX_MERGED_COOKIE = 4096 /* libcurl drops what would make its own header too long */
};

/* libcurl has a connection, and is about to send the request on it. */
static int on_sending(void *arg, char *address, char *own_address, int port, int own_port) {
    (void)address, (void)own_address, (void)port, (void)own_port;
    aw_exchange *exchange = arg;
    aw_curl_connected(exchange->client->driver, &exchange->transfer);
    if (!isnan(exchange->response->sent) && aw_resend_allow(exchange))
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

static CURLcode use_jar(aw_exchange *exchange, aw_jar *jar) {
    bool same = exchange->jar == jar;
    exchange->jar = jar;
    return same ? CURLE_OK : curl_easy_setopt(exchange->transfer.easy, CURLOPT_SHARE, jar->share);
}

static bool has_body(const aw_request *request) {
    return request->body || aw_request_method_is(request, "POST") ||
           aw_request_method_is(request, "PUT") || aw_request_method_is(request, "PATCH");
}

/* `configure` may have supplied the body that a request lacks, as a form. */
static bool uses_configured_body(const aw_http *client, const aw_request *request) {
    return client->options.configure && !request->body && has_body(request);
}

bool aw_handle_fits(const aw_exchange *exchange, const aw_request *request) {
    return !exchange->body_replaced || !uses_configured_body(exchange->client, request);
}

int aw_handle_open(aw_exchange *exchange, const aw_hop *hop) {
    const aw_http *client = exchange->client;
    const aw_http_options *options = &client->options;
    CURL *easy = exchange->transfer.easy = curl_easy_init();
    if (!easy || certificates_choose(easy, options->cacert) || use_jar(exchange, hop->jar) ||
        curl_easy_setopt(easy, CURLOPT_USERAGENT, options->user_agent) ||
        curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "gzip") ||
        curl_easy_setopt(easy, CURLOPT_PROXY, client->proxies ? NULL : ""))
        return -ENOMEM;
    if (!options->no_cookies)
        curl_easy_setopt(easy, CURLOPT_COOKIEFILE, ""); /* turns cookies on, and reads no file */
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, "");
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, exchange->curl_error);
    if (client->busy < MAX_LARGE_BUFFERS)
        curl_easy_setopt(easy, CURLOPT_BUFFERSIZE,
                         (long)MAX(RECEIVE_BUDGET / (client->busy + 1), RECEIVE_SIZE));
    curl_easy_setopt(easy, CURLOPT_HTTP_CONTENT_DECODING, 0L);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_sending);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, aw_headers_receive);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, aw_body_receive);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, exchange);
    return options->configure ? options->configure(options->configure_arg, easy) : 0;
}

static CURLcode set_method(aw_exchange *exchange) {
    const aw_request *request = &exchange->request;
    CURL *easy = exchange->transfer.easy;
    bool head = aw_request_method_is(request, "HEAD"), post = !head && has_body(request);
    if (!uses_configured_body(exchange->client, request)) {
        exchange->body_replaced = true;
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_size);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->body ? request->body : "");
        if (!post)
            curl_easy_setopt(easy, CURLOPT_HTTPGET, 1L);
        curl_easy_setopt(easy, CURLOPT_NOBODY, (long)head);
    }
    return curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
}

static int add_header(aw_exchange *exchange, const char *line) {
    struct curl_slist *longer = curl_slist_append(exchange->headers, line);
    exchange->headers = longer ? longer : exchange->headers;
    return longer ? 0 : -ENOMEM;
}

static int add_range(aw_exchange *exchange, const char *validator) {
    char range[64], *condition;
    snprintf(range, sizeof range, "Range: bytes=%zu-", exchange->request.resume->size);
    if (add_header(exchange, range) || asprintf(&condition, "If-Range: %s", validator) < 0)
        return -ENOMEM;
    int error = add_header(exchange, condition);
    free(condition);
    return error;
}

/* The caller's Cookie header goes another way, to make one header with the jar's cookies. */
static int set_headers(aw_exchange *exchange, const aw_hop *hop) {
    const char *cookie = aw_request_header(&hop->request, "Cookie");
    cookie = cookie && cookie[0] && strlen(cookie) < MAX_MERGED_COOKIE ? cookie : NULL;
    const char *validator = aw_range_validator(exchange);
    curl_slist_free_all(exchange->headers);
    exchange->headers = NULL;
    int error = validator ? add_range(exchange, validator) : 0;
    for (const char *const *line = hop->request.headers; !error && line && *line; line++)
        if (!(hop->body_dropped && strncasecmp(*line, "Content-", 8) == 0) &&
            !(cookie && aw_header_value(*line, "Cookie") == cookie))
            error = add_header(exchange, *line);
    curl_easy_setopt(exchange->transfer.easy, CURLOPT_HTTPHEADER, exchange->headers);
    return curl_easy_setopt(exchange->transfer.easy, CURLOPT_COOKIE, cookie) ? -ENOMEM : error;
}

/* Those in the URL `given`, if they may go here; or else the host's own. */
static CURLcode set_credentials(aw_exchange *exchange, const char *given) {
    CURL *easy = exchange->transfer.easy;
    const char *url = exchange->response->url;
    if (given && url_shares_credentials(given, url)) {
        exchange->has_credentials = true;
        const char *user = strchr(given, '/') + 2;
        int size;
        char *both = curl_easy_unescape(easy, user, (int)(url_host(given) - user), &size);
        if (!both)
            return CURLE_OUT_OF_MEMORY;
        both[size - 1] = '\0'; /* the @ */
        CURLcode code = curl_easy_setopt(easy, CURLOPT_USERPWD, both);
        curl_free(both);
        return code;
    }
    aw_netrc_entry entry = aw_netrc_find(&exchange->client->netrc, url);
    if (!entry.machine && !exchange->has_credentials) /* leaves any that `configure` has set */
        return CURLE_OK;
    exchange->has_credentials = true;
    CURLcode code = curl_easy_setopt(easy, CURLOPT_USERNAME, entry.login);
    return code ? code : curl_easy_setopt(easy, CURLOPT_PASSWORD, entry.password);
}

/* libcurl would respell a target: some drop an empty query, and some change escapes. Only an HTTP
 * proxy needs it in another form, and `configure` may have named one. */
static CURLcode set_route(const aw_http *client, CURL *easy, const char *url) {
    bool direct = !client->proxies || url_is_loopback(url);
    if (client->proxies && curl_easy_setopt(easy, CURLOPT_NOPROXY, direct ? "*" : NULL))
        return CURLE_OUT_OF_MEMORY;
    const char *target = direct || url_is_https(url) ? url_path(url) : NULL;
    return client->options.configure ? 0 : curl_easy_setopt(easy, CURLOPT_REQUEST_TARGET, target);
}

/* A handle keeps its options, so each is put back by the next hop that does without it. */
int aw_handle_prepare(aw_exchange *exchange, const aw_hop *hop) {
    const char *url = exchange->response->url;
    CURL *easy = exchange->transfer.easy;
    exchange->transfer.may_multiplex = url_is_https(url);
    aw_resend_watch(exchange, url_is_https(url) && !aw_request_is_idempotent(&hop->request));
    bool failed = set_method(exchange) || set_headers(exchange, hop) ||
                  use_jar(exchange, hop->jar) || set_credentials(exchange, hop->credentials_url) ||
                  set_route(exchange->client, easy, url);
    return failed ? -ENOMEM : 0;
}

/* A request, from the calling task's side: check it, send it, follow redirects.
 *
 * We follow redirects ourselves, because libcurl would take the caller's headers along to any
 * host, and would keep the next hop in a shard that has no connection for it. Every URL is resolved
 * first, so the one that hooks and responses show is the one that is sent. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "http_exchange.h"
#include "span.h"
#include "url.h"

/* Each of the next two returns what is wrong, or NULL. */
static const char *check_url(const char *url) {
    if (strncasecmp(url, "http://", 7) != 0 && strncasecmp(url, "https://", 8) != 0)
        return "it does not start with http:// or https://";
    return strpbrk(url, "\t\r\n") ? "it holds a control character" : NULL;
}

static const char *check_fields(const aw_request *request) {
    const char *method = request->method;
    if (method && (!method[0] || method[token_length(method)]))
        return "the method is not a single word";
    if (isnan(request->timeout) || request->timeout < 0)
        return "the timeout is not a positive number";
    if (request->stream && request->sink)
        return "both a stream and a sink";
    if (request->resume && !(request->resume->resumable && request->resume->headers))
        return "the earlier response cannot be continued";
    if (!request->body && request->body_size > 0)
        return "a body_size with no body";
    if (request->body && request->body_size == 0 && *(const char *)request->body)
        return "a body with no body_size";
    return NULL;
}

static int check_request(const aw_request *request, aw_response *response) {
    const char *problem = check_fields(request);
    if (problem)
        return aw_response_fail(response, -EINVAL, "%s", problem);
    for (size_t i = 0; request->headers && request->headers[i]; i++)
        if (!is_header(request->headers[i]))
            return aw_response_fail(response, -EINVAL,
                                    "header %zu is not one line of the form 'Name: value'", i + 1);
    return 0;
}

/* Where "user:password@" lies in any text that is meant as a URL. Returns its length. */
static size_t find_credentials(char *url, char **start) {
    char *slash = url + strcspn(url, "/?#@");
    *start = slash[0] == '/' ? slash + strspn(slash, "/") : url;
    const char *at = memrchr(*start, '@', strcspn(*start, "/?#"));
    return at ? at + 1 - *start : 0;
}

/* Gives *url the resolved URL, or a bad one as it came, with *problem set. Credentials go to the
 * hop instead, so that no response shows them. */
static int resolve(aw_hop *hop, const char *base, const char *reference, char **url,
                   const char **problem) {
    if (!(*url = malloc(url_room(base, reference))))
        return -ENOMEM;
    if ((*problem = url_resolve_into(*url, base, reference)))
        memcpy(*url, reference, strlen(reference) + 1);
    char *credentials;
    size_t size = strchr(*url, '@') ? find_credentials(*url, &credentials) : 0;
    if (size == 0)
        return 0;
    free(hop->credentials_url);
    hop->credentials_url = strdup(*url);
    memmove(credentials, credentials + size, strlen(credentials + size) + 1);
    return hop->credentials_url ? 0 : -ENOMEM;
}

/* Moves the response on to its location, changing the request as a browser would. */
static void redirect(aw_hop *hop, aw_response *response) {
    aw_request *request = &hop->request;
    if (!url_shares_credentials(response->url, response->location))
        request->headers = NULL;
    if ((response->status == 303 && !aw_request_method_is(request, "HEAD")) ||
        (response->status <= 302 && aw_request_method_is(request, "POST"))) {
        request->method = request->body = NULL;
        request->body_size = 0;
        hop->body_dropped = true;
    }
    free(response->own_url);
    response->url = response->own_url = response->location;
    response->location = NULL;
    response->redirects++;
}

/* Requests the response's location if it has one, and otherwise its URL. */
static int send_hop(aw_http *client, aw_hop *hop, aw_response *response) {
    const aw_hooks *hooks = hop->request.hooks;
    const char *url = response->location ? response->location : response->url;
    if (hooks && hooks->before &&
        aw_response_fail_errno(response, hooks->before(hop->request.hooks_arg, url, response)))
        return response->error;
    if (response->location)
        redirect(hop, response);

    double started = response->started;
    response->started = aw_now();
    aw_exchange_run(client, hop, response);
    response->finished = aw_now();
    hop->time_left -= response->finished - response->started;
    if (hooks && hooks->after)
        hooks->after(hop->request.hooks_arg, response);
    if (response->redirects > 0)
        response->started = started;
    return response->error;
}

/* Sets the location of a redirect, and returns whether to go there. */
static bool find_next_hop(aw_http *client, aw_hop *hop, aw_response *response) {
    const char *problem;
    int error = resolve(hop, response->url, aw_response_header(response, "Location"),
                        &response->location, &problem);
    if (!error && hop->request.keep_redirect)
        return false;
    response->error = 0;
    response->cause[0] = '\0';
    if (error)
        aw_response_fail_errno(response, error);
    else if (response->redirects == client->options.max_redirects)
        aw_response_fail(response, -ELOOP, "more than %u redirects", response->redirects);
    else if (problem)
        aw_response_fail(response, -EINVAL, "cannot follow a redirect: %s", problem);
    return !response->error;
}

/* Cookies stay with the credentials that the request has shown, wherever it is sent on to. */
static void follow(aw_http *client, aw_hop *hop, aw_response *response) {
    const char *authorization = aw_request_header(&hop->request, "Authorization");
    while (
        (hop->jar = aw_cookies_find_jar(&client->cookies, hop->credentials_url, authorization))) {
        hop->jar->users++;
        int error = send_hop(client, hop, response);
        hop->jar->users--;
        if (error != -EREMOTEIO || response->location || !aw_response_is_redirect(response) ||
            !find_next_hop(client, hop, response))
            return;
    }
    aw_response_fail_errno(response, -ENOMEM);
}

int aw_http_send(aw_http *client, const aw_request *request, aw_response *response) {
    int cancelled = aw_checkpoint();
    aw_response_begin(response, request);
    aw_hop hop = {.request = *request};
    if (request->timeout == 0)
        hop.request.timeout = client->options.timeout;
    hop.time_left = hop.request.timeout > 0 ? hop.request.timeout : INFINITY;
    const char *given = request->url ? request->url : "", *problem = NULL;
    int error = resolve(&hop, NULL, given, &response->own_url, &problem);
    response->url = response->own_url ? response->own_url : "";
    if (cancelled || error)
        aw_response_fail_errno(response, cancelled ? cancelled : error);
    else if (problem || (problem = check_url(given)))
        aw_response_fail(response, -EINVAL, "bad URL: %s", problem);
    else if (check_request(request, response) == 0)
        follow(client, &hop, response);
    free(hop.credentials_url);
    return response->error;
}

int aw_http_get(aw_http *client, const char *url, aw_response *response) {
    return aw_http_send(client, &(aw_request){.url = url}, response);
}

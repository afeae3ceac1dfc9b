/* A request, from the calling task's side: check it, send it, follow redirects.
 *
 * We follow redirects ourselves, because libcurl would take the caller's headers along to any
 * host, and would keep the next hop in a shard that has no connection for it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "http_exchange.h"
#include "http_url.h"

/* The length of the name that `text` starts with: a token, in the words of RFC 9110. */
static size_t token_length(const char *text) {
    return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                        "!#$%&'*+-.^_`|~");
}

static int check_request(const aw_request *request, aw_response *response) {
    const char *method = request->method;
    if (!request->url)
        return aw_response_fail(response, -EINVAL, "no URL");
    if (method && (!method[0] || method[token_length(method)]))
        return aw_response_fail(response, -EINVAL, "the method is not a single word");
    if (isnan(request->timeout) || request->timeout < 0)
        return aw_response_fail(response, -EINVAL, "the timeout is not a positive number");
    if (request->stream && request->sink)
        return aw_response_fail(response, -EINVAL, "both a stream and a sink");
    if (request->resume && !(request->resume->resumable && request->resume->headers))
        return aw_response_fail(response, -EINVAL, "the earlier response cannot be continued");
    if (!request->body && request->body_size > 0)
        return aw_response_fail(response, -EINVAL, "a body_size with no body");
    for (size_t i = 0; request->headers && request->headers[i]; i++) {
        const char *header = request->headers[i];
        size_t name = token_length(header);
        if (name == 0 || header[name] != ':' || strpbrk(header, "\r\n"))
            return aw_response_fail(response, -EINVAL,
                                    "header %zu is not one line of the form 'Name: value'", i + 1);
    }
    return 0;
}

/* Moves a login out of a URL and into the hop, so that no response shows it. */
static int take_login(aw_hop *hop, char *url) {
    if (!aw_link_has_login(url))
        return 0;
    free(hop->login_url);
    hop->login_url = strdup(url);
    aw_link_remove_login(url);
    return hop->login_url ? 0 : -ENOMEM;
}

static int take_first_login(aw_hop *hop, aw_response *response) {
    if (!response->url || !aw_link_has_login(response->url))
        return 0;
    response->own_url = strdup(response->url);
    response->url = response->own_url ? response->own_url : "";
    return response->own_url ? take_login(hop, response->own_url) : -ENOMEM;
}

static int find_location(aw_hop *hop, aw_response *response) {
    const char *target = aw_response_header(response, "Location");
    if (!target || !target[0])
        return 0;
    response->location = aw_link_of_location(response->url, target);
    return response->location ? take_login(hop, response->location) : -ENOMEM;
}

static void clear_error(aw_response *response) {
    response->error = 0;
    response->cause[0] = '\0';
}

static int check_url(const char *url, aw_response *response) {
    if (aw_link_is_http(url))
        return 0;
    return aw_response_fail(response, -EINVAL, "%s does not start with http:// or https://",
                            response->location ? "the redirect's target" : "the URL");
}

/* Moves the response on to its location, changing the request as a browser would. */
static void redirect(aw_hop *hop, aw_response *response) {
    aw_request *request = &hop->request;
    const char *method = aw_request_method(request);
    if (request->headers && !aw_link_shares_credentials(response->url, response->location))
        request->headers = NULL;
    if ((response->status == 303 && strcmp(method, "HEAD") != 0) ||
        (response->status <= 302 && strcmp(method, "POST") == 0)) {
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
    if (check_url(url, response))
        return response->error;
    int error = hooks && hooks->before ? hooks->before(hop->request.hooks_arg, url, response) : 0;
    if (error && response->cause[0])
        return response->error = error;
    if (error)
        return aw_response_fail_errno(response, error);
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

static void follow(aw_http *client, aw_hop *hop, aw_response *response) {
    while (send_hop(client, hop, response) == -EREMOTEIO && !response->location &&
           aw_status_is_redirect(response->status)) {
        int error = find_location(hop, response);
        if (!error && (!response->location || hop->request.keep_redirect))
            return;
        clear_error(response);
        if (error)
            aw_response_fail_errno(response, error);
        else if (response->redirects == client->options.max_redirects)
            aw_response_fail(response, -ELOOP, "more than %u redirects", response->redirects);
        if (response->error)
            return;
    }
}

int aw_http_send(aw_http *client, const aw_request *request, aw_response *response) {
    int cancelled = aw_checkpoint();
    aw_response_begin(response, request);
    aw_hop hop = {.request = *request};
    if (request->timeout == 0)
        hop.request.timeout = client->options.timeout;
    hop.time_left = hop.request.timeout > 0 ? hop.request.timeout : INFINITY;
    int error = take_first_login(&hop, response);
    if (cancelled || error)
        aw_response_fail_errno(response, cancelled ? cancelled : error);
    else if (check_request(request, response) == 0)
        follow(client, &hop, response);
    free(hop.login_url);
    return response->error;
}

int aw_http_get(aw_http *client, const char *url, aw_response *response) {
    return aw_http_send(client, &(aw_request){.url = url}, response);
}

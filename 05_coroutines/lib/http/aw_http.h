/* HTTP and HTTPS for tasks, on libcurl. Open one client and share it: it holds the connections and
 * the cookies.
 *
 *     aw_response response;
 *     int error = aw_http_get(client, url, &response);
 *     puts(error ? response.cause : response.body);
 *     aw_response_free(&response);
 *
 * A request returns 0 only for a 2xx response with its whole body. Otherwise it returns:
 *
 *     -EREMOTEIO     any other status              -ETIMEDOUT   it stalled, or the timeout passed
 *     -EINVAL        a bad URL, method or header   -ECONNRESET  the connection broke
 *     -ENXIO         no such host                  -EFBIG       the body is over max_size
 *     -EKEYREJECTED  an untrusted certificate      -EBADMSG     the body does not decode
 *     -EPROTO        the peer's TLS or HTTP is bad -ELOOP       too many redirects
 *     -EACCES        the proxy refused
 *
 * or -ECANCELED, -ENOMEM, a callback's error, or the system's (-ECONNREFUSED, -EMFILE). */
#ifndef AW_HTTP_H
#define AW_HTTP_H

#include "aw_task.h"

AW_BEGIN_DECLS

typedef struct aw_http aw_http;
typedef struct aw_response aw_response;

/* A field left 0 or NULL takes its default. The client copies the strings. */
typedef struct {
    double timeout; /* seconds for a request, redirects and body included; none */
    /* Bytes of a body once decoded. 100 MB in memory; for a sink or a stream, 2 GB or the declared
     * length if that is more. */
    size_t max_size;
    unsigned max_redirects; /* 10 */
    size_t connections;     /* kept open for reuse, busy and idle together; up to 256 */
    const char *cacert;     /* a PEM file of the only CA certificates to trust */
    const char *user_agent; /* "libawait/VERSION" */
    /* A request fails after stall_timeout seconds with no data or, unless it is a stream, below
     * min_speed bytes per second. With neither kind of timeout, these are 30 and 1,000. */
    double stall_timeout, min_speed;
    bool no_cookies; /* neither keep nor send those that servers set */
    bool no_netrc;   /* do not take credentials from ~/.netrc */
    /* Sets any other option on each new handle (a CURL *). Returns 0 or a negative errno. */
    int (*configure)(void *arg, void *easy);
    void *configure_arg;
} aw_http_options;

/* The caller owns *client, and closes it inside the same aw_run once its requests have returned.
 * `options` may be NULL. Closing works in a cancelled scope too, and ignores NULL. */
int aw_http_open(const aw_http_options *options, aw_http **client);
void aw_http_close(aw_http *client);

/* From a sink or on_headers: the rest of the body is not needed, and the request has succeeded. */
enum { AW_SKIP_BODY = 1 };

/* Takes the next piece of a body and returns 0, AW_SKIP_BODY, or a negative errno to end the
 * request. It runs on the loop's stack and may not wait. It may read the response's headers. */
typedef int aw_sink_fn(void *arg, const void *data, size_t size);

/* Callbacks around each hop: the request itself, and each redirect that follows. Any may be NULL.
 * One that returns a negative errno ends the request, and may first write the response's cause. */
typedef struct {
    /* Runs in the task before `url` is requested, and may wait; no timeout runs meanwhile. Before a
     * redirect the response is still the 3xx, with its `location` set. */
    int (*before)(void *arg, const char *url, aw_response *response);
    /* Runs like a sink, once the headers of a 2xx have come and before max_size is checked. */
    int (*on_headers)(void *arg, aw_response *response);
    /* Runs in the task after each hop that `before` allowed, however it ended. */
    void (*after)(void *arg, const aw_response *response);
} aw_hooks;

/* Only `url` is required. All of it must last until the call returns, or for a
 * stream until the response is freed. */
typedef struct {
    const char *url;            /* http or https; credentials in it hold throughout its origin */
    const char *method;         /* GET, or POST if there is a body */
    const char *const *headers; /* "Name: value", ending with NULL; never sent to another origin */
    const void *body;
    size_t body_size;   /* 0 only with no body, or with "" */
    double timeout;     /* in place of the client's; INFINITY for none */
    bool keep_redirect; /* do not follow one: fail with -EREMOTEIO and set `location` */
    aw_sink_fn *sink;   /* gets the body of a 2xx, which is then not kept; others are dropped */
    void *sink_arg;
    bool stream;     /* return once the headers of a 2xx have come: see aw_response_read */
    size_t max_size; /* in place of the client's */
    const aw_hooks *hooks;
    void *hooks_arg;
    /* For aw_http_retry: how many attempts came before this one, and a `resumable` response among
     * them to continue. If that cannot be done, a request with a sink fails with -ESTALE. */
    unsigned earlier_attempts;
    const aw_response *resume;
} aw_request;

/* The caller owns a response. Every request fills all of it, after a failure too, without freeing
 * what it held; aw_response_free follows each. Text from the server is not cleaned. */
struct aw_response {
    int error;       /* what the request returned */
    int status;      /* 0 without a response */
    char *body;      /* with a NUL after it; "" if there is none, or a sink. Kept for any status. */
    size_t size;     /* bytes of body, decoded, with a sink too */
    const char *url; /* as last requested: resolved, and without credentials */
    char *location;  /* the absolute target of a redirect that was not followed, or NULL */
    double retry_after; /* seconds that the server asks us to wait; -1 if absent or junk */
    unsigned redirects; /* how many were followed */
    unsigned attempts;  /* 1, or more from aw_http_retry */
    int version;        /* of HTTP: 1 or 2; 0 without a response */
    bool resumable;     /* the body broke off, and a Range request could fetch the rest */
    bool advanced;      /* this attempt continued a body, and added to it */
    /* Times on aw_now's clock. The middle three are of the last hop, and NAN if it never got so
     * far; a reused connection counts as connected at once. */
    double started, connected, sent, answered, finished;
    char content_type[128]; /* "" if absent */
    char cause[256];        /* of the failure, in words; "" after a success */
    /* Private. */
    size_t capacity;
    char *own_url, *headers;
    struct aw_exchange *stream;
};

/* Each waits for the whole response. A request to a loopback address never goes through a proxy;
 * others obey http_proxy, https_proxy and no_proxy. */
int aw_http_get(aw_http *client, const char *url, aw_response *response);
int aw_http_send(aw_http *client, const aw_request *request, aw_response *response);

/* The value of the first header with this name, in either case, or NULL. The response owns it. */
const char *aw_response_header(const aw_response *response, const char *name);

/* The same for a repeated header, counting from 0. A NULL name gives each line, "Name: value". */
const char *aw_response_header_at(const aw_response *response, const char *name, size_t index);

/* Waits for the next decoded bytes of a stream; *received is 0 at the end of the body. The server
 * is held back while nobody reads, and a cancelled read loses nothing. The response stays in place
 * until it is freed. */
int aw_response_read(aw_response *response, void *buffer, size_t capacity, size_t *received);

/* Frees body, url, location and the headers; the rest can still be read. Harmless twice, or on a
 * zeroed one. Ends a stream that is unfinished, which only a task may do. */
void aw_response_free(aw_response *response);

/* Whether sending it twice has the same effect as sending it once (RFC 9110, 9.2.2). */
bool aw_request_is_idempotent(const aw_request *request);

AW_END_DECLS

#endif

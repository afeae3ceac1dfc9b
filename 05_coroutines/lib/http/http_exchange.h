/* What the files of the HTTP client share. In the order that a request meets them:
 *
 *     http_client.c     the options, and the pool of exchanges
 *     http_request.c    checks a request, and follows its redirects
 *     http_hop.c        tells libcurl what to send, with http_login.c and http_cookies.c
 *     http_exchange.c   starts the transfer, times it, and waits
 *     http_reply.c      reads the headers
 *     http_body.c       takes the body to its reader, through http_decoder.c
 *     http_failure.c    puts libcurl's errors in our terms
 *     http_response.c   the caller's response */
#ifndef HTTP_CLIENT_H
#define HTTP_CLIENT_H

#include "aw_http.h"
#include "curl_driver.h"
#include "decoder.h"

enum { AW_SITE_HASHES = 16384 };

struct aw_http {
    aw_loop *loop;
    aw_curl *driver;
    CURLSH *share;           /* cookies and TLS sessions */
    aw_http_options options; /* with strings of our own */
    char *ca_folder;
    char *netrc, *netrc_hosts; /* its path, and the names in it; or NULL */
    bool proxies;              /* whether the environment names any */
    aw_link idle;              /* exchanges */
    size_t requests;           /* under way */

    unsigned char sites[AW_SITE_HASHES]; /* 2 if used in this generation, 1 in the last, or 0 */
    size_t new_sites;                    /* in this generation */
    size_t new_cookies;                  /* since the jar was last looked through */
    aw_timer cookie_timer;
};

/* A request as its redirects have left it. */
typedef struct {
    aw_request request;
    bool body_dropped;
    char *login_url;  /* the last URL that had a login, or NULL */
    double time_left; /* of the timeout */
} aw_hop;

/* The state of one reply's reading. */
typedef struct {
    enum {
        AW_HEAD,       /* the headers have not ended */
        AW_BODY,       /* for the sink or the response */
        AW_STREAM,     /* for aw_response_read */
        AW_ERROR_PAGE, /* for the response, as far as it is small and sound */
        AW_DISCARD     /* read only so that the connection can be reused */
    } mode;
    size_t max_size;
    size_t received;   /* bytes of body, before decoding */
    size_t range_size; /* how many a continued body must bring, or 0 */
    unsigned steps;    /* of decoding since the loop last had a turn */
    bool compressed;
    bool paused;             /* libcurl holds data that we had no room for */
    struct decoder *decoder; /* NULL if the bytes go straight through */
    unsigned long stream_id;
    bool stream_refused; /* an HTTP/2 server has promised that it did not act on the request */
} aw_reading;

/* An easy handle with what one hop needs around it. It outlives the hop, so that the next one sets
 * only the options that differ. */
typedef struct aw_exchange {
    aw_http *client;
    aw_link link;
    aw_transfer transfer;
    bool customised; /* the handle is not set up for a plain GET */
    bool has_login, watches_refusals;
    bool resent;                /* libcurl has sent a request twice on it */
    struct curl_slist *headers; /* an array, whose nodes point at the request's strings */
    size_t header_capacity;
    struct buffer range; /* the Range and If-Range lines */
    struct buffer head;  /* the reply's header lines so far, each ending in a NUL */

    aw_request request;
    aw_response *response;
    aw_reading reading;
    aw_link waiter;
    bool running;  /* libcurl has it */
    bool finished; /* libcurl has let go, and nothing is left for the loop to decode */
    CURLcode code;
    char curl_error[CURL_ERROR_SIZE];

    aw_timer timer, decode_timer;
    double deadline, stall_timeout;
    double quota;    /* bytes that must move within each stall_timeout */
    double progress; /* bytes since `progress_at`, when the quota was last met */
    double progress_at;
    curl_off_t uploaded;
} aw_exchange;

/* http_client.c */
int aw_exchange_acquire(aw_http *client, aw_exchange **exchange);
void aw_exchange_release(aw_exchange *exchange);

/* http_hop.c */
CURLcode aw_hop_set_options(aw_exchange *exchange, const aw_hop *hop);
const char *aw_request_method(const aw_request *request); /* given or implied */
const char *aw_request_header(const aw_request *request, const char *name);

/* http_login.c */
int aw_netrc_open(aw_http *client);
bool aw_netrc_names(const aw_http *client, const char *url);
CURLcode aw_login_set(CURL *easy, const char *login_url); /* NULL for no login */

/* http_cookies.c */
void aw_cookies_note_use(aw_http *client, const char *url);

/* http_exchange.c. Sends one hop to the response's URL, and waits for its reply, or for a stream's
 * headers. The outcome is in the response. */
void aw_exchange_run(aw_http *client, const aw_hop *hop, aw_response *response);
void aw_exchange_close(aw_exchange *exchange); /* stops it if need be, and releases it */
void aw_exchange_note_progress(aw_exchange *exchange, double bytes);
void aw_exchange_limit(aw_exchange *exchange, double seconds); /* brings the deadline forward */

/* http_reply.c */
void aw_reply_attach(aw_exchange *exchange); /* sets the handle's callbacks */
void aw_reply_watch_refusals(aw_exchange *exchange, bool watch);
void aw_reply_begin(aw_exchange *exchange);
void aw_reply_end(aw_exchange *exchange);                    /* puts the verdict in the response */
const char *aw_reply_validator(const aw_response *response); /* for If-Range, or NULL */
bool aw_status_is_redirect(int status);

/* http_body.c */
int aw_body_begin(aw_exchange *exchange);
size_t aw_body_receive(char *data, size_t one, size_t size, void *exchange);
void aw_body_transfer_ended(aw_exchange *exchange);
/* As decoder_step, within max_size; a failure is recorded in the response. */
int aw_body_step(aw_exchange *exchange, void *buffer, size_t capacity, size_t *size);
void aw_body_end(aw_exchange *exchange);

/* http_failure.c */
void aw_fail_transfer(aw_exchange *exchange);

/* http_response.c */
void aw_response_begin(aw_response *response, const aw_request *request);
void aw_response_forget_reply(aw_response *response); /* before each hop */
int aw_response_set_headers(aw_response *response, const char *lines);
const char *aw_header_value(const char *line, const char *name); /* NULL for another name */

/* Stores bytes after the body's `size`, which the caller then raises. */
int aw_response_keep(aw_response *response, const void *data, size_t size);

/* Each records a failure, unless the response has one already, and returns the response's error. */
__attribute__((format(printf, 3, 4))) int aw_response_fail(aw_response *response, int error,
                                                           const char *format, ...);
int aw_response_fail_errno(aw_response *response, int error);

#endif

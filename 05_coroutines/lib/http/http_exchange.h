/* An exchange: one request and its response. The client is in layers, and a file calls only those
 * below it:
 *
 *     retry.c (stage 06)       repeats a request
 *     http_client.c            opens and closes the client
 *     http_request.c           checks a request, and follows its redirects
 *     http_exchange.c          one hop: starts a transfer and waits, with the files named below
 *     curl_driver.c            runs transfers, on curl_pool.c and curl_multi.c */
#ifndef HTTP_EXCHANGE_H
#define HTTP_EXCHANGE_H

#include "curl_driver.h"
#include "decoder.h"
#include "framing.h"
#include "http_cookies.h"
#include "http_message.h"
#include "http_netrc.h"

struct aw_http {
    aw_loop *loop;
    aw_curl *driver;
    aw_http_options options; /* with strings of our own */
    bool proxies;            /* whether the environment names any */
    aw_cookies cookies;
    aw_netrc netrc;
    struct aw_exchange *idle; /* a stack */
    size_t busy, most_busy;   /* exchanges under way: now, and at the peak */
};

/* A request as its redirects have left it. */
typedef struct {
    aw_request request;
    bool body_dropped;
    char *credentials_url; /* the last URL that had credentials, or NULL */
    aw_jar *jar;
    double time_left; /* of the timeout */
} aw_hop;

/* How far a response has been read. */
typedef struct {
    enum {
        AW_HEAD,       /* the headers have not ended */
        AW_BODY,       /* for the sink or the response */
        AW_STREAM,     /* for aw_response_read */
        AW_ERROR_PAGE, /* for the response, as far as it is small and sound */
        AW_DISCARD     /* read only so that the connection can be reused */
    } mode;
    struct framing framing;
    size_t max_size;
    size_t received;   /* bytes of body, before decoding */
    size_t range_size; /* how many a partial response must bring, or 0 */
    unsigned steps;    /* of decoding since the loop last had a turn */
    bool compressed;
    struct decoder *decoder; /* NULL if the bytes go straight through */
    unsigned long stream_id;
    bool stream_refused; /* an HTTP/2 server has promised that it did not act on the request */
} aw_reading;

typedef struct {
    aw_timer timer;
    double deadline, stall_timeout;
    double quota;    /* bytes that must move within each stall_timeout */
    double progress; /* bytes since `progress_at`, when the quota was last met */
    double progress_at;
    curl_off_t uploaded;
} aw_timeouts;

/* An easy handle with what one hop needs around it. It outlives the hop, to serve the next. */
typedef struct aw_exchange {
    aw_http *client;
    struct aw_exchange *next_idle;
    aw_transfer transfer;
    aw_jar *jar; /* lasts until the headers have come */
    struct curl_slist *headers;
    struct buffer head; /* the response's header lines so far, each ending in a NUL */
    bool body_replaced, has_credentials, watches_refusals;
    bool single_use;

    aw_request request;
    aw_response *response;
    aw_reading reading;
    aw_timeouts timeouts;
    aw_timer decode_timer;
    aw_link waiter;
    bool running;  /* libcurl has it */
    bool finished; /* libcurl has let go, and nothing is left for the loop to decode */
    CURLcode code;
    char curl_error[CURL_ERROR_SIZE];
} aw_exchange;

/* http_exchange.c. Sends one hop to the response's URL, and waits for the whole response, or for a
 * stream's headers. The outcome is in the response. */
void aw_exchange_run(aw_http *client, const aw_hop *hop, aw_response *response);
void aw_exchanges_destroy(aw_http *client);

/* http_handle.c: what libcurl is told to send. */
int aw_handle_open(aw_exchange *exchange, const aw_hop *hop);
bool aw_handle_fits(const aw_exchange *exchange, const aw_request *request);
int aw_handle_prepare(aw_exchange *exchange, const aw_hop *hop);

/* http_resend.c: a request that was lost with its connection. */
void aw_resend_watch(aw_exchange *exchange, bool watch);
int aw_resend_allow(aw_exchange *exchange); /* 0 if libcurl may send it again */
bool aw_resend_is_due(const aw_exchange *exchange);

/* http_headers.c */
void aw_headers_begin(aw_exchange *exchange);
size_t aw_headers_receive(char *line, size_t one, size_t size, void *exchange);

/* http_body.c */
int aw_body_begin(aw_exchange *exchange);
size_t aw_body_receive(char *data, size_t one, size_t size, void *exchange);
void aw_body_decode(aw_exchange *exchange); /* what is queued; at the end, wakes the task */
/* As decoder_step, within max_size; a failure is recorded in the response. */
int aw_body_step(aw_exchange *exchange, void *buffer, size_t capacity, size_t *size);
void aw_body_end(aw_exchange *exchange);

/* http_encoding.c */
int aw_encoding_add_decoders(aw_exchange *exchange);

/* http_range.c: continuing a body that broke off. */
const char *aw_range_validator(const aw_exchange *exchange); /* for If-Range; NULL for no Range */
int aw_range_check(aw_exchange *exchange);                   /* once the headers have come */
void aw_range_end(aw_exchange *exchange);                    /* sets `resumable` and `advanced` */

/* http_timeouts.c */
int aw_timeouts_start(aw_exchange *exchange, double time_left);
void aw_timeouts_note_progress(aw_exchange *exchange, double bytes);
void aw_timeouts_limit(aw_exchange *exchange, double seconds); /* brings the deadline forward */

/* http_failure.c */
void aw_fail_transfer(aw_exchange *exchange);

#endif

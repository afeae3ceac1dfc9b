/* The practice server: a local web server that is slow, busy or broken on request.
 *
 * evhttp reads each request. Its query becomes a plan, its path a reply, and the exchange writes
 * that reply by hand, since evhttp would never send the wrong things that a plan may ask for. */
#ifndef SERVER_H
#define SERVER_H

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <stdbool.h>

enum { MAX_HOSTS = 4096, UNSET = -1 };

/* ---- plan.c: what the query asks for ---- */

enum framing { FRAMING_LENGTH, FRAMING_CHUNKED, FRAMING_CLOSE };
enum gzip { GZIP_NONE, GZIP_WHOLE, GZIP_CUT, GZIP_MEMBERS };
enum fault {
    FAULT_NONE,
    FAULT_CUT,
    FAULT_RESET,
    FAULT_DRIP,
    FAULT_HANG,
    FAULT_ENDLESS,
    FAULT_SPLIT,
    FAULT_DROP,
    FAULT_STALE,
};

struct plan {
    long framing, fault, gzip;                         /* values of the enums above */
    long delay, pause, fail, fail_status, limit, rate; /* UNSET unless given */
    long interim, reset;
    char *to, *retry_after; /* NULL unless given */
};

/* Fills `plan` from `query`, which may be NULL. Returns NULL, or the name of a setting whose value
 * is wrong. Either way the caller frees the plan. */
const char *plan_parse(struct plan *plan, const char *query);
void plan_free(struct plan *plan);

/* Returns the number that is the whole of `text`, or UNSET if it is none or exceeds `max`. */
long parse_number(const char *text, long max);

/* ---- body.c: the bytes of a reply ---- */

struct body {
    struct evbuffer *stored; /* owned; if NULL, byte i is i % 251 and takes no memory */
    size_t size, taken;
};

void body_printf(struct body *body, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Moves the next `count` bytes to `out`. */
void body_take(struct body *body, size_t count, struct evbuffer *out);
void body_compress(struct body *body, enum gzip how);
void body_free(struct body *body);

/* ---- routes.c, site.c and files.c: what each path holds ---- */

struct reply {
    int status;
    const char *type;
    char *location; /* owned; NULL unless a redirect */
    long delay;     /* in milliseconds, unless the plan gives one */
    struct body body;
};

void route(struct evhttp_request *request, const struct plan *plan, struct reply *reply);
/* Serves the files under `folder` in place of the built-in paths. Returns 0 or a negative errno. */
int files_open(const char *folder);
/* Each returns false, leaving `reply` alone, for a path that is not its own. */
bool files_route(const char *path, struct reply *reply);
bool site_route(const char *path, struct reply *reply);

void reply_status(struct reply *reply, int status);
void reply_redirect(struct reply *reply, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
const char *status_phrase(int status);

/* ---- traffic.c: counting requests, and turning some away ---- */

struct visit {
    struct host *host; /* NULL while the request is not counted */
    bool reused;       /* its connection has carried a request before */
    bool limited;      /* it holds one of the places of `limit=` */
};

/* Counts a request in. Returns 0, or the status with which to refuse it. A URL that has had its
 * `fail=` tries loses its plan's fault. */
int traffic_enter(struct visit *visit, struct evhttp_request *request, struct plan *plan);
void traffic_leave(struct visit *visit);
void traffic_report(struct reply *reply, bool reset);

/* ---- exchange.c: from a request to the last byte of its reply ---- */

void exchange_start(struct evhttp_request *request, void *base);

/* ---- listen.c ---- */

/* Listens on the first `hosts` addresses from 127.0.0.1. Returns the port, which is a free one if
 * `port` is 0, or a negative errno. */
int listen_on_loopback(struct event_base *base, struct evhttp *http, int port, int hosts);

/* ---- command.c ---- */

/* Lifts our limit on descriptors. The command still gets the limit that we were given. */
void descriptors_raise(void);

/* Starts `command`, unless it is NULL, and serves until it ends or, without one, until a signal
 * comes. Returns the status to exit with. */
int serve(struct event_base *base, int port, int hosts, char **command);

/* Returns `pointer`. A server without memory has nothing to offer, so NULL ends it. */
void *must(void *pointer);

#endif

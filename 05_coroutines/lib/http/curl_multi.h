/* A libcurl multi handle on our loop: its sockets and its timer. */
#ifndef CURL_MULTI_H
#define CURL_MULTI_H

#include <signal.h>

#include "aw_curl.h"

typedef struct aw_multi aw_multi;

/* What a driver's multi handles have in common. The owner sets the first two fields. */
typedef struct aw_multis {
    aw_loop *loop;
    /* Removes a transfer that has ended; with a NULL `easy`, all of them. */
    void (*ended)(aw_multi *multi, CURL *easy, CURLcode code);
    struct aw_curl_socket **sockets; /* by descriptor */
    size_t socket_count;
    bool raises_sigpipe;
    sigset_t mask; /* of the thread, while SIGPIPE is blocked */
} aw_multis;

struct aw_multi {
    CURLM *handle;
    aw_multis *multis;
    size_t transfers;
    bool multiplexes; /* it has spoken HTTP/2; the owner sets this */
    bool broken;      /* it missed a socket or a timer, so its transfers could hang */
    int last_ready;   /* a descriptor, or -1 */
    aw_timer timer;
};

int aw_multi_open(aw_multis *multis, aw_multi *multi);
void aw_multi_close(aw_multi *multi);
void aw_multis_free(aw_multis *multis);

/* Each add needs a remove, even if it fails. */
CURLMcode aw_multi_add(aw_multi *multi, aw_transfer *transfer);
void aw_multi_remove(aw_multi *multi, aw_transfer *transfer);

/* Lets libcurl do what is due. With `cork`, what it sends leaves in as few packets as it can. */
void aw_multi_run(aw_multi *multi, bool cork);

/* libcurl 7.88 can forget data that it has already read from an HTTP/2 connection, and wait for
 * ever for more. This has it read each such connection again. */
void aw_multis_recheck(aw_multis *multis);

/* libcurl 8.5 reads on into memory while a transfer is paused, unless it hears nothing of its
 * socket. That socket must be the transfer's alone. */
void aw_multi_mute(aw_multi *multi, const CURL *easy, bool muted);

#endif

/* A libcurl multi handle on our loop: its sockets and its timer. */
#ifndef CURL_MULTI_H
#define CURL_MULTI_H

#include <signal.h>

#include "aw_curl.h"

/* A driver's multi handles. The owner sets up the first three fields. */
typedef struct {
    aw_loop *loop;
    void (*ended)(aw_transfer *transfer, CURLcode code); /* has it leave */
    aw_link all;                                         /* in any order that the owner likes */
    struct aw_curl_socket **sockets;                     /* by descriptor */
    size_t socket_count;
    bool raises_sigpipe;
    sigset_t mask; /* of the thread, while SIGPIPE is blocked */
} aw_multis;

typedef struct aw_multi {
    CURLM *handle;
    aw_multis *multis;
    aw_link link;
    aw_link transfers; /* that have joined, the oldest first */
    size_t busy;       /* how many */
    unsigned added;    /* since it last ran */
    bool multiplexes;  /* it has spoken HTTP/2 */
    bool broken;       /* it missed a socket or a timer, so its transfers could hang */
    struct aw_curl_socket *last_ready;
    aw_timer timer;
} aw_multi;

int aw_multi_open(aw_multis *multis, aw_multi *multi);
void aw_multi_close(aw_multi *multi);
void aw_multis_free(aw_multis *multis);

/* A transfer joins a multi handle at once, is added when libcurl may run it, and leaves once. */
void aw_multi_join(aw_multi *multi, aw_transfer *transfer);
CURLMcode aw_multi_add(aw_transfer *transfer);
void aw_multi_leave(aw_transfer *transfer);

/* Starts the transfers that have been added. */
void aw_multis_run(aw_multis *multis);

/* Lets libcurl do whatever is due, and frees any stream that has stalled. */
void aw_multis_sweep(aw_multis *multis);

/* libcurl 8.5 reads on into memory while a transfer is paused, unless it hears nothing of its
 * socket. One that others may share is never muted. */
void aw_multi_mute(aw_transfer *transfer, bool muted);

#endif

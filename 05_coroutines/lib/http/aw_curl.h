/* libcurl on our loop: "run this transfer, and call this when it ends".
 *
 * libcurl says which sockets and timers it cares about, the loop says when one is ready, and the
 * driver carries the news both ways. It calls libcurl only from the loop's callbacks, so never on
 * a task's small stack. With no transfer under way it leaves nothing pending on the loop. */
#ifndef AW_CURL_H
#define AW_CURL_H

#include <curl/curl.h>

#include "aw_list.h"
#include "aw_loop.h"

AW_BEGIN_DECLS

typedef struct aw_curl aw_curl;

/* The caller owns *driver, and has called curl_global_init. `connections` is how many to keep open
 * for reuse, busy and idle together; 0 means 256, or half the limit on descriptors if that is
 * less. More transfers than that still run at once, and the excess is closed when all have ended.
 */
int aw_curl_create(aw_loop *loop, size_t connections, aw_curl **driver);

/* Closes every connection. Transfers still under way are dropped with no callback. Call it before
 * destroying the loop, and not from a transfer's callback. */
void aw_curl_destroy(aw_curl *driver);

/* By now the easy handle is the caller's again, to read, reuse or clean up. */
typedef void aw_transfer_fn(void *arg, CURLcode code);

/* The caller owns a transfer, sets the first three fields and zeroes the rest, and keeps it in
 * place until `done` is called. */
typedef struct {
    CURL *easy; /* set up but for its URL; the driver borrows its socket callbacks */
    aw_transfer_fn *done;
    void *arg;
    int socket_error; /* may be read: the negative errno of a failure to make a socket, or 0 */
    /* Private. */
    aw_link in_queue, in_multi;
    struct aw_multi *multi; /* NULL once it has ended */
    unsigned origin;
    long version; /* of HTTP, as libcurl numbers them, that the origin has spoken; or 0 */
    enum { AW_WAITING, AW_PROBING, AW_STARTED } state;
    bool may_multiplex, prunes_dns, added, paused, cancelled;
} aw_transfer;

/* Starts fetching `url` on the next turn. Returns 0, and `done` will be called exactly once; or
 * -ENOMEM or -EINVAL, and it will not. */
int aw_curl_start(aw_curl *driver, aw_transfer *transfer, const char *url);

/* Ends a transfer on the next turn, with CURLE_ABORTED_BY_CALLBACK unless it finishes first.
 * Harmless once `done` has been called. */
void aw_curl_cancel(aw_curl *driver, aw_transfer *transfer);

AW_END_DECLS

#endif

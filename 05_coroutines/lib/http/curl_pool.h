/* Which multi handle a transfer joins.
 *
 * At each start a multi handle looks through all its connections to that host, so 10,000 transfers
 * on one handle cost several times what they do in shards of 64. But shards share nothing: a
 * connection is reused, or multiplexed, only by a transfer that joins the shard which holds it. */
#ifndef CURL_POOL_H
#define CURL_POOL_H

#include "curl_multi.h"

enum { AW_SHARD_SLOTS = 64, AW_ORIGIN_BUCKETS = 1024 };

/* Room in a shard for one transfer, and so for one connection. A free slot remembers the origin
 * that last used it, because the connection that it left behind is probably still open. */
typedef struct aw_slot {
    struct aw_shard *shard;
    aw_transfer *transfer; /* NULL when free */
    CURL *easy;            /* the transfer's */
    unsigned origin;
    long version; /* of HTTP, as libcurl numbers them, that the origin spoke here; or 0 */
    enum { AW_NOT_STARTED, AW_WAITING, AW_PROBING, AW_STARTED } state;
    aw_link in_shard, in_bucket; /* while free */
} aw_slot;

typedef struct aw_shard {
    aw_multi multi;
    aw_link in_pool, in_available;
    aw_link free_slots;      /* the longest unused first */
    size_t size, busy;       /* slots */
    unsigned origin_changes; /* transfers whose slot had been another origin's */
    bool retired;            /* it takes no more transfers */
    unsigned changes;        /* to its transfers, in this turn */
    aw_slot slots[AW_SHARD_SLOTS];
} aw_shard;

typedef struct {
    aw_multis multis;
    aw_link shards;
    aw_link available;    /* the shards with a free slot */
    size_t slots, budget; /* slots pass the budget only when all of them are taken */
    size_t retired;       /* shards that are waiting for their last transfers */
    struct {
        aw_link free_slots; /* the last to be freed is last */
        aw_slot *latest;    /* the last to be taken */
    } origins[AW_ORIGIN_BUCKETS];
} aw_pool;

void aw_pool_init(aw_pool *pool, size_t connections); /* on zeroed memory */

/* Closes the shards that are retired and idle, and other idle ones down to this many slots. */
void aw_pool_trim(aw_pool *pool, size_t slots);

int aw_slot_acquire(aw_pool *pool, aw_transfer *transfer);
void aw_slot_release(aw_pool *pool, aw_transfer *transfer);

#endif

/* Which multi handle a transfer joins.
 *
 * At each start a multi handle looks through all its connections to that host, so 10,000 transfers
 * on one handle cost several times what they do in shards of 64. But shards share nothing: a
 * connection is reused, or multiplexed, only by a transfer that joins the shard which holds it. */
#ifndef CURL_POOL_H
#define CURL_POOL_H

#include "curl_multi.h"

enum { AW_ORIGIN_BUCKETS = 1024 };

/* A slot is room in a shard for one transfer, and so for one connection. */
typedef struct {
    aw_multis multis;
    size_t slots, budget;                   /* slots pass the budget only when all are taken */
    aw_transfer *latest[AW_ORIGIN_BUCKETS]; /* by origin: the last to join, until it leaves */
} aw_pool;

/* Sets the transfer's multi, origin, version and state. Returns 0 or -ENOMEM. */
int aw_pool_join(aw_pool *pool, aw_transfer *transfer, const char *url);
void aw_pool_leave(aw_pool *pool, aw_transfer *transfer);

/* Closes shards, down to this many slots. No transfer may be under way. */
void aw_pool_trim(aw_pool *pool, size_t slots);

#endif

#include "curl_pool.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { MAX_ORIGIN_CHANGES = 1024, MIN_RETIRED = 2 };

static size_t default_budget(void) {
    struct rlimit files;
    bool few = getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < 512;
    return few ? files.rlim_cur / 2 : 256;
}

void aw_pool_init(aw_pool *pool, size_t connections) {
    pool->budget = connections ? connections : default_budget();
    aw_list_init(&pool->shards);
    aw_list_init(&pool->available);
    for (size_t i = 0; i < AW_ORIGIN_BUCKETS; i++)
        aw_list_init(&pool->origins[i].free_slots);
}

/* Leaves no way for another transfer to find the shard. */
static void retire(aw_pool *pool, aw_shard *shard) {
    pool->retired += !shard->retired;
    shard->retired = true;
    aw_list_remove(&shard->in_available);
    for (size_t i = 0; i < shard->size; i++)
        aw_list_remove(&shard->slots[i].in_bucket);
    for (size_t i = 0; i < AW_ORIGIN_BUCKETS; i++)
        if (pool->origins[i].latest && pool->origins[i].latest->shard == shard)
            pool->origins[i].latest = NULL;
    curl_multi_setopt(shard->multi.handle, CURLMOPT_MAXCONNECTS, 1L); /* each ending closes one */
}

void aw_pool_trim(aw_pool *pool, size_t slots) {
    for (aw_link *link = pool->shards.previous; link != &pool->shards;) {
        aw_shard *shard = aw_container(link, aw_shard, in_pool);
        link = link->previous;
        if (shard->busy > 0 || (!shard->retired && pool->slots <= slots))
            continue;
        retire(pool, shard);
        pool->retired--;
        pool->slots -= shard->size;
        aw_list_remove(&shard->in_pool);
        aw_multi_close(&shard->multi);
        free(shard);
    }
}

/* Slots are added only to the newest shard. */
static aw_shard *growing_shard(aw_pool *pool) {
    if (aw_list_empty(&pool->shards))
        return NULL;
    aw_shard *newest = aw_container(pool->shards.previous, aw_shard, in_pool);
    return newest->size < AW_SHARD_SLOTS && !newest->retired ? newest : NULL;
}

static aw_slot *add_slot(aw_pool *pool) {
    aw_shard *shard = growing_shard(pool);
    if (!shard) {
        if (!(shard = calloc(1, sizeof *shard)) || aw_multi_open(&pool->multis, &shard->multi)) {
            free(shard);
            return NULL;
        }
        aw_list_append(&pool->shards, &shard->in_pool);
        aw_list_init(&shard->in_available);
        aw_list_init(&shard->free_slots);
    }
    aw_slot *slot = &shard->slots[shard->size++];
    pool->slots++;
    slot->shard = shard;
    aw_list_init(&slot->in_shard);
    aw_list_init(&slot->in_bucket);
    /* A connection for each slot: libcurl closes the oldest idle one to make room, and since there
     * is always room, no transfer spends its timeout in libcurl's queue. */
    curl_multi_setopt(shard->multi.handle, CURLMOPT_MAXCONNECTS, (long)shard->size);
    curl_multi_setopt(shard->multi.handle, CURLMOPT_MAX_TOTAL_CONNECTIONS, (long)shard->size);
    return slot;
}

/* Best is a slot that this origin has left. Next is one in the shard where the origin last went,
 * which may have a connection to share. And a new slot is better than another origin's. */
static aw_slot *choose_slot(aw_pool *pool, unsigned origin) {
    aw_link *bucket = &pool->origins[origin % AW_ORIGIN_BUCKETS].free_slots;
    for (aw_link *link = bucket->previous; link != bucket; link = link->previous) {
        aw_slot *slot = aw_container(link, aw_slot, in_bucket);
        if (slot->origin == origin)
            return slot;
    }
    const aw_slot *latest = pool->origins[origin % AW_ORIGIN_BUCKETS].latest;
    aw_shard *shard = latest && latest->origin == origin ? latest->shard : NULL;
    bool has_room = shard && shard->busy < shard->size;
    bool may_add = pool->slots < pool->budget || aw_list_empty(&pool->available);
    if (may_add && (!has_room || shard == growing_shard(pool)))
        return add_slot(pool);
    if (!has_room)
        shard = aw_container(pool->available.next, aw_shard, in_available);
    return aw_container(shard->free_slots.next, aw_slot, in_shard);
}

int aw_slot_acquire(aw_pool *pool, aw_transfer *transfer) {
    aw_slot *slot = choose_slot(pool, transfer->origin);
    if (!slot)
        return -ENOMEM;
    aw_list_remove(&slot->in_shard);
    aw_list_remove(&slot->in_bucket);
    if (++slot->shard->busy == slot->shard->size)
        aw_list_remove(&slot->shard->in_available);
    if (slot->origin != transfer->origin) {
        slot->shard->origin_changes++;
        slot->version = 0;
    }
    slot->state = AW_NOT_STARTED;
    slot->transfer = transfer;
    slot->easy = transfer->easy;
    slot->origin = transfer->origin;
    transfer->slot = pool->origins[slot->origin % AW_ORIGIN_BUCKETS].latest = slot;
    /* A multi handle remembers each host that it has met, in tables that it walks for every
     * transfer. So that a long list of hosts does not take quadratic time, it is replaced now and
     * then. One slow transfer keeps its shard's idle connections open, so few may linger. */
    if (slot->shard->origin_changes >= MAX_ORIGIN_CHANGES &&
        pool->retired < MIN_RETIRED + pool->budget / 16 / AW_SHARD_SLOTS)
        retire(pool, slot->shard);
    return 0;
}

void aw_slot_release(aw_pool *pool, aw_transfer *transfer) {
    aw_slot *slot = transfer->slot;
    transfer->slot = NULL;
    slot->transfer = NULL;
    slot->easy = NULL;
    aw_shard *shard = slot->shard;
    bool was_full = shard->busy-- == shard->size;
    if (shard->retired)
        return;
    if (was_full)
        aw_list_append(&pool->available, &shard->in_available);
    aw_list_append(&shard->free_slots, &slot->in_shard);
    aw_list_append(&pool->origins[slot->origin % AW_ORIGIN_BUCKETS].free_slots, &slot->in_bucket);
}

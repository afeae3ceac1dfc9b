#include "curl_pool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { SHARD_SLOTS = 64, ORIGINS_PER_PRUNE = 256, DNS_CACHE_SECONDS = 60 };

/* It remembers the origin that last used it, whose connection is probably still open. */
typedef struct {
    unsigned origin;
    int version;
} free_slot;

typedef struct {
    aw_multi multi;
    unsigned new_origins; /* since its DNS cache was emptied */
    size_t free_count;
    free_slot free[SHARD_SLOTS]; /* the longest unused first */
} shard;

static shard *shard_at(aw_link *link) {
    return aw_container(link, shard, multi.link);
}

static size_t slots_of(const shard *self) {
    return self->multi.busy + self->free_count;
}

/* A hash (FNV-1a) of the scheme, host and port as written. A collision costs only some reuse. */
static unsigned hash_origin(const char *url) {
    const char *scheme_end = strstr(url, "://");
    const char *host = scheme_end ? scheme_end + 3 : url;
    const char *end = host + strcspn(host, "/?#");
    unsigned hash = 2166136261U;
    for (; url < end; url++)
        hash = (hash ^ (unsigned char)*url) * 16777619U;
    return hash;
}

/* A shard that this fills goes last, so a list of many hosts is evicted one shard at a time. To
 * take the longest unused slot of all would close each connection just before its turn. */
static void take_slot(aw_pool *pool, shard *self, size_t index) {
    self->free_count--;
    memmove(&self->free[index], &self->free[index + 1],
            (self->free_count - index) * sizeof(free_slot));
    if (self->free_count == 0) {
        aw_list_remove(&self->multi.link);
        aw_list_append(&pool->multis.all, &self->multi.link);
    }
}

/* A connection for each slot: libcurl closes the oldest idle one to make room, and since there is
 * always room, no transfer spends its timeout in libcurl's queue. */
static shard *add_slot(aw_pool *pool, shard *self) {
    if (!self &&
        (!(self = calloc(1, sizeof *self)) || aw_multi_open(&pool->multis, &self->multi))) {
        free(self);
        return NULL;
    }
    pool->slots++;
    curl_multi_setopt(self->multi.handle, CURLMOPT_MAXCONNECTS, (long)slots_of(self) + 1);
    curl_multi_setopt(self->multi.handle, CURLMOPT_MAX_TOTAL_CONNECTIONS, (long)slots_of(self) + 1);
    return self;
}

/* Best is a slot that this origin has left. Next is one in the shard `beside`, which may have a
 * connection to share. And a new slot is better than another origin's. */
static shard *choose_slot(aw_pool *pool, aw_transfer *transfer, shard *beside) {
    shard *growing = NULL, *victim = NULL;
    for (aw_link *link = pool->multis.all.next; link != &pool->multis.all; link = link->next) {
        shard *self = shard_at(link);
        for (size_t i = self->free_count; i-- > 0;) {
            if (self->free[i].origin == transfer->origin) {
                transfer->version = self->free[i].version;
                take_slot(pool, self, i);
                return self;
            }
        }
        growing = slots_of(self) < SHARD_SLOTS ? self : growing;
        victim = !victim && self->free_count > 0 ? self : victim;
    }
    bool may_add = pool->slots < pool->budget || !victim;
    bool has_room = beside && beside->free_count > 0;
    shard *chosen = has_room ? beside : victim;
    if (may_add && (!has_room || beside == growing))
        chosen = add_slot(pool, growing);
    else
        take_slot(pool, chosen, 0);
    transfer->prunes_dns = chosen && ++chosen->new_origins > ORIGINS_PER_PRUNE;
    return chosen;
}

int aw_pool_join(aw_pool *pool, aw_transfer *transfer, const char *url) {
    transfer->origin = hash_origin(url);
    transfer->version = 0;
    transfer->prunes_dns = false;
    aw_transfer **latest = &pool->latest[transfer->origin % AW_ORIGIN_BUCKETS];
    const aw_transfer *leader = *latest && (*latest)->origin == transfer->origin ? *latest : NULL;
    shard *chosen = choose_slot(pool, transfer, leader ? shard_at(&leader->multi->link) : NULL);
    if (!chosen)
        return -ENOMEM;
    aw_multi_join(&chosen->multi, transfer);
    *latest = transfer;

    /* After each transfer libcurl walks its DNS cache, which holds every host of the last minute.
     * So that a long list of hosts does not take quadratic time, one now and then empties it. */
    if (transfer->prunes_dns)
        curl_easy_setopt(transfer->easy, CURLOPT_DNS_CACHE_TIMEOUT, 0L);

    /* Transfers to an HTTPS origin can share a connection if it speaks HTTP/2, which only the
     * handshake tells. So one probes, and those that follow it wait until its handshake is over. */
    bool follows = leader && leader->multi == transfer->multi && !transfer->version;
    if (follows)
        transfer->version = leader->version;
    if (!transfer->may_multiplex || transfer->version || (follows && leader->state == AW_STARTED))
        transfer->state = AW_STARTED;
    else
        transfer->state = follows ? AW_WAITING : AW_PROBING;
    return 0;
}

void aw_pool_leave(aw_pool *pool, aw_transfer *transfer) {
    shard *self = shard_at(&transfer->multi->link);
    aw_multi_leave(transfer);
    self->free[self->free_count++] = (free_slot){transfer->origin, (int)transfer->version};
    if (pool->latest[transfer->origin % AW_ORIGIN_BUCKETS] == transfer)
        pool->latest[transfer->origin % AW_ORIGIN_BUCKETS] = NULL;
    if (transfer->prunes_dns)
        curl_easy_setopt(transfer->easy, CURLOPT_DNS_CACHE_TIMEOUT, (long)DNS_CACHE_SECONDS);
    if (transfer->prunes_dns && transfer->version) /* one that fails early prunes nothing */
        self->new_origins = 0;
}

void aw_pool_trim(aw_pool *pool, size_t slots) {
    for (aw_link *link = pool->multis.all.previous; pool->slots > slots;) {
        shard *self = shard_at(link);
        link = link->previous;
        pool->slots -= self->free_count;
        aw_multi_close(&self->multi);
        free(self);
    }
}

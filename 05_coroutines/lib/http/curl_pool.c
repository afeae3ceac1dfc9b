/* Which multi handle a transfer joins.
 *
 * At each start a multi handle looks through all its connections to that host, so 10,000 transfers
 * on one handle cost several times what they do in shards of 64. But shards share nothing: a
 * connection is reused, or multiplexed, only by a transfer that joins the shard which holds it. */
#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "curl_driver.h"

enum { MAX_ORIGIN_CHANGES = 1024, MIN_RETIRED = 2, MAX_DNS_THREADS = 1024 };

static size_t default_budget(void) {
    struct rlimit files;
    bool few = getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < 512;
    return few ? files.rlim_cur / 2 : 256;
}

void aw_shards_init(aw_curl *driver, size_t connections) {
    driver->budget = connections ? connections : default_budget();
    aw_list_init(&driver->shards);
    aw_list_init(&driver->available);
    for (size_t i = 0; i < AW_ORIGIN_BUCKETS; i++)
        aw_list_init(&driver->origins[i].free_slots);
}

static int on_timeout_change(CURLM *multi, long timeout_ms, void *arg) {
    (void)multi;
    aw_shard *shard = arg;
    shard->timeout_ms = timeout_ms;
    shard->timer_changed = true;
    return 0;
}

static aw_shard *open_shard(aw_curl *driver) {
    aw_shard *shard = calloc(1, sizeof *shard);
    if (!shard || !(shard->multi = curl_multi_init())) {
        free(shard);
        return NULL;
    }
    shard->driver = driver;
    aw_list_append(&driver->shards, &shard->in_driver);
    aw_list_init(&shard->in_available);
    aw_list_init(&shard->in_changed);
    aw_list_init(&shard->free_slots);
    curl_multi_setopt(shard->multi, CURLMOPT_TIMERFUNCTION, on_timeout_change);
    curl_multi_setopt(shard->multi, CURLMOPT_TIMERDATA, shard);
#if LIBCURL_VERSION_NUM >= 0x081400
    /* Never wait for a DNS lookup that is stuck, nor queue behind one in libcurl's small pool of
     * threads. The pool grows only as lookups need it. */
    curl_multi_setopt(shard->multi, CURLMOPT_QUICK_EXIT, 1L);
    curl_multi_setopt(shard->multi, CURLMOPT_RESOLVE_THREADS_MAX, (long)MAX_DNS_THREADS);
#endif
    aw_curl_sockets_attach_shard(shard);
    return shard;
}

static void close_shard(aw_shard *shard) {
    aw_curl *driver = shard->driver;
    for (aw_slot *slot = shard->slots; slot < shard->slots + shard->size; slot++)
        aw_list_remove(&slot->in_bucket);
    for (size_t i = 0; i < AW_ORIGIN_BUCKETS; i++)
        driver->origins[i].latest = NULL;
    aw_list_remove(&shard->in_driver);
    aw_list_remove(&shard->in_available);
    driver->slots -= shard->size;
    driver->retired -= shard->retired;
    curl_multi_cleanup(shard->multi);
    aw_curl_sockets_detach_shard(shard);
    aw_timer_stop(driver->loop, &shard->timer);
    free(shard);
}

void aw_shards_trim(aw_curl *driver, size_t slots) {
    for (aw_link *link = driver->shards.previous; driver->slots > slots;) {
        aw_shard *shard = aw_container(link, aw_shard, in_driver);
        link = link->previous;
        close_shard(shard);
    }
}

/* A multi handle remembers each host that it has met, in tables that it walks for every transfer.
 * So that a long list of hosts does not take quadratic time, it is replaced now and then. */
static void retire(aw_shard *shard) {
    /* One slow transfer keeps all its shard's idle connections open, so few may linger at once. */
    aw_curl *driver = shard->driver;
    if (driver->retired >= MIN_RETIRED + driver->budget / 16 / AW_SHARD_SLOTS)
        return;
    driver->retired++;
    shard->retired = true;
    aw_list_remove(&shard->in_available);
    for (aw_slot *slot = shard->slots; slot < shard->slots + shard->size; slot++)
        aw_list_remove(&slot->in_bucket);
    curl_multi_setopt(shard->multi, CURLMOPT_MAXCONNECTS, 1L); /* each ending closes one */
}

void aw_shards_close_retired(aw_curl *driver) {
    for (aw_link *link = driver->shards.next; link != &driver->shards;) {
        aw_shard *shard = aw_container(link, aw_shard, in_driver);
        link = link->next;
        if (shard->retired && shard->busy == 0)
            close_shard(shard);
    }
}

/* Seats are added only to the newest shard. */
static aw_shard *growing_shard(aw_curl *driver) {
    if (aw_list_empty(&driver->shards))
        return NULL;
    aw_shard *newest = aw_container(driver->shards.previous, aw_shard, in_driver);
    return newest->size < AW_SHARD_SLOTS && !newest->retired ? newest : NULL;
}

static aw_slot *add_slot(aw_curl *driver) {
    aw_shard *shard = growing_shard(driver);
    if (!shard && !(shard = open_shard(driver)))
        return NULL;
    aw_slot *slot = &shard->slots[shard->size++];
    driver->slots++;
    slot->shard = shard;
    aw_list_init(&slot->in_shard);
    aw_list_init(&slot->in_bucket);
    /* A connection for each slot: libcurl closes the oldest idle one to make room, and since there
     * is always room, no transfer spends its timeout in libcurl's queue. */
    curl_multi_setopt(shard->multi, CURLMOPT_MAXCONNECTS, (long)shard->size);
    curl_multi_setopt(shard->multi, CURLMOPT_MAX_TOTAL_CONNECTIONS, (long)shard->size);
    return slot;
}

static aw_slot *oldest_free_slot(aw_shard *shard) {
    return aw_container(shard->free_slots.next, aw_slot, in_shard);
}

/* Best is a slot that this origin has left. Next is one in the shard where the origin last went,
 * which may have a connection to share. And a new slot is better than another origin's. */
static aw_slot *choose_slot(aw_curl *driver, unsigned origin) {
    aw_link *bucket = &driver->origins[origin % AW_ORIGIN_BUCKETS].free_slots;
    for (aw_link *link = bucket->previous; link != bucket; link = link->previous) {
        aw_slot *slot = aw_container(link, aw_slot, in_bucket);
        if (slot->origin == origin)
            return slot;
    }
    const aw_slot *latest = driver->origins[origin % AW_ORIGIN_BUCKETS].latest;
    aw_shard *preferred =
        latest && latest->origin == origin && !latest->shard->retired ? latest->shard : NULL;
    bool may_add = driver->slots < driver->budget || aw_list_empty(&driver->available);
    if (preferred && preferred->busy < preferred->size &&
        !(may_add && preferred == growing_shard(driver)))
        return oldest_free_slot(preferred);
    if (may_add)
        return add_slot(driver);
    return oldest_free_slot(aw_container(driver->available.next, aw_shard, in_available));
}

int aw_slot_acquire(aw_curl *driver, aw_transfer *transfer) {
    aw_slot *slot = choose_slot(driver, transfer->origin);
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
    transfer->slot = driver->origins[slot->origin % AW_ORIGIN_BUCKETS].latest = slot;
    if (slot->shard->origin_changes >= MAX_ORIGIN_CHANGES)
        retire(slot->shard);
    return 0;
}

void aw_slot_release(aw_transfer *transfer) {
    aw_slot *slot = transfer->slot;
    aw_shard *shard = slot->shard;
    aw_curl *driver = shard->driver;
    transfer->slot = NULL;
    slot->transfer = NULL;
    slot->easy = NULL;
    bool was_full = shard->busy-- == shard->size;
    if (shard->retired)
        return;
    aw_list_append(&shard->free_slots, &slot->in_shard);
    aw_list_append(&driver->origins[slot->origin % AW_ORIGIN_BUCKETS].free_slots, &slot->in_bucket);
    if (was_full)
        aw_list_append(&driver->available, &shard->in_available);
}

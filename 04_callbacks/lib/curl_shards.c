/* Which multi handle a transfer joins.
 *
 * At each start a multi handle looks through all its connections to that host, so 10,000 transfers
 * on one handle cost several times what they do in shards of 64. But shards share nothing: a
 * connection is reused, or multiplexed, only by a transfer that joins the shard which holds it. */
#include <errno.h>
#include <stdlib.h>

#include "curl_driver.h"

enum { SHARD_SEATS = 64 };

void aw_shards_init(aw_curl *driver, size_t connections) {
    driver->budget = connections;
    aw_list_init(&driver->shards);
    aw_list_init(&driver->roomy);
    for (size_t i = 0; i < AW_ORIGIN_BUCKETS; i++)
        aw_list_init(&driver->origins[i].free_seats);
}

static int on_timeout_change(CURLM *multi, long timeout_ms, void *arg) {
    (void)multi;
    aw_shard *shard = arg;
    shard->timeout_ms = timeout_ms;
    shard->timer_told = true;
    return 0;
}

static aw_shard *open_shard(aw_curl *driver) {
    size_t size = driver->budget && driver->budget < SHARD_SEATS ? driver->budget : SHARD_SEATS;
    aw_shard *shard = calloc(1, sizeof *shard + size * sizeof(aw_seat));
    if (!shard || !(shard->multi = curl_multi_init())) {
        free(shard);
        return NULL;
    }
    shard->driver = driver;
    shard->size = shard->never_used = size;
    shard->spare = driver->budget == 0;
    driver->budget -= shard->spare ? 0 : size;
    aw_list_append(&driver->shards, &shard->in_driver);
    aw_list_append(&driver->roomy, &shard->in_roomy);
    aw_list_init(&shard->in_changed);
    aw_list_init(&shard->free_seats);
    for (aw_seat *seat = shard->seats; seat < shard->seats + size; seat++) {
        seat->shard = shard;
        aw_list_init(&seat->in_bucket);
        aw_list_append(&shard->free_seats, &seat->in_shard);
    }
    curl_multi_setopt(shard->multi, CURLMOPT_TIMERFUNCTION, on_timeout_change);
    curl_multi_setopt(shard->multi, CURLMOPT_TIMERDATA, shard);
    /* A connection for each seat: libcurl closes the oldest idle one to make room, and since there
     * is always room, no transfer spends its timeout in libcurl's queue. */
    curl_multi_setopt(shard->multi, CURLMOPT_MAXCONNECTS, (long)size);
    curl_multi_setopt(shard->multi, CURLMOPT_MAX_TOTAL_CONNECTIONS, (long)size);
    aw_curl_sockets_attach_shard(shard);
    return shard;
}

static void close_shard(aw_shard *shard) {
    for (aw_seat *seat = shard->seats; seat < shard->seats + shard->size; seat++)
        aw_list_remove(&seat->in_bucket);
    aw_list_remove(&shard->in_driver);
    aw_list_remove(&shard->in_roomy);
    curl_multi_cleanup(shard->multi);
    aw_timer_stop(shard->driver->loop, &shard->timer);
    free(shard);
}

static aw_shard *newest_shard(aw_curl *driver) {
    return aw_list_empty(&driver->shards)
               ? NULL
               : aw_container(driver->shards.previous, aw_shard, in_driver);
}

/* The spare shards are the newest. */
void aw_shards_close(aw_curl *driver, bool only_spare) {
    aw_link *link = driver->shards.previous;
    bool closed = false;
    while (link != &driver->shards) {
        aw_shard *shard = aw_container(link, aw_shard, in_driver);
        if (only_spare && !shard->spare)
            break;
        link = link->previous;
        close_shard(shard);
        closed = true;
    }
    for (size_t i = 0; closed && i < AW_ORIGIN_BUCKETS; i++)
        driver->origins[i].latest = NULL;
}

/* For a transfer that needs a new connection, or a share of a busy one. */
static aw_shard *choose_shard(aw_curl *driver, unsigned origin) {
    aw_seat *latest = driver->origins[origin % AW_ORIGIN_BUCKETS].latest;
    if (latest && latest->origin == origin && latest->shard->busy < latest->shard->size)
        return latest->shard;
    aw_shard *newest = newest_shard(driver);
    if (newest && newest->never_used > 0)
        return newest;
    if (driver->budget > 0 || aw_list_empty(&driver->roomy))
        return open_shard(driver);
    return aw_container(driver->roomy.next, aw_shard, in_roomy);
}

static aw_seat *choose_seat(aw_curl *driver, unsigned origin) {
    aw_link *bucket = &driver->origins[origin % AW_ORIGIN_BUCKETS].free_seats;
    for (aw_link *link = bucket->previous; link != bucket; link = link->previous) {
        aw_seat *seat = aw_container(link, aw_seat, in_bucket);
        if (seat->origin == origin)
            return seat;
    }
    aw_shard *shard = choose_shard(driver, origin);
    if (!shard)
        return NULL;
    if (shard->never_used > 0)
        shard->never_used--;
    return aw_container(shard->free_seats.next, aw_seat, in_shard);
}

int aw_seat_take(aw_curl *driver, aw_transfer *transfer) {
    aw_seat *seat = choose_seat(driver, transfer->origin);
    if (!seat)
        return -ENOMEM;
    aw_list_remove(&seat->in_shard);
    aw_list_remove(&seat->in_bucket);
    if (++seat->shard->busy == seat->shard->size)
        aw_list_remove(&seat->shard->in_roomy);
    seat->transfer = transfer;
    seat->easy = transfer->easy;
    seat->origin = transfer->origin;
    transfer->seat = driver->origins[seat->origin % AW_ORIGIN_BUCKETS].latest = seat;
    return 0;
}

void aw_seat_leave(aw_transfer *transfer) {
    aw_seat *seat = transfer->seat;
    aw_shard *shard = seat->shard;
    aw_curl *driver = shard->driver;
    transfer->seat = NULL;
    seat->transfer = NULL;
    seat->easy = NULL;
    aw_list_append(&shard->free_seats, &seat->in_shard);
    aw_list_append(&driver->origins[seat->origin % AW_ORIGIN_BUCKETS].free_seats, &seat->in_bucket);
    if (shard->busy-- == shard->size)
        aw_list_append(&driver->roomy, &shard->in_roomy);
}

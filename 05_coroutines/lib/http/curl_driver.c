/* The life of a transfer: queued, given a slot, driven, ended.
 *
 * Starting and cancelling only put a transfer on a queue, which the next turn empties. So libcurl
 * always runs on the loop's stack, and is never entered from one of its own callbacks. */
#include "curl_driver.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "curl_pool.h"

struct aw_curl {
    aw_loop *loop;
    aw_link queue;    /* transfers to start, unpause or cancel on the next turn */
    size_t transfers; /* whose callback is still to come */
    aw_timer timer;
    double next_sweep;
    int ticker; /* a timerfd if the loop's clock is virtual, or -1 */
    aw_pool pool;
};

/* The driver's timer runs, if only for the next sweep, while there is any transfer. That keeps the
 * loop pending; and moving a running timer needs no memory, so cancelling cannot fail. */
static const double SWEEP_SECONDS = 0.1;

static void on_turn(void *arg);

static int schedule(aw_curl *driver, double seconds) {
    return aw_timer_start(driver->loop, &driver->timer, seconds, on_turn, driver);
}

static void enqueue(aw_curl *driver, aw_transfer *transfer) {
    if (transfer->slot && aw_list_empty(&transfer->link)) {
        aw_list_append(&driver->queue, &transfer->link);
        schedule(driver, 0);
    }
}

/* Records what a transfer that libcurl has been given has learnt of its origin. */
static void note_version(aw_slot *slot) {
    if (!slot->transfer || slot->state < AW_PROBING)
        return;
    curl_easy_getinfo(slot->easy, CURLINFO_HTTP_VERSION, &slot->version);
    slot->shard->multi.multiplexes |= slot->version >= CURL_HTTP_VERSION_2_0;
}

/* Transfers to an HTTPS origin can share one connection if it speaks HTTP/2, which only the TLS
 * handshake tells. libcurl's CURLOPT_PIPEWAIT waits for that, but from 8.14 on, when the answer is
 * no, it goes on to run the transfers one at a time. So we set it only where HTTP/2 has been seen.
 * For a new origin one transfer probes, and the others wait until its handshake is over. */
static int first_state(aw_slot *slot) {
    aw_shard *shard = slot->shard;
    int state = AW_PROBING;
    for (aw_slot *other = shard->slots; other < shard->slots + shard->size; other++) {
        if (other->origin != slot->origin)
            continue;
        if (other->version) {
            slot->version = other->version;
            return AW_STARTED;
        }
        if (other->transfer && other->state == AW_PROBING)
            state = AW_WAITING;
        else if (other->transfer && other->state == AW_STARTED)
            state = AW_STARTED;
    }
    return state;
}

void aw_curl_connected(aw_curl *driver, aw_transfer *transfer) {
    aw_slot *slot = transfer->slot;
    if (slot->state != AW_PROBING)
        return;
    slot->state = AW_STARTED;
    aw_shard *shard = slot->shard;
    for (aw_slot *other = shard->slots; other < shard->slots + shard->size; other++)
        if (other->transfer && other->origin == slot->origin && other->state == AW_WAITING)
            enqueue(driver, other->transfer);
}

/* A transfer that waits for its reader is no reason for a virtual clock to stand still. */
void aw_curl_pause(aw_curl *driver, aw_transfer *transfer) {
    if (!transfer->paused)
        aw_loop_unpin_clock(driver->loop);
    transfer->paused = true;
    note_version(transfer->slot);
    if (transfer->slot->version < CURL_HTTP_VERSION_2_0)
        aw_multi_mute(&transfer->slot->shard->multi, transfer->easy, true);
}

void aw_curl_unpause(aw_curl *driver, aw_transfer *transfer) {
    transfer->unpause = transfer->paused;
    if (transfer->unpause)
        enqueue(driver, transfer);
}

void aw_curl_cancel(aw_curl *driver, aw_transfer *transfer) {
    transfer->cancelled = true;
    enqueue(driver, transfer);
}

/* Gives the easy handle back to the transfer's owner. */
static void detach(aw_curl *driver, aw_transfer *transfer) {
    aw_slot *slot = transfer->slot;
    if (slot && slot->state >= AW_PROBING) {
        aw_curl_connected(driver, transfer);
        note_version(slot);
        aw_multi_remove(&slot->shard->multi, transfer);
    }
    if (slot)
        aw_slot_release(&driver->pool, transfer);
    if (transfer->may_multiplex)
        curl_easy_setopt(transfer->easy, CURLOPT_PIPEWAIT, 0L);
    aw_list_remove(&transfer->link);
    if (!transfer->paused)
        aw_loop_unpin_clock(driver->loop);
    if (--driver->transfers == 0)
        schedule(driver, 0); /* to get back within budget, unless more work comes first */
}

static void finish(aw_curl *driver, aw_transfer *transfer, CURLcode code) {
    detach(driver, transfer);
    transfer->done(transfer->arg, code);
}

static void on_ended(aw_multi *multi, CURL *easy, CURLcode code) {
    aw_curl *driver = aw_container(multi->multis, aw_curl, pool.multis);
    aw_shard *shard = aw_container(multi, aw_shard, multi);
    for (aw_slot *slot = shard->slots; slot < shard->slots + shard->size; slot++)
        if (easy ? slot->easy == easy : slot->easy != NULL)
            finish(driver, slot->transfer, code);
}

/* Gives every busy shard a turn, and frees any stream that has stalled. */
static void sweep(aw_curl *driver) {
    bool multiplexes = false;
    aw_link *shards = &driver->pool.shards;
    for (aw_link *link = shards->next; link != shards; link = link->next) {
        aw_shard *shard = aw_container(link, aw_shard, in_pool);
        for (size_t i = 0; i < shard->size && !shard->multi.multiplexes; i++)
            note_version(&shard->slots[i]);
        if (shard->busy > 0)
            aw_multi_run(&shard->multi, false);
        multiplexes |= shard->multi.multiplexes;
    }
    if (multiplexes)
        aw_multis_recheck(&driver->pool.multis);
}

/* Does what a queued transfer is waiting for. Any code but CURLE_OK ends it. */
static CURLcode advance(aw_curl *driver, aw_transfer *transfer) {
    if (transfer->cancelled)
        return CURLE_ABORTED_BY_CALLBACK;
    if (transfer->unpause) {
        aw_loop_pin_clock(driver->loop);
        transfer->paused = transfer->unpause = false;
        aw_multi_mute(&transfer->slot->shard->multi, transfer->easy, false);
        return curl_easy_pause(transfer->easy, CURLPAUSE_CONT);
    }
    if (!transfer->slot && aw_slot_acquire(&driver->pool, transfer))
        return CURLE_OUT_OF_MEMORY;
    aw_slot *slot = transfer->slot;
    bool unknown = transfer->may_multiplex && !slot->version && slot->state == AW_NOT_STARTED;
    slot->state = unknown ? first_state(slot) : AW_STARTED;
    if (slot->state == AW_WAITING)
        return CURLE_OK;
    if (transfer->may_multiplex && slot->version >= CURL_HTTP_VERSION_2_0)
        curl_easy_setopt(transfer->easy, CURLOPT_PIPEWAIT, 1L);
    return aw_multi_add(&slot->shard->multi, transfer) ? CURLE_OUT_OF_MEMORY : CURLE_OK;
}

static void on_turn(void *arg) {
    aw_curl *driver = arg;
    aw_pool_trim(&driver->pool, driver->transfers > 0 ? SIZE_MAX : driver->pool.budget);
    if (driver->transfers == 0)
        return;
    double now = aw_loop_now(driver->loop);
    schedule(driver, SWEEP_SECONDS); /* takes the place in the heap that it has just left */

    /* What the callbacks below add to the queue is for the next turn. */
    aw_link batch;
    aw_list_append(&driver->queue, &batch);
    aw_list_remove(&driver->queue);
    while (!aw_list_empty(&batch)) {
        aw_transfer *transfer = aw_container(batch.next, aw_transfer, link);
        aw_list_remove(&transfer->link);
        CURLcode code = advance(driver, transfer);
        if (transfer->slot)
            transfer->slot->shard->changes++;
        if (code)
            finish(driver, transfer, code);
    }
    aw_link *shards = &driver->pool.shards;
    for (aw_link *link = shards->next; link != shards; link = link->next) {
        aw_shard *shard = aw_container(link, aw_shard, in_pool);
        if (shard->changes > 0)
            aw_multi_run(&shard->multi, shard->multi.multiplexes && shard->changes > 2);
        shard->changes = 0;
    }
    if (now >= driver->next_sweep) {
        driver->next_sweep = now + SWEEP_SECONDS;
        sweep(driver);
    }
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

int aw_curl_start(aw_curl *driver, aw_transfer *transfer, const char *url) {
    CURLcode code = curl_easy_setopt(transfer->easy, CURLOPT_URL, url);
    if (code)
        return code == CURLE_OUT_OF_MEMORY ? -ENOMEM : -EINVAL;
    int error = aw_list_empty(&driver->queue) ? schedule(driver, 0) : 0;
    if (error)
        return error;
    curl_easy_setopt(transfer->easy, CURLOPT_NOSIGNAL, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Without this, cancelling in the middle of a DNS lookup waits for the name server. */
    curl_easy_setopt(transfer->easy, CURLOPT_QUICK_EXIT, 1L);
#endif
    transfer->multis = &driver->pool.multis;
    transfer->origin = hash_origin(url);
    transfer->socket_error = 0;
    transfer->cancelled = transfer->paused = transfer->unpause = false;
    aw_list_append(&driver->queue, &transfer->link);
    driver->transfers++;
    aw_loop_pin_clock(driver->loop);
    return 0;
}

static void on_tick(void *arg, unsigned events) {
    (void)events;
    aw_curl *driver = arg;
    uint64_t ticks;
    if (read(driver->ticker, &ticks, sizeof ticks) > 0)
        sweep(driver);
}

/* A virtual clock stands still during a transfer, and with it the timers that libcurl asks for.
 * libcurl reads the real clock, so a sweep every 10 ms is all that it needs. */
static int start_ticker(aw_curl *driver) {
    const struct timespec tick = {.tv_nsec = 10000000};
    driver->ticker = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (driver->ticker < 0 ||
        timerfd_settime(driver->ticker, 0, &(struct itimerspec){tick, tick}, NULL) < 0)
        return -errno;
    return aw_watch(driver->loop, driver->ticker, AW_READ | AW_BACKGROUND, on_tick, driver);
}

int aw_curl_create(aw_loop *loop, size_t connections, aw_curl **driver) {
    aw_curl *made = *driver = calloc(1, sizeof *made);
    if (!made)
        return -ENOMEM;
    made->loop = loop;
    made->ticker = -1;
    made->pool.multis = (aw_multis){.loop = loop, .ended = on_ended};
    aw_list_init(&made->queue);
    aw_pool_init(&made->pool, connections);
    int error = aw_loop_is_virtual(loop) ? start_ticker(made) : 0;
    if (error) {
        aw_curl_destroy(made);
        *driver = NULL;
    }
    return error;
}

void aw_curl_destroy(aw_curl *driver) {
    if (!driver)
        return;
    aw_link *shards = &driver->pool.shards;
    for (aw_link *link = shards->next; link != shards; link = link->next) {
        aw_shard *shard = aw_container(link, aw_shard, in_pool);
        for (size_t i = 0; i < shard->size; i++)
            if (shard->slots[i].transfer)
                detach(driver, shard->slots[i].transfer);
    }
    while (!aw_list_empty(&driver->queue))
        detach(driver, aw_container(driver->queue.next, aw_transfer, link));
    aw_pool_trim(&driver->pool, 0);
    aw_multis_free(&driver->pool.multis);
    aw_timer_stop(driver->loop, &driver->timer);
    aw_unwatch(driver->loop, driver->ticker);
    if (driver->ticker >= 0)
        close(driver->ticker);
    free(driver);
}

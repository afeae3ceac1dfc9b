/* The life of a transfer: given a slot, queued, driven, ended.
 *
 * Starting and cancelling only put a transfer on a queue, which the next turn empties. So libcurl
 * always runs on the loop's stack, and is never entered from one of its own callbacks. */
#include "curl_driver.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "curl_pool.h"

struct aw_curl {
    aw_loop *loop;
    aw_link queue;    /* transfers to add, unpause or cancel on the next turn */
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
    if (transfer->multi && aw_list_empty(&transfer->in_queue)) {
        aw_list_append(&driver->queue, &transfer->in_queue);
        schedule(driver, 0);
    }
}

void aw_curl_connected(aw_curl *driver, aw_transfer *transfer) {
    if (transfer->state != AW_PROBING)
        return;
    transfer->state = AW_STARTED;
    aw_link *all = &transfer->multi->transfers;
    for (aw_link *link = all->next; link != all; link = link->next) {
        aw_transfer *other = aw_container(link, aw_transfer, in_multi);
        if (other->origin == transfer->origin && other->state == AW_WAITING) {
            other->state = AW_STARTED;
            enqueue(driver, other);
        }
    }
}

/* A transfer that waits for its reader is no reason for a virtual clock to stand still. */
void aw_curl_pause(aw_curl *driver, aw_transfer *transfer) {
    if (!transfer->paused)
        aw_loop_unpin_clock(driver->loop);
    transfer->paused = true;
    aw_multi_mute(transfer, true);
}

void aw_curl_unpause(aw_curl *driver, aw_transfer *transfer) {
    if (transfer->paused)
        enqueue(driver, transfer);
}

void aw_curl_cancel(aw_curl *driver, aw_transfer *transfer) {
    transfer->cancelled = true;
    enqueue(driver, transfer);
}

/* Gives the easy handle back to the transfer's owner. */
static void detach(aw_curl *driver, aw_transfer *transfer) {
    aw_curl_connected(driver, transfer);
    aw_pool_leave(&driver->pool, transfer);
    if (transfer->may_multiplex)
        curl_easy_setopt(transfer->easy, CURLOPT_PIPEWAIT, 0L);
    aw_list_remove(&transfer->in_queue);
    if (!transfer->paused)
        aw_loop_unpin_clock(driver->loop);
    if (--driver->transfers == 0)
        schedule(driver, 0); /* to get back within budget, unless more work comes first */
}

static void finish(aw_transfer *transfer, CURLcode code) {
    detach(aw_container(transfer->multi->multis, aw_curl, pool.multis), transfer);
    transfer->done(transfer->arg, code);
}

/* Does what a queued transfer is waiting for. Any code but CURLE_OK ends it. */
static CURLcode advance(aw_curl *driver, aw_transfer *transfer) {
    if (transfer->cancelled)
        return CURLE_ABORTED_BY_CALLBACK;
    if (transfer->paused) {
        aw_loop_pin_clock(driver->loop);
        transfer->paused = false;
        aw_multi_mute(transfer, false);
        return curl_easy_pause(transfer->easy, CURLPAUSE_CONT);
    }
    if (transfer->state == AW_WAITING)
        return CURLE_OK;
    /* PIPEWAIT also waits for a handshake. But from 8.14 on, if that brings no HTTP/2, it goes on
     * to run the transfers one at a time. So it is only for where HTTP/2 has been seen. */
    if (transfer->may_multiplex && transfer->version >= CURL_HTTP_VERSION_2_0)
        curl_easy_setopt(transfer->easy, CURLOPT_PIPEWAIT, 1L);
    return aw_multi_add(transfer) ? CURLE_OUT_OF_MEMORY : CURLE_OK;
}

static void on_turn(void *arg) {
    aw_curl *driver = arg;
    if (driver->transfers == 0) {
        aw_pool_trim(&driver->pool, driver->pool.budget);
        return;
    }
    double now = aw_loop_now(driver->loop);
    schedule(driver, SWEEP_SECONDS); /* takes the place in the heap that it has just left */

    /* What the callbacks below add to the queue is for the next turn. */
    aw_link batch;
    aw_list_append(&driver->queue, &batch);
    aw_list_remove(&driver->queue);
    while (!aw_list_empty(&batch)) {
        aw_transfer *transfer = aw_container(batch.next, aw_transfer, in_queue);
        aw_list_remove(&transfer->in_queue);
        CURLcode code = advance(driver, transfer);
        if (code)
            finish(transfer, code);
    }
    aw_multis_run(&driver->pool.multis);
    if (now >= driver->next_sweep) {
        driver->next_sweep = now + SWEEP_SECONDS;
        aw_multis_sweep(&driver->pool.multis);
    }
}

int aw_curl_start(aw_curl *driver, aw_transfer *transfer, const char *url) {
    CURLcode code = curl_easy_setopt(transfer->easy, CURLOPT_URL, url);
    if (code)
        return code == CURLE_OUT_OF_MEMORY ? -ENOMEM : -EINVAL;
    if ((aw_list_empty(&driver->queue) && schedule(driver, 0)) ||
        aw_pool_join(&driver->pool, transfer, url))
        return -ENOMEM;
    curl_easy_setopt(transfer->easy, CURLOPT_NOSIGNAL, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Without this, cancelling in the middle of a DNS lookup waits for the name server. */
    curl_easy_setopt(transfer->easy, CURLOPT_QUICK_EXIT, 1L);
#endif
    transfer->socket_error = 0;
    transfer->added = transfer->paused = transfer->cancelled = false;
    aw_list_append(&driver->queue, &transfer->in_queue);
    driver->transfers++;
    aw_loop_pin_clock(driver->loop);
    return 0;
}

static void on_tick(void *arg, unsigned events) {
    (void)events;
    aw_curl *driver = arg;
    uint64_t ticks;
    if (read(driver->ticker, &ticks, sizeof ticks) > 0)
        aw_multis_sweep(&driver->pool.multis);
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

static size_t default_budget(void) {
    struct rlimit files;
    bool few = getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < 512;
    return few ? files.rlim_cur / 2 : 256;
}

int aw_curl_create(aw_loop *loop, size_t connections, aw_curl **driver) {
    aw_curl *made = *driver = calloc(1, sizeof *made);
    if (!made)
        return -ENOMEM;
    made->loop = loop;
    made->ticker = -1;
    made->pool.budget = connections ? connections : default_budget();
    made->pool.multis = (aw_multis){.loop = loop, .ended = finish};
    aw_list_init(&made->pool.multis.all);
    aw_list_init(&made->queue);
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
    aw_link *all = &driver->pool.multis.all;
    for (aw_link *link = all->next; link != all; link = link->next)
        for (aw_multi *multi = aw_container(link, aw_multi, link); multi->busy > 0;)
            detach(driver, aw_container(multi->transfers.next, aw_transfer, in_multi));
    aw_pool_trim(&driver->pool, 0);
    aw_multis_free(&driver->pool.multis);
    aw_timer_stop(driver->loop, &driver->timer);
    aw_unwatch(driver->loop, driver->ticker);
    if (driver->ticker >= 0)
        close(driver->ticker);
    free(driver);
}

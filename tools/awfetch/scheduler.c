#include "scheduler.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "descriptors.h"
#include "hash.h"
#include "url.h"

/* How far the source may be ahead of the results: until it meets any of these. */
enum { READ_AHEAD_URLS = 100000, READ_AHEAD_HOSTS = 25000, READ_AHEAD_BYTES = 32000000 };
enum { MAX_WAITING = 1000, WAITING_SHARE = 16, MAX_IDLE_HOSTS = 2000, FEW_HOSTS = 8 };
static const double TURN_SECONDS = 0.25, SLOW_SECONDS = 0.25, GOLDEN_RATIO = 1.618033988749895;

/* The lists that a host can be in. It is in none while it is paused, or busy up to its limit. */
enum {
    IDLE,      /* no downloads; remembered for what its throttle has learnt */
    BLOCKED,   /* by MAX_WAITING */
    ANSWERING, /* ready, and its last request got a response */
    SILENT,    /* ready, with no response to the requests that are in flight */
    UNTRIED,   /* ready, with neither: one list for each power of two of its downloads */
    LISTS = UNTRIED + 16
};

/* Downloads, of which any can be taken in constant time. */
struct pool {
    struct download **downloads;
    size_t first, count, capacity;
    double position; /* of the last draw */
};

struct host {
    UT_hash_handle hh;
    struct scheduler *scheduler;
    aw_link link;
    struct pool fresh, second, later; /* downloads that want their first attempt, and so on */
    aw_link waiting, in_flight;       /* downloads whose tasks want a slot here, and have one */
    aw_throttle throttle;
    aw_timer pause;
    double paused_until, turn_ends;
    unsigned downloads, tasks, active, freed, starts;
    unsigned window;   /* how many it serves at once, if retries have shown that */
    unsigned given_up; /* fresh downloads that were here when the host was given up on */
    int last_status;
    unsigned char descriptors; /* that a request needs beside its connection */
    bool idle, kept, failed;
    char name[]; /* host[:port] */
};

struct scheduler {
    struct limits limits;
    aw_retry retry;
    double offset; /* of the draws */
    aw_event changed, room;
    struct host *hosts;
    aw_link lists[LISTS], backing_off;
    size_t downloads, bytes, tasks, active, idle_hosts;
    size_t unanswered;      /* requests in flight to hosts that are not answering */
    size_t answering_hosts; /* that have downloads */
    bool input_ended, any_released;
};

static void pool_add(struct pool *pool, struct download *download) {
    if (pool->first + pool->count == pool->capacity) {
        if (pool->first)
            memmove(pool->downloads, pool->downloads + pool->first, pool->count * sizeof(void *));
        pool->first = 0;
        pool->capacity = 2 * pool->count + 2;
        pool->downloads = checked(reallocarray(pool->downloads, pool->capacity, sizeof(void *)));
    }
    pool->downloads[pool->first + pool->count++] = download;
}

/* `position` is from 0, for the first, up to 1. */
static struct download *pool_take(struct pool *pool, double position) {
    struct download **downloads = pool->downloads + pool->first++;
    size_t index = (size_t)(position * (double)pool->count--);
    struct download *download = downloads[index];
    downloads[index] = downloads[0];
    return download;
}

/* Hosts */

/* URLs that came after the verdict had no part in it, so they put the host on trial again. */
static bool is_down(struct host *host) {
    if (!host->given_up && host->fresh.count)
        host->throttle.down_until = -INFINITY;
    return host->throttle.cause[0] && aw_now() < host->throttle.down_until;
}

/* A task that waits for a redirect's host, or to continue a body, has a stack. From half of
 * MAX_WAITING, a host that has its share of them starts no more; from all of it, no host does. */
static bool may_add_task(const struct scheduler *scheduler, unsigned waiting) {
    size_t limit = MAX_WAITING + 2 * scheduler->limits.slots;
    return scheduler->tasks - scheduler->active < limit / (waiting < WAITING_SHARE ? 1 : 2);
}

static bool has_queued(const struct host *host) {
    return host->fresh.count || host->second.count || host->later.count;
}

/* With no new URL left, the failed ones take turns, or a dead one could get every probe. */
static bool probes_in_turn(const struct host *host) {
    return host->throttle.open && !host->fresh.count;
}

/* Second attempts alternate with new URLs. Later ones are mostly of dead URLs, so they come last,
 * unless they would keep more of the list from being read. */
static struct pool *choose_pool(struct host *host) {
    bool retry_turn = !host->fresh.count || (host->starts % 2 && !host->throttle.strikes);
    if (retry_turn && host->second.count)
        return &host->second;
    bool later_turn = !host->fresh.count || (retry_turn && !host->scheduler->input_ended);
    return later_turn && host->later.count > host->fresh.count ? &host->later : &host->fresh;
}

static bool is_ready(const struct host *host) {
    size_t limit =
        host->window && !host->fresh.count ? host->window : host->scheduler->limits.per_host;
    return !host->paused_until && host->active < limit &&
           (!aw_list_empty(&host->waiting) ||
            (has_queued(host) && may_add_task(host->scheduler, host->tasks)));
}

/* Follows every change to a host, and moves it to the list that it now belongs in. */
static void enqueue(struct host *host) {
    struct scheduler *scheduler = host->scheduler;
    aw_link *lists = scheduler->lists;
    aw_list_remove(&host->link);
    scheduler->idle_hosts -= host->idle;
    host->idle = !host->downloads && !host->paused_until && !host->kept;
    scheduler->idle_hosts += host->idle;
    if (host->idle) {
        aw_list_append(&lists[IDLE], &host->link);
    } else if (!is_ready(host)) {
        if (!may_add_task(scheduler, 0))
            aw_list_append(&lists[BLOCKED], &host->link);
    } else if (host->last_status || is_down(host)) {
        /* Strict turns among a thousand hosts would find each one's connections closed again. So
         * for a moment, a host that answers takes back each slot that it has freed. */
        host->freed = aw_now() < host->turn_ends ? host->freed : 0;
        aw_list_append(host->freed ? lists[ANSWERING].next : &lists[ANSWERING], &host->link);
    } else {
        int untried = (int)fmin(UNTRIED + ilogb(host->downloads), LISTS - 1);
        aw_list_append(&lists[host->active ? SILENT : untried], &host->link);
    }
    aw_event_set(&scheduler->changed);
}

static void start_timer(aw_timer *timer, double seconds, aw_callback *fire, void *arg) {
    if (aw_timer_start(aw_current_loop(), timer, seconds, fire, arg) < 0)
        checked(NULL);
}

static void end_pause(void *arg) {
    struct host *host = arg;
    aw_timer_stop(aw_current_loop(), &host->pause);
    host->paused_until = 0;
    enqueue(host);
}

/* Asks the throttle for a start, and pauses the host if it is too soon. */
static bool throttle_allows(struct host *host) {
    host->throttle.in_flight = host->active;
    double wait = is_down(host) ? 0 : aw_throttle_try(&host->throttle);
    if (wait > 0) {
        start_timer(&host->pause, wait, end_pause, host);
        host->paused_until = aw_now() + wait;
        enqueue(host);
    }
    return wait == 0;
}

static void free_download(struct download *download) {
    if (download->url != download->given)
        free(download->url);
    free(download);
}

static void free_host(struct host *host) {
    struct scheduler *scheduler = host->scheduler;
    while (has_queued(host))
        free_download(pool_take(choose_pool(host), 0));
    aw_timer_stop(aw_current_loop(), &host->pause);
    aw_list_remove(&host->link);
    scheduler->idle_hosts -= host->idle;
    scheduler->bytes -= sizeof *host + host->hh.keylen;
    HASH_DEL(scheduler->hosts, host);
    free(host->fresh.downloads);
    free(host->second.downloads);
    free(host->later.downloads);
    free(host);
}

static struct host *host_of(struct scheduler *scheduler, const char *url) {
    const char *name = url_host(url);
    size_t size = url_path(url) - name;
    struct host *host;
    HASH_FIND(hh, scheduler->hosts, name, size, host);
    if (host)
        return host;
    host = checked(calloc(1, sizeof *host + size + 1));
    memcpy(host->name, name, size);
    host->scheduler = scheduler;
    bool numeric = name[0] == '[' || strspn(name, "0123456789.:") == size;
    host->descriptors = scheduler->limits.descriptors_each + (numeric ? 0 : LOOKUP_DESCRIPTORS);
    aw_list_init(&host->link);
    aw_list_init(&host->waiting);
    aw_list_init(&host->in_flight);
    aw_throttle_init(&host->throttle, scheduler->limits.delay);
    host->throttle.crawl = scheduler->limits.crawl;
    HASH_ADD_KEYPTR(hh, scheduler->hosts, host->name, size, host);
    scheduler->bytes += sizeof *host + size;
    return host;
}

static void update_host(struct host *host, unsigned downloads, int last_status) {
    host->scheduler->answering_hosts +=
        (downloads && last_status) - (host->downloads && host->last_status);
    host->downloads = downloads;
    host->last_status = last_status;
}

/* The source's side */

static size_t download_size(const struct download *download) {
    return sizeof *download + strlen(download->given) +
           (download->url == download->given ? 0 : strlen(download->url));
}

struct download *scheduler_add(struct scheduler *scheduler, const char *given, const char *url) {
    size_t size = strlen(given) + 1;
    struct download *download = checked(calloc(1, sizeof *download + size));
    memcpy(download->given, given, size);
    download->url = strcmp(given, url) == 0 ? download->given : checked(strdup(url));
    download->queued = aw_now();
    struct host *host = download->host = download->home = host_of(scheduler, url);
    scheduler->downloads++;
    scheduler->bytes += download_size(download);
    update_host(host, host->downloads + 1, host->last_status);
    pool_add(&host->fresh, download);
    if (host->fresh.count == 1 || !host->starts)
        enqueue(host);
    return download;
}

static bool has_room(const struct scheduler *scheduler, size_t margin) {
    return scheduler->downloads + margin < READ_AHEAD_URLS &&
           HASH_COUNT(scheduler->hosts) + margin < READ_AHEAD_HOSTS &&
           scheduler->bytes + 256 * margin < READ_AHEAD_BYTES;
}

int scheduler_wait_for_room(struct scheduler *scheduler) {
    if (has_room(scheduler, 0))
        return 0;
    aw_event_set(&scheduler->changed); /* no more URLs are about to be read */
    aw_event_clear(&scheduler->room);
    return aw_event_wait(&scheduler->room);
}

void scheduler_end_input(struct scheduler *scheduler) {
    scheduler->input_ended = true;
    aw_event_set(&scheduler->changed);
}

void scheduler_set_delay(struct scheduler *scheduler, const char *url, double delay) {
    struct host *host = host_of(scheduler, url);
    host->throttle.delay = fmax(host->throttle.delay, delay);
    host->kept = true;
    enqueue(host);
}

/* The fetcher's side */

static struct host *host_at(const aw_link *list, bool last) {
    return aw_list_empty(list)
               ? NULL
               : aw_container(last ? list->previous : list->next, struct host, link);
}

/* Hosts that have not answered get half of the slots, and more only if no other host wants them.
 * The last sixteenth is kept for hosts that answer, and for URLs that are about to be read. */
static struct host *choose_host(const struct scheduler *scheduler) {
    size_t slots = scheduler->limits.slots, unanswered = scheduler->unanswered;
    bool below_half = 2 * unanswered<slots, scarce = scheduler->downloads> slots;
    struct host *answering = host_at(&scheduler->lists[ANSWERING], false), *untried = NULL;
    /* The host with the most URLs has the most to gain. Silent ones may be neighbours. */
    for (int list = LISTS - 1; list >= UNTRIED && !untried; list--)
        untried = host_at(&scheduler->lists[list], !below_half);
    bool wanted =
        scheduler->answering_hosts || (!scheduler->input_ended && has_room(scheduler, 256));
    if (untried && (below_half || !answering))
        return wanted && scarce && unanswered >= slots - slots / 16 ? NULL : untried;
    wanted |= scarce && !scheduler->any_released && HASH_COUNT(scheduler->hosts) > FEW_HOSTS;
    if (answering || (wanted && !below_half))
        return answering;
    return host_at(&scheduler->lists[SILENT], false);
}

/* Dead URLs are often neighbours in a list, so after a failure the draws are quasi-random. Steps of
 * the golden ratio spread them evenly over the queue, and fall in with no pattern in it. */
static struct download *choose_download(struct host *host) {
    if (!aw_list_empty(&host->waiting))
        return aw_container(host->waiting.next, struct download, link);
    struct scheduler *scheduler = host->scheduler;
    struct pool *pool = choose_pool(host);
    host->tasks++;
    scheduler->tasks++;
    pool->position = fmod(pool->position + GOLDEN_RATIO, 1);
    bool at_random = host->failed && !is_down(host) && !probes_in_turn(host);
    struct download *download =
        pool_take(pool, at_random ? fmod(pool->position + scheduler->offset, 1) : 0);
    host->given_up -= host->given_up && pool == &host->fresh;
    aw_list_init(&download->link);
    return download;
}

static void count_slot(struct download *download, int change) {
    struct scheduler *scheduler = download->host->scheduler;
    download->has_slot = change > 0;
    download->host->active += change;
    download->home->tasks -= change;
    scheduler->active += change;
    scheduler->unanswered += download->unanswered ? change : 0;
    scheduler->limits.descriptors -= (long)change * download->host->descriptors;
    aw_list_remove(&download->link);
}

static struct download *grant_slot(struct host *host) {
    struct download *download = choose_download(host);
    download->unanswered = !host->last_status;
    count_slot(download, 1);
    aw_list_append(&host->in_flight, &download->link);
    download->granted = aw_now();
    host->starts++;
    if (host->freed)
        host->freed--;
    else
        host->turn_ends = download->granted + TURN_SECONDS;
    enqueue(host);
    return download;
}

static void tidy(struct scheduler *scheduler) {
    aw_link *lists = scheduler->lists;
    /* Memory must not grow with the number of hosts, but a pause that is owed still holds. */
    for (aw_link *link = lists[IDLE].next; scheduler->idle_hosts > MAX_IDLE_HOSTS;) {
        struct host *host = aw_container(link, struct host, link);
        link = link->next;
        if (throttle_allows(host))
            free_host(host);
    }
    while (!aw_list_empty(&lists[BLOCKED]) && may_add_task(scheduler, 0))
        enqueue(host_at(&lists[BLOCKED], false));
    if (has_room(scheduler, 256)) /* a margin, so that the source does not wake for one URL */
        aw_event_set(&scheduler->room);
}

struct download *scheduler_next(struct scheduler *scheduler) {
    while (aw_checkpoint() == 0 && (scheduler->downloads > 0 || !scheduler->input_ended)) {
        tidy(scheduler);
        struct host *host =
            scheduler->active < scheduler->limits.slots ? choose_host(scheduler) : NULL;
        if (!host || host->descriptors > scheduler->limits.descriptors) {
            aw_event_clear(&scheduler->changed);
            aw_event_wait(&scheduler->changed);
        } else if (!is_ready(host)) {
            enqueue(host);
        } else if (throttle_allows(host)) {
            struct download *download = grant_slot(host);
            if (!download->turn)
                return download;
            aw_event_set(download->turn);
        }
    }
    return NULL;
}

/* A download counts at its home throughout, and at another host while it is there. */
static void move_download(struct download *download, struct host *host) {
    struct host *old = download->host;
    update_host(old, old->downloads - (old != download->home), old->last_status);
    update_host(host, host->downloads + (host != download->home), host->last_status);
    download->host = host;
    if (old != host)
        enqueue(old);
}

static void free_slot(struct download *download) {
    count_slot(download, -1);
    download->host->freed++;
    download->host->scheduler->any_released = true;
    end_pause(download->host); /* the throttle may have changed its mind, and will be asked again */
}

int scheduler_acquire(struct download *download, const char *url, aw_response *response) {
    if (!download->has_slot) {
        aw_event turn;
        aw_event_init(&turn);
        move_download(download, host_of(download->host->scheduler, url));
        aw_list_append(&download->host->waiting, &download->link);
        enqueue(download->host);
        download->turn = &turn;
        int error = aw_event_wait(&turn);
        download->turn = NULL;
        if (error) {
            aw_list_remove(&download->link);
            return error;
        }
    }
    if (aw_now() >= download->host->throttle.down_until)
        return 0;
    free_slot(download);
    response->status = response->status ? response->status : download->status;
    snprintf(response->cause, sizeof response->cause, "%s", download->host->throttle.cause);
    return -EHOSTDOWN;
}

void scheduler_release(struct download *download, const aw_response *response) {
    struct host *host = download->host;
    aw_throttle *throttle = &host->throttle;
    download->started = download->attempts ? download->started : response->started;
    download->attempts = response->attempts;
    download->status = (short)response->status;
    double down_until = throttle->down_until;
    throttle->in_flight = host->active - 1;
    throttle->last_url = !host->fresh.count && host->active == 1;
    aw_response counted = *response;
    counted.attempts -= download->excused;
    bool excused = aw_throttle_report(throttle, &counted);
    /* With no new URLs left, only this shows a limit on concurrency that long downloads fill. */
    if (download->status == 429 || download->status == 503) {
        double oldest = aw_container(host->in_flight.next, struct download, link)->granted;
        bool full = !host->fresh.count && oldest < download->granted - SLOW_SECONDS;
        host->window = full ? host->active - 1 : 0;
        excused |= full;
    }
    download->excused += excused;
    if (throttle->down_until > down_until)
        host->given_up = host->fresh.count;
    host->failed |= throttle->failures > 0;
    update_host(host, host->downloads, response->status);
    free_slot(download);
}

double scheduler_backoff(const struct download *download, aw_response *response) {
    unsigned used =
        download->attempts > download->excused ? download->attempts - download->excused : 1;
    aw_retry *retry = &download->host->scheduler->retry;
    retry->throttle = &download->host->throttle;
    return aw_backoff(retry, used, &(aw_request){0}, response);
}

static void end_backoff(void *arg) {
    struct download *download = arg;
    struct host *host = download->home;
    bool second = download->attempts <= download->excused + 1 && !probes_in_turn(host);
    aw_list_remove(&download->link);
    pool_add(second ? &host->second : &host->later, download);
    enqueue(host);
}

void scheduler_end(struct download *download, double backoff) {
    struct host *host = download->home;
    struct scheduler *scheduler = host->scheduler;
    if (download->has_slot)
        free_slot(download);
    move_download(download, host);
    host->tasks--;
    scheduler->tasks--;
    if (backoff >= 0) {
        aw_list_append(&scheduler->backing_off, &download->link);
        start_timer(&download->backoff, backoff, end_backoff, download);
    } else {
        update_host(host, host->downloads - 1, host->last_status);
        scheduler->downloads--;
        scheduler->bytes -= download_size(download);
        free_download(download);
    }
    enqueue(host);
}

bool scheduler_describe(const struct scheduler *scheduler, struct bytes *text) {
    const struct host *worst = scheduler->hosts;
    for (const struct host *host = worst; host; host = host->hh.next)
        if (host->downloads > worst->downloads)
            worst = host;
    if (!worst || !worst->downloads) {
        bytes_add_text(text, "waiting for more URLs");
        return false;
    }
    bytes_printf(text, "%u left on %s: ", worst->downloads, worst->name);
    double pause = worst->paused_until - aw_now();
    bool slowed = worst->throttle.gap > worst->throttle.delay;
    if (pause > 1)
        bytes_printf(text, "paused for %.0f s more", pause);
    else if (slowed)
        bytes_printf(text, "slowed to %.1f per second by refusals", 1 / worst->throttle.gap);
    else if (worst->active)
        bytes_printf(text, "waiting for %u response%s", worst->active,
                     worst->active > 1 ? "s" : "");
    else
        bytes_add_text(text, worst->fresh.count ? "waiting for its turn" : "waiting to retry");
    if (worst->last_status >= 400)
        bytes_printf(text, ", after HTTP %d", worst->last_status);
    return !worst->last_status || slowed || pause > 1;
}

struct scheduler *scheduler_open(const struct limits *limits) {
    struct scheduler *scheduler = checked(calloc(1, sizeof *scheduler));
    scheduler->limits = *limits;
    scheduler->retry.retries = limits->retries;
    /* Each run draws other URLs, unless the clock is virtual. */
    scheduler->offset = fmod(aw_now() * 1e3, 1);
    aw_event_init(&scheduler->changed);
    aw_event_init(&scheduler->room);
    aw_list_init(&scheduler->backing_off);
    for (int list = 0; list < LISTS; list++)
        aw_list_init(&scheduler->lists[list]);
    return scheduler;
}

void scheduler_close(struct scheduler *scheduler) {
    if (!scheduler)
        return;
    while (!aw_list_empty(&scheduler->backing_off)) {
        struct download *download =
            aw_container(scheduler->backing_off.next, struct download, link);
        aw_timer_stop(aw_current_loop(), &download->backoff);
        end_backoff(download);
    }
    struct host *host, *next;
    HASH_ITER(hh, scheduler->hosts, host, next) {
        free_host(host);
    }
    free(scheduler);
}

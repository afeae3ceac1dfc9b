#include "scheduler.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "descriptors.h"
#include "hash.h"
#include "url.h"

/* How far the source may be ahead of the results: until it meets any of these. */
enum { READ_AHEAD_URLS = 100000, READ_AHEAD_HOSTS = 25000, READ_AHEAD_BYTES = 32000000 };

/* A started job with no slot, as during a backoff, is a task with a stack. From half this many, a
 * host that already has its share of them starts no more jobs; from this many, no host does. */
enum { MAX_WAITING = 1000, WAITING_SHARE = 16 };

enum { RESERVE_SHARE = 16, SEARCHED_HOSTS = 256 }; /* see use_reserve */
enum { FEW_FAILURES = 8, MAX_SKIPPED = 256 };      /* see next_fresh */
enum { MAX_IDLE_HOSTS = 2000, FEW_HOSTS = 8 };
static const double TURN_SECONDS = 0.25;

/* The lists that a host can be in. It is in none while it is paused, or busy up to its limit. */
enum line {
    ANSWERING, /* ready, and its last request got a reply */
    UNTRIED,   /* ready, with no such reply and nothing in flight */
    SILENT,    /* ready, with no such reply to the requests that are in flight */
    BLOCKED,   /* by MAX_WAITING */
    IDLE,      /* no jobs; remembered for what its throttle has learnt */
    LINES
};

struct host {
    UT_hash_handle hh;
    struct scheduler *scheduler;
    aw_link line;
    aw_link fresh, started; /* the queues of jobs that want their first slot, and a later one */
    aw_throttle throttle;
    aw_timer pause;
    double paused_until, turn_ends;
    unsigned jobs, active, waiting, freed;
    int last_status;
    unsigned char descriptors; /* that a request needs beside its connection */
    bool answers, timed_out, fresh_is_next, backwards, idle, kept;
    char name[]; /* host[:port] */
};

struct scheduler {
    struct limits limits;
    aw_semaphore slots;
    aw_event changed, room;
    struct host *hosts;
    aw_link lines[LINES];
    size_t jobs, bytes, waiting, idle_hosts;
    size_t unproven;        /* requests in flight to hosts that are not answering */
    size_t answering_hosts; /* that have jobs */
    bool input_ended, any_released;
};

/* Hosts */

static bool is_down(const struct host *host) {
    return host->throttle.cause[0] && aw_now() < host->throttle.down_until;
}

static size_t max_waiting(const struct scheduler *scheduler) {
    return MAX_WAITING + 2 * scheduler->limits.slots;
}

static bool may_start_fresh(const struct host *host) {
    size_t limit = max_waiting(host->scheduler) / (host->waiting < WAITING_SHARE ? 1 : 2);
    return !aw_list_empty(&host->fresh) && host->scheduler->waiting < limit;
}

/* A timeout is slow, so start no more requests than the circuit breaker needs for its verdict. */
static bool awaits_verdict(const struct host *host) {
    return host->timed_out && host->active > 0 && !is_down(host) &&
           host->throttle.failures + host->active >= host->throttle.max_failures;
}

static bool is_ready(const struct host *host) {
    return !host->paused_until && host->active < host->scheduler->limits.per_host &&
           !awaits_verdict(host) && (!aw_list_empty(&host->started) || may_start_fresh(host));
}

/* Follows every change to a host, and moves it to the line that it now belongs in. */
static void line_up(struct host *host) {
    struct scheduler *scheduler = host->scheduler;
    aw_list_remove(&host->line);
    scheduler->idle_hosts -= host->idle;
    host->idle = !host->jobs && !host->paused_until && !host->kept;
    scheduler->idle_hosts += host->idle;
    if (host->idle) {
        aw_list_append(&scheduler->lines[IDLE], &host->line);
    } else if (is_ready(host)) {
        bool answering = host->answers || is_down(host);
        aw_link *line = &scheduler->lines[answering ? ANSWERING : host->active ? SILENT : UNTRIED];
        /* Strict turns among a thousand hosts would find each one's connections closed again. So
         * for a moment, a host that answers takes back each slot that it has freed. */
        if (!host->answers || aw_now() >= host->turn_ends)
            host->freed = 0;
        aw_list_append(host->freed ? line->next : line, &host->line);
    } else if (!aw_list_empty(&host->fresh) && scheduler->waiting >= max_waiting(scheduler)) {
        aw_list_append(&scheduler->lines[BLOCKED], &host->line);
    }
    aw_event_set(&scheduler->changed);
}

static struct host *first_in(const struct scheduler *scheduler, enum line line) {
    const aw_link *list = &scheduler->lines[line];
    return aw_list_empty(list) ? NULL : aw_container(list->next, struct host, line);
}

static void end_pause(void *arg) {
    struct host *host = arg;
    aw_timer_stop(aw_current_loop(), &host->pause);
    host->paused_until = 0;
    line_up(host);
}

/* Asks the throttle for a start, and pauses the host if it is too soon. The jobs of a host that is
 * down start at once, in order to fail. */
static bool throttle_allows(struct host *host) {
    double wait = is_down(host) ? 0 : aw_throttle_try(&host->throttle);
    if (wait > 0) {
        if (aw_timer_start(aw_current_loop(), &host->pause, wait, end_pause, host) < 0)
            checked(NULL);
        host->paused_until = aw_now() + wait;
        line_up(host);
    }
    return wait == 0;
}

/* Memory must not grow with the number of hosts in a list, but a pause that is owed still holds. */
static void forget(struct host *host) {
    struct scheduler *scheduler = host->scheduler;
    if (!throttle_allows(host))
        return;
    aw_list_remove(&host->line);
    scheduler->idle_hosts--;
    scheduler->bytes -= sizeof *host + host->hh.keylen;
    HASH_DEL(scheduler->hosts, host);
    free(host);
}

static void forget_idle_hosts(struct scheduler *scheduler) {
    for (aw_link *link = scheduler->lines[IDLE].next; scheduler->idle_hosts > MAX_IDLE_HOSTS;) {
        struct host *host = aw_container(link, struct host, line);
        link = link->next;
        forget(host);
    }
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
    aw_list_init(&host->line);
    aw_list_init(&host->fresh);
    aw_list_init(&host->started);
    aw_throttle_init(&host->throttle, scheduler->limits.delay);
    HASH_ADD_KEYPTR(hh, scheduler->hosts, host->name, size, host);
    scheduler->bytes += sizeof *host + size;
    return host;
}

/* Counts a job in (1) or out (-1) at its host. */
static void count_job(struct host *host, int change) {
    host->scheduler->answering_hosts -= host->answers && host->jobs;
    host->jobs += change;
    host->scheduler->answering_hosts += host->answers && host->jobs;
}

static void count_waiting(struct host *host, int change) {
    host->waiting += change;
    host->scheduler->waiting += change;
}

/* The source's side */

static size_t job_size(const struct job *job) {
    return sizeof *job + strlen(job->given) + (job->url == job->given ? 0 : strlen(job->url));
}

struct job *scheduler_add(struct scheduler *scheduler, const char *given, const char *url) {
    size_t size = strlen(given) + 1;
    struct job *job = checked(calloc(1, sizeof *job + size));
    memcpy(job->given, given, size);
    job->url = strcmp(given, url) == 0 ? job->given : checked(strdup(url));
    job->queued = aw_now();
    job->host = host_of(scheduler, url);
    scheduler->jobs++;
    scheduler->bytes += job_size(job);
    count_job(job->host, 1);
    bool first = aw_list_empty(&job->host->fresh);
    aw_list_append(&job->host->fresh, &job->link);
    if (first)
        line_up(job->host);
    return job;
}

static bool has_room(const struct scheduler *scheduler, size_t margin) {
    return scheduler->jobs + margin < READ_AHEAD_URLS &&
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
    line_up(host);
}

/* The fetcher's side */

/* Whether some slots must be kept from silent hosts, for others that do or may yet answer. */
static bool others_need_slots(const struct scheduler *scheduler) {
    bool first_wave = !scheduler->any_released && scheduler->jobs > scheduler->limits.slots;
    return !scheduler->input_ended || scheduler->answering_hosts > 0 ||
           (first_wave && HASH_COUNT(scheduler->hosts) > FEW_HOSTS);
}

/* The last few slots are kept for hosts that answer, and for URLs that are about to be read. With
 * neither, the hosts that are next in line may be as silent as those before them. So try the far
 * end of the line, and there the host with the most URLs. */
static struct host *use_reserve(const struct scheduler *scheduler) {
    if (scheduler->answering_hosts > 0 || (!scheduler->input_ended && has_room(scheduler, 256)))
        return NULL;
    const aw_link *line = &scheduler->lines[UNTRIED];
    struct host *best = NULL;
    aw_link *link = line->previous;
    for (int i = 0; i < SEARCHED_HOSTS && link != line; i++, link = link->previous) {
        struct host *host = aw_container(link, struct host, line);
        if (!best || host->jobs > best->jobs)
            best = host;
    }
    return best;
}

/* Hosts that have not answered get half of the slots, and more only if no other host wants them. */
static struct host *choose_host(struct scheduler *scheduler) {
    struct host *blocked = first_in(scheduler, BLOCKED);
    for (; blocked && scheduler->waiting < max_waiting(scheduler);
         blocked = first_in(scheduler, BLOCKED))
        line_up(blocked);
    struct host *untried = first_in(scheduler, UNTRIED);
    struct host *answering = first_in(scheduler, ANSWERING);
    size_t slots = scheduler->limits.slots;
    bool below_half = 2 * scheduler->unproven < slots;
    bool in_reserve = scheduler->unproven >= slots - slots / RESERVE_SHARE;
    if (untried && (below_half || !answering))
        return in_reserve && scheduler->jobs > slots ? use_reserve(scheduler) : untried;
    if (answering)
        return answering;
    return below_half || !others_need_slots(scheduler) ? first_in(scheduler, SILENT) : NULL;
}

/* Bad URLs tend to be neighbours in a list, and a run of them must not be taken for a bad host. So
 * after a few failures try each end of the queue, until one works; after more, skip ahead too. */
static aw_link *next_fresh(struct host *host) {
    aw_link *queue = &host->fresh, *first = queue->next;
    unsigned failures = host->throttle.failures;
    host->backwards ^= failures > 0 && failures + host->active >= FEW_FAILURES;
    if (host->backwards)
        return queue->previous;
    if (failures < host->throttle.max_failures || is_down(host))
        return first;
    for (unsigned i = 0; i < MAX_SKIPPED && i < host->jobs / 3 && first->next != queue; i++)
        first = first->next;
    aw_list_remove(queue); /* it is a ring, so moving its head sends those to the back */
    aw_list_append(first, queue);
    return first;
}

/* New and started jobs alternate, so that neither kind waits for all of the other. But after a few
 * failures new ones go first: only they can tell a bad host from a few bad URLs. */
static struct job *grant_slot(struct host *host) {
    const aw_throttle *throttle = &host->throttle;
    bool in_doubt = throttle->failures > 0 && throttle->failures < throttle->max_failures;
    bool fresh =
        may_start_fresh(host) && (host->fresh_is_next || in_doubt || aw_list_empty(&host->started));
    struct job *job = aw_container(fresh ? next_fresh(host) : host->started.next, struct job, link);
    aw_list_remove(&job->link);
    host->fresh_is_next = !fresh;
    job->from_back = host->backwards;
    count_waiting(host, fresh ? 0 : -1);
    job->has_slot = true;
    job->unproven = !host->answers;
    host->active++;
    host->scheduler->unproven += job->unproven;
    host->scheduler->limits.descriptors -= host->descriptors;
    if (host->freed)
        host->freed--;
    else
        host->turn_ends = aw_now() + TURN_SECONDS;
    line_up(host);
    return job;
}

/* Waits for a job whose host is ready. */
static struct job *next_ready(struct scheduler *scheduler) {
    while (scheduler->jobs > 0 || !scheduler->input_ended) {
        forget_idle_hosts(scheduler);
        if (has_room(scheduler, 256)) /* a margin, so that the source does not wake for one URL */
            aw_event_set(&scheduler->room);
        struct host *host = choose_host(scheduler);
        if (host && !is_ready(host)) {
            line_up(host);
        } else if (host && host->descriptors <= scheduler->limits.descriptors) {
            if (throttle_allows(host))
                return grant_slot(host);
        } else {
            aw_event_clear(&scheduler->changed);
            if (aw_event_wait(&scheduler->changed))
                break;
        }
    }
    return NULL;
}

struct job *scheduler_next(struct scheduler *scheduler) {
    struct job *job;
    while (aw_semaphore_acquire(&scheduler->slots) == 0 && (job = next_ready(scheduler))) {
        if (!job->turn)
            return job;
        aw_event_set(job->turn);
    }
    return NULL;
}

static int wait_for_turn(struct job *job, const char *url) {
    struct host *old = job->host, *host = host_of(old->scheduler, url);
    count_job(old, -1);
    count_waiting(old, -1);
    job->host = host;
    count_job(host, 1);
    count_waiting(host, 1);
    aw_list_append(&host->started, &job->link);
    line_up(old);
    line_up(host);

    aw_event turn;
    aw_event_init(&turn);
    job->turn = &turn;
    int error = aw_event_wait(&turn);
    job->turn = NULL;
    aw_list_remove(&job->link); /* if cancelled, it is still queued */
    return error;
}

int scheduler_acquire(struct job *job, const char *url, aw_response *response) {
    int error = job->has_slot ? 0 : wait_for_turn(job, url);
    if (error || !is_down(job->host))
        return error;
    scheduler_release(job, NULL);
    snprintf(response->cause, sizeof response->cause, "%s", job->host->throttle.cause);
    return -EHOSTDOWN;
}

void scheduler_release(struct job *job, const aw_response *response) {
    struct host *host = job->host;
    struct scheduler *scheduler = host->scheduler;
    if (response) {
        bool failing = host->throttle.failures > 0;
        aw_throttle_report(&host->throttle, response);
        if (failing && !host->throttle.failures)
            host->backwards = job->from_back;
        scheduler->answering_hosts += (response->status != 0) - host->answers;
        host->answers = response->status != 0;
        host->last_status = response->status;
        host->timed_out = !response->status && response->error == -ETIMEDOUT;
    }
    job->has_slot = false;
    host->active--;
    host->freed++;
    count_waiting(host, 1);
    scheduler->unproven -= job->unproven;
    scheduler->limits.descriptors += host->descriptors;
    scheduler->any_released = true;
    aw_semaphore_release(&scheduler->slots);
    end_pause(host); /* the throttle may have changed its mind, and will be asked again */
}

static void free_job(struct job *job) {
    if (job->url != job->given)
        free(job->url);
    free(job);
}

void scheduler_end(struct job *job) {
    struct host *host = job->host;
    if (job->has_slot)
        scheduler_release(job, NULL);
    count_job(host, -1);
    count_waiting(host, -1);
    host->scheduler->jobs--;
    host->scheduler->bytes -= job_size(job);
    free_job(job);
    line_up(host);
}

bool scheduler_describe(const struct scheduler *scheduler, struct bytes *text) {
    const struct host *worst = scheduler->hosts;
    for (const struct host *host = worst; host; host = host->hh.next)
        if (host->jobs > worst->jobs)
            worst = host;
    if (!worst || !worst->jobs) {
        bytes_add_text(text, "waiting for more URLs");
        return false;
    }
    bytes_printf(text, "%u left on %s: ", worst->jobs, worst->name);
    double pause = worst->paused_until - aw_now();
    if (pause > 1)
        bytes_printf(text, "paused for %.0f s more", pause);
    else if (worst->throttle.gap > worst->throttle.delay)
        bytes_printf(text, "slowed to %.1f per second by refusals", 1 / worst->throttle.gap);
    else if (worst->active)
        bytes_printf(text, "waiting for %u %s", worst->active,
                     worst->active > 1 ? "replies" : "reply");
    else
        bytes_add_text(text, worst->waiting ? "waiting to retry" : "waiting for its turn");
    if (worst->last_status >= 400)
        bytes_printf(text, ", after HTTP %d", worst->last_status);
    return !worst->answers || worst->throttle.gap > worst->throttle.delay || pause > 1;
}

struct scheduler *scheduler_open(const struct limits *limits) {
    struct scheduler *scheduler = checked(calloc(1, sizeof *scheduler));
    scheduler->limits = *limits;
    aw_semaphore_init(&scheduler->slots, limits->slots);
    aw_event_init(&scheduler->changed);
    aw_event_init(&scheduler->room);
    for (int line = 0; line < LINES; line++)
        aw_list_init(&scheduler->lines[line]);
    return scheduler;
}

void scheduler_close(struct scheduler *scheduler) {
    if (!scheduler)
        return;
    struct host *host = scheduler->hosts, *next;
    HASH_CLEAR(hh, scheduler->hosts);
    for (; host; host = next) {
        next = host->hh.next;
        for (aw_link *link = host->fresh.next; link != &host->fresh;) {
            struct job *job = aw_container(link, struct job, link);
            link = link->next;
            free_job(job);
        }
        aw_timer_stop(aw_current_loop(), &host->pause);
        free(host);
    }
    free(scheduler);
}

#include "simulation.h"

#include <math.h>
#include <stdlib.h>

#include "scheduler.h"

enum { MAX_WINDOW = 4096 };

static struct world {
    struct scenario is;
    struct outcome outcome;
    struct scheduler *scheduler;
    size_t added, counted, served, serving;
    double began, outage_ends, penalty_ends, tokens, refilled_at, last_start;
    double window[MAX_WINDOW]; /* the times of the requests that were counted */
} world;

double draw(unsigned *seed) {
    return rand_r(seed) / (RAND_MAX + 1.0);
}

static bool is_dead(size_t index) {
    double at = ((double)index + 0.5) / (double)world.is.urls, share = world.is.dead_share;
    const bool at_place[] = {
        [SCATTERED] = draw(&world.is.seed) < share,
        [FIRST] = at<share, [MIDDLE] = fabs(at - 0.5) < share / 2, [LAST] = at> 1 - share,
        [BOTH_ENDS] = fabs(at - 0.5) > 0.5 - share / 2};
    return at_place[world.is.dead_place];
}

/* A dead URL is one with a context. */
static void add_urls(size_t count) {
    for (; count-- && world.added < world.is.urls; world.added++) {
        bool dead = is_dead(world.added);
        scheduler_add(world.scheduler, "http://a/", "http://a/")->context = dead ? &world : NULL;
        world.outcome.good += !dead;
    }
}

static bool is_over_limit(double now) {
    const struct scenario *is = &world.is;
    size_t quota = (size_t)(is->limit * is->burst);
    if (!is->limiter || (is->limit_ends && now > world.began + is->limit_ends))
        return false;
    if (is->limiter == AT_ONCE)
        return (double)world.serving >= is->limit;
    if (is->limiter == SLIDING_WINDOW)
        return world.counted >= quota &&
               now < world.window[(world.counted - quota) % MAX_WINDOW] + is->burst;
    if (is->limiter == BUCKET) {
        world.tokens = fmin(is->burst, world.tokens + (now - world.refilled_at) * is->limit);
        world.refilled_at = now;
    } else if (now >= world.refilled_at + is->burst) {
        world.tokens = (double)quota;
        world.refilled_at = now - fmod(now, is->burst);
    }
    bool over = world.tokens < 1;
    world.tokens -= !over;
    return over;
}

static const struct failure *choose_failure(bool dead, bool retry, double now) {
    if (world.served >= world.is.outage_after) {
        world.outage_ends = now + world.is.outage_seconds;
        world.is.outage_after += world.is.outage_every ? world.is.outage_every : SIZE_MAX / 2;
    }
    if (now < world.outage_ends) {
        world.outcome.in_outage++;
        return &world.is.outage;
    }
    bool shut_out = now < world.penalty_ends, refused = shut_out || is_over_limit(now);
    if (!refused || world.is.refusals_count)
        world.window[world.counted++ % MAX_WINDOW] = now;
    if (refused) {
        if (!shut_out || world.is.refusals_count)
            world.penalty_ends = now + world.is.penalty;
        world.outcome.refused++;
        return &world.is.refusal;
    }
    if (dead)
        return &world.is.dead;
    bool spared = retry && world.is.flaky_at_first;
    return !spared && draw(&world.is.seed) < world.is.flaky_share ? &world.is.flaky : NULL;
}

static void answer(bool dead, aw_response *response) {
    double now = response->started = aw_now();
    if (world.outcome.requests++ > 200 * world.is.urls)
        abort(); /* it would never end */
    world.outcome.least_gap = fmin(world.outcome.least_gap, now - world.last_start);
    world.last_start = now;
    const struct failure *failure = choose_failure(dead, response->attempts > 1, now);
    if (failure) {
        response->status = failure->status;
        response->error = failure->status ? -EREMOTEIO : failure->error;
        response->retry_after = failure->retry_after ? failure->retry_after : -1;
        aw_sleep(world.is.round_trip + failure->seconds);
        return;
    }
    response->status = 200;
    world.served++;
    world.serving++;
    aw_sleep(world.is.round_trip +
             world.is.latency * (1 + world.is.jitter * (2 * draw(&world.is.seed) - 1)));
    world.serving--;
    world.outcome.last_served = aw_now() - world.began;
}

/* What awfetch's fetch_one does, less the network. */
static int attempt(void *arg) {
    struct download *download = arg;
    aw_response response = {.attempts = download->attempts + 1, .retry_after = -1};
    response.error = scheduler_acquire(download, download->url, &response);
    if (!response.error) {
        answer(download->context, &response);
        scheduler_release(download, &response);
    }
    double backoff = scheduler_backoff(download, &response);
    world.outcome.lost += backoff < 0 && response.error && !download->context;
    world.outcome.untried += !download->attempts;
    add_urls(response.error ? 0 : world.is.links);
    scheduler_end(download, backoff);
    return 0;
}

static int read_list(void *unused) {
    (void)unused;
    do
        add_urls(1);
    while (!world.is.links && world.added < world.is.urls &&
           scheduler_wait_for_room(world.scheduler) == 0);
    scheduler_end_input(world.scheduler);
    return 0;
}

static int run(void *unused) {
    (void)unused;
    aw_sleep(1 + draw(&world.is.seed)); /* the scheduler's seed is the time */
    world.began = aw_now();
    world.scheduler =
        scheduler_open(&(struct limits){.slots = 100,
                                        .per_host = world.is.per_host ? world.is.per_host : 6,
                                        .delay = world.is.delay,
                                        .retries = 3,
                                        .crawl = world.is.links > 0,
                                        .descriptors = 1000});
    aw_group group;
    aw_group_open(&group);
    aw_spawn(&group, read_list, NULL);
    for (struct download *download; (download = scheduler_next(world.scheduler));)
        aw_spawn(&group, attempt, download);
    int error = aw_group_close(&group);
    scheduler_close(world.scheduler);
    world.outcome.ended = aw_now() - world.began;
    return error;
}

struct outcome simulate(struct scenario scenario) {
    world = (struct world){.is = scenario,
                           .outcome.least_gap = INFINITY,
                           .refilled_at = -1e6,
                           .last_start = -INFINITY};
    world.is.round_trip = scenario.round_trip ? scenario.round_trip : 0.0005;
    if (aw_run_with(&(aw_options){.virtual_clock = true}, run, NULL))
        abort();
    return world.outcome;
}

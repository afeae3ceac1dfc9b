/* A failure does not say whose fault it is: the URL's, the host's, or ours for asking too fast. So
 * one failure decides nothing. Two tests compare new URLs with what is usual on their host: one
 * sets the rate, and the other is the circuit breaker. */
#include "aw_throttle.h"

#include <math.h>

#include "transient.h"

static const double DEAD_SHARE = 0.25; /* of a list's URLs: no surprise on any host */
static const double BETA = 0.96;       /* the share of the accepted rate that we drop to */
static const double MIN_GAP = 1e-5, MAX_GAP = 5, MIN_BACKOFF = 0.01, LAST_PROBES_GAP = 0.25;
static const double ENOUGH = 4; /* accepted requests, to measure a rate by */
static const double TIMER_SLACK = 0.002;

void aw_throttle_init(aw_throttle *throttle, double delay) {
    *throttle = (aw_throttle){.delay = delay,
                              .max_pause = 60,
                              .max_failures = 12,
                              .down_until = -INFINITY,
                              .last_start = -INFINITY,
                              .good_retry_at = -INFINITY,
                              .run = {.mean = DEAD_SHARE / (1 - DEAD_SHARE), .samples = 16},
                              .rate.baseline = DEAD_SHARE};
    aw_semaphore_init(&throttle->turn, 1);
}

static bool is_failure(const aw_response *response) {
    return !response->status || is_transient_status(response->status);
}

/* The rate */

/* A URL that is told to come back much later is not retried, so it says nothing of the rate. */
static bool may_be_load(const aw_throttle *throttle, const aw_response *response) {
    return (throttle->rate.any_failure ? is_failure(response) : is_refusal(response->status)) &&
           response->retry_after <= throttle->max_pause;
}

/* At a rate that the host has accepted, refusals are the URLs' own. Above it, a few more than that
 * share explains mean overload. Requests in flight count as successes, which come back later. */
static void test_rate(aw_throttle *throttle, bool refused, double now) {
    struct aw_rate *rate = &throttle->rate;
    rate->progress++;
    if (throttle->gap && throttle->gap >= rate->safe_gap) {
        rate->baseline += (refused - rate->baseline) / ++rate->samples;
        return;
    }
    double allowed = sqrt(fmax(rate->baseline, 0.01));
    rate->excess = fmax(0, rate->excess + refused - allowed);
    rate->overloaded = rate->excess > 3 + throttle->in_flight * allowed;
    if (rate->overloaded)
        throttle->noticed = now;
}

/* Between two overloads, a host cannot have accepted more than its limit. A rate that may include
 * an opening burst, or rests on a few requests, is only a guess, and is soon left behind. */
static void slow_down(aw_throttle *throttle, double now) {
    struct aw_rate *rate = &throttle->rate;
    if (!rate->period)
        rate->baseline = 0; /* it was assumed, and can now be measured */
    double accepted_gap =
        fmin((now - rate->since) / rate->accepted, MAX_GAP) * (1 - rate->baseline);
    double waited = now - throttle->run.since + throttle->gap;
    bool confirmed = throttle->gap && rate->accepted >= ENOUGH;
    rate->safe_gap = confirmed ? accepted_gap : INFINITY;
    rate->gap = fmax(fmin(accepted_gap, waited), confirmed ? throttle->gap : 0);
    rate->period = confirmed ? 60 + 3 / rate->gap : 10 + 0.5 / rate->gap;
    rate->progress = 0;
    rate->samples = 4;
}

/* Back to the accepted rate in one period, and then beyond it faster and faster. */
static void speed_up(aw_throttle *throttle) {
    struct aw_rate *rate = &throttle->rate;
    throttle->gap = rate->gap * pow(BETA, pow(rate->progress / rate->period, 3) - 1);
    if (throttle->gap < MIN_GAP)
        throttle->gap = rate->gap = 0;
}

/* The URL was not dead, so the baseline may be too high. Flaky URLs seldom fail twice. */
static void note_good_retry(aw_throttle *throttle, const aw_response *response, double now) {
    throttle->rate.good_retry = true;
    if (!throttle->gap)
        throttle->rate.baseline *= 0.98;
    if (throttle->gap || response->attempts > 2)
        throttle->good_retry_at = now;
}

/* A URL's last retries go well below the limit, and are free while others still succeed. */
static bool note_failed_retry(aw_throttle *throttle, const aw_response *response, double now) {
    throttle->rate.failed_retries++;
    if (response->attempts <= 2)
        return false;
    throttle->gap = fmax(throttle->gap, 1.5 * throttle->rate.gap);
    return now < throttle->good_retry_at + 2 + 8 * throttle->gap;
}

/* The circuit breaker */

/* With a quarter of the URLs dead, eight drawn at random all fail once in 65,000 times. Where more
 * are dead, it takes longer runs to be as sure. */
static double unlikely_run(const aw_throttle *throttle) {
    return fmax(8, 4 + 12 * throttle->run.mean);
}

static unsigned max_strikes(const aw_throttle *throttle) {
    return (unsigned)(throttle->max_failures * unlikely_run(throttle) / 8);
}

/* Too many URLs are failing to be dead; or only a few are, where a retry has succeeded before. */
static bool shows_limit(const aw_throttle *throttle, const aw_response *response) {
    bool many = throttle->run.failing > fmax(1, DEAD_SHARE * throttle->run.urls);
    bool curable = throttle->rate.good_retry && throttle->run.failing < unlikely_run(throttle);
    return throttle->answered && is_refusal(response->status) && response->attempts > 1 &&
           (many || curable);
}

/* A list may end before a run is that long. Then signs of a limit are enough; or, where a limit or
 * another outage is plausible, that chance would seldom have put only failing URLs last. */
static bool is_unlikely_end(const aw_throttle *throttle, const aw_response *response) {
    if (!throttle->last_url)
        return false;
    double chance = 1;
    for (unsigned i = 0; i < throttle->failures; i++)
        chance *= (throttle->run.failing - i) / (throttle->run.urls - i);
    bool plausible = response->status == 429 || throttle->was_down;
    bool few = throttle->run.failing <= 2 * throttle->max_failures; /* so probes reach them all */
    return (throttle->crawl && throttle->failures) ||
           (few && (shows_limit(throttle, response) || (plausible && chance < 0.01)));
}

/* Failures that are far apart in time do not show a silence between them. */
static void test_run(aw_throttle *throttle, const aw_response *response, double now) {
    if (!throttle->failures || response->started > throttle->run.failed_at + MAX_GAP) {
        throttle->noticed = fmax(throttle->noticed, response->started);
        throttle->run.since = fmax(throttle->run.since, response->started);
        throttle->run.retry_after = INFINITY;
    }
    throttle->run.failed_at = now;
    throttle->failures += response->attempts <= 1;
    throttle->open = throttle->failures >= unlikely_run(throttle) + throttle->in_flight / 2.0 ||
                     is_unlikely_end(throttle, response) ||
                     (throttle->answered && is_unreachable(response->error, true));
    if (throttle->open) {
        throttle->noticed = now;
        throttle->rate.any_failure = !is_refusal(response->status);
        throttle->rate.overloaded |= may_be_load(throttle, response);
    }
}

static void give_up(aw_throttle *throttle, const aw_response *response, double now) {
    bool told = response->retry_after > throttle->max_pause;
    throttle->down_until = now + (told ? response->retry_after : throttle->max_pause);
    throttle->strikes = 0;
    if (told)
        snprintf(throttle->cause, sizeof throttle->cause,
                 "gave up on the host: its Retry-After says to come back in %.10g s",
                 response->retry_after);
    else
        snprintf(throttle->cause, sizeof throttle->cause,
                 "gave up on the host after %.0f s of failures: %.96s", now - throttle->run.since,
                 response->cause);
}

/* Probes back off as the silence grows. When our patience is over, one dead URL must not decide for
 * the rest, so a dozen more are tried. Returns whether the attempt was free. */
static bool note_failure(aw_throttle *throttle, const aw_response *response, double now) {
    if (!throttle->open)
        test_run(throttle, response, now);
    bool first = response->attempts <= 1;
    double silence = now - throttle->run.since;
    double patience = throttle->max_pause / (throttle->answered ? 1 : 4);
    bool strike = response->started >= throttle->run.since + patience ||
                  (throttle->open && response->started >= throttle->noticed &&
                   response->retry_after > throttle->max_pause);
    throttle->strikes += strike && (first || throttle->open);
    /* A 429 may be a penalty that each probe renews. */
    double longest = response->status == 429 ? fmax(MAX_GAP, patience - silence) : MAX_GAP;
    double backoff = fmin(fmax(4 * silence / unlikely_run(throttle), MIN_BACKOFF), longest);
    throttle->backoff = throttle->open || (first && throttle->rate.overloaded) ? backoff : 0;
    /* A dead URL may have a Retry-After of its own, so only the least is the host's. */
    throttle->run.retry_after = fmin(throttle->run.retry_after, response->retry_after);
    if (!throttle->open || (strike && !throttle->max_failures))
        return false;
    if (strike)
        throttle->backoff = LAST_PROBES_GAP;
    else if (silence > 1 && throttle->run.retry_after <= throttle->max_pause)
        throttle->paused_until = now + throttle->run.retry_after;
    if (strike && throttle->strikes >= max_strikes(throttle) && !throttle->in_flight)
        give_up(throttle, response, now);
    return true;
}

/* Both */

/* After a short silence we were too fast. A long one was an outage, unless it is not the first. */
static void recover(aw_throttle *throttle, const aw_response *response, double now) {
    bool too_few = throttle->gap && throttle->rate.accepted < ENOUGH;
    bool brief = response->started < throttle->noticed + 3 + 3 * throttle->gap;
    if (throttle->rate.overloaded && (brief || throttle->was_down))
        slow_down(throttle, now);
    else
        throttle->rate.any_failure = false;
    throttle->was_down |= !brief;
    if (!too_few) {
        throttle->rate.since = now;
        throttle->rate.accepted = 0;
    }
    throttle->rate.excess = throttle->backoff = throttle->paused_until = 0;
    throttle->open = throttle->rate.overloaded = false;
}

/* A request that started before the trouble did cannot show that it is over. */
static void note_success(aw_throttle *throttle, const aw_response *response, double now) {
    bool over = response->started > throttle->noticed;
    unsigned ended = over ? throttle->failures : 0;
    throttle->run.samples = fmin(throttle->run.samples + 1, 64);
    throttle->run.mean +=
        (fmin(ended, unlikely_run(throttle) + throttle->in_flight) - throttle->run.mean) /
        throttle->run.samples;
    throttle->failures -= ended;
    if (response->attempts > 1)
        note_good_retry(throttle, response, now);
    if (!throttle->answered) { /* a limit would have let the first requests through */
        throttle->rate.since = response->started;
        throttle->rate.overloaded &= response->started <= throttle->run.since;
    }
    if (over && (throttle->open || throttle->rate.overloaded))
        recover(throttle, response, now);
    if (throttle->rate.gap)
        speed_up(throttle);
    throttle->answered = true;
    throttle->served_start = fmax(throttle->served_start, response->started);
    throttle->run.since = now;
    throttle->strikes = 0;
}

bool aw_throttle_report(aw_throttle *throttle, const aw_response *response) {
    int status = response->status, error = response->error;
    double now = aw_now();
    /* Errors such as a bad URL or a cancellation say nothing about the host. */
    if (now < throttle->down_until || (!status && !is_transient_error(error, true)))
        return false;
    bool failed = is_failure(response), first = response->attempts <= 1;
    /* Nor does a slow failure, if the host has served a later request meanwhile. */
    bool stale = failed && response->started < throttle->served_start;
    throttle->rate.accepted += !may_be_load(throttle, response) && !(failed && throttle->open);
    throttle->run.urls += first && !(failed && throttle->open);
    throttle->run.failing += first ? failed && !throttle->open : -!failed;
    if (first && !stale && !throttle->open && !throttle->rate.overloaded)
        test_rate(throttle, may_be_load(throttle, response), now);
    bool excused = false;
    if (!failed)
        note_success(throttle, response, now);
    else if (!stale)
        excused = note_failure(throttle, response, now);
    if (failed && !first && !throttle->open)
        excused = note_failed_retry(throttle, response, now);
    /* If no retry ever succeeds, the failures were not about load. */
    if (!throttle->rate.good_retry && throttle->rate.failed_retries >= 32)
        throttle->gap = throttle->rate.gap = throttle->rate.excess = 0;
    return excused;
}

/* Starts */

double aw_throttle_try(aw_throttle *throttle) {
    /* Enough requests are in flight to decide whether to give up. */
    if (throttle->max_failures && throttle->strikes && throttle->in_flight &&
        throttle->strikes + throttle->in_flight >= max_strikes(throttle))
        return MAX_GAP;
    double now = aw_now();
    double due =
        throttle->last_start + fmax(throttle->delay, fmax(throttle->gap, throttle->backoff));
    double closed_until = fmax(throttle->paused_until, throttle->down_until);
    double wait = fmax(due, closed_until) - now;
    if (wait > 1e-9) /* less than that is rounding, and a sleep for it might not move the clock */
        return wait;
    /* Timers run a little late. Making that up keeps a rate, but would shorten the delay. */
    bool catch_up = throttle->delay == 0 && due >= closed_until;
    throttle->last_start = catch_up ? fmax(due, now - TIMER_SLACK) : now;
    return 0;
}

/* Only the task at the front sleeps, and it looks again on waking: the gap may have changed. */
static int wait_at_front(void *arg) {
    aw_throttle *throttle = arg;
    while (aw_now() >= throttle->down_until) {
        double wait = aw_throttle_try(throttle);
        int error = wait > 0 ? aw_sleep(wait) : 0;
        if (error || wait == 0)
            return error;
    }
    return -EHOSTDOWN;
}

int aw_throttle_wait(aw_throttle *throttle) {
    return aw_semaphore_with(&throttle->turn, wait_at_front, throttle);
}

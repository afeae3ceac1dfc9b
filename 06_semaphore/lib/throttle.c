/* A failure does not say whose fault it is: the URL's, the host's, or ours for asking too fast. So
 * one failure decides nothing. The throttle learns what share of a host's URLs fail anyway, and
 * acts only on what that share cannot explain. Failures come back sooner than bodies do, so it
 * takes the requests that are still in flight for successes. */
#include "aw_throttle.h"

#include <float.h>
#include <math.h>

#include "transient.h"

static const double DEAD_SHARE = 0.25; /* of a list's URLs: no surprise on any host */
static const double UNLIKELY = 2e-5;   /* just over the chance of eight of those in a row */
static const double MIN_PROBE_GAP = 0.1, MAX_PROBE_GAP = 5;
static const double OUTAGE_SECONDS = 3; /* a longer silence says nothing about the rate */
static const double BETA = 0.9;         /* the share of the accepted rate that we drop to */
static const double SUCCESS_ODDS =
    0.5; /* over a limit, half of the good requests are refused, say */
static const double MIN_GAP = 1e-5, MAX_GAP = 2;
static const double TIMER_SLACK = 0.002;

void aw_throttle_init(aw_throttle *throttle, double delay) {
    *throttle = (aw_throttle){.delay = delay,
                              .max_pause = 60,
                              .max_failures = 12,
                              .down_until = -INFINITY,
                              .last_start = -INFINITY,
                              .refused_at = -INFINITY,
                              .cured_at = -INFINITY,
                              .failure_share = (float)DEAD_SHARE,
                              .samples = 12};
    aw_semaphore_init(&throttle->turn, 1);
}

static bool is_failure(const aw_response *response) {
    return !response->status || is_transient_status(response->status);
}

/* The rate */

static double accepted_rate(const aw_throttle *throttle) {
    return fmaxf(throttle->accepted.count, throttle->accepted.before);
}

/* Once only retries are left, most are of dead URLs, and the count would be too low. */
static void count_accepted(aw_throttle *throttle, double now) {
    double seconds = now - throttle->accepted.since;
    if (now > throttle->first_attempt_at + 1 + throttle->gap)
        return;
    if (seconds >= 1) {
        throttle->accepted.before = (float)(throttle->accepted.count / seconds);
        throttle->accepted.count = 0;
        throttle->accepted.since = now;
    }
    throttle->accepted.count++;
}

/* `odds` is how much likelier a response is over a limit than under it. A fast host gives chance
 * more tries, so it takes more to convince us. */
static void weigh(aw_throttle *throttle, double odds) {
    double enough = 2 + 0.85 * log1p(accepted_rate(throttle));
    throttle->slowed.evidence = (float)fmax(0, throttle->slowed.evidence + log(odds) / enough);
    throttle->slowed.convinced |=
        throttle->slowed.evidence + throttle->in_flight * log(SUCCESS_ODDS) / enough >= 1;
}

/* Seconds: enough for a backoff and a few requests. */
static double recently(const aw_throttle *throttle) {
    return 2 + 8 * throttle->gap;
}

/* Triples the gap, but never to much less than the host has just accepted. The first limit is a
 * guess, and is left soon; one that is met again is kept for dozens of requests. */
static void slow_down(aw_throttle *throttle, double now) {
    if (!throttle->slowed.convinced || !throttle->answered || throttle->incurable)
        return;
    double longest = fmin(1 / (BETA * accepted_rate(throttle)), MAX_GAP);
    double gap = fmin(3 * fmax(throttle->gap, now - throttle->served_at), longest);
    if (!throttle->gap || throttle->slowed.progress > 0.5)
        throttle->slowed.period = (float)(throttle->gap ? 3 + 24 * gap : 2);
    throttle->gap = fmax(throttle->gap, gap);
    throttle->slowed.gap = (float)throttle->gap;
    throttle->slowed.at = now;
    throttle->slowed.progress = 0;
    throttle->samples = 8;
}

/* Gently back to the limit, and then beyond it faster and faster. Only successes move us on. */
static void speed_up(aw_throttle *throttle, double now) {
    double seconds = fmin(now - throttle->served_at, 2 * throttle->gap + MIN_PROBE_GAP);
    double progress = throttle->slowed.progress += (float)(seconds / throttle->slowed.period);
    double gap = throttle->slowed.gap * pow(BETA, progress * progress * progress);
    throttle->gap = gap > MIN_GAP ? gap : 0;
}

static void learn_share(aw_throttle *throttle, bool failed) {
    bool beyond_limit = throttle->gap && throttle->slowed.progress >= 1;
    if (throttle->open || beyond_limit || throttle->slowed.convinced)
        return;
    throttle->samples = fminf(throttle->samples + 1, 100);
    throttle->failure_share += ((float)failed - throttle->failure_share) / throttle->samples;
}

/* A run of failures may be an outage. Those that only overtook other requests are learnt later. */
static void note_first_attempt(aw_throttle *throttle, const aw_response *response, double now) {
    bool failed = is_failure(response), refused = is_refusal(response->status);
    double usual = fmin(fmax(throttle->failure_share, 0.01), 0.95);
    throttle->first_attempt_at = now;
    if (!throttle->slowed.convinced && (refused || !failed))
        weigh(throttle, refused ? (1 - SUCCESS_ODDS * (1 - usual)) / usual : SUCCESS_ODDS);
    bool outage = failed && throttle->run.chance &&
                  (throttle->run.chance < 0.01 || response->started < throttle->run.noticed);
    if (outage)
        throttle->run.held += throttle->run.length < throttle->in_flight;
    else
        learn_share(throttle, failed);
}

/* The circuit breaker */

/* Only a request that started after the first failure can have been drawn at random. */
static void extend_run(aw_throttle *throttle, const aw_response *response, double now) {
    if (!throttle->run.chance) {
        throttle->run.since = response->started;
        throttle->run.noticed = throttle->run.strikes_from = now;
        throttle->run.chance = 1;
        throttle->run.length = 0;
    }
    bool first = response->attempts <= 1;
    throttle->failures += first;
    throttle->run.length += first;
    if (throttle->open)
        return;
    double usual = fmin(fmax(throttle->failure_share, DEAD_SHARE), 0.9);
    if (first && response->started >= throttle->run.noticed)
        throttle->run.chance = (float)fmax(throttle->run.chance * usual, FLT_MIN);
    bool unlikely = throttle->run.chance < UNLIKELY && throttle->run.length > throttle->in_flight;
    throttle->open = unlikely || (first && throttle->last_url) ||
                     (throttle->answered && is_unreachable(response->error));
    if (throttle->open && response->status) /* slower responses may yet be good */
        throttle->run.strikes_from = now;
}

static void give_up(aw_throttle *throttle, const aw_response *response, double now) {
    bool told = response->retry_after > throttle->max_pause;
    throttle->down_until = now + (told ? response->retry_after : throttle->max_pause);
    throttle->paused_until = now + fmin(MAX_PROBE_GAP, throttle->max_pause);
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

/* Each probe waits as long as the outage has lasted. When our patience is over, one dead URL must
 * not decide for the rest, so a dozen are tried. Returns whether the attempt was free. */
static bool plan_probe(aw_throttle *throttle, const aw_response *response, double now) {
    double patience = throttle->max_pause / (throttle->answered ? 1 : 4);
    bool strike = response->started >= throttle->run.since + patience ||
                  response->retry_after > throttle->max_pause;
    throttle->strikes += strike && response->started >= throttle->run.strikes_from;
    if (!throttle->open)
        return false;
    double pause = fmax(fmin(now - throttle->run.since, MAX_PROBE_GAP), response->retry_after);
    throttle->paused_until = now + fmax(strike ? 0 : pause, MIN_PROBE_GAP);
    if (throttle->max_failures && throttle->strikes >= throttle->max_failures)
        give_up(throttle, response, now);
    return !strike;
}

/* After a short pause we were too fast. After a long one the host was down. */
static void close_breaker(aw_throttle *throttle, double now) {
    if (now - throttle->run.since > OUTAGE_SECONDS)
        throttle->gap = 0;
    else
        slow_down(throttle, now);
    throttle->accepted.before = (float)accepted_rate(throttle);
    throttle->accepted.count = 0;
    throttle->accepted.since = now;
    throttle->open = false;
}

/* Both */

static void note_success(aw_throttle *throttle, const aw_response *response, double now) {
    if (response->attempts > 1) {
        throttle->cured_at = now;
        throttle->incurable = false;
    }
    /* Flaky URLs seldom fail twice. */
    if (response->attempts > 2 && now < throttle->refused_at + 2 && !throttle->open) {
        weigh(throttle, 50);
        slow_down(throttle, now);
    }
    if (response->started >= throttle->run.noticed) {
        for (; throttle->run.held; throttle->run.held--)
            learn_share(throttle, true);
        if (throttle->open)
            close_breaker(throttle, now);
        throttle->run.chance = 0;
        if (throttle->slowed.convinced)
            throttle->slowed.evidence = 0;
        throttle->slowed.convinced = false;
    }
    if (throttle->gap)
        speed_up(throttle, now);
    throttle->answered = true;
    throttle->failures = throttle->strikes = 0;
    throttle->served_at = throttle->run.since = now;
    throttle->paused_until = 0;
}

/* Only refusals that a retry cures are about load. Requests that were under way knew nothing of the
 * last slowdown, so a burst counts once. */
static void note_refusal(aw_throttle *throttle, const aw_response *response, double now) {
    bool first = response->attempts <= 1;
    throttle->refused_at = now;
    if (!first || response->retry_after > OUTAGE_SECONDS)
        throttle->incurable = now > throttle->cured_at + recently(throttle);
    else if (response->started >= throttle->slowed.at)
        slow_down(throttle, now);
}

bool aw_throttle_report(aw_throttle *throttle, const aw_response *response) {
    int status = response->status, error = response->error;
    double now = aw_now();
    /* Errors such as a bad URL or a cancellation say nothing about the host. */
    if (now < throttle->down_until || (!status && !is_transient_error(error) && error != -ENXIO))
        return false;
    bool failed = is_failure(response), refused = is_refusal(status);
    if (response->attempts <= 1)
        note_first_attempt(throttle, response, now);
    if (!failed)
        note_success(throttle, response, now);
    if (!refused && !throttle->open)
        count_accepted(throttle, now);
    if (!failed)
        return false;
    if (refused && !throttle->open)
        note_refusal(throttle, response, now);
    extend_run(throttle, response, now);
    /* A refusal around the time that we were too fast is ours, and not its URL's. */
    bool too_fast =
        throttle->gap && now < fmax(throttle->slowed.at, throttle->cured_at) + recently(throttle);
    return plan_probe(throttle, response, now) || (refused && too_fast);
}

/* Starts */

double aw_throttle_try(aw_throttle *throttle) {
    double now = aw_now();
    bool probing = throttle->open && throttle->paused_until;
    double gap = fmax(throttle->gap, probing ? MIN_PROBE_GAP : 0);
    double due = throttle->last_start + fmax(throttle->delay, gap);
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

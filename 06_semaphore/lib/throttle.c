/* The gap widens fast and narrows slowly, as TCP's sending does: being turned away costs more than
 * going a little slower than the host would allow. */
#include "aw_throttle.h"

#include <math.h>

/* Shares of 503s among recent replies. Above the first the gap widens; above the second, the good
 * replies in between no longer narrow it. */
static const double FLAKY = 0.15, OVERLOADED = 0.25;

void aw_throttle_init(aw_throttle *throttle, double delay) {
    *throttle = (aw_throttle){.delay = delay,
                              .max_pause = 60,
                              .last_start = -INFINITY,
                              .last_slowed = -INFINITY,
                              .paused_until = -INFINITY,
                              .counting_since = INFINITY};
    aw_semaphore_init(&throttle->turn, 1);
}

double aw_throttle_try(aw_throttle *throttle) {
    double now = aw_now();
    double next = throttle->last_start + fmax(throttle->delay, throttle->gap);
    double wait = fmax(next, throttle->paused_until) - now;
    if (wait > 1e-9) /* less than that is rounding, and a sleep for it might not move the clock */
        return wait;
    throttle->last_start = now;
    return 0;
}

/* Only the task at the front sleeps, and it looks again on waking: the gap may have changed. */
static int wait_at_front(void *throttle) {
    int error = 0;
    for (double wait; !error && (wait = aw_throttle_try(throttle)) > 0;)
        error = aw_sleep(wait);
    return error;
}

int aw_throttle_wait(aw_throttle *throttle) {
    return aw_semaphore_with(&throttle->turn, wait_at_front, throttle);
}

/* Refusals may have nothing to do with our speed, and then no gap would end them. So it grows only
 * as far as the reply gives reason to. */
static double widest_gap(const aw_throttle *throttle, const aw_response *response) {
    if (response->retry_after >= 0)
        return throttle->delay + fmax(response->retry_after, 0.02);
    if (response->status == 503)
        return throttle->delay + fmax(2 * (aw_now() - response->started), 0.05);
    return throttle->max_pause;
}

static void slow_down(aw_throttle *throttle, const aw_response *response) {
    double now = aw_now();
    if (response->retry_after >= 0 && response->retry_after <= throttle->max_pause)
        throttle->paused_until = fmax(throttle->paused_until, now + response->retry_after);
    /* Requests that were already under way know nothing of the last change, so a burst of refusals
     * counts once. */
    if (response->started < throttle->last_slowed)
        return;
    throttle->last_slowed = now;
    /* A bare 503 does not say that our speed is the cause, so it gets a small step. */
    bool asked = response->status == 429 || response->retry_after >= 0;
    double gap = fmax(throttle->gap, throttle->delay);
    if (response->status == 429 && throttle->narrowing && throttle->gap > 0) {
        throttle->refused_gap = gap; /* we crept up on the limit, so it is close by */
        gap *= 1.25;
    } else {
        gap = asked ? fmax(2 * gap, 0.02) : fmax(1.15 * gap, 0.0002);
    }
    throttle->narrowing = false;
    gap = fmin(gap, fmin(widest_gap(throttle, response), throttle->max_pause));
    throttle->gap = fmax(throttle->gap, gap);
}

/* A host that counts by the second refuses everything until that second ends, and the gap doubles
 * all the while. So when it serves us again, go back to a little under the pace at which it has
 * really served us since the last time. */
static void undo_overshoot(aw_throttle *throttle) {
    double pace = (aw_now() - throttle->counting_since) / (double)throttle->served;
    throttle->gap = fmin(throttle->gap, fmax(1.25 * pace, 0.02));
    throttle->counting_since = aw_now();
    throttle->served = 0;
}

/* A wide gap lets few replies through, so each of them counts for more: 2% to 52%. Around the
 * gap that was last refused, it narrows by only 4% a second, to stay long just under the limit. */
static void speed_up(aw_throttle *throttle) {
    if (!throttle->narrowing)
        undo_overshoot(throttle);
    double gap = throttle->gap, step = 0.02 + fmin(gap, 5) / 10;
    if (gap < 1.1 * throttle->refused_gap && gap > 0.7 * throttle->refused_gap)
        step = fmin(step, 0.04 * gap);
    throttle->gap *= 1 - step;
    throttle->narrowing = true;
    if (throttle->gap < fmax(throttle->delay, 0.0002))
        throttle->gap = 0;
}

/* A host may fail now and then at any speed. So a 503 that asks for nothing counts as pushback
 * only while many of the recent replies are 503s. */
static bool pushes_back(const aw_throttle *throttle, const aw_response *response) {
    return response->status == 429 ||
           (response->status == 503 && (response->retry_after >= 0 || throttle->share_503 > FLAKY));
}

void aw_throttle_report(aw_throttle *throttle, const aw_response *response) {
    if (!response->status)
        return;
    throttle->share_503 += ((response->status == 503) - throttle->share_503) / 32;
    throttle->served += response->status != 429 && response->status != 503;
    throttle->counting_since = fmin(throttle->counting_since, response->started);
    if (pushes_back(throttle, response))
        slow_down(throttle, response);
    else if (response->status != 503 && throttle->share_503 < OVERLOADED && throttle->gap > 0 &&
             response->started >= throttle->last_slowed)
        speed_up(throttle);
}

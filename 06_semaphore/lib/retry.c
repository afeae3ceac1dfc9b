/* Which failures are worth another attempt, how long to back off, and the loop around them. */
#include "aw_retry.h"

#include <math.h>
#include <string.h>

#include "transient.h"

enum { MAX_FREE_ATTEMPTS = 100 };

static bool is_transient(const aw_retry *policy, const aw_response *response) {
    bool answered = policy->throttle && policy->throttle->answered;
    return response->error == -EREMOTEIO ? is_transient_status(response->status)
                                         : is_transient_error(response->error, answered);
}

/* From 0 up to 1, by SplitMix64. The state is the policy's own, so a run can be repeated. */
static double next_random(aw_retry *policy) {
    if (policy->seed == 0)
        policy->seed = (uint64_t)(aw_now() * 1e9);
    uint64_t bits = policy->seed += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

double aw_backoff(aw_retry *policy, unsigned attempts, const aw_request *request,
                  aw_response *response) {
    bool endless = response->attempts > attempts + MAX_FREE_ATTEMPTS && !response->advanced;
    if (attempts > policy->retries || endless || !is_transient(policy, response) ||
        !(policy->any_method || aw_request_is_idempotent(request)))
        return -1;
    double first = policy->first_delay > 0 ? policy->first_delay : 0.5;
    double max_delay = policy->max_delay > 0 ? policy->max_delay : 60;
    if (response->retry_after > max_delay) {
        size_t used = strlen(response->cause);
        snprintf(response->cause + used, sizeof response->cause - used,
                 "; Retry-After asks for %.10g s, more than the limit of %g s",
                 response->retry_after, max_delay);
        return -1;
    }
    /* Jitter keeps tasks that failed together from all coming back together. */
    double ceiling = fmin(first * exp2((double)attempts - 1), max_delay);
    return fmax(ceiling * (1 + next_random(policy)) / 2, response->retry_after);
}

/* A response comes only from a request, so one that ended in a wait of ours makes a request that
 * fails before it is sent. */
typedef struct {
    int error;
    const char *cause; /* NULL for the errno's own words */
} refusal;

static int refuse(void *arg, const char *url, aw_response *response) {
    (void)url;
    const refusal *reason = arg;
    snprintf(response->cause, sizeof response->cause, "%s", reason->cause ? reason->cause : "");
    return reason->error;
}

static int fail_unsent(aw_http *client, const aw_request *request, refusal reason,
                       aw_response *response) {
    static const aw_hooks hooks = {.before = refuse};
    aw_request unsent = *request;
    unsent.hooks = &hooks;
    unsent.hooks_arg = &reason;
    return aw_http_send(client, &unsent, response);
}

static int send_counted(aw_http *client, aw_throttle *throttle, const aw_request *request,
                        aw_response *response) {
    if (throttle)
        throttle->in_flight++;
    int error = aw_http_send(client, request, response);
    if (throttle)
        throttle->in_flight--;
    return error;
}

/* The throttle comes after the permit. The other way round, tasks that had passed it at a polite
 * pace would gather at the semaphore, and could then start together. */
static int attempt(aw_http *client, aw_retry *policy, const aw_request *request,
                   aw_response *response, unsigned *excused) {
    aw_throttle *throttle = policy->throttle;
    int error = policy->semaphore ? aw_semaphore_acquire(policy->semaphore) : 0;
    if (error)
        return fail_unsent(client, request, (refusal){error, NULL}, response);
    error = throttle ? aw_throttle_wait(throttle) : 0;
    if (error)
        error =
            fail_unsent(client, request,
                        (refusal){error, error == -EHOSTDOWN ? throttle->cause : NULL}, response);
    else
        error = send_counted(client, throttle, request, response);
    aw_response counted = *response;
    counted.attempts -= *excused;
    bool hosts_fault = throttle && aw_throttle_report(throttle, &counted);
    *excused += hosts_fault || response->advanced;
    if (policy->semaphore)
        aw_semaphore_release(policy->semaphore);
    return error;
}

/* The seconds until the next attempt, or -1 for none. If the body that the sink has so far is of
 * no more use, *rewind is set. */
static double plan_next(aw_retry *policy, const aw_request *request, aw_response *response,
                        unsigned excused, bool *rewind) {
    bool stale = request->resume && response->error == -ESTALE;
    bool cut = response->status / 100 == 2 && response->size > 0 && !response->resumable;
    *rewind = request->sink && (stale || cut);
    if (*rewind && !policy->rewind)
        return -1;
    unsigned used = response->attempts > excused ? response->attempts - excused : 1;
    return stale ? 0 : aw_backoff(policy, used, request, response);
}

int aw_http_retry(aw_http *client, aw_retry *policy, const aw_request *request,
                  aw_response *response) {
    aw_request next = *request;
    aw_response partial = {0}; /* the last attempt whose body can be continued */
    bool rewind;
    int last_status = 0;
    unsigned excused = 0; /* attempts that use no retry */
    for (double backoff; attempt(client, policy, &next, response, &excused) &&
                         (backoff = plan_next(policy, &next, response, excused, &rewind)) >= 0;) {
        /* Learning that a body cannot be continued uses up no retry. */
        next.earlier_attempts += response->error != -ESTALE;
        last_status = response->status;
        if (response->status / 100 == 2 || response->error == -ESTALE) {
            aw_response_free(&partial);
            partial = *response;
            next.resume = partial.resumable ? &partial : NULL;
        } else {
            aw_response_free(response);
        }
        int error = rewind ? policy->rewind(request->sink_arg) : 0;
        if (error || (error = aw_sleep(backoff))) {
            fail_unsent(client, &next, (refusal){error, NULL}, response);
            response->attempts = next.earlier_attempts;
            break;
        }
    }
    if (response->error == -EHOSTDOWN && !response->status && last_status) {
        response->status = last_status; /* the last attempt was never made */
        response->attempts--;
    }
    aw_response_free(&partial);
    return response->error;
}

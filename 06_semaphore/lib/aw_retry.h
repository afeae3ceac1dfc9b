/* Trying again after a transient failure: a status such as 429 or 503, a timeout, or a connection
 * that could not be made or broke.
 *
 *     aw_retry policy = {.retries = 3, .semaphore = &limit, .throttle = &polite};
 *     int error = aw_http_retry(client, &policy, &(aw_request){.url = url}, &response); */
#ifndef AW_RETRY_H
#define AW_RETRY_H

#include <stdint.h>

#include "aw_throttle.h"

AW_BEGIN_DECLS

/* The caller owns a policy, and tasks may share it. Other fields left 0 take their defaults. */
typedef struct {
    unsigned retries;        /* after the first attempt; 0 means none */
    double first_delay;      /* the backoff doubles from here; 0.5 */
    double max_delay;        /* up to here, and a longer Retry-After ends the retries; 60 */
    bool any_method;         /* repeat even POST or PATCH, which may then take effect twice */
    aw_semaphore *semaphore; /* if set, each attempt holds a permit, and backing off holds none */
    aw_throttle *throttle;   /* if set, each attempt waits for it and reports to it */
    /* A body that broke off is continued where the server allows. Where it does not, this empties
     * the request's sink, given its sink_arg; without it, such a request is not repeated. */
    aw_fn *rewind;
    uint64_t seed; /* of the jitter; 0 takes one from the clock, which is fixed if virtual */
} aw_retry;

/* Like aw_http_send, with retries; `response` is the last attempt's. */
int aw_http_retry(aw_http *client, aw_retry *policy, const aw_request *request,
                  aw_response *response);

/* For a caller that does its own scheduling: the seconds to back off after `attempts` tries of
 * `request`, the last of which gave `response`; or -1 to stop. If Retry-After is the reason to
 * stop, it adds that to the response's cause. Does not wait, and does not consider the sink. */
double aw_backoff(aw_retry *policy, unsigned attempts, const aw_request *request,
                  aw_response *response);

AW_END_DECLS

#endif

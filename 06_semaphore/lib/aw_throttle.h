/* Politeness to one host: a minimum interval between starts, a rate that follows the host's limit,
 * and a circuit breaker for when it is down. It does no I/O. For use inside aw_run. */
#ifndef AW_THROTTLE_H
#define AW_THROTTLE_H

#include "aw_http.h"
#include "aw_semaphore.h"

AW_BEGIN_DECLS

/* The caller owns a throttle and keeps it in place while tasks wait on it. It needs no destroying.
 */
typedef struct {
    /* May be changed at any time. */
    double delay;          /* the minimum interval between two starts */
    double max_pause;      /* the longest that the host is waited for; 60 */
    unsigned max_failures; /* beyond that, before it is given up on; 12, and 0 for never */
    unsigned in_flight;    /* requests under way, other than the one that is being reported */
    bool last_url;         /* no other URL can test the host, so one failure opens the breaker */
    /* May be read. */
    bool answered;     /* the host has served a request */
    bool open;         /* the breaker is open: only probes start */
    unsigned failures; /* URLs that have failed since the host last served one */
    unsigned strikes;  /* failures that count towards max_failures */
    double gap;        /* the interval that refusals have led to; 0 without any */
    double down_until; /* the host is given up on until then, on aw_now's clock */
    char cause[160];   /* why, in words */
    /* Private. */
    double last_start, paused_until;
    double first_attempt_at, refused_at, served_at, cured_at; /* the last of each */
    bool incurable;               /* retries are refused too, and none has succeeded of late */
    float failure_share, samples; /* of first attempts, while all is well */
    struct {
        double since, noticed; /* when the first of these failures started, and ended */
        double strikes_from;   /* no request that started earlier is one */
        float chance;          /* of so many in a row on a host that is up; 0 without any */
        unsigned length, held; /* URLs in it; those that failure_share does not include yet */
    } run;
    struct {
        double since;
        float count, before; /* requests let through in this second, and in the last */
    } accepted;
    struct {
        double at;
        float gap, period, progress; /* the gap shrinks to 90% of this in one period */
        float evidence;              /* for a limit; 1 is enough */
        bool convinced;              /* it was, whatever the requests in flight would bring */
    } slowed;
    aw_semaphore turn;
} aw_throttle;

void aw_throttle_init(aw_throttle *throttle, double delay);

/* Waits, first come, first served, until a request may start, and counts it as started. Fails at
 * once with -EHOSTDOWN while the host is given up on. */
int aw_throttle_wait(aw_throttle *throttle);

/* For a caller that does its own scheduling. Returns 0 and counts a request as started; or the
 * seconds until one may start, and counts nothing. Does not wait. */
double aw_throttle_try(aw_throttle *throttle);

/* Tells the throttle how a request went. The response's `attempts` says whether it was a retry.
 * Returns true for a failure that is the host's, and should use none of the URL's retries. */
bool aw_throttle_report(aw_throttle *throttle, const aw_response *response);

AW_END_DECLS

#endif

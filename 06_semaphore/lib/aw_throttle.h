/* Politeness to one host: a minimum interval between starts, a rate that follows the host's limit,
 * and a circuit breaker for when it is down. It does no I/O. For use inside aw_run. */
#ifndef AW_THROTTLE_H
#define AW_THROTTLE_H

#include "aw_http.h"
#include "aw_semaphore.h"

AW_BEGIN_DECLS

/* Private: the search for a host's limit. A gap is the seconds between two starts, or 1 / rate. */
struct aw_rate {
    double baseline, samples; /* the share that is refused at any rate, and of how many */
    double excess;            /* refusals beyond what that explains */
    double since, accepted;   /* when the last overload ended, and the requests accepted since */
    double gap, safe_gap;     /* the interval to return to; one that the host is known to accept */
    double progress, period;  /* in new URLs since the last overload */
    unsigned failed_retries;
    bool overloaded, good_retry;
    bool any_failure; /* the host shows overload by other failures than 429 and 503 */
};

/* The caller owns a throttle and keeps it in place while tasks wait on it. It needs no destroying.
 */
typedef struct {
    /* May be changed at any time. */
    double delay;          /* the minimum interval between two starts */
    double max_pause;      /* the longest that the host is waited for; 60 */
    unsigned max_failures; /* beyond that, before it is given up on; 12, and 0 for never */
    unsigned in_flight;    /* requests under way, other than the one that is being reported */
    bool last_url;         /* no other URL is left to test the host with */
    bool crawl;            /* that one may lead to all the rest, so its failure opens the breaker */
    /* May be read. */
    bool answered;     /* the host has served a request */
    bool open;         /* the breaker is open: only probes start */
    unsigned failures; /* URLs that have failed since the host last served one */
    unsigned strikes;  /* failures that count towards max_failures */
    double gap;        /* the interval that refusals have led to; 0 without any */
    double down_until; /* the host is given up on until then, on aw_now's clock */
    char cause[160];   /* why, in words */
    /* Private. */
    double last_start, backoff, paused_until;
    double noticed;       /* when the present trouble began, or was confirmed */
    double served_start;  /* the latest start of a request that was served */
    double good_retry_at; /* when a retry last succeeded after what may have been overload */
    bool was_down;        /* the host has come back from a long silence */
    struct {
        double since, failed_at; /* nothing has been served since; the last failure */
        double retry_after;      /* the least that these failures asked for */
        double mean, samples;    /* failures for each success, and over how many */
        double urls, failing;    /* all that were tried; those whose last attempt failed */
    } run;
    struct aw_rate rate;
    aw_semaphore turn;
} aw_throttle;

void aw_throttle_init(aw_throttle *throttle, double delay);

/* Waits, first come, first served, until a request may start, and counts it as started. Fails at
 * once with -EHOSTDOWN while the host is given up on. */
int aw_throttle_wait(aw_throttle *throttle);

/* For a caller that does its own scheduling. Returns 0 and counts a request as started; or the
 * seconds until one may start, and counts nothing. Does not wait. */
double aw_throttle_try(aw_throttle *throttle);

/* Tells the throttle how a request went. Returns true if the attempt is free: its failure is the
 * host's, and should use none of the URL's retries. The response's `attempts` leaves those out. */
bool aw_throttle_report(aw_throttle *throttle, const aw_response *response);

AW_END_DECLS

#endif

/* A made-up host and a list of its URLs, fetched through the real scheduler and throttle on the
 * virtual clock. Nothing is sent. */
#ifndef SIMULATION_H
#define SIMULATION_H

#include <stdbool.h>
#include <stddef.h>

/* How a request fails: with a status and perhaps a Retry-After, or with an errno. */
struct failure {
    int status, error;
    double retry_after; /* 0 for none */
    double seconds;     /* before it does, beyond the round trip */
};

enum place { SCATTERED, FIRST, MIDDLE, LAST, BOTH_ENDS, PLACES };
enum limiter { NO_LIMIT, BUCKET, FIXED_WINDOW, SLIDING_WINDOW, AT_ONCE };

/* A field left 0 means no such trouble, or awfetch's default. */
struct scenario {
    unsigned seed;
    size_t urls, per_host;
    double round_trip;      /* which every response takes */
    double latency, jitter; /* that a good one adds; the share by which that varies */
    double delay;
    size_t links; /* a crawl: each page that is served leads to this many more */

    double dead_share, flaky_share; /* of URLs that always fail; of requests that fail by chance */
    bool flaky_at_first;            /* and then only first attempts do */
    enum place dead_place;
    struct failure dead, flaky;

    size_t outage_after; /* good responses */
    double outage_seconds;
    size_t outage_every; /* so many more, and it is down again */
    struct failure outage;

    enum limiter limiter;
    double limit, burst; /* a second, or at once; the size of a bucket, or seconds of a window */
    double limit_ends;   /* after so many seconds */
    double penalty;      /* seconds for which going over the limit shuts the client out */
    bool refusals_count; /* they fill a sliding window too, and renew a penalty */
    struct failure refusal;
};

struct outcome {
    size_t good, lost;                   /* URLs that work; those of them that failed */
    size_t requests, refused, in_outage; /* all; those over the limit; those sent to no avail */
    size_t untried;                      /* URLs that failed with no attempt */
    double last_served, ended, least_gap;
};

struct outcome simulate(struct scenario scenario);

/* From 0 up to 1. */
double draw(unsigned *seed);

#endif

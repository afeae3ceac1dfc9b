/* What a benchmark consists of. This folder holds the tables: contestants, and for each suite its
 * scenarios, figures and targets. harness/ runs them. Each table ends with an entry of zeros. */
#ifndef SUITE_H
#define SUITE_H

#include <stdbool.h>
#include <stddef.h>

/* How a contestant is driven, and how it shows that it did the whole job. */
typedef enum {
    FETCHER, /* has the course's command line: --json records, or the summary under --quiet */
    CURL,    /* reads curl's form of list, and fails if any transfer does */
    SAVER,   /* reads a plain list, and is judged by the files that it saves */
    WRK,     /* runs for a time, and says how many requests that was */
    CRAWLER, /* the server's log says which pages it got */
    RUNTIME, /* is given an operation and a count, and prints how many it completed */
    SERVER,  /* is given a port, and wrk counts its replies */
} role;

typedef struct {
    const char *id, *label;
    unsigned colour;
    const char *command; /* words as in a shell, with the variables that harness/run.c sets */
    const char *to_save, *to_discard; /* more words, if the scenario saves bodies and if not */
    const char *version; /* a peer's: a shell command that prints it, or fails if it is absent */
    const char *skip_if; /* a shell command that prints a reason to skip it, or nothing */
    role role;
    bool limited;    /* takes -c */
    bool sequential; /* one URL at a time, so a run that would be too slow can be foreseen */
    bool forks;      /* its children's memory counts too */
    bool thorough;   /* under QUICK=1, it fetches only single URLs */
    bool readers;    /* is the reader's own, so it joins every scenario and figure that it can */
    int divisor;     /* is given this fraction of a count of operations */
} contestant;

typedef enum {
    NO_METRIC,
    WALL,
    CPU,
    MEMORY,
    CORE_SHARE,
    CPU_PER_REQUEST,
    CPU_PER_OPERATION,
    MEMORY_PER_TASK,
    RATE,
    REFUSED_SHARE,
    CALLS_PER_REQUEST, /* is counted under strace, so such a run has no other figure */
    METRICS
} metric;

typedef enum { PRACTICE, NGINX, NGINX_TLS, NGINX_HTTP2, NO_SERVER } server_kind;
typedef enum { CONSTANT, UNIFORM, LONG_TAILED } delay_distribution;
typedef enum { HEALTHY, SILENT, REFUSES_CONNECTIONS, ALWAYS_429 } url_health;

/* One job, given to each contestant of a scenario. */
typedef struct {
    const char *name;                 /* for a crawl, that of its site */
    long count;                       /* of URLs or operations; 0 for a crawl or a server */
    long limit;                       /* in flight; 0 means all */
    long bytes;                       /* of each body; 0 means 1 KiB */
    int delay;                        /* milliseconds; the longest, unless constant */
    int hosts;                        /* loopback addresses; 0 means one */
    int fail_every;                   /* one URL in this many gets a 503 at its first try */
    url_health (*health)(long index); /* NULL if all are healthy */
    const char *query;                /* more settings for the server */
    const char *operation;            /* for a runtime */
    const char *who;                  /* in place of the scenario's */
    const char *may_fail;             /* contestants whose failure here is a known limit */
    bool thorough;                    /* left out under QUICK=1 */
} point;

typedef struct {
    const char *name, *title;
    const char *who; /* ids, separated by spaces; "nearest" is the stage most like the reader's */
    server_kind server;
    delay_distribution delays;
    const char *skip_if; /* as for a contestant */
    metric cost;         /* shown in its table in place of CPU */
    double time_limit;   /* seconds for one run */
    int rounds;          /* 0 means three */
    int retries;
    bool records;       /* check each URL's record, in place of --quiet */
    bool saves;         /* into an empty folder, whose files are then checked */
    bool traced;        /* the stages keep a trace, for timelines */
    bool growing;       /* each point is a larger form of the one before */
    bool until_healthy; /* a run is stopped, and timed, when its healthy URLs are done */
    bool both_cores;
    point points[6];
} scenario;

#define NEEDS_WRK "command -v wrk >/dev/null || echo needs wrk"

typedef enum { BARS, LINES, TIMELINE } figure_kind;

typedef struct {
    const char *name, *title, *scenario;
    figure_kind kind;
    metric panels[2];    /* lines have one */
    const char *who;     /* NULL means all of the scenario */
    const char *point;   /* likewise */
    const char *caption; /* what to look for */
    bool unpublished;    /* stays out of docs/ */
    bool leading;        /* stands at the top of the page, with the findings */
} figure;

/* A sentence of the page's summary. Its two %s are the figures of `who` and of `against`, and it is
 * left out unless both have one. So it may say what was measured, but not how that came out. */
typedef struct {
    const char *format;
    metric metric;
    const char *scenario, *point, *who, *against;
} finding;

/* A bound that holds for each contestant of `who`. With `against` or `against_point` it bounds a
 * ratio to the best of those: `least` times better, or at `most` so many times theirs. */
typedef struct {
    const char *text, *who;
    metric metric;
    const char *scenario, *point;
    const char *against, *against_point;
    double least, most;
    bool with_range; /* for a ratio to one rival that is within the noise of its bound */
} target;

typedef struct {
    const char *name, *title;
    double seconds; /* for all its runs together */
    double enough;  /* seconds of one contestant at one point, beyond which it is not repeated */
    const scenario *scenarios;
    const figure *figures;
    const target *targets;
    const finding *findings; /* or NULL */
} suite;

extern const contestant contestants[];
extern const suite course_suite, yours_suite, tasks_suite, full_suite;

#endif

/* The second station: where URLs wait for their host. One that has not started, or is backing off,
 * is a small struct. It holds no stack and no slot, so a bad host delays no other. */
#ifndef SCHEDULER_H
#define SCHEDULER_H

#include <await.h>

#include "bytes.h"

/* One URL, from its source to its result, through any retries and redirects. */
struct download {
    /* The source may set these until it next waits. All start as 0. */
    size_t index;
    void *context;
    /* Private. */
    bool has_slot, unanswered;
    short status;
    struct host *home, *host; /* of `url`, and of the current hop */
    aw_link link;
    aw_timer backoff;
    aw_event *turn; /* set when a task gets its next slot */
    /* May be read. */
    struct fetcher *fetcher;         /* for the next station's use */
    unsigned attempts, excused;      /* that reached the network; of those, that use no retry */
    double queued, started, granted; /* its first attempt; its last slot */
    char *url;                       /* resolved; the first, whatever redirects follow */
    char given[];                    /* as it was written */
};

struct limits {
    size_t slots, per_host; /* requests in flight */
    double delay;
    unsigned retries;
    bool crawl;              /* so a host's last URL may lead to all the rest */
    size_t descriptors;      /* free ones, beyond those set aside for connections */
    size_t descriptors_each; /* how many of those every request needs */
};

/* The caller closes it, which frees the downloads that have no task, and ignores NULL. */
struct scheduler *scheduler_open(const struct limits *limits);
void scheduler_close(struct scheduler *scheduler);

/* Queues a download and returns it, for the source to fill in. Copies both URLs, and does not wait.
 */
struct download *scheduler_add(struct scheduler *scheduler, const char *given, const char *url);

/* Backpressure: waits while the source is too far ahead of the results. */
int scheduler_wait_for_room(struct scheduler *scheduler);

/* From now on, downloads are added only while another download is unfinished. */
void scheduler_end_input(struct scheduler *scheduler);

/* From now on, starts on this URL's host are at least `delay` seconds apart. */
void scheduler_set_delay(struct scheduler *scheduler, const char *url, double delay);

/* Waits until a download needs a task, and returns it holding a slot. Meanwhile it also grants the
 * slots that scheduler_acquire waits for. NULL once every download has ended, or when cancelled. */
struct download *scheduler_next(struct scheduler *scheduler);

/* Waits for a slot at the host of `url`, unless the download still holds its first. Fails with
 * -EHOSTDOWN, and writes the response's cause, if that host is given up on. */
int scheduler_acquire(struct download *download, const char *url, aw_response *response);

/* Gives the slot back, and tells the host's throttle of the response. */
void scheduler_release(struct download *download, const aw_response *response);

/* The seconds before a download that has failed is tried again, or -1 for never, as from
 * aw_backoff. */
double scheduler_backoff(const struct download *download, aw_response *response);

/* Ends a download's task. scheduler_next returns it again after `backoff` seconds; -1 frees it. */
void scheduler_end(struct download *download, double backoff);

/* Adds a few words on the host with the most URLs left. Returns whether it is holding them up. */
bool scheduler_describe(const struct scheduler *scheduler, struct bytes *text);

#endif

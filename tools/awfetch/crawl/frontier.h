/* The crawl frontier: which URLs are to be fetched, and in what order. Only frontier_take waits. */
#ifndef FRONTIER_H
#define FRONTIER_H

#include "links.h"
#include "settings.h"
#include "site.h"
#include "skipped.h"

enum { MAX_REDIRECTS = 10 };

/* One link, on its way to one record. Each redirect sends it through the frontier again. */
struct visit {
    struct frontier *frontier;
    aw_link member;              /* of all visits */
    aw_link link;                /* among the ready ones, or those that wait for a site or a page */
    struct page *first, *page;   /* the link's, and where its redirects have led so far */
    char *given;                 /* of a start, as it was written; otherwise NULL */
    struct directory *directory; /* of a start; otherwise NULL */
    struct result *redirect;     /* the latest, with its target as final_url; or NULL */
    unsigned redirects, retries;
    bool restarted;
    double started, finished; /* of its own requests; 0 without one */
    size_t index;             /* of its record; SIZE_MAX until it is sure to have one */
};

struct frontier {
    const struct settings *settings;
    struct site *sites;
    struct skipped skipped;
    aw_link visits, ready;
    aw_semaphore changes; /* a permit for each ready visit, and one for the end */
    size_t visit_count;   /* finished or not, for --max-pages */
    bool too_many;
    const struct site *moved_to; /* the first other origin that a start has led to, or NULL */
    aw_link deferred;            /* pages that may yet turn out to be less deep */
    size_t deferred_count;
    unsigned shallowest;  /* the least depth with a visit unfinished */
    size_t unfinished[2]; /* at that depth and the next, by depth % 2 */
};

void frontier_open(struct frontier *frontier, const struct settings *settings);
void frontier_close(struct frontier *frontier);

/* All starts come before the first frontier_take. */
void frontier_add_start(struct frontier *frontier, const char *given, const char *url);

/* A link_fn, given the visit whose page has the link. */
void frontier_add_link(void *from, const char *url, enum link_kind kind);

/* Waits for a visit that is ready. *visit is NULL when all are finished. */
int frontier_take(struct frontier *frontier, struct visit **visit);

/* Makes the first visit that is `waiting` ready again. Returns false if there is none. */
bool frontier_wake(aw_link *waiting);

/* Moves a visit that was taken to the target of a redirect, and makes it ready again. Returns false
 * if the crawl is not to go there. */
bool frontier_redirect(struct visit *visit, const char *target);

/* Frees a visit. */
void frontier_finish(struct visit *visit);

/* Prints on stderr what was not fetched, and why. */
void frontier_summarize(const struct frontier *frontier);

#endif

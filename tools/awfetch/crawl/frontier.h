/* The crawl frontier: which URLs are to be fetched, and in what order. Only frontier_take waits. */
#ifndef FRONTIER_H
#define FRONTIER_H

#include <regex.h>

#include "links.h"
#include "settings.h"
#include "site.h"
#include "skipped.h"

enum { MAX_REDIRECTS = 10 };

/* The fetching of one link, which ends in one record. It takes a job for each origin that its
 * redirects pass through, since each has its own robots.txt and its own right to a login. */
struct visit {
    struct frontier *frontier;
    aw_link member;              /* of all visits */
    aw_link link;                /* among the ready ones, or those that wait for robots.txt */
    struct page *first, *page;   /* the link's, and the last that its redirects have claimed */
    char *given;                 /* of a start, as it was written; otherwise NULL */
    struct directory *directory; /* of a start; otherwise NULL */
    char *next_url;              /* where a redirect to another origin led, until it has a job */
    struct result *redirect;     /* the result of that redirect */
    unsigned redirects;          /* to other origins, and by refresh */
    bool circled;                /* a redirect has led back to an earlier URL */
    size_t index;                /* of its record; SIZE_MAX until it is sure to have one */
    struct links *links;         /* while a page arrives */
    size_t size;                 /* of the body so far */
};

struct frontier {
    const struct settings *settings;
    regex_t *excludes;
    size_t exclude_count;
    struct site *sites;
    struct skipped skipped;
    aw_link visits, ready;
    aw_semaphore changes; /* a permit for each ready visit, and one for the end */
    size_t visit_count;   /* finished or not, for --max-pages */
    bool too_many;
    aw_link deferred; /* pages that may yet turn out to be less deep */
    size_t deferred_count;
    unsigned shallowest;  /* the least depth with a visit unfinished */
    size_t unfinished[2]; /* at that depth and the next, by depth % 2 */
};

/* Starts from a zeroed struct, which frontier_close frees even after a failure. */
int frontier_open(struct frontier *frontier, const struct settings *settings);
void frontier_close(struct frontier *frontier);

/* All starts come before the first frontier_take. */
void frontier_add_start(struct frontier *frontier, const char *given, const char *url);

/* A link_fn, given the visit whose page has the link. */
void frontier_add_link(void *from, const char *url, enum link_kind kind);

/* Waits for a visit that is ready. *visit is NULL when all are finished. */
int frontier_take(struct frontier *frontier, struct visit **visit);

/* Makes a visit that was taken ready again. */
void frontier_put_back(struct visit *visit);

/* Whether a visit is to follow a redirect. If so, it has claimed the target. A start fails with
 * -EPERM if robots.txt forbids that, or -EXDEV if it is excluded. Otherwise the result is 0. */
int frontier_redirect(struct visit *visit, const char *target, bool *follow);

/* Frees a visit. */
void frontier_finish(struct visit *visit);

/* Prints on stderr what was not fetched, and why. */
void frontier_summarize(const struct frontier *frontier);

#endif

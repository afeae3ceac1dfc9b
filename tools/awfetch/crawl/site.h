/* What a crawl knows of an origin: its rules, its scope, and the pages that it has met there. */
#ifndef SITE_H
#define SITE_H

#include <await.h>

#include "hash.h"
#include "robots.h"

struct site {
    UT_hash_handle hh;
    struct site *scope; /* the site whose directories are its own too; often itself */
    struct directory *directories;
    size_t longest_directory;
    bool has_start;    /* a start URL is here, or led here */
    char *credentials; /* "user:password@" or ""; NULL if it gets neither those nor -H */
    struct page *pages;

    enum { ROBOTS_UNASKED, ROBOTS_ASKED, ROBOTS_KNOWN } robots_state;
    struct robots robots;
    char *problem;   /* why it may not be crawled at all, or NULL */
    aw_link waiting; /* visits, until robots.txt is known */
    char origin[];   /* as a URL: "https://host/" */
};

/* The directory of a start URL. All that lies under it is in scope, while it has a start. */
struct directory {
    UT_hash_handle hh;
    size_t starts;
    char path[];
};

/* A URL that a link or a redirect has led to. */
struct page {
    UT_hash_handle hh;
    struct site *site;
    /* As a link. */
    bool linked, anywhere; /* the latter if it may lie outside the directories, as an image may */
    unsigned depth;
    struct page *referrer;
    aw_link link; /* among the deferred pages, or alone */
    /* As a request. */
    struct visit *owner;        /* which is to request it, while the others wait */
    aw_link waiting;            /* those others */
    const struct page *fetcher; /* the link of the visit that last got a response, or NULL */
    struct result *result;      /* that response, if it was a failure or a redirect */
    size_t cookies;             /* how many redirects had set cookies before the request */
    char *url;
    char key[]; /* the canonical path and query */
};

/* *sites starts as NULL. Finds a URL's site, or adds one with the scope of `like`, unless NULL. */
struct site *site_add(struct site **sites, const char *url, struct site *like);

/* The site of a URL that a page of `from` points to: one that is known, or else the same host under
 * the other scheme. NULL for any other. */
struct site *site_of_link(struct site **sites, struct site *from, const char *url);

/* Gives a start URL's site its credentials, and so the headers of -H. */
void site_trust(struct site *site, const char *url);

/* A URL of the site, with the site's credentials unless it has its own. The caller frees it. */
char *site_with_credentials(const struct site *site, const char *url);

/* Puts the directory of a start URL in scope, given the `target` at `site` that it has led to so
 * far, which may be itself. */
struct directory *site_add_start(struct site *site, const char *start, const char *target);

bool site_is_in_scope(const struct site *site, const char *url);

/* The page for a URL of the site, which owns it. site_page returns NULL if there is none. */
struct page *site_page(const struct site *site, const char *url);
struct page *site_add_page(struct site *site, const char *url);

void sites_free(struct site **sites);

#endif

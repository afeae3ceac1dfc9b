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
    bool has_start; /* a start URL is here, or led here */
    bool trusted;   /* it gets the headers of -H, and `login` */
    char *login;    /* "user:password@", or NULL */
    struct page *pages;

    enum { ROBOTS_UNASKED, ROBOTS_ASKED, ROBOTS_KNOWN } robots_state;
    struct bytes robots_text; /* while it arrives */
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

/* A URL that is to be fetched. */
struct page {
    UT_hash_handle hh;
    struct site *site;
    aw_link link; /* among the deferred pages, or alone */
    struct page *referrer, *redirects_to;
    enum { UNCLAIMED, CLAIMED, FINISHED } state; /* CLAIMED: a visit is fetching it */
    unsigned depth;
    bool anywhere;          /* it may lie outside the directories, as an image may */
    struct alias *aliases;  /* the results that wait for this page's; see alias.h */
    struct result *failure; /* its result, if that was one */
    char *url;
    char key[]; /* the canonical path and query */
};

struct alias {
    struct alias *prev, *next; /* for utlist */
    struct result *result;
};

/* *sites starts as NULL. The site of a URL, or NULL. */
struct site *site_find(struct site *sites, const char *url);

/* The same, but adds one if need be. That shares the scope of `like`, unless NULL. */
struct site *site_add(struct site **sites, const char *url, struct site *like);

/* The site of a URL that a page of `from` points to: one that is known, or else the same host under
 * the other scheme. NULL for any other. */
struct site *site_of_link(struct site **sites, struct site *from, const char *url);

/* Marks a start URL's site as trusted, with its login. */
void site_trust(struct site *site, const char *url);

/* A URL of the site, with the site's login unless it has its own. The caller frees it. */
char *site_with_login(const struct site *site, const char *url);

/* Puts the directory of a start URL in scope. */
struct directory *site_add_start(struct site *site, const char *url);

/* The same for the `target`, at `site`, that a start has led to. */
struct directory *site_add_led_start(struct site *site, const char *start, const char *target);

bool site_is_in_scope(const struct site *site, const char *url);

/* The page for a URL of the site, which owns it. site_page returns NULL if there is none. */
struct page *site_page(const struct site *site, const char *url);
struct page *site_add_page(struct site *site, const char *url);

void sites_free(struct site **sites);

#endif

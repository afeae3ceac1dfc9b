/* How the crawler begins and ends, and where it may go:
 *
 *   crawl [-c WORKERS] [--max-pages N] [--timeout SECONDS] [--cacert FILE] URL */
#ifndef SITE_H
#define SITE_H

#include <curl/curl.h>

#include "robots.h"

struct site {
    char *home; /* the URL to start from */
    size_t workers, max_pages;
    double timeout; /* for one page, in seconds */

    /* Private. */
    const char *cacert;
    struct robots robots;
    size_t good, broken;
};

/* Reads the command line, fetches robots.txt, and catches Ctrl-C. It blocks, so it comes before the
 * loop starts. Ends the process if the site cannot be crawled. */
void site_open(struct site *site, int argc, char **argv);

/* Takes what aw_run returned, prints a summary, and returns the exit status. */
int site_close(struct site *site, int error);

/* Whether a URL is in the directory of `home` or below it, and robots.txt allows it. */
bool site_allows(struct site *site, const char *url);

/* A new easy handle for a URL of the site. The caller cleans it up. */
CURL *site_easy(const struct site *site, const char *url);

#endif

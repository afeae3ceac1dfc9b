/* awfetch's command line. */
#ifndef SETTINGS_H
#define SETTINGS_H

#include <regex.h>
#include <stdbool.h>
#include <stddef.h>

#define AGENT "awfetch"

/* The strings point into argv. A file, --timeout or --max-size that was not given is NULL or 0. */
struct settings {
    size_t concurrency, per_host, retries, max_size, max_depth, max_pages;
    double delay, timeout;
    const char *list, *cacert, *output, *results, *trace;
    bool resume, json, quiet, crawl, no_cookies, no_netrc, no_embeds, ignore_nofollow;
    const char **headers; /* NULL, or ends with it; like the excludes, never freed */
    regex_t *excludes;
    char **urls;
    size_t exclude_count, url_count;
};

/* Ends the process after --help or --version, and on bad usage. */
void settings_parse(struct settings *settings, int argc, char **argv);

#endif

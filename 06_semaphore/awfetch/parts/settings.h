/* awfetch's command line. */
#ifndef SETTINGS_H
#define SETTINGS_H

#include <stdbool.h>
#include <stddef.h>

/* The strings point into argv. A file or folder that was not given is NULL. */
struct settings {
    size_t concurrency, per_host, retries, max_size, max_depth, max_pages;
    double delay, timeout;
    const char *list, *cacert, *output, *results, *trace;
    bool resume, json, quiet, crawl;
    const char **headers; /* ends with NULL; the caller frees the array */
    char **urls;
    size_t url_count;
};

/* Ends the process after --help or --version, and on bad usage. */
void settings_parse(struct settings *settings, int argc, char **argv);

#endif

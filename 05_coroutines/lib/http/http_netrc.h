/* ~/.netrc, or the file that NETRC names. libcurl is never shown it, for it would send the password
 * of the `default` entry to any host. */
#ifndef HTTP_NETRC_H
#define HTTP_NETRC_H

#include "buffer.h"

typedef struct {
    const char *machine, *login, *password;
} aw_netrc_entry;

typedef struct {
    char *text;
    struct buffer entries; /* which point into the text */
} aw_netrc;

/* Fills a zeroed *netrc, which the caller frees. Returns 0, also without a file, or -ENOMEM. */
int aw_netrc_read(aw_netrc *netrc);
void aw_netrc_free(aw_netrc *netrc);

/* The first entry for a URL's host. What is missing is NULL. */
aw_netrc_entry aw_netrc_find(const aw_netrc *netrc, const char *url);

#endif

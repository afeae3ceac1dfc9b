/* Cookie jars, one for each set of credentials: a session cookie says who we are as surely as a
 * password does. libcurl fills them, and chooses what to send. */
#ifndef HTTP_COOKIES_H
#define HTTP_COOKIES_H

#include <curl/curl.h>
#include <stdint.h>

#include "aw_list.h"

enum { AW_COOKIE_HASHES = 4096 };

typedef struct {
    aw_link link;
    CURLSH *share;
    size_t users;       /* requests, which count themselves; it is kept while there are any */
    size_t size, added; /* cookies at the last count, and since */
    char credentials[];
} aw_jar;

/* The owner sets up the first two fields, and zeroes the rest. */
typedef struct {
    aw_link jars; /* the last to be found is last */
    bool enabled; /* or else there is one jar, which keeps only TLS sessions */
    uint64_t requests;
    uint64_t last_use[AW_COOKIE_HASHES]; /* the number of the last request, by site and path */
} aw_cookies;

void aw_cookies_free(aw_cookies *cookies);

/* The jar for the credentials in a resolved URL and an Authorization header, either of which may be
 * NULL. NULL without memory. */
aw_jar *aw_cookies_find_jar(aw_cookies *cookies, const char *url, const char *authorization);

/* Keeps a jar small, after `easy` has requested `url` with it and been given `added` cookies. Each
 * of `requests` that run at once is allowed a cookie beyond the limits. For the loop's stack. */
void aw_cookies_update(aw_cookies *cookies, aw_jar *jar, CURL *easy, const char *url, size_t added,
                       size_t requests);

#endif

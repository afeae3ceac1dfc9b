/* Cookie jars, one for each set of credentials: a session cookie says who we are as surely as a
 * password does. libcurl fills them, and chooses what to send. */
#ifndef HTTP_COOKIES_H
#define HTTP_COOKIES_H

#include <curl/curl.h>
#include <stdbool.h>

typedef struct aw_cookies aw_cookies;
typedef struct aw_jar aw_jar;

/* NULL without memory. Unless `enabled`, there is one jar, and it keeps only TLS sessions. */
aw_cookies *aw_cookies_create(bool enabled);
void aw_cookies_destroy(aw_cookies *cookies);

/* The jar for the credentials in a resolved URL and an Authorization header, either of which may be
 * NULL. The caller releases it. NULL without memory. */
aw_jar *aw_jar_acquire(aw_cookies *cookies, const char *url, const char *authorization);
void aw_jar_release(aw_jar *jar); /* ignores NULL */

/* Has a handle use a jar, which it holds until the caller releases it. */
CURLcode aw_jar_attach(aw_jar *jar, CURL *easy);

/* After the handle has requested `url` and been given `added` cookies, keeps its jar small. Each of
 * `requests` that run at once is allowed a cookie beyond the limits. For the loop's stack. */
void aw_jar_update(aw_jar *jar, CURL *easy, const char *url, size_t added, size_t requests);

#endif

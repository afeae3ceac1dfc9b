/* URLs, resolved as a browser resolves them. A resolved URL is http or https, has its scheme and
 * host in lower case, no default port, a path without dot segments, no fragment, and only printable
 * ASCII in its path and query. A host name that is not ASCII is left for libcurl to encode. Unless
 * it says otherwise, a function here takes a resolved URL. */
#ifndef URL_H
#define URL_H

#include <stdbool.h>
#include <stddef.h>

#include "prefix.h"

/* Resolves `reference` against `base`, which may be NULL, into `url`, which has url_room bytes.
 * Returns NULL, or constant text that says what is wrong. */
size_t url_room(const char *base, const char *reference);
const char *url_resolve_into(char *url, const char *base, const char *reference);

/* The part of `url` from the slash that starts its path. */
const char *url_path(const char *url);

/* Where host[:port] starts in `url`; it ends at url_path. */
const char *url_host(const char *url);

/* The length of the host at url_host, without its port. An IPv6 address has its brackets. */
size_t url_host_length(const char *url);
const char *url_host_name(const char *url, size_t *length); /* the host without them */
unsigned url_port(const char *url);

/* Whether the host is this machine, judged from the text alone. */
bool url_is_loopback(const char *url);

bool url_is_https(const char *url);
bool url_same_origin(const char *first, const char *second);

/* Whether credentials for `given` may go to `url`: it has that origin, or is the same host over
 * https, on the same port or on 443 in place of 80. */
bool url_shares_credentials(const char *given, const char *url);

/* The length of "scheme:" at the start of any text, or 0. */
size_t url_scheme_length(const char *reference);

/* The byte that an escape such as %2F stands for, or -1 if the text starts with none. */
int url_escaped_byte(const char *text);

static inline bool url_needs_escape(unsigned char byte) {
    return byte <= ' ' || byte > '~' || byte == '"' || byte == '<' || byte == '>';
}

/* Whether a byte means the same escaped or not (RFC 3986, 2.3). */
static inline bool url_is_unreserved(unsigned char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           (byte >= '0' && byte <= '9') || byte == '-' || byte == '.' || byte == '_' || byte == '~';
}

/* The rest is in url_text.c, and no part of libawait. */

/* As url_resolve_into, and the caller frees the result. On failure it is NULL, and *problem (unless
 * NULL) says why. */
char *url_resolve(const char *base, const char *reference, const char **problem);

/* The same for a URL that a person gave, which is never relative. One without a scheme gets
 * `scheme`, such as "https://". */
char *url_parse(const char *given, const char *scheme, const char **problem);

/* A copy of any text that was meant as a URL, with *** for its password. The caller frees it. NULL
 * if there is no password to hide. */
char *url_hide_password(const char *given);

/* Whether a path and query, from any text, are already as resolving would leave them. */
bool url_is_plain_path(const char *path);

/* One spelling for all that mean the same (RFC 3986, 6.2.2): %7e becomes ~ and %2f becomes %2F. It
 * is for comparing; requests keep the spelling that they were given. The caller frees it. */
char *url_canonical(const char *path);

#endif

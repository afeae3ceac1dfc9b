/* Hosts and ports are compared as libcurl parses them, since it is libcurl that will connect. */
#include "http_url.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool aw_link_is_https(const char *url) {
    return strncasecmp(url, "https://", 8) == 0;
}

bool aw_link_is_http(const char *url) {
    return strncasecmp(url, "http://", 7) == 0 || aw_link_is_https(url);
}

const char *aw_link_authority(const char *url) {
    const char *end = url + strcspn(url, ":/?#");
    return end[0] == ':' && end[1] == '/' ? end + 1 + strspn(end + 1, "/") : url;
}

const char *aw_link_host(const char *url) {
    const char *authority = aw_link_authority(url);
    const char *at = memrchr(authority, '@', strcspn(authority, "/?#"));
    return at ? at + 1 : authority;
}

bool aw_link_has_login(const char *url) {
    return strchr(url, '@') && aw_link_host(url) != aw_link_authority(url);
}

void aw_link_remove_login(char *url) {
    const char *host = aw_link_host(url);
    memmove((char *)aw_link_authority(url), host, strlen(host) + 1);
}

/* The caller frees the text with curl_free. NULL if the URL does not parse. */
static char *url_part(const char *url, CURLUPart part) {
    char *text = NULL;
    CURLU *parsed = curl_url();
    if (parsed && curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK)
        curl_url_get(parsed, part, &text, part == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0);
    curl_url_cleanup(parsed);
    return text;
}

static bool is_loopback(char *host) {
    size_t length = strlen(host);
    struct in_addr v4;
    struct in6_addr v6;
    if (host[0] == '[') {
        host[length - 1] = '\0';
        return inet_pton(AF_INET6, host + 1, &v6) == 1 &&
               (IN6_IS_ADDR_LOOPBACK(&v6) || (IN6_IS_ADDR_V4MAPPED(&v6) && v6.s6_addr[12] == 127));
    }
    if (length > 0 && host[length - 1] == '.')
        host[length - 1] = '\0';
    if (inet_aton(host, &v4))
        return ntohl(v4.s_addr) >> 24 == 127 || v4.s_addr == INADDR_ANY;
    const char *dot = strrchr(host, '.');
    return strcasecmp(dot ? dot + 1 : host, "localhost") == 0;
}

bool aw_link_may_use_proxy(const char *url) {
    char *host = url_part(url, CURLUPART_HOST);
    bool remote = host && !is_loopback(host);
    curl_free(host);
    return remote;
}

static bool same_part(const char *first, const char *second, CURLUPart part) {
    char *one = url_part(first, part);
    char *other = url_part(second, part);
    bool same = one && other && strcasecmp(one, other) == 0;
    curl_free(one);
    curl_free(other);
    return same;
}

static bool has_port(const char *url, const char *port) {
    char *found = url_part(url, CURLUPART_PORT);
    bool same = found && strcmp(found, port) == 0;
    curl_free(found);
    return same;
}

bool aw_link_shares_credentials(const char *given, const char *url) {
    if ((aw_link_is_https(given) && !aw_link_is_https(url)) ||
        !same_part(given, url, CURLUPART_HOST))
        return false;
    return same_part(given, url, CURLUPART_PORT) ||
           (!aw_link_is_https(given) && aw_link_is_https(url) && has_port(given, "80") &&
            has_port(url, "443"));
}

/* Copies a link as a browser reads it: no fragment, no tabs, a slash for each backslash before the
 * query, and in the path and query, escapes for what is not printable ASCII. */
static void put_link(char *out, const char *link) {
    const char *query = strchrnul(link, '?');
    const char *authority = link[0] == '/' && link[1] == '/' ? link + 2 : aw_link_authority(link);
    const char *path = authority == link ? link : authority + strcspn(authority, "/?\\");
    for (const char *in = link; *in && *in != '#'; in++) {
        unsigned char byte = *in == '\\' && in < query ? '/' : *in;
        if (byte != '\t')
            out +=
                snprintf(out, 4, in >= path && (byte <= ' ' || byte > '~') ? "%%%02X" : "%c", byte);
    }
    *out = '\0';
}

/* How much of `base` a link keeps (RFC 3986, 5.2.2). */
static size_t kept_of_base(const char *base, const char *link) {
    const char *authority = aw_link_authority(base);
    size_t origin = authority - base + strcspn(authority, "/?#");
    size_t path = strcspn(base, "?#");
    if (link[strcspn(link, ":/?")] == ':')
        return 0;
    if (link[0] == '/')
        return link[1] == '/' ? strcspn(base, ":") + 1 : origin;
    if (link[0] == '?' || link[0] == '\0')
        return link[0] ? path : strcspn(base, "#");
    return path > origin ? (size_t)((char *)memrchr(base, '/', path) - base) + 1 : origin;
}

/* libcurl's own joining differs from a browser's, and between its versions. So it gets the two
 * already joined, to check them and remove dot segments. */
char *aw_link_of_location(const char *base, const char *location) {
    char *joined = malloc(strlen(base) + 3 * strlen(location) + 2);
    if (!joined)
        return NULL;
    char *link = joined + strlen(base) + 1;
    put_link(link, location);
    size_t kept = kept_of_base(base, link);
    char *end = mempcpy(joined, base, kept);
    if (kept > 0 && link[0] && !strchr("/?", link[0]) && end[-1] != '/')
        *end++ = '/'; /* the base has no path */
    memmove(end, link, strlen(link) + 1);
    char *clean = aw_link_is_http(joined) ? url_part(joined, CURLUPART_URL) : NULL;
    char *target = strdup(clean ? clean : location);
    curl_free(clean);
    free(joined);
    return target;
}

/* Written here, because the socket programs link libc alone, and because how libcurl joins a
 * reference to its base differs from a browser, and between its own versions. */
#include "url.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

bool url_is_https(const char *url) {
    return url[4] == 's';
}

static const char *authority_of(const char *url) {
    return url + strlen("http://") + url_is_https(url);
}

const char *url_path(const char *url) {
    return strchrnul(authority_of(url), '/');
}

const char *url_host(const char *url) {
    const char *authority = authority_of(url);
    const char *at = memrchr(authority, '@', url_path(url) - authority);
    return at ? at + 1 : authority;
}

size_t url_host_length(const char *url) {
    const char *host = url_host(url);
    return *host == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":/");
}

const char *url_host_name(const char *url, size_t *length) {
    const char *host = url_host(url);
    *length = url_host_length(url) - (*host == '[' ? 2 : 0);
    return *host == '[' ? host + 1 : host;
}

unsigned url_port(const char *url) {
    const char *end = url_host(url) + url_host_length(url);
    return *end == ':' ? strtoul(end + 1, NULL, 10) : url_is_https(url) ? 443 : 80;
}

bool url_is_loopback(const char *url) {
    const char *host = url_host(url), *end = host + url_host_length(url);
    if (*host == '[')
        return strncmp(host, "[::1]", 5) == 0 || strncmp(host, "[::ffff:127.", 12) == 0;
    end -= end[-1] == '.';
    char number[INET_ADDRSTRLEN];
    struct in_addr address;
    if (snprintf(number, sizeof number, "%.*s", (int)(end - host), host) < (int)sizeof number &&
        inet_pton(AF_INET, number, &address) == 1)
        return ntohl(address.s_addr) >> 24 == 127 || address.s_addr == INADDR_ANY;
    const char *dot = memrchr(host, '.', end - host), *label = dot ? dot + 1 : host;
    return end - label == 9 && strncmp(label, "localhost", 9) == 0; /* RFC 6761 */
}

bool url_same_origin(const char *first, const char *second) {
    const char *host = url_host(first);
    return url_is_https(first) == url_is_https(second) &&
           strncmp(host, url_host(second), url_path(first) - host + 1) == 0;
}

bool url_shares_credentials(const char *given, const char *url) {
    if (url_is_https(given) || !url_is_https(url))
        return url_same_origin(given, url);
    size_t length = url_host_length(given);
    unsigned from = url_port(given), to = url_port(url);
    return length == url_host_length(url) && memcmp(url_host(given), url_host(url), length) == 0 &&
           (from == to || (from == 80 && to == 443));
}

int url_escaped_byte(const char *text) {
    if (text[0] != '%' || !isxdigit((unsigned char)text[1]) || !isxdigit((unsigned char)text[2]))
        return -1;
    return (int)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
}

size_t url_scheme_length(const char *reference) {
    const unsigned char *end = (const unsigned char *)reference;
    if (!isalpha(*end))
        return 0;
    while (isalnum(*end) || *end == '+' || *end == '-' || *end == '.')
        end++;
    return *end == ':' ? (const char *)end - reference + 1 : 0;
}

/* Copies a reference without what a browser ignores: space around it, tabs and line breaks in it,
 * and its fragment. Before the query, a backslash means a slash. */
static void tidy(char *out, const char *reference) {
    while (*reference && (unsigned char)*reference <= ' ')
        reference++;
    size_t size = strlen(reference);
    while (size && (unsigned char)reference[size - 1] <= ' ')
        size--;
    size_t plain = MIN(size, strcspn(reference, "\t\n\r\\#"));
    out = mempcpy(out, reference, plain);
    bool in_query = memchr(reference, '?', plain);
    for (const char *in = reference + plain; in < reference + size && *in != '#'; in++) {
        in_query |= *in == '?';
        if (*in != '\t' && *in != '\n' && *in != '\r')
            *out++ = *in == '\\' && !in_query ? '/' : *in;
    }
    *out = '\0';
}

/* The URL so far. url_room has allowed for all that can be added to it. */
struct output {
    char *start, *end;
};

static void add(struct output *url, const char *text, size_t size) {
    url->end = mempcpy(url->end, text, size);
    *url->end = '\0';
}

static void add_text(struct output *url, const char *text) {
    add(url, text, strlen(text));
}

static void add_escaped(struct output *url, const char *text, size_t size) {
    char *out = url->end;
    for (size_t i = 0; i < size; i++) {
        if (url_needs_escape(text[i]))
            out += snprintf(out, sizeof "%FF", "%%%02X", (unsigned char)text[i]);
        else
            *out++ = text[i];
    }
    *out = '\0';
    url->end = out;
}

/* Each of the next five adds a part in its usual spelling, and may write over its argument. Those
 * that can fail return a problem, or NULL. */

/* Only the last @ ends the credentials. Escaping the others leaves libcurl no second opinion. */
static void add_credentials(struct output *url, char *credentials) {
    while (credentials) {
        const char *piece = strsep(&credentials, "@");
        add_escaped(url, piece, strlen(piece));
        add_text(url, credentials ? "%40" : "@");
    }
}

/* "[fe80::1%25eth0]", where what follows the % names an interface. */
static const char *add_ipv6(struct output *url, char *host) {
    char *rest = host + 1, *zone = strsep(&rest, "]"), usual[INET6_ADDRSTRLEN];
    struct in6_addr address;
    if (!rest || *rest || inet_pton(AF_INET6, strsep(&zone, "%"), &address) != 1)
        return "bad IPv6 address";
    for (const char *letter = zone; letter && *letter; letter++)
        if (!isalnum((unsigned char)*letter) && !strchr("-._", *letter))
            return "bad IPv6 address";
    inet_ntop(AF_INET6, &address, usual, sizeof usual);
    url->end += sprintf(url->end, "[%s%s%s]", usual, zone ? "%" : "", zone ? zone : "");
    return NULL;
}

static const char *add_host(struct output *url, char *host) {
    if (*host == '[')
        return add_ipv6(url, host);
    char *out = host;
    for (const char *in = host; *in;) {
        int escaped = url_escaped_byte(in), byte = escaped < 0 ? (unsigned char)*in : escaped;
        in += escaped < 0 ? 1 : 3;
        if (byte < 0x80 && !url_is_unreserved(byte))
            return "bad character in the host name";
        *out++ = (char)(byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte);
    }
    *out = '\0';
    struct in_addr address; /* 127.1 and 0x7f000001 are 127.0.0.1 */
    char usual[INET_ADDRSTRLEN];
    bool unusual = inet_pton(AF_INET, host, &address) != 1 && inet_aton(host, &address);
    add_text(url, unusual ? inet_ntop(AF_INET, &address, usual, sizeof usual) : host);
    return *host ? NULL : "it names no host";
}

static const char *add_port(struct output *url, const char *port) {
    while (port[0] == '0' && port[1])
        port++;
    size_t digits = strspn(port, "0123456789");
    if (port[digits] || digits > 5 || (digits == 5 && strcmp(port, "65535") > 0))
        return "the port is no number from 0 to 65535";
    if (digits > 0 && strcmp(port, url_is_https(url->start) ? "443" : "80") != 0) {
        add_text(url, ":");
        add(url, port, digits);
    }
    return NULL;
}

static const char *add_authority(struct output *url, char *authority) {
    char *at = strrchr(authority, '@'), *host = at ? at + 1 : authority;
    if (at) {
        *at = '\0';
        add_credentials(url, authority);
    }
    char *colon = strchr(*host == '[' ? strchrnul(host, ']') : host, ':');
    if (colon)
        *colon = '\0';
    const char *problem = add_host(url, host);
    return problem || !colon ? problem : add_port(url, colon + 1);
}

/* 1 for the segment ".", 2 for "..", in any spelling; otherwise 0. */
static int count_dots(const char *segment, size_t size) {
    int dots = 0;
    for (size_t i = 0; i < size; i++, dots++) {
        if (segment[i] == '%' && strncasecmp(segment + i, "%2e", 3) == 0)
            i += 2;
        else if (segment[i] != '.')
            return 0;
    }
    return dots <= 2 ? dots : 0;
}

/* Adds a relative path and its query to a URL that ends in a slash. */
static void add_path(struct output *url, const char *path) {
    const char *root = url_path(url->start);
    for (bool more = true; more; path += more) {
        size_t size = strcspn(path, "/?");
        int dots = count_dots(path, size);
        more = path[size] == '/';
        if (dots == 0)
            add_escaped(url, path, size + more);
        else if (dots == 2 && url->end > root + 1)
            url->end = (char *)memrchr(root, '/', url->end - 1 - root) + 1;
        path += size;
    }
    add_escaped(url, path, strlen(path));
}

static const char *resolve(struct output *url, const char *base, char *reference) {
    size_t scheme = url_scheme_length(reference);
    bool https = scheme ? strncasecmp(reference, "https:", 6) == 0 : base && url_is_https(base);
    if (scheme ? !https && strncasecmp(reference, "http:", 5) != 0 : !base)
        return "only http and https are supported";
    reference += scheme;

    if (!base || https != url_is_https(base) || strncmp(reference, "//", 2) == 0) {
        char *authority = reference + strspn(reference, "/");
        reference = authority + strcspn(authority, "/?");
        char first = *reference;
        *reference = '\0';
        add_text(url, https ? "https://" : "http://");
        const char *problem = add_authority(url, authority);
        if (problem)
            return problem;
        add_text(url, "/");
        *reference = first;
        reference += first == '/';
    } else if (*reference == '/') {
        add(url, base, url_path(base) - base + 1);
        reference++;
    } else if (*reference == '\0' || *reference == '?') {
        add(url, base, *reference ? strcspn(base, "?") : strlen(base));
    } else {
        add(url, base, (char *)memrchr(base, '/', strcspn(base, "?")) - base + 1);
    }
    add_path(url, reference);
    return NULL;
}

/* Escapes can triple a reference, and its address may be spelled out. Its tidy copy comes last. */
size_t url_room(const char *base, const char *reference) {
    return (base ? strlen(base) : 0) + 4 * strlen(reference) + sizeof "https:///" +
           INET6_ADDRSTRLEN;
}

const char *url_resolve_into(char *url, const char *base, const char *reference) {
    char *tidied = url + url_room(base, reference) - strlen(reference) - 1;
    tidy(tidied, reference);
    return resolve(&(struct output){url, url}, base, tidied);
}

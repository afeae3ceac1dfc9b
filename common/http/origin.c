#include "origin.h"

#include <netdb.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "url.h"

/* An origin and a host each start with a pointer to their key. */
static int compare(const void *first, const void *second) {
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* Looks for the key that is the first `length` bytes of `text`, which is cut there for a moment. */
static void *find(void *const *tree, char *text, size_t length) {
    char after = text[length];
    text[length] = '\0';
    void **found = tfind(&text, tree, compare);
    text[length] = after;
    return found ? *found : NULL;
}

/* Adds a zeroed value of `size` bytes, with a copy of its key in the same block. */
static void *add(void **tree, const char *key, size_t length, size_t size) {
    char *value = checked(calloc(1, size + length + 1));
    *(const char **)value = memcpy(value + size, key, length);
    checked(tsearch(value, tree, compare));
    return value;
}

static struct host *host_of(struct origins *origins, char *url) {
    char *name = url + (url_host(url) - url);
    struct host *host = find(&origins->by_host, name, url_host_length(url));
    if (!host) {
        host = add(&origins->by_host, name, url_host_length(url), sizeof *host);
        host->loopback = url_is_loopback(url);
    }
    return host;
}

static struct origin *origin_of(struct origins *origins, char *url) {
    size_t length = url_path(url) - url;
    struct origin *origin = find(&origins->by_base, url, length);
    if (!origin) {
        origin = add(&origins->by_base, url, length, sizeof *origin);
        origin->authority = url_host(origin->base);
        origin->id = origins->count++;
        origin->host = host_of(origins, url);
        origin->port = url_port(url);
        origin->secure = url_is_https(url);
        origin->has_credentials = origin->authority[-1] == '@';
    }
    return origin;
}

struct origin *origins_find(struct origins *origins, char *given, char **resolved,
                            const char **problem) {
    /* Most URLs of a long list are a known origin and a plain path, and need no parsing. */
    const char *slashes = strstr(given, "//"), *path = slashes ? strchr(slashes + 2, '/') : NULL;
    struct origin *origin = NULL;
    *resolved = given;
    if (path && url_is_plain_path(path))
        origin = find(&origins->by_base, given, path - given);
    if (!origin) {
        if (!(*resolved = url_parse(given, "http://", problem)))
            return NULL;
        origin = origin_of(origins, *resolved);
    }
    origin->host->urls++;
    return origin;
}

static int look_up(struct host *host) {
    char name[NI_MAXHOST];
    bool localhost = host->loopback && strstr(host->name, "localhost");
    const char *given = localhost ? "127.0.0.1" : host->name; /* RFC 6761 */
    given += given[0] == '[';
    snprintf(name, sizeof name, "%.*s", (int)strcspn(given, "]"), given);
    char *zone = strstr(name, "%25");
    if (zone)
        memmove(zone + 1, zone + 3, strlen(zone + 2));

    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM};
    int error = getaddrinfo(name, NULL, &hints, &found);
    if (error)
        return error;
    struct addrinfo *best = found;
    while (best->ai_family != AF_INET && best->ai_next)
        best = best->ai_next;
    if (best->ai_family != AF_INET)
        best = found;
    memcpy(&host->address, best->ai_addr, best->ai_addrlen);
    freeaddrinfo(found);
    return 0;
}

void origin_look_up(struct origin *origin) {
    struct host *host = origin->host;
    if (!host->looked_up)
        host->lookup_error = look_up(host);
    host->looked_up = true;
    if (host->lookup_error || origin->address_length)
        return;
    origin->address = host->address;
    if (host->address.any.sa_family == AF_INET) {
        origin->address.v4.sin_port = htons(origin->port);
        origin->address_length = sizeof origin->address.v4;
    } else {
        origin->address.v6.sin6_port = htons(origin->port);
        origin->address_length = sizeof origin->address.v6;
    }
}

const char *origin_lookup_problem(const struct origin *origin) {
    return gai_strerror(origin->host->lookup_error);
}

void origins_free(struct origins *origins) {
    tdestroy(origins->by_base, free);
    tdestroy(origins->by_host, free);
    *origins = (struct origins){0};
}

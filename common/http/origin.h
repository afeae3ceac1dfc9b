/* An origin is the scheme, host and port of a URL. A long list has few origins, so each is parsed
 * once and each host is looked up once. */
#ifndef ORIGIN_H
#define ORIGIN_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct host {
    const char *name; /* in lower case; an IPv6 address keeps its brackets */
    bool loopback;    /* judged from the name alone */
    size_t urls;      /* how many times origins_find has met it */

    /* Private. */
    bool looked_up;
    int lookup_error;
    union address address;
};

struct origin {
    const char *base;      /* "http://example.com:8080" */
    const char *authority; /* "example.com:8080" */
    size_t id; /* counts from 0; equal origins are one object, however they were spelled */
    struct host *host;
    uint16_t port;
    bool secure, has_credentials;

    /* After origin_look_up, for connect: &origin->address.any and origin->address_length. */
    union address address;
    socklen_t address_length; /* 0 if there is no address */
};

/* Owns its origins and hosts. Zero it before use. */
struct origins {
    size_t count;

    /* Private. */
    void *by_base, *by_host; /* trees, for tsearch */
};

/* Finds or adds the origin of a URL as a person gave it; one without a scheme is taken as http.
 * *resolved is the URL as url.h resolves it: `given` itself if that needs no change, and otherwise
 * new text for the caller to free. Returns NULL for a bad URL, with a constant in *problem. */
struct origin *origins_find(struct origins *origins, char *given, char **resolved,
                            const char **problem);

/* Gives an origin its address, preferring IPv4. It blocks, once for each host. */
void origin_look_up(struct origin *origin);

/* Why an origin has no address. */
const char *origin_lookup_problem(const struct origin *origin);

void origins_free(struct origins *origins);

#endif

/* getaddrinfo blocks, cannot be cancelled, and wants a large stack. So it runs on a thread of its
 * own, which the task can leave behind. */
#include "lookup.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "aw_semaphore.h"
#include "aw_socket.h"
#include "aw_workers.h"
#include "thread.h"

enum { MAX_LOOKUPS = 64 }; /* at once, for each aw_run */

typedef struct {
    char host[256];
    unsigned port;
    aw_ip_list result;
    int reply_fd;
} query;

static int error_of(int code) {
    switch (code) {
    case EAI_SYSTEM:
        return errno ? -errno : -EIO;
    case EAI_MEMORY:
        return -ENOMEM;
    case EAI_AGAIN:
        return -EAGAIN;
    default:
        return -ENXIO;
    }
}

/* Takes the next of the first address's family, then the next of the other, and so on. */
static void interleave(const struct addrinfo *results, aw_ip_list *list) {
    const struct addrinfo *next[2] = {results, results};
    for (int other = 0; (next[0] || next[1]) && list->count < AW_MAX_ADDRESSES; other = !other) {
        const struct addrinfo *result = next[other];
        while (result && (result->ai_family != results->ai_family) != other)
            result = result->ai_next;
        if (result)
            memcpy(&list->addresses[list->count++], result->ai_addr, result->ai_addrlen);
        next[other] = result ? result->ai_next : NULL;
    }
}

static int resolve(query *lookup) {
    char port[8];
    snprintf(port, sizeof port, "%u", lookup->port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *results;
    int code = getaddrinfo(lookup->host, port, &hints, &results);
    if (code)
        return error_of(code);
    interleave(results, &lookup->result);
    freeaddrinfo(results);
    return 0;
}

/* This thread owns its query and shares no memory with the task, which is free to leave. */
static void *resolve_and_reply(void *arg) {
    query *lookup = arg;
    int fd = lookup->reply_fd;
    lookup->result.error = resolve(lookup);
    send(fd, &lookup->result, sizeof lookup->result, MSG_NOSIGNAL);
    free(lookup);
    close(fd);
    return NULL;
}

static int start_resolver(const query *lookup, int *fd) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -errno;
    *fd = ends[0];
    query *copy = malloc(sizeof *copy);
    pthread_t thread;
    int error = -ENOMEM;
    if (copy) {
        *copy = *lookup;
        copy->reply_fd = ends[1];
        error = aw_thread_start(&thread, resolve_and_reply, copy);
    }
    if (!error)
        return -pthread_detach(thread);
    free(copy);
    close(ends[1]);
    return error;
}

static int resolve_on_a_thread(void *arg) {
    query *lookup = arg;
    int fd = -1;
    int error = start_resolver(lookup, &fd);
    size_t size = 0;
    aw_loop_pin_clock(aw_current_loop()); /* the thread takes real time */
    if (!error)
        error = aw_recv(fd, &lookup->result, sizeof lookup->result, &size);
    aw_loop_unpin_clock(aw_current_loop());
    aw_close(fd);
    return error ? error : size > 0 ? lookup->result.error : -EIO;
}

/* A number needs no name server, and so no thread. */
static bool parse_number(query *lookup) {
    struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = htons(lookup->port)};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = v4.sin_port};
    aw_ip_list *list = &lookup->result;
    if (inet_pton(AF_INET, lookup->host, &v4.sin_addr) == 1)
        list->addresses[list->count++].v4 = v4;
    else if (inet_pton(AF_INET6, lookup->host, &v6.sin6_addr) == 1)
        list->addresses[list->count++].v6 = v6;
    return list->count > 0;
}

int aw_lookup_all(const char *host, unsigned port, aw_ip_list *list) {
    static _Thread_local aw_semaphore limit;
    if (!limit.waiters.next)
        aw_semaphore_init(&limit, MAX_LOOKUPS);
    if (!host || port > 65535)
        return -EINVAL;
    query lookup = {.port = port};
    if ((size_t)snprintf(lookup.host, sizeof lookup.host, "%s", host) >= sizeof lookup.host)
        return -ENXIO;
    int error = parse_number(&lookup) ? 0 : aw_semaphore_with(&limit, resolve_on_a_thread, &lookup);
    *list = lookup.result;
    return error;
}

int aw_lookup(aw_workers *workers, const char *host, unsigned port, aw_address *address) {
    (void)workers;
    *address = (aw_address){0};
    aw_ip_list list;
    int error = aw_checkpoint();
    if (error || (error = aw_lookup_all(host, port, &list)))
        return error;
    const aw_ip_address *best = &list.addresses[0];
    if (best->any.sa_family != AF_INET && best[1].any.sa_family == AF_INET)
        best++;
    address->length = aw_ip_length(best);
    memcpy(&address->storage, best, address->length);
    return 0;
}

/* Watching libcurl's sockets. They are level-triggered, because libcurl does not promise to read
 * all that is there, and in the background, because an idle connection is nothing to wait for.
 *
 * libcurl drops its interest in a connection after each transfer and renews it for the next. To
 * save those two epoll_ctl calls, a kept-alive connection stays watched until libcurl closes it,
 * or until it turns out ready while nobody wants to know. */
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

#include "curl_driver.h"

typedef struct aw_curl_socket {
    aw_loop *loop;
    aw_shard *shard; /* meaningful while `wanted` */
    aw_link link;    /* in its sockets or rechecks, likewise */
    int fd;
    int port;                 /* its local one; 0 until needed */
    unsigned wanted, watched; /* AW_READ and AW_WRITE: by libcurl, and on the loop */
    /* Only for such a socket does every libcurl promise to call on_close. Others, such as a
     * DNS lookup's or an abandoned attempt's, may be closed before we hear of it. */
    bool kept_alive;
    bool connection; /* made by on_open, and not yet closed */
} curl_socket;

static curl_socket *find(const aw_curl *driver, int fd) {
    return fd >= 0 && (size_t)fd < driver->socket_count ? driver->sockets[fd] : NULL;
}

static curl_socket *find_or_add(aw_curl *driver, int fd) {
    if ((size_t)fd >= driver->socket_count) {
        size_t count = 2 * (size_t)fd + 64;
        curl_socket **sockets = reallocarray(driver->sockets, count, sizeof(curl_socket *));
        if (!sockets)
            return NULL;
        while (driver->socket_count < count)
            sockets[driver->socket_count++] = NULL;
        driver->sockets = sockets;
    }
    if (!driver->sockets[fd] && (driver->sockets[fd] = malloc(sizeof(curl_socket))))
        *driver->sockets[fd] = (curl_socket){.loop = driver->loop, .fd = fd};
    return driver->sockets[fd];
}

static void unwatch(curl_socket *entry) {
    if (entry->watched)
        aw_unwatch(entry->loop, entry->fd);
    entry->watched = 0;
}

static void drop_interest(curl_socket *entry) {
    if (entry->wanted)
        aw_list_remove(&entry->link);
    entry->wanted = 0;
}

static void on_ready(void *arg, unsigned events) {
    curl_socket *entry = arg;
    if (entry->wanted && entry->connection)
        entry->shard->last_ready = entry->fd;
    if (entry->wanted)
        aw_shard_drive(entry->shard, entry->fd,
                       (events & AW_READ ? CURL_CSELECT_IN : 0) |
                           (events & AW_WRITE ? CURL_CSELECT_OUT : 0));
    else
        unwatch(entry);
}

static void watch(curl_socket *entry) {
    if (entry->watched == entry->wanted)
        return;
    if (aw_watch(entry->loop, entry->fd, entry->wanted | AW_BACKGROUND, on_ready, entry))
        entry->shard->broken = true;
    else
        entry->watched = entry->wanted;
}

static int on_interest(CURL *easy, curl_socket_t fd, int what, void *arg, void *unused) {
    (void)easy;
    (void)unused;
    aw_shard *shard = arg;
    unsigned wanted = (what & CURL_POLL_IN ? AW_READ : 0) | (what & CURL_POLL_OUT ? AW_WRITE : 0);
    curl_socket *entry = wanted ? find_or_add(shard->driver, fd) : find(shard->driver, fd);
    if (!entry) {
        shard->broken |= wanted != 0;
    } else if (wanted) {
        drop_interest(entry);
        aw_list_append(&shard->sockets, &entry->link);
        entry->shard = shard;
        entry->wanted = wanted;
        watch(entry);
    } else if (entry->shard == shard) {
        drop_interest(entry);
        if (!entry->kept_alive)
            unwatch(entry);
    }
    return 0;
}

static curl_socket_t on_open(void *arg, curlsocktype purpose, struct curl_sockaddr *address) {
    (void)purpose;
    aw_transfer *transfer = arg;
    int fd = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    if (fd < 0) {
        if (errno != EAFNOSUPPORT) /* no IPv6 here: the next address will tell the real story */
            transfer->socket_error = -errno;
        return CURL_SOCKET_BAD;
    }
    /* The number of a socket that was closed unannounced: its watch went with it. */
    curl_socket *entry = find_or_add(transfer->slot->shard->driver, fd);
    if (entry) {
        entry->port = 0;
        entry->connection = true;
    }
    if (entry && entry->wanted) {
        unwatch(entry);
        watch(entry);
    }
    return fd;
}

static int on_close(void *arg, curl_socket_t fd) {
    curl_socket *entry = find(arg, fd);
    if (entry) {
        unwatch(entry);
        drop_interest(entry);
        entry->kept_alive = entry->connection = false;
    }
    return close(fd);
}

void aw_curl_sockets_attach_shard(aw_shard *shard) {
    aw_list_init(&shard->sockets);
    aw_list_init(&shard->rechecks);
    shard->last_ready = -1;
    curl_multi_setopt(shard->multi, CURLMOPT_SOCKETFUNCTION, on_interest);
    curl_multi_setopt(shard->multi, CURLMOPT_SOCKETDATA, shard);
}

void aw_curl_sockets_detach_shard(aw_shard *shard) {
    while (aw_curl_sockets_next_recheck(shard) != CURL_SOCKET_BAD)
        continue;
    while (!aw_list_empty(&shard->sockets)) {
        curl_socket *entry = aw_container(shard->sockets.next, curl_socket, link);
        drop_interest(entry);
        unwatch(entry);
    }
}

void aw_curl_sockets_attach_transfer(aw_curl *driver, aw_transfer *transfer) {
    curl_easy_setopt(transfer->easy, CURLOPT_OPENSOCKETFUNCTION, on_open);
    curl_easy_setopt(transfer->easy, CURLOPT_OPENSOCKETDATA, transfer);
    curl_easy_setopt(transfer->easy, CURLOPT_CLOSESOCKETFUNCTION, on_close);
    curl_easy_setopt(transfer->easy, CURLOPT_CLOSESOCKETDATA, driver);
}

/* A connection has its own copy of the closing callback, so it still reaches on_close. */
void aw_curl_sockets_detach_transfer(aw_transfer *transfer) {
    curl_easy_setopt(transfer->easy, CURLOPT_OPENSOCKETFUNCTION, NULL);
    curl_easy_setopt(transfer->easy, CURLOPT_CLOSESOCKETFUNCTION, NULL);
}

void aw_curl_sockets_note_connection(aw_curl *driver, CURL *easy) {
    long new_connections = 0;
    curl_socket_t fd = CURL_SOCKET_BAD;
    curl_easy_getinfo(easy, CURLINFO_NUM_CONNECTS, &new_connections);
    if (new_connections > 0) /* libcurl searches for the answer, so ask once a connection */
        curl_easy_getinfo(easy, CURLINFO_ACTIVESOCKET, &fd);
    curl_socket *entry = find(driver, fd);
    if (entry)
        entry->kept_alive = true;
}

static int local_port(curl_socket *entry) {
    struct sockaddr_in6 address = {0}; /* an IPv4 address has its port in the same place */
    socklen_t length = sizeof address;
    if (!entry->port && getsockname(entry->fd, (struct sockaddr *)&address, &length) == 0)
        entry->port = ntohs(address.sin6_port);
    return entry->port;
}

/* libcurl will not name the socket of a connection that is still in use, only its port. */
void aw_curl_sockets_recheck(aw_shard *shard, CURL *ended) {
    long port = 0;
    if (ended)
        curl_easy_getinfo(ended, CURLINFO_LOCAL_PORT, &port);
    for (aw_link *link = shard->sockets.next; link != &shard->sockets;) {
        curl_socket *entry = aw_container(link, curl_socket, link);
        link = link->next;
        if (entry->wanted & AW_READ && (port <= 0 || local_port(entry) == port)) {
            aw_list_remove(&entry->link);
            aw_list_append(&shard->rechecks, &entry->link);
        }
    }
}

curl_socket_t aw_curl_sockets_next_recheck(aw_shard *shard) {
    if (aw_list_empty(&shard->rechecks))
        return CURL_SOCKET_BAD;
    curl_socket *entry = aw_container(shard->rechecks.next, curl_socket, link);
    aw_list_remove(&entry->link);
    aw_list_append(&shard->sockets, &entry->link);
    return entry->fd;
}

/* libcurl writes each HTTP/2 request by itself. Corked, a turn's requests leave in a few packets.
 * They are most likely for the connection whose replies have just made room for them. */
void aw_curl_sockets_cork(aw_shard *shard, bool corked) {
    const curl_socket *entry = find(shard->driver, shard->last_ready);
    if (entry && entry->connection)
        setsockopt(entry->fd, IPPROTO_TCP, TCP_CORK, &(int){corked}, sizeof(int));
}

void aw_curl_sockets_free(aw_curl *driver) {
    for (size_t fd = 0; fd < driver->socket_count; fd++) {
        if (driver->sockets[fd])
            unwatch(driver->sockets[fd]);
        free(driver->sockets[fd]);
    }
    free(driver->sockets);
}

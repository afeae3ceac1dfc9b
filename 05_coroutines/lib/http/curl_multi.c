/* libcurl's sockets are level-triggered, because libcurl does not promise to read all that is
 * there, and in the background, because an idle connection is nothing to wait for.
 *
 * libcurl drops its interest in a connection after each transfer and renews it for the next. To
 * save those two epoll_ctl calls, a kept-alive connection stays watched until libcurl closes it,
 * or until it turns out ready while nobody wants to know. */
#include "curl_multi.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct aw_curl_socket {
    aw_multi *multi;  /* meaningful while `wanted` or `watched` */
    const CURL *easy; /* likewise, and only to compare */
    int fd;
    unsigned wanted, watched; /* AW_READ and AW_WRITE: by libcurl, and on the loop */
    /* Only for such a socket does every libcurl promise to call on_close. Others, such as a
     * DNS lookup's or an abandoned attempt's, may be closed before we hear of it. */
    bool kept_alive;
    bool connection; /* made by on_open, and not yet closed */
    bool muted;
} curl_socket;

static curl_socket *find(const aw_multis *multis, int fd) {
    return fd >= 0 && (size_t)fd < multis->socket_count ? multis->sockets[fd] : NULL;
}

static curl_socket *find_or_add(aw_multis *multis, int fd) {
    if ((size_t)fd >= multis->socket_count) {
        size_t count = 2 * (size_t)fd + 64;
        curl_socket **sockets = reallocarray(multis->sockets, count, sizeof(curl_socket *));
        if (!sockets)
            return NULL;
        while (multis->socket_count < count)
            sockets[multis->socket_count++] = NULL;
        multis->sockets = sockets;
    }
    if (!multis->sockets[fd] && (multis->sockets[fd] = malloc(sizeof(curl_socket))))
        *multis->sockets[fd] = (curl_socket){.fd = fd};
    return multis->sockets[fd];
}

/* Before 7.87, libcurl's TLS writes can raise SIGPIPE. So that is blocked around each call that may
 * write, and dropped if it came. */
static void block_sigpipe(aw_multis *multis, bool block) {
    if (!multis->raises_sigpipe)
        return;
    sigset_t pipe;
    sigemptyset(&pipe);
    sigaddset(&pipe, SIGPIPE);
    if (block) {
        pthread_sigmask(SIG_BLOCK, &pipe, &multis->mask);
    } else {
        sigtimedwait(&pipe, NULL, &(struct timespec){0});
        pthread_sigmask(SIG_SETMASK, &multis->mask, NULL);
    }
}

static void note_kept_alive(aw_multis *multis, CURL *easy) {
    long new_connections = 0;
    curl_socket_t fd = CURL_SOCKET_BAD;
    curl_easy_getinfo(easy, CURLINFO_NUM_CONNECTS, &new_connections);
    if (new_connections > 0) /* libcurl searches for the answer, so ask once a connection */
        curl_easy_getinfo(easy, CURLINFO_ACTIVESOCKET, &fd);
    curl_socket *entry = find(multis, fd);
    if (entry)
        entry->kept_alive = true;
}

static aw_transfer *transfer_at(aw_link *link) {
    return aw_container(link, aw_transfer, in_multi);
}

/* Tells libcurl that fd is ready for `events`, and reports the transfers that this ends. */
static void drive(aw_multi *multi, curl_socket_t fd, int events) {
    int count;
    block_sigpipe(multi->multis, true);
    if (curl_multi_socket_action(multi->handle, fd, events, &count))
        multi->broken = true;
    block_sigpipe(multi->multis, false);
    for (CURLMsg *message; (message = curl_multi_info_read(multi->handle, &count));) {
        if (message->data.result == CURLE_OK)
            note_kept_alive(multi->multis, message->easy_handle);
        aw_link *link = multi->transfers.next;
        while (transfer_at(link)->easy != message->easy_handle)
            link = link->next;
        multi->multis->ended(transfer_at(link), message->data.result);
    }
    for (size_t left = multi->broken ? multi->busy : 0; left > 0; left--)
        multi->multis->ended(transfer_at(multi->transfers.next), CURLE_OUT_OF_MEMORY);
    multi->broken = false;
}

static void unwatch(curl_socket *entry) {
    if (entry->watched)
        aw_unwatch(entry->multi->multis->loop, entry->fd);
    entry->watched = 0;
}

/* libcurl 7.88 can forget data that it has already read from an HTTP/2 connection, and wait for
 * ever for more. This has it read the connection again. */
static void recheck(const curl_socket *entry) {
    if (entry && entry->wanted & entry->watched & AW_READ && entry->multi->multiplexes)
        drive(entry->multi, entry->fd, CURL_CSELECT_IN);
}

static void on_ready(void *arg, unsigned events) {
    curl_socket *entry = arg;
    if (!entry->wanted) {
        unwatch(entry);
        return;
    }
    aw_multi *multi = entry->multi;
    size_t busy = multi->busy;
    multi->last_ready = entry;
    drive(multi, entry->fd,
          (events & AW_READ ? CURL_CSELECT_IN : 0) | (events & AW_WRITE ? CURL_CSELECT_OUT : 0));
    if (multi->busy < busy) /* a stream's end is when libcurl most often forgets */
        recheck(entry);
}

static void watch(curl_socket *entry) {
    unsigned events = entry->muted ? entry->wanted & AW_WRITE : entry->wanted;
    if (events == entry->watched)
        return;
    if (!events)
        unwatch(entry);
    else if (aw_watch(entry->multi->multis->loop, entry->fd, events | AW_BACKGROUND, on_ready,
                      entry))
        entry->multi->broken = true;
    else
        entry->watched = events;
}

static int on_interest(CURL *easy, curl_socket_t fd, int what, void *arg, void *unused) {
    (void)unused;
    aw_multi *multi = arg;
    unsigned wanted = (what & CURL_POLL_IN ? AW_READ : 0) | (what & CURL_POLL_OUT ? AW_WRITE : 0);
    curl_socket *entry = wanted ? find_or_add(multi->multis, fd) : find(multi->multis, fd);
    multi->broken |= wanted && !entry;
    if (!entry || (!wanted && entry->multi != multi))
        return 0;
    entry->muted &= wanted && entry->easy == easy;
    entry->multi = multi;
    entry->easy = easy;
    entry->wanted = wanted;
    if (wanted || !entry->kept_alive)
        watch(entry);
    return 0;
}

static curl_socket_t on_open(void *arg, curlsocktype purpose, struct curl_sockaddr *address) {
    (void)purpose;
    aw_transfer *transfer = arg;
    int fd = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    if (fd < 0 && errno != EAFNOSUPPORT) /* no IPv6 here: the next address tells the real story */
        transfer->socket_error = -errno;
    curl_socket *entry = fd < 0 ? NULL : find_or_add(transfer->multi->multis, fd);
    if (entry) {
        entry->connection = true;
        unwatch(entry); /* if the number's last socket was closed unannounced, so was its watch */
        watch(entry);
    }
    return fd;
}

static void forget(curl_socket *entry) {
    unwatch(entry);
    *entry = (curl_socket){.fd = entry->fd};
}

static int on_close(void *multis, curl_socket_t fd) {
    curl_socket *entry = find(multis, fd);
    if (entry)
        forget(entry);
    return close(fd);
}

static void on_timeout(void *multi) {
    drive(multi, CURL_SOCKET_TIMEOUT, 0);
}

static int on_timeout_change(CURLM *handle, long milliseconds, void *arg) {
    (void)handle;
    aw_multi *multi = arg;
    aw_loop *loop = multi->multis->loop;
    if (milliseconds < 0 || multi->busy == 0)
        aw_timer_stop(loop, &multi->timer);
    else if (aw_timer_start(loop, &multi->timer, (double)milliseconds / 1e3, on_timeout, multi))
        multi->broken = true;
    return 0;
}

int aw_multi_open(aw_multis *multis, aw_multi *multi) {
    *multi = (aw_multi){.handle = curl_multi_init(), .multis = multis};
    if (!multi->handle)
        return -ENOMEM;
    aw_list_init(&multi->transfers);
    aw_list_append(&multis->all, &multi->link);
    multis->raises_sigpipe = curl_version_info(CURLVERSION_NOW)->version_num < 0x075700;
    curl_multi_setopt(multi->handle, CURLMOPT_SOCKETFUNCTION, on_interest);
    curl_multi_setopt(multi->handle, CURLMOPT_SOCKETDATA, multi);
    curl_multi_setopt(multi->handle, CURLMOPT_TIMERFUNCTION, on_timeout_change);
    curl_multi_setopt(multi->handle, CURLMOPT_TIMERDATA, multi);
#if CURL_AT_LEAST_VERSION(8, 20, 0)
    /* Never wait for a DNS lookup that is stuck, nor queue behind one in libcurl's small pool of
     * threads. The pool grows only as lookups need it. */
    curl_multi_setopt(multi->handle, CURLMOPT_QUICK_EXIT, 1L);
    curl_multi_setopt(multi->handle, CURLMOPT_RESOLVE_THREADS_MAX, 1024L);
#endif
    return 0;
}

void aw_multi_close(aw_multi *multi) {
    aw_list_remove(&multi->link);
    block_sigpipe(multi->multis, true);
    curl_multi_cleanup(multi->handle);
    block_sigpipe(multi->multis, false);
    for (size_t fd = 0; fd < multi->multis->socket_count; fd++) {
        curl_socket *entry = multi->multis->sockets[fd];
        if (entry && entry->multi == multi)
            forget(entry);
    }
}

void aw_multis_free(aw_multis *multis) {
    for (size_t fd = 0; fd < multis->socket_count; fd++)
        free(multis->sockets[fd]);
    free(multis->sockets);
}

void aw_multi_join(aw_multi *multi, aw_transfer *transfer) {
    transfer->multi = multi;
    aw_list_append(&multi->transfers, &transfer->in_multi);
    multi->busy++;
}

CURLMcode aw_multi_add(aw_transfer *transfer) {
    transfer->added = true;
    transfer->multi->added++;
    curl_easy_setopt(transfer->easy, CURLOPT_OPENSOCKETFUNCTION, on_open);
    curl_easy_setopt(transfer->easy, CURLOPT_OPENSOCKETDATA, transfer);
    curl_easy_setopt(transfer->easy, CURLOPT_CLOSESOCKETFUNCTION, on_close);
    curl_easy_setopt(transfer->easy, CURLOPT_CLOSESOCKETDATA, transfer->multi->multis);
    return curl_multi_add_handle(transfer->multi->handle, transfer->easy);
}

static void note_version(aw_transfer *transfer) {
    if (transfer->added)
        curl_easy_getinfo(transfer->easy, CURLINFO_HTTP_VERSION, &transfer->version);
    transfer->multi->multiplexes |= transfer->version >= CURL_HTTP_VERSION_2_0;
}

/* A connection has its own copy of the closing callback, so it still reaches on_close. */
void aw_multi_leave(aw_transfer *transfer) {
    aw_multi *multi = transfer->multi;
    note_version(transfer);
    aw_list_remove(&transfer->in_multi);
    if (--multi->busy == 0)
        aw_timer_stop(multi->multis->loop, &multi->timer);
    block_sigpipe(multi->multis, true);
    curl_multi_remove_handle(multi->handle, transfer->easy);
    block_sigpipe(multi->multis, false);
    curl_easy_setopt(transfer->easy, CURLOPT_OPENSOCKETFUNCTION, NULL);
    curl_easy_setopt(transfer->easy, CURLOPT_CLOSESOCKETFUNCTION, NULL);
    transfer->multi = NULL;
}

static void set_cork(const curl_socket *entry, int corked) {
    if (entry && entry->connection)
        setsockopt(entry->fd, IPPROTO_TCP, TCP_CORK, &corked, sizeof corked);
}

/* libcurl writes each HTTP/2 request by itself, which adds half to its cost. A turn's requests are
 * most likely for the connection whose responses have just made room for them, so that is corked.
 */
void aw_multis_run(aw_multis *multis) {
    for (aw_link *link = multis->all.next; link != &multis->all; link = link->next) {
        aw_multi *multi = aw_container(link, aw_multi, link);
        if (multi->added == 0)
            continue;
        curl_socket *corked = multi->multiplexes && multi->added > 2 ? multi->last_ready : NULL;
        multi->added = 0;
        set_cork(corked, true);
        drive(multi, CURL_SOCKET_TIMEOUT, 0);
        set_cork(corked, false);
    }
}

void aw_multis_sweep(aw_multis *multis) {
    for (aw_link *link = multis->all.next; link != &multis->all; link = link->next) {
        aw_multi *multi = aw_container(link, aw_multi, link);
        for (aw_link *each = multi->transfers.next; each != &multi->transfers; each = each->next)
            note_version(transfer_at(each));
        if (multi->busy > 0)
            drive(multi, CURL_SOCKET_TIMEOUT, 0);
    }
    for (size_t fd = 0; fd < multis->socket_count; fd++)
        recheck(multis->sockets[fd]);
}

void aw_multi_mute(aw_transfer *transfer, bool muted) {
    const aw_multis *multis = transfer->multi->multis;
    note_version(transfer);
    for (size_t fd = 0; fd < multis->socket_count; fd++) {
        curl_socket *entry = multis->sockets[fd];
        if (entry && entry->wanted && entry->easy == transfer->easy) {
            entry->muted = muted && transfer->version < CURL_HTTP_VERSION_2_0;
            watch(entry);
        }
    }
}

/* The accept loop, with a task for each connection. */
#include <limits.h>
#include <linux/sockios.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "aw_group.h"
#include "aw_socket.h"
#include "descriptor.h"

static const double RETRY_SECONDS = 0.1, LINGER_SECONDS = 5, LINGER_POLL_SECONDS = 0.05;

enum { INITIAL_WINDOW = 10 * 1200 }; /* bytes that TCP sends before it needs an acknowledgement */

typedef struct connection connection;

typedef struct {
    aw_connection_fn *fn;
    void *arg;
    aw_group group;
    size_t connections;
    connection *closed; /* a list of those still to be freed */
    aw_link acceptor;   /* woken when a connection closes */
} server;

struct connection {
    server *owner;
    aw_descriptor *state;
    unsigned generation; /* the state's, until it is closed */
    aw_task task;
    connection *next_closed;
};

/* Returns how many bytes there were, or -1 if no more can come. */
static ssize_t discard_input(int fd) {
    char bytes[2048];
    ssize_t total = 0, count = 0;
    while (total < 1 << 20 && (count = recv(fd, bytes, sizeof bytes, MSG_DONTWAIT)) > 0)
        total += count;
    return count > 0 || (count < 0 && errno == EAGAIN) ? total : -1;
}

/* Only TCP has any: a Unix socket delivers at once. */
static int unacknowledged_bytes(int fd) {
    int family = AF_UNIX, bytes = 0;
    getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &family, &(socklen_t){sizeof family});
    if (family != AF_UNIX)
        ioctl(fd, SIOCOUTQ, &bytes);
    return bytes;
}

static int wait_readable(void *fd) {
    return aw_wait_ready(*(int *)fd, AW_READ);
}

/* A lingering close (RFC 9112, 9.6). Input that a closed socket has not read resets the connection,
 * and what it had still to send is lost. So we read on until the client has it all, or stalls. */
static void linger(int fd) {
    aw_deadline stalled;
    aw_deadline_begin(&stalled, LINGER_SECONDS);
    ssize_t discarded;
    for (int before = INT_MAX, left; (discarded = discard_input(fd)) >= 0; before = left) {
        left = unacknowledged_bytes(fd);
        if (!left && !discarded)
            break;
        if (before == INT_MAX)
            shutdown(fd, SHUT_WR);
        if (left < before)
            aw_deadline_move(&stalled, LINGER_SECONDS);
        int error = aw_wait_for(LINGER_POLL_SECONDS, wait_readable, &fd);
        if (error && error != -ETIMEDOUT)
            break;
    }
    aw_deadline_end(&stalled, 0);
}

/* The handler may have closed it, and the number may be another's by now. */
static bool is_open(const connection *client) {
    return client->state->generation == client->generation && client->state->connection;
}

/* The usual ends: the client has finished, or its request was read to the last byte and the
 * response has left at once. */
static bool can_close_at_once(const aw_descriptor *state) {
    return state->last_read == AW_ENDED ||
           (state->last_read == AW_SOME_BYTES && state->empty && state->sent <= INITIAL_WINDOW);
}

static void close_connection(connection *client) {
    if (is_open(client))
        aw_close(client->state->fd);
    server *owner = client->owner;
    owner->connections--;
    client->next_closed = owner->closed;
    owner->closed = client;
    aw_wake_all(&owner->acceptor, 0);
}

static int handle_connection(void *arg) {
    connection *client = arg;
    client->owner->fn(client->owner->arg, client->state->fd);
    if (is_open(client))
        aw_descriptor_check(client->state); /* which finds out a plain close too */
    if (is_open(client) && !can_close_at_once(client->state))
        linger(client->state->fd);
    close_connection(client);
    return 0;
}

/* Their tasks have ended, so no join has to wait. */
static void free_closed(server *self) {
    for (connection *client; (client = self->closed);) {
        self->closed = client->next_closed;
        aw_join(&client->task);
        free(client);
    }
}

/* Its first turn shows whether the task could have a stack. If not, it never runs. */
static int see_first_turn(void *arg) {
    connection *client = arg;
    aw_yield();
    if (client->task.result == -ENOMEM)
        close_connection(client);
    free_closed(client->owner);
    return 0;
}

static int accept_one(server *self, aw_descriptor *listener) {
    int fd;
    connection *client = malloc(sizeof *client);
    int error = client ? aw_accept_nonblocking(listener, &fd) : -ENOMEM;
    if (error) {
        free(client);
        return error;
    }
    *client = (connection){.owner = self};
    aw_descriptor_find(fd, &client->state); /* which accepting has made */
    client->generation = client->state->generation;
    self->connections++;
    /* Not aw_spawn, where one task's failure would cancel the rest. */
    error = aw_start(&self->group, &client->task, handle_connection, client);
    aw_shield(see_first_turn, client);
    return error;
}

static bool is_shortage(int error) {
    return error == -EMFILE || error == -ENFILE || error == -ENOBUFS || error == -ENOMEM ||
           error == -ENOSPC; /* the last is epoll's limit on watches */
}

/* Trying again at once would spin, for the client is still in the backlog. One of our connections
 * may close, or the rest of the program may free something without our hearing of it. */
static int wait_out_shortage(server *self) {
    aw_deadline deadline;
    aw_deadline_begin(&deadline, RETRY_SECONDS);
    int error = aw_park(&self->acceptor, "a free descriptor, or memory", NULL);
    error = aw_deadline_end(&deadline, error);
    return error == -ETIMEDOUT ? 0 : error;
}

int aw_serve(int listener, size_t limit, aw_connection_fn *fn, void *arg) {
    aw_descriptor *state;
    int error = limit && fn ? aw_descriptor_begin(listener, &state) : -EINVAL;
    if (error || (error = aw_set_nonblocking(listener)))
        return error;
    aw_descriptor_check(state); /* so that the generation is this listener's */
    unsigned generation = state->generation;
    server self = {.fn = fn, .arg = arg};
    aw_list_init(&self.acceptor);
    aw_group_open(&self.group);
    while (!error && !(error = aw_checkpoint())) {
        if (state->generation != generation) /* the listener was closed */
            error = -EBADF;
        else if (self.connections == limit)
            error = aw_park(&self.acceptor, "one of its connections to close", NULL);
        else if (is_shortage(error = accept_one(&self, state)))
            error = wait_out_shortage(&self);
    }
    int cancelled = aw_group_close(&self.group);
    free_closed(&self);
    return cancelled ? cancelled : error;
}

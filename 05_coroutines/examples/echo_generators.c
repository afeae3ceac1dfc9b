/* A server that echoes lines back with their numbers. Its handler is a generator that yields what
 * it wants done, such as "read until end of line", and is resumed when that has happened. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "aw_loop.h"
#include "echo_clients.h"
#include "generator.h"

typedef enum { READ_LINE, SEND_REPLY, HANG_UP } request;

typedef struct {
    bookmark place;
    int number;
    char reply[160];
    /* The scheduler's part. */
    int fd;
    request wanted;
    char line[128];
    size_t done; /* bytes of the line read, or of the reply sent */
} connection;

static request echo(connection *self, const char *line) {
    RESUME(&self->place) {
        for (self->number = 1;; self->number++) {
            YIELD(&self->place, READ_LINE);
            if (!line)
                break;
            snprintf(self->reply, sizeof self->reply, "%d: %s\n", self->number, line);
            YIELD(&self->place, SEND_REPLY);
        }
    }
    return HANG_UP;
}

static aw_loop *loop;

/* These two return 0 when done, -EAGAIN to be called again later, or another negative errno. They
 * move one byte at a time, which is slow, and leaves nothing over to keep track of. */
static int read_line(connection *self) {
    for (; self->done < sizeof self->line; self->done++) {
        ssize_t count = recv(self->fd, &self->line[self->done], 1, 0);
        if (count <= 0)
            return count < 0 ? -errno : -EPIPE;
        if (self->line[self->done] == '\n') {
            self->line[self->done] = '\0';
            return 0;
        }
    }
    return -EMSGSIZE;
}

static int send_reply(connection *self) {
    for (; self->reply[self->done]; self->done++)
        if (send(self->fd, &self->reply[self->done], 1, MSG_NOSIGNAL) < 0)
            return -errno;
    return 0;
}

/* The scheduler: does what the generator wants, until that would block. */
static void serve(void *arg, unsigned events) {
    connection *self = arg;
    (void)events;
    while (self->wanted != HANG_UP) {
        int error = self->wanted == READ_LINE ? read_line(self) : send_reply(self);
        if (error == -EAGAIN)
            return;
        self->done = 0;
        self->wanted = echo(self, error ? NULL : self->line);
    }
    aw_unwatch(loop, self->fd);
    close(self->fd);
}

static void on_visitor(void *arg, unsigned events) {
    static connection connections[ECHO_CLIENTS];
    static int accepted;
    int listener = *(int *)arg;
    (void)events;

    connection *self = &connections[accepted++];
    self->fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK);
    self->wanted = echo(self, NULL);
    if (self->fd < 0 || aw_watch(loop, self->fd, AW_READ | AW_WRITE | AW_EDGE, serve, self))
        errx(1, "cannot accept a client");
    if (accepted == ECHO_CLIENTS)
        aw_unwatch(loop, listener);
}

int main(void) {
    int listener = echo_clients_start();
    if (aw_loop_create(&loop) || aw_watch(loop, listener, AW_READ, on_visitor, &listener) ||
        aw_loop_run(loop))
        errx(1, "cannot run the loop");
    echo_clients_join();
    aw_loop_destroy(loop);
    close(listener);
    return 0;
}

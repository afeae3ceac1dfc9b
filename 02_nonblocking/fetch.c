/* Every URL at once on one thread. No call waits, so we ask each socket in turn, over and over:
 * the time is that of the longest wait, and a whole core is burnt to pass it. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "attempt.h"
#include "batch.h"

/* Blocking code kept its place in the program counter and its locals. Now we have to. */
struct connection {
    enum { CONNECTING, SENDING, RECEIVING } state;
    struct job *job;
    int fd;
    size_t sent;
};

/* Tries the step that is due. Returns -EAGAIN as long as there is more to do. */
static int step(struct connection *connection) {
    struct job *job = connection->job;
    int error = 0;
    switch (connection->state) {
    case CONNECTING:
        error = attempt_connect(job, connection->fd);
        if (!error)
            connection->state = SENDING;
        break;
    case SENDING:
        error = attempt_send(job, connection->fd, &connection->sent);
        if (!error)
            connection->state = RECEIVING;
        break;
    case RECEIVING:
        return attempt_receive(job, connection->fd);
    }
    return error ? error : -EAGAIN;
}

/* One pass over the open connections. Those that are still open move to the front; returns how
 * many they are. */
static size_t try_each(struct connection *connections, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct connection *connection = &connections[i];
        int error = interrupted() ? -EINTR : step(connection);
        if (error == -EAGAIN && clock_now() >= job_deadline(connection->job))
            error = -ETIMEDOUT;
        if (error == -EAGAIN) {
            connections[kept++] = *connection;
        } else {
            close(connection->fd);
            job_done(connection->job, error);
        }
    }
    return kept;
}

int main(int argc, char **argv) {
    struct batch batch;
    batch_open(&batch, argc, argv, USES_SOCKETS | ALL_AT_ONCE);
    struct connection *connections = calloc(batch.count, sizeof *connections);
    if (!connections)
        return batch_close(&batch, -ENOMEM);

    size_t count = 0;
    for (size_t i = 0; i < batch.count; i++) {
        struct job *job = &batch.jobs[i];
        int fd, error = attempt_open(job, &fd);
        if (error)
            job_done(job, error);
        else
            connections[count++] = (struct connection){.state = CONNECTING, .job = job, .fd = fd};
    }

    while (count > 0) /* nothing in here ever sleeps */
        count = try_each(connections, count);

    free(connections);
    return batch_close(&batch, 0);
}

/* Every URL at once, asleep in select until the kernel says who is ready. Each turn hands the
 * kernel the whole list and then searches the whole list, however few were ready. */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/select.h>

#include "batch.h"
#include "connection.h"
#include "select_limit.h"

static void advance(struct connection *connection) {
    int error = connection_advance(connection);
    if (error != -EAGAIN)
        connection_close(connection, error);
}

static void start(struct connection *connection, struct job *job) {
    connection_open(connection, job);
    if (connection->state == CLOSED)
        return;
    int error = check_select_limit(job, connection->fd);
    if (error)
        connection_close(connection, error);
    else
        advance(connection);
}

/* One turn of the loop. `first` is open, and has the nearest deadline. */
static int turn(struct connection *first, struct connection *end) {
    /* select writes its answer over the question, so the sets are built anew each time. */
    fd_set readable, writable;
    FD_ZERO(&readable);
    FD_ZERO(&writable);
    int highest = interrupt_fd();
    FD_SET(highest, &readable);
    for (struct connection *connection = first; connection != end; connection++) {
        if (connection->state == CLOSED)
            continue;
        FD_SET(connection->fd, connection->state == RECEIVING ? &readable : &writable);
        highest = MAX(highest, connection->fd);
    }

    struct timeval timeout = clock_timeval(job_deadline(first->job) - clock_now());
    if (select(highest + 1, &readable, &writable, NULL, &timeout) < 0)
        return errno == EINTR ? 0 : -errno;

    for (struct connection *connection = first; connection != end; connection++)
        if (connection->state != CLOSED &&
            (FD_ISSET(connection->fd, &readable) || FD_ISSET(connection->fd, &writable)))
            advance(connection);
    return 0;
}

int main(int argc, char **argv) {
    struct batch batch;
    batch_open(&batch, argc, argv, USES_SOCKETS | ALL_AT_ONCE);
    struct connection *connections = calloc(batch.count, sizeof *connections);
    if (!connections)
        return batch_close(&batch, -ENOMEM);

    for (size_t i = 0; i < batch.count && !interrupted(); i++)
        start(&connections[i], &batch.jobs[i]);

    struct connection *first = connections, *end = connections + batch.count;
    int error = 0;
    while (!error && !interrupted() && (first = connections_expire(first, end)) != end)
        error = turn(first, end);

    free(connections);
    return batch_close(&batch, error);
}

/* The idle connections are one array, oldest first. With one origin the last always suits; with
 * many, finding one is a scan. */
#include "pool.h"

#include <stdlib.h>
#include <string.h>

#include "aw_socket.h"

struct connection {
    const struct origin *origin;
    int fd;
    double idle_since;
};

static struct connection *idle;
static size_t idle_count;
static size_t room; /* how many more may be opened */

static struct connection take(size_t index) {
    struct connection taken = idle[index];
    idle_count--;
    memmove(&idle[index], &idle[index + 1], (idle_count - index) * sizeof *idle);
    return taken;
}

int pool_open(size_t capacity) {
    room = capacity;
    idle = calloc(capacity, sizeof *idle);
    return idle ? 0 : -ENOMEM;
}

void pool_close(void) {
    while (idle_count > 0)
        pool_discard(take(idle_count - 1).fd);
    free(idle);
}

/* Anything to read is a close, or a last word such as a 408 that would pass for our reply. A
 * connection that was in use a moment ago is not worth a system call to check. */
static bool is_quiet(struct connection connection) {
    char byte;
    return aw_now() - connection.idle_since < 0.01 ||
           (recv(connection.fd, &byte, 1, MSG_PEEK) < 0 && errno == EAGAIN);
}

int pool_reuse(const struct origin *origin) {
    for (size_t i = idle_count; i-- > 0;) {
        if (idle[i].origin != origin)
            continue;
        struct connection connection = take(i);
        if (is_quiet(connection))
            return connection.fd;
        pool_discard(connection.fd);
    }
    return -1;
}

int pool_connect(const struct origin *origin, int *fd) {
    if (room == 0) /* there are no more tasks than places, so one of those is idle */
        pool_discard(take(0).fd);
    room--; /* before the wait, in which other tasks come here */
    int error = aw_connect(&origin->address.any, origin->address_length, fd);
    if (error)
        room++;
    return error;
}

void pool_keep(const struct origin *origin, int fd) {
    idle[idle_count++] = (struct connection){origin, fd, aw_now()};
}

void pool_discard(int fd) {
    aw_close(fd);
    room++;
}

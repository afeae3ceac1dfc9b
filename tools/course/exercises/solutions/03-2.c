#include "exercises.h"

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/select.h>

int run_loop(struct connection *connections, int count, void (*step)(struct connection *)) {
    for (;;) {
        fd_set sets[2]; // one for SENDING and one for RECEIVING
        FD_ZERO(&sets[SENDING]);
        FD_ZERO(&sets[RECEIVING]);
        int highest = -1;
        for (struct connection *each = connections; each < connections + count; each++) {
            if (each->state == DONE)
                continue;
            FD_SET(each->fd, &sets[each->state]);
            if (each->fd > highest)
                highest = each->fd;
        }
        if (highest < 0)
            return 0;
        if (select(highest + 1, &sets[RECEIVING], &sets[SENDING], NULL, NULL) < 0)
            return -errno;
        for (struct connection *each = connections; each < connections + count; each++)
            if (each->state != DONE && FD_ISSET(each->fd, &sets[each->state]))
                step(each);
    }
}

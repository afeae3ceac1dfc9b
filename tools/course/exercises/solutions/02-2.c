#include "exercises.h"

#include <errno.h>
#include <sys/socket.h>

int send_step(int fd, struct outbox *outbox) {
    while (outbox->sent < outbox->size) {
        const char *unsent = outbox->data + outbox->sent;
        ssize_t taken = send(fd, unsent, outbox->size - outbox->sent, MSG_NOSIGNAL);
        if (taken < 0)
            return -errno; // -EAGAIN too: to the caller it means "call me again"
        outbox->sent += taken;
    }
    return 0;
}

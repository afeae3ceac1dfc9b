#include "exercises.h"

#include <errno.h>
#include <sys/socket.h>

ssize_t await_recv_exactly(int fd, char *buffer, size_t size) {
    size_t received = 0;
    while (received < size) {
        ssize_t piece = recv(fd, buffer + received, size - received, 0);
        if (piece == 0)
            break;
        if (piece > 0) {
            received += piece;
            continue;
        }
        int error = errno == EAGAIN ? await_readable(fd) : -errno;
        if (error)
            return error;
    }
    return received;
}

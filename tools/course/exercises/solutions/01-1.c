#include "exercises.h"

#include <errno.h>
#include <sys/socket.h>

int send_all(int fd, const char *data, size_t size) {
    size_t sent = 0;
    while (sent < size) {
        ssize_t taken = send(fd, data + sent, size - sent, MSG_NOSIGNAL);
        if (taken >= 0)
            sent += taken;
        else if (errno != EINTR)
            return -errno;
    }
    return 0;
}

#include "exercises.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>

int set_nonblocking(int fd) {
    int flags = fcntl(fd, F_GETFL);
    if (flags < 0 || fcntl(fd, F_SETFL, flags | O_NONBLOCK) < 0)
        return -errno;
    return 0;
}

int first_to_speak(const int *fds, int count, char *byte) {
    for (int i = 0;; i = (i + 1) % count) {
        ssize_t size = recv(fds[i], byte, 1, 0);
        if (size > 0)
            return i;
        if (size == 0)
            return -ECONNRESET;
        if (errno != EAGAIN)
            return -errno;
    }
}

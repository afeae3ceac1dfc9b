#include "exercises.h"

#include <errno.h>
#include <stddef.h>
#include <sys/select.h>

int wait_readable(int fd, int milliseconds) {
    if (fd < 0 || fd >= FD_SETSIZE)
        return -EINVAL;
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(fd, &readable);
    struct timeval timeout = {milliseconds / 1000, milliseconds % 1000 * 1000};
    int ready = select(fd + 1, &readable, NULL, NULL, &timeout);
    if (ready < 0)
        return -errno;
    return ready == 0 ? -ETIMEDOUT : 0;
}

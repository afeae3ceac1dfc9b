// Exercise 03-1: a wait with a time limit
//
// select(limit, readable, writable, NULL, timeout) sleeps until a descriptor in one of the sets is
// ready or the time is up. It looks only at descriptors below `limit`, and a set may be NULL. It
// returns how many are ready, 0 if the time ran out, or -1 with errno set. FD_ZERO(&set) empties an
// fd_set and FD_SET(fd, &set) adds to it. The timeout is a struct timeval: whole seconds in tv_sec
// and the remaining microseconds in tv_usec.
//
// Make wait_readable sleep in one select until recv on fd would not block. Receive nothing.
//
// - Return 0 when fd is readable, -ETIMEDOUT after `milliseconds`, or -errno if select fails.
// - An fd_set has room for 0 to FD_SETSIZE - 1, and FD_SET does not check. For any other fd, return
//   -EINVAL.
//
//     make exercise N=03-1        make hint N=03-1

#include "exercises.h"

#include <errno.h>
#include <stddef.h>
#include <sys/select.h>

int wait_readable(int fd, int milliseconds) {
    // TODO
    return -ENOSYS;
}

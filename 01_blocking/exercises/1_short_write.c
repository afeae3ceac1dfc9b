// Exercise 01-1: a short write
//
// send(fd, data, size, flags) copies bytes into the kernel's buffer for a socket and returns how
// many it took. That may be fewer than you offered, and it is not an error. The code below works on
// every small message and loses the end of a large one.
//
// Make send_all send all `size` bytes, which may be any bytes, zeros too.
//
// - Return 0 once they have all gone, or -errno if send fails.
// - If send fails with EINTR, a signal interrupted it before it took anything: try again.
// - Sending to a peer that has hung up kills the program with SIGPIPE, unless you pass the flag
//   MSG_NOSIGNAL. Then send fails with EPIPE, like any other error.
//
//     make exercise N=01-1        make hint N=01-1

#include "exercises.h"

#include <errno.h>
#include <sys/socket.h>

int send_all(int fd, const char *data, size_t size) {
    // TODO: this assumes that one send takes everything.
    return send(fd, data, size, 0) < 0 ? -errno : 0;
}

// Exercise 02-1: who speaks first?
//
// On a non-blocking socket, a recv with nothing to give fails at once with EAGAIN, where it would
// have slept. That lets one thread listen to many sockets, by asking each in turn.
//
// 1. Make set_nonblocking add O_NONBLOCK to the flags of fd, and keep those it already has.
// fcntl(fd, F_GETFL) returns the flags and fcntl(fd, F_SETFL, flags) replaces them; both return -1
// and set errno if they fail. Return 0 or -errno.
//
// 2. first_to_speak gets `count` non-blocking sockets. Make it ask them, round and round, until one
// has a byte; store that one byte in *byte and return the socket's index. If you come to a socket
// that has closed (recv returns 0), return -ECONNRESET; if recv really fails, -errno.
//
//     make exercise N=02-1        make hint N=02-1

#include "exercises.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>

int set_nonblocking(int fd) {
    // TODO
    return -ENOSYS;
}

int first_to_speak(const int *fds, int count, char *byte) {
    // TODO
    return -ENOSYS;
}

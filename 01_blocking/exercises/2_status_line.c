// Exercise 01-2: a reply in pieces
//
// A socket carries a stream of bytes, not messages. recv(fd, buffer, size, 0) sleeps until
// something has arrived and returns how much: perhaps half a line, perhaps a line and a half. It
// returns 0 once the peer has closed, and -1 with errno set if it fails. It adds no '\0'.
//
// A reply starts with a status line, such as "HTTP/1.0 404 Not Found\r\n". Make read_status receive
// that whole line and return its number, here 404.
//
// - Return as soon as the '\n' has come, for the server may stay silent after it. You may receive
//   bytes beyond it, and drop them.
// - Return -EPROTO if the peer closes before the '\n', or if the line does not fit sscanf(line,
//   "HTTP/%*d.%*d %3d", &status).
// - Return -EMSGSIZE if there is no '\n' in the first 256 bytes, and -errno if recv fails.
//
//     make exercise N=01-2        make hint N=01-2

#include "exercises.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

int read_status(int fd) {
    // TODO
    return -ENOSYS;
}

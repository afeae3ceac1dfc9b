// Exercise 02-2: a send that can stop
//
// When the peer reads slowly, the socket's buffer fills, and a non-blocking send fails with EAGAIN.
// Waiting there would hold up every other socket. So the function must return, and carry on when it
// is called again; what was a local variable has to live in a struct.
//
// `struct outbox` (see exercises.h) has `data`, its `size`, and how much is `sent`. Make send_step
// send as much of the rest as the socket takes right now, and keep `sent` up to date. Return:
//
// - 0 when everything has gone, also if it had gone before this call;
// - -EAGAIN when the socket is full, and only then;
// - -errno if send fails in another way. Pass MSG_NOSIGNAL, as in exercise 01-1.
//
//     make exercise N=02-2        make hint N=02-2

#include "exercises.h"

#include <errno.h>
#include <sys/socket.h>

int send_step(int fd, struct outbox *outbox) {
    // TODO
    return -ENOSYS;
}

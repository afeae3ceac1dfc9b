// Exercise 02-3: a state machine
//
// A message is its length in decimal digits, a colon, and then that many bytes: "5:hello". With
// blocking calls you would read it in two loops, one after the other. Here the bytes may run out
// anywhere, so which loop you are in has to be a variable too.
//
// `struct message` (see exercises.h) starts as all zeros, in state LENGTH. Make receive_step take
// what the non-blocking socket has, and move through BODY to COMPLETE. Take no byte beyond the
// message, for the next may follow it. No digits, or "0", means an empty body. Return:
//
// - 0 when the message is complete: `length` bytes are in `body`;
// - -EAGAIN when the socket has no more for now, and only then;
// - -EPROTO for anything but a digit before the colon, or if the peer closes too early;
// - -EMSGSIZE as soon as the length is more than `body` holds; -errno if recv fails.
//
//     make exercise N=02-3        make hint N=02-3

#include "exercises.h"

#include <errno.h>
#include <sys/socket.h>

int receive_step(int fd, struct message *message) {
    // TODO
    return -ENOSYS;
}

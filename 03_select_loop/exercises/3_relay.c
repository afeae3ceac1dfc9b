// Exercise 03-3: a two-way relay
//
// A proxy sits between two sockets and copies whatever each says to the other. It cannot know who
// will speak next, and either side may stop reading for a while. One select loop handles all of
// that.
//
// Make relay copy from `left` to `right` and from `right` to `left`. Both are non-blocking.
//
// - Use one fixed buffer, of at most 16 KiB, for each direction. While it holds bytes that the
//   receiver has not taken, read no more from their sender. This is called backpressure.
// - A direction that is stuck must not stop the other. When neither can move, sleep in select.
// - When recv returns 0, that direction is over. Pass that on with shutdown(other, SHUT_WR), which
//   says "I will send no more" and still lets you receive.
// - Return 0 when both directions are over, or -errno if a call fails. EAGAIN is no failure. Send
//   with MSG_NOSIGNAL, and close nothing.
//
//     make exercise N=03-3        make hint N=03-3

#include "exercises.h"

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/select.h>
#include <sys/socket.h>

int relay(int left, int right) {
    // TODO
    return -ENOSYS;
}

// Exercise 05-1: a call that waits
//
// With a stack of its own, a task can wait in the middle of a loop, and its locals are still there
// afterwards. What took a struct and a state in stage 02 is a plain loop again.
//
// tasks.h gives you await_readable(fd). It stops the current task, lets the others run, and returns
// 0 when fd looks readable, or -ECANCELED if the task has been asked to stop.
//
// Make await_recv_exactly receive `size` bytes from the non-blocking socket, and no more.
//
// - Return `size`, or the smaller number that had come if the peer closes first.
// - When there is nothing to receive, wait. "Readable" is only a hint: by the time you run, another
//   task may have taken the bytes.
// - Return -errno if recv really fails, and pass on an error from await_readable.
//
//     make exercise N=05-1        make hint N=05-1

#include "exercises.h"

#include <errno.h>
#include <sys/socket.h>

ssize_t await_recv_exactly(int fd, char *buffer, size_t size) {
    // TODO
    return -ENOSYS;
}

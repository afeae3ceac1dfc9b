// Exercise 03-2: finish the select loop
//
// Below is stage 02's loop: it steps every connection, ready or not, and burns a core. Make it
// sleep in select (exercise 03-1 describes the call) and step only those that can go on.
//
// - A connection that is SENDING waits to be writable, and one that is RECEIVING waits to be
//   readable. step may change its state, in either direction.
// - One that is DONE has been closed, and select fails if you give it a closed descriptor.
// - select leaves in the sets only what is ready; ask with FD_ISSET(fd, &set). A NULL timeout means
//   no time limit.
// - In each turn, step every ready connection once, in order, so that a busy one starves no other.
// - Return 0 when all are DONE, or -errno if select fails. Every fd is below FD_SETSIZE.
//
//     make exercise N=03-2        make hint N=03-2

#include "exercises.h"

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/select.h>

int run_loop(struct connection *connections, int count, void (*step)(struct connection *)) {
    for (;;) {
        bool unfinished = false;
        for (int i = 0; i < count; i++) {
            // TODO: say what this connection waits for.
            if (connections[i].state != DONE)
                unfinished = true;
        }
        if (!unfinished)
            return 0;
        // TODO: sleep until one is ready.
        for (int i = 0; i < count; i++) {
            // TODO: only if it is ready.
            if (connections[i].state != DONE)
                step(&connections[i]);
        }
    }
}

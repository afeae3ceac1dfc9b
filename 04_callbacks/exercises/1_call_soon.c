// Exercise 04-1: call me soon
//
// An event loop also keeps a list of callbacks that wait for nothing but their turn. asyncio calls
// this call_soon. Write that list.
//
// - call_soon(callback, arg) remembers the pair and returns 0, or -ENOMEM if malloc fails. It never
//   calls the callback itself, and there is no limit on how many may wait.
// - run_turn() calls those that were waiting when it began, oldest first, each once, and returns
//   how many that was. It frees what call_soon allocated for them.
// - A callback may call call_soon. What it adds waits for the next turn: otherwise a callback that
//   keeps adding itself would keep the loop from ever looking at a socket.
//
//     make exercise N=04-1        make hint N=04-1

#include "exercises.h"

#include <errno.h>
#include <stdlib.h>

int call_soon(void (*callback)(void *arg), void *arg) {
    // TODO
    return -ENOSYS;
}

int run_turn(void) {
    // TODO
    return -ENOSYS;
}

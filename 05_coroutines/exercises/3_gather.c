// Exercise 05-3: gather
//
// minimal.c's gather waits for every child, whatever happens. A better one gives up at the first
// failure, and still leaves no task running behind it. Write it with spawn, as_completed, result_of
// and cancel, which tasks.h describes.
//
// gather(calls, count) runs each calls[i].function(calls[i].arg) in a task, all at once.
//
// - Each call's return value goes in its own calls[i].result. Negative means failure.
// - As soon as any call fails, cancel the others.
// - Return only when every task has finished, the cancelled ones too: they may be using the
//   caller's locals.
// - Return 0, or the failure that came first in time. A call may itself call gather.
//
// The task that calls gather is never cancelled here. Free what you allocate; if you cannot
// allocate, return -ENOMEM.
//
//     make exercise N=05-3        make hint N=05-3

#include "exercises.h"

#include <errno.h>
#include <stdlib.h>

int gather(struct call *calls, int count) {
    // TODO: this runs them one after another.
    for (int i = 0; i < count; i++)
        calls[i].result = calls[i].function(calls[i].arg);
    return 0;
}

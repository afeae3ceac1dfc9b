// Exercise 04-3: then
//
// A future is a box for an outcome that has not come yet: a value, or an error. exercises.h gives
// you `struct future`, settle and when_done. What makes futures worth having is chaining: fetch a
// user, THEN fetch that user's team. Scala calls it flatMap.
//
// Write then(first, step, arg, result). It returns without waiting, having arranged all this:
//
// - When `first` succeeds, step(its value, arg) is called. That starts more work and returns a
//   second future. When the second is done, `result` is settled with the same outcome.
// - When `first` fails, step is never called, and `result` is settled with that error.
//
// Either future may be done already, and many chains may be under way at once. You own none of the
// futures. Free what you allocate; if malloc fails, settle `result` with -ENOMEM.
//
//     make exercise N=04-3        make hint N=04-3

#include "exercises.h"

#include <errno.h>
#include <stdlib.h>

void then(struct future *first, next_step *step, void *arg, struct future *result) {
    // TODO
    settle(result, -ENOSYS, 0);
}

// Exercise 06-1: backoff
//
// A server that answers 429 or 503 is asking for room. Make backoff return how many milliseconds to
// wait after `failures` failed tries in a row (1 or more, perhaps many more).
//
// - The ceiling is FIRST_DELAY after one failure, and doubles with each further one, but never
//   passes LONGEST_DELAY.
// - Clients that failed together must not all come back together. So wait for half the ceiling,
//   plus `chance` (a random number from 0 to 1) times the other half. This is called jitter.
// - `retry_after` is the server's Retry-After header, or NULL. If it is one or more digits and
//   nothing else, it is a number of seconds: wait that long, or your own delay if that is longer.
//   If it is more than MAX_RETRY_AFTER seconds, give up and return -ETIMEDOUT. Ignore any other
//   text. A server can send anything, a number of thirty digits included.
//
//     make exercise N=06-1        make hint N=06-1

#include "exercises.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int backoff(int failures, const char *retry_after, double chance) {
    // TODO
    return -ENOSYS;
}

#include "exercises.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int backoff(int failures, const char *retry_after, double chance) {
    int ceiling = FIRST_DELAY;
    for (int i = 1; i < failures && ceiling < LONGEST_DELAY; i++)
        ceiling *= 2;
    if (ceiling > LONGEST_DELAY)
        ceiling = LONGEST_DELAY;
    int delay = ceiling * (1 + chance) / 2;

    if (!retry_after || retry_after[strspn(retry_after, "0123456789")] != '\0')
        return delay;
    long seconds = strtol(retry_after, NULL, 10); // LONG_MAX if it does not fit; 0 if empty
    if (seconds > MAX_RETRY_AFTER)
        return -ETIMEDOUT;
    return seconds * 1000 > delay ? seconds * 1000 : delay;
}

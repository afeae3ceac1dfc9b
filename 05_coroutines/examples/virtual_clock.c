/* Testing an hour of patience without waiting for it. When every task waits, a virtual clock jumps
 * to the next timer, so the run is immediate, and the same every time. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "aw_group.h"

/* The code under test. It does not know which clock it runs on. */
static int keep_knocking(void *knocks) {
    for (int pause = 1;; pause *= 2) {
        ++*(int *)knocks;
        int error = aw_sleep(pause);
        if (error)
            return error;
    }
}

static int knock_for_an_hour(void *unused) {
    (void)unused;
    int knocks = 0;
    double start = aw_now();
    int error = aw_wait_for(3600, keep_knocking, &knocks);
    printf("%d knocks in %.3f seconds\n", knocks, aw_now() - start);
    return error == -ETIMEDOUT ? 0 : error;
}

int main(void) {
    int error = aw_run_with(&(aw_options){.virtual_clock = true}, knock_for_an_hour, NULL);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}

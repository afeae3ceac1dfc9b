/* A deadline around a function that knows nothing of deadlines. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "aw_group.h"

static int three_steps(void *unused) {
    (void)unused;
    for (int step = 1; step <= 3; step++) {
        int error = aw_sleep(2);
        printf("  step %d: %s\n", step, strerror(-error));
        if (error)
            return error;
    }
    return 0;
}

static int try_two_deadlines(void *unused) {
    (void)unused;
    printf("within 10: %s\n", strerror(-aw_wait_for(10, three_steps, NULL)));
    printf("within 3: %s\n", strerror(-aw_wait_for(3, three_steps, NULL)));
    return 0;
}

int main(void) {
    int error = aw_run_with(&(aw_options){.virtual_clock = true}, try_two_deadlines, NULL);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}

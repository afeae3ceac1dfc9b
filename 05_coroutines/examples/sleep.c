/* The least that uses libawait: run one task, which sleeps twice. Two waits in a row add up. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "aw_task.h"

static int nap_twice(void *unused) {
    (void)unused;
    double start = aw_now();
    int error = aw_sleep(0.3);
    if (!error)
        error = aw_sleep(0.4);
    printf("awake after %.1f s\n", aw_now() - start);
    return error;
}

int main(void) {
    int error = aw_run(nap_twice, NULL);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}

/* A task that blocks the thread makes every other task late. AW_DEBUG=1 names it. */
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "aw_group.h"

static int punctual(void *unused) {
    (void)unused;
    double start = aw_now();
    int error = aw_sleep(0.1);
    printf("a sleep of 0.1 s took %.1f s\n", aw_now() - start);
    return error;
}

static int careless(void *unused) {
    (void)unused;
    usleep(500 * 1000); /* the mistake: this stops the thread, where aw_sleep stops the task */
    return 0;
}

static int run_both(void *unused) {
    (void)unused;
    return aw_gather((aw_call[]){{punctual, NULL, 0}, {careless, NULL, 0}}, 2);
}

int main(void) {
    int error = aw_run(run_both, NULL);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}

/* A task that needs more stack than it has. It crashes, and AW_DEBUG=1 says who and why. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "aw_task.h"

static int hoarder(void *unused) {
    (void)unused;
    char page[1024 * 1024]; /* the mistake: fine on a thread's 8 MiB, but a task has 256 KiB */
    snprintf(page, sizeof page, "%zu bytes fit on this stack", sizeof page);
    puts(page);
    return 0;
}

int main(void) {
    int error = aw_run(hoarder, NULL);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}

/* Two tasks that each wait for the other to end. libawait says so, and does not hang. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "aw_group.h"

static int after_you(void *other) {
    int error = aw_join(other);
    printf("stopped waiting: %s\n", strerror(-error));
    return error;
}

static int meet_at_the_door(void *unused) {
    (void)unused;
    aw_task red, blue;
    aw_group group;
    aw_group_open(&group);
    aw_start(&group, &red, after_you, &blue);
    aw_start(&group, &blue, after_you, &red);
    return aw_group_close(&group);
}

int main(void) {
    int error = aw_run(meet_at_the_door, NULL);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}

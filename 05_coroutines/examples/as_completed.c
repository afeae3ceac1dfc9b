/* Handles on tasks: wait for one of them by name, then take the rest in the order they end. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "aw_group.h"

struct parcel {
    const char *name;
    int days;
};

static int deliver(void *arg) {
    const struct parcel *parcel = arg;
    return aw_sleep(parcel->days); /* on a virtual clock, a second may as well be a day */
}

static int go_shopping(void *unused) {
    (void)unused;
    struct parcel parcels[] = {{"desk", 5}, {"lamp", 3}, {"chair", 4}, {"pen", 2}};
    aw_task tasks[4];
    double start = aw_now();

    aw_group group;
    aw_group_open(&group);
    for (int i = 0; i < 4; i++)
        aw_start(&group, &tasks[i], deliver, &parcels[i]);
    puts("all four are ordered");

    if (aw_join(&tasks[1]) == 0)
        printf("day %.0f: joined the lamp\n", aw_now() - start);

    aw_task *task;
    while ((task = aw_as_completed(&group))) {
        const struct parcel *parcel = task->arg;
        printf("day %.0f: the %s %s\n", aw_now() - start, parcel->name,
               task->result ? "is lost" : "is here");
    }
    return aw_group_close(&group);
}

int main(void) {
    int error = aw_run_with(&(aw_options){.virtual_clock = true}, go_shopping, NULL);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}

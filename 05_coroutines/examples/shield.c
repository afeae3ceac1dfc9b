/* Cancelling one task. Its clean-up has to wait, which works only behind a shield. */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "aw_group.h"

static int say_goodbye(void *unused) {
    (void)unused;
    return aw_sleep(1); /* stands for sending a last message */
}

static int chat(void *unused) {
    (void)unused;
    int error = aw_sleep(INFINITY);
    printf("chatting: %s\n", strerror(-error));
    printf("goodbye: %s\n", strerror(-say_goodbye(NULL)));
    printf("goodbye behind a shield: %s\n", strerror(-aw_shield(say_goodbye, NULL)));
    return error;
}

static int hang_up(void *unused) {
    (void)unused;
    aw_group group;
    aw_task task;
    aw_group_open(&group);
    aw_start(&group, &task, chat, NULL);
    if (aw_sleep(5) == 0) {
        aw_cancel(&task);
        puts("asked it to stop");
        printf("joined: %s\n", strerror(-aw_join(&task)));
    }
    return aw_group_close(&group);
}

int main(void) {
    int error = aw_run_with(&(aw_options){.virtual_clock = true}, hang_up, NULL);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}

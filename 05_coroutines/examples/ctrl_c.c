/* Ctrl-C cancels the tasks, each cleans up, and the program says what happened. */
#include <err.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "aw_group.h"

static int work(void *name) {
    int error = aw_sleep(INFINITY);
    printf("%s cleans up\n", (const char *)name);
    return error;
}

/* So that the example ends even when nobody is at the keyboard. */
static int press_it_ourselves(void *unused) {
    (void)unused;
    int error = aw_sleep(1);
    if (!error) {
        puts("too slow: pressing it for you");
        raise(SIGINT);
    }
    return error;
}

static int work_together(void *unused) {
    (void)unused;
    puts("press Ctrl-C");
    fflush(stdout);
    aw_call calls[] = {{work, "red", 0}, {work, "blue", 0}, {press_it_ourselves, NULL, 0}};
    return aw_gather(calls, 3);
}

static int first_task(void *unused) {
    return aw_until_interrupt(work_together, unused);
}

int main(void) {
    signal(SIGINT, SIG_DFL); /* in the background it would be ignored, and we would never end */
    int error = aw_run(first_task, NULL);
    if (error != -EINTR)
        errx(1, "%s", strerror(-error));
    puts("interrupted, and nothing is left running");
    fflush(stdout);
    raise(aw_interrupt_signal()); /* its handler is gone by now, so this ends the program */
}

/* Timers fire in order of their deadlines, whatever order they were started in. One can start
 * itself again, or stop another. The loop returns when none is left. */
#include <err.h>
#include <stdio.h>

#include "aw_loop.h"

static aw_loop *loop;
static aw_timer ticker, finisher, announcer, alarm_bell;

static void after(double seconds, aw_timer *timer, aw_callback *fire, void *arg) {
    if (aw_timer_start(loop, timer, seconds, fire, arg))
        errx(1, "cannot start a timer");
}

static void say(void *text) {
    puts(text);
}

static void finish(void *text) {
    puts(text);
    aw_timer_stop(loop, &alarm_bell);
}

static void tick(void *arg) {
    int *ticks = arg;
    printf("tick %d\n", ++*ticks);
    if (*ticks < 3)
        after(0.1, &ticker, tick, ticks);
    else
        after(0.1, &finisher, finish, "done, so the alarm is stopped");
}

int main(void) {
    int ticks = 0;
    if (aw_loop_create(&loop))
        errx(1, "cannot make a loop");
    after(60, &alarm_bell, say, "too slow!");
    after(0, &announcer, say, "no delay");
    after(0.1, &ticker, tick, &ticks);
    puts("timers started");
    if (aw_loop_run(loop))
        errx(1, "cannot run the loop");
    puts("nothing left to wait for");
    aw_loop_destroy(loop);
    return 0;
}

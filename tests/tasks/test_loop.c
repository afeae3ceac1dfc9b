#include <stdlib.h>

#include "tasks.h"

static aw_loop *loop;

static void open_loop(void) {
    expect(aw_loop_create(&loop), 0);
    aw_loop_use_virtual_clock(loop);
}

struct alarm {
    aw_timer timer;
    double due;
    int order;
    bool wanted;
};

static struct alarm last_rung;

static void ring(void *arg) {
    struct alarm *alarm = arg;
    cr_assert(alarm->wanted, "a timer fired twice, or after it was stopped");
    expect(aw_loop_now(loop), alarm->due);
    cr_assert(alarm->due > last_rung.due || alarm->order > last_rung.order, "out of order");
    alarm->wanted = false;
    last_rung = *alarm;
}

Test(loop, random_timers_fire_once_by_deadline_then_by_start) {
    for (unsigned seed = 1; seed <= 20; seed++) {
        static struct alarm alarms[300];
        unsigned state = seed;
        last_rung = (struct alarm){0};
        open_loop();
        for (int order = 1; order <= 1000; order++) {
            struct alarm *alarm = &alarms[rand_r(&state) % 300];
            alarm->wanted = rand_r(&state) % 4 != 0;
            alarm->due = rand_r(&state) % 40;
            alarm->order = order;
            if (alarm->wanted)
                expect(aw_timer_start(loop, &alarm->timer, alarm->due, ring, alarm), 0);
            else
                aw_timer_stop(loop, &alarm->timer);
        }
        expect(aw_loop_run(loop), 0);
        for (int i = 0; i < 300; i++)
            expect(alarms[i].wanted, false);
        aw_loop_destroy(loop);
    }
}

static void restart(void *timer) {
    note('t');
    expect(aw_timer_start(loop, timer, 0, restart, timer), 0);
}

Test(loop, a_timer_of_zero_waits_for_the_next_turn) {
    aw_timer timer = {0};
    open_loop();
    restart(&timer);
    expect(aw_loop_turn(loop, true), 0);
    expect_events("tt");
    expect(aw_timer_start(loop, &timer, NAN, restart, &timer), -EINVAL);
    aw_loop_destroy(loop);
}

static int pipes[2][2];

static void never(void *arg, unsigned ready) {
    cr_assert(false, "a stale event (%u) reached the watch of %p", ready, arg);
}

/* Gives the other pipe's number to a new, empty pipe, while its event is still in hand. */
static void replace_the_other(void *arg, unsigned ready) {
    expect(ready, AW_READ);
    int *mine = arg, *other = mine == pipes[0] ? pipes[1] : pipes[0], number = other[0];
    note('r');
    aw_unwatch(loop, mine[0]);
    aw_unwatch(loop, other[0]);
    close(other[0]);
    expect(pipe(other), 0);
    expect(other[0], number);
    expect(aw_watch(loop, other[0], AW_READ | AW_BACKGROUND, never, other), 0);
}

Test(loop, no_stale_event_reaches_a_reused_number) {
    open_loop();
    for (int i = 0; i < 2; i++) {
        expect(pipe(pipes[i]), 0);
        expect(write(pipes[i][1], "x", 1), 1);
        expect(aw_watch(loop, pipes[i][0], AW_READ, replace_the_other, pipes[i]), 0);
    }
    expect(aw_loop_run(loop), 0);
    expect_events("r");
    aw_loop_destroy(loop);
}

static void note_ready(void *letter, unsigned ready) {
    note(*(char *)letter);
    if (ready & AW_HANGUP)
        aw_loop_stop(loop);
}

Test(loop, level_repeats_and_edge_does_not) {
    open_loop();
    for (int i = 0; i < 2; i++) {
        expect(pipe(pipes[i]), 0);
        expect(write(pipes[i][1], "x", 1), 1);
        expect(aw_watch(loop, pipes[i][0], AW_READ | (i ? AW_EDGE : 0), note_ready, i ? "e" : "l"),
               0);
    }
    for (int turn = 0; turn < 3; turn++)
        expect(aw_loop_turn(loop, false), 0);
    expect_events("lell");
    close(pipes[0][1]);
    expect(aw_loop_run(loop), 0);
    expect_events("lelll");
    aw_loop_destroy(loop);
}

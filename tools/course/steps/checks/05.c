#include "aw_loop.h"
#include "check.h"

static aw_loop *loop;
static aw_timer timer[1000];
static double began;

static void begin(void) {
    OK(aw_loop_create(&loop));
    aw_loop_use_virtual_clock(loop);
    began = aw_loop_now(loop);
}

static void record(void *name) {
    note("%s@%.0f", (char *)name, aw_loop_now(loop) - began);
}

static void set(void *flag) {
    *(bool *)flag = true;
}

CHECK(the_loop_sleeps_until_its_timer_is_due,
      "The timeout of epoll_wait is the time until the earliest timer, and never negative.") {
    OK(aw_loop_create(&loop));
    bool fired = false;
    double start = real_seconds();
    began = aw_loop_now(loop);
    OK(aw_timer_start(loop, &timer[0], 0.3, set, &fired));
    EXPECT(aw_loop_pending(loop), true, "A running timer is a callback that is still to come.");
    begin_sleep();
    OK(aw_loop_run(loop));
    EXPECT(fired, true, "aw_loop_run returned before the timer had fired.");
    EXPECT(real_seconds() - start >= 0.299, true, "A timer never fires early.");
    expect_slept("Sleep until the earliest timer. The timeout is in milliseconds.");
    usleep(20 * 1000);
    EXPECT(aw_loop_now(loop) - began >= 0.319, true, "The loop's clock is real, and in seconds.");
}

CHECK(a_turn_that_may_not_sleep_does_not_wait_for_a_timer,
      "When may_sleep is false the timeout is 0, whatever the timers are.") {
    OK(aw_loop_create(&loop));
    bool fired = false;
    OK(aw_timer_start(loop, &timer[0], 100, set, &fired));
    OK(aw_loop_turn(loop, false));
    EXPECT(fired, false, "It is not due for 100 seconds.");
}

CHECK(a_virtual_clock_never_sleeps_for_a_timer,
      "It looks at the descriptors with a timeout of 0.") {
    begin();
    long before = status_field("voluntary_ctxt_switches");
    for (int i = 0; i < 100; i++) {
        OK(aw_timer_start(loop, &timer[0], 1, set, &(bool){0}));
        OK(aw_loop_turn(loop, false));
        OK(aw_loop_run(loop));
    }
    EXPECT(status_field("voluntary_ctxt_switches") - before < 50, true,
           "It slept for most of 100 timers. On a virtual clock their timeout is 0.");
}

CHECK(a_timer_that_is_overdue_fires_at_once, "To epoll_wait, a negative timeout means for ever.") {
    OK(aw_loop_create(&loop));
    bool fired = false;
    OK(aw_timer_start(loop, &timer[0], -1, set, &fired));
    EXPECT(fired, false, "A callback never runs inside the call that asks for it.");
    usleep(5000);
    OK(aw_loop_turn(loop, true));
    EXPECT(fired, true, "It was due in the next turn.");
}

CHECK(timers_fire_in_order_on_the_virtual_clock,
      "A virtual clock jumps to the earliest timer, and the loop does not sleep for it.") {
    begin();
    static const int seconds[] = {300, 100, 200, 200, 200, 200, 100};
    static char *const names[] = {"a", "b", "c", "d", "e", "f", "g"};
    for (int i = 0; i < 7; i++)
        OK(aw_timer_start(loop, &timer[i], seconds[i], record, names[i]));
    OK(aw_loop_turn(loop, false));
    expect_notes("", "A turn that may not sleep does not move the virtual clock.");
    OK(aw_loop_run(loop));
    expect_notes("b@100 g@100 c@200 d@200 e@200 f@200 a@300",
                 "The earliest is first. A heap does not keep equal timers in order by itself:\n"
                 "number them as they start, and let that break a tie.");
}

CHECK(a_delay_below_zero_is_zero, "Treat a negative `seconds` as 0.") {
    begin();
    OK(aw_timer_start(loop, &timer[0], 0, record, "zero"));
    OK(aw_timer_start(loop, &timer[1], -5, record, "negative"));
    OK(aw_timer_start(loop, &timer[2], 0, record, "zero"));
    OK(aw_loop_turn(loop, false));
    expect_notes("zero@0 negative@0 zero@0",
                 "All three are due now, in the order of their starts.");
}

CHECK(a_delay_need_not_be_whole_seconds, "Keep times in a double.") {
    begin();
    OK(aw_timer_start(loop, &timer[0], 0.25, set, &(bool){0}));
    OK(aw_loop_run(loop));
    EXPECT(1000 * (aw_loop_now(loop) - began) + 0.5, 250, "That is the delay, in milliseconds.");
}

static void record_ready(void *name, unsigned events) {
    (void)events;
    record(name);
}

CHECK(descriptors_come_before_timers, "A turn calls back for descriptors, and then for timers.") {
    begin();
    OK(aw_timer_start(loop, &timer[0], 0, record, "due"));
    OK(aw_timer_start(loop, &timer[1], 5, record, "later"));
    OK(aw_watch(loop, connect_pair().ours, AW_WRITE, record_ready, "socket"));
    OK(aw_loop_turn(loop, true));
    expect_notes("socket@0 due@0", "One turn calls back for both, the descriptor first.");
    OK(aw_loop_turn(loop, true));
    expect_notes("socket@0", "While a descriptor is ready, the virtual clock stands still.");
}

CHECK(with_no_timer_a_virtual_clock_really_sleeps, "With no timer, there is nothing to jump to.") {
    begin();
    struct pair pair = connect_pair();
    OK(aw_watch(loop, pair.ours, AW_READ, record_ready, "socket"));
    if (fork() == 0) {
        usleep(50 * 1000);
        _exit(send(pair.theirs, "x", 1, 0) != 1);
    }
    OK(aw_loop_turn(loop, true));
    expect_notes("socket@0", "Only a turn that would sleep until a timer has a timeout of 0.");
}

static void stop_next(void *name) {
    record(name);
    aw_timer_stop(loop, &timer[0]);
    aw_timer_stop(loop, &timer[1]);
}

CHECK(a_timer_can_be_stopped_or_moved,
      "A timer has to know whether it is running. Take it out before you call it.") {
    begin();
    aw_timer_stop(loop, &timer[0]);
    OK(aw_timer_start(loop, &timer[0], 1, stop_next, "stopper"));
    OK(aw_timer_start(loop, &timer[1], 1, record, "stopped"));
    OK(aw_timer_start(loop, &timer[2], 2, record, "early"));
    OK(aw_timer_start(loop, &timer[2], 5, record, "moved"));
    OK(aw_timer_start(loop, &timer[3], 3, record, "never"));
    OK(aw_timer_start(loop, &timer[3], INFINITY, record, "never"));
    OK(aw_loop_run(loop));
    expect_notes("stopper@1 moved@5", "The first stopped the second, which was due in that turn.\n"
                                      "Two more were started again, one with INFINITY.");
}

CHECK(a_callback_may_free_its_timer, "Take a timer out before you call it, and touch it no more.") {
    begin();
    for (int i = 0; i < 3; i++) {
        aw_timer *own = calloc(1, sizeof *own);
        OK(aw_timer_start(loop, own, 1, free, own));
    }
    OK(aw_loop_run(loop));
}

static int restarts;

static void restart(void *unused) {
    if (++restarts < 100)
        OK(aw_timer_start(loop, &timer[0], 0, restart, unused));
}

CHECK(a_timer_started_by_a_timer_waits_for_the_next_turn, "Take a timer out before you call it.") {
    begin();
    OK(aw_timer_start(loop, &timer[0], 0, restart, NULL));
    OK(aw_loop_turn(loop, true));
    EXPECT(restarts, 1, "Otherwise a timer that restarts itself keeps the loop from its sockets.");
}

static int due[1000], last_due, fired_count; /* 0 once stopped */

static void check_order(void *arg) {
    int *when = arg;
    EXPECT(*when != 0, true, "This timer had been stopped, or had fired already.");
    EXPECT(*when >= last_due, true,
           "It fired after a later one. When a timer leaves the middle of a heap, the one that\n"
           "takes its place may have to rise as well as sink.");
    last_due = *when;
    *when = 0;
    fired_count++;
}

CHECK(a_thousand_timers_come_and_go, "Each move in the heap has to update the timer's position.") {
    begin();
    unsigned seed = 1;
    for (int i = 0; i < 1000; i++) {
        due[i] = 1 + rand_r(&seed) % 5000;
        OK(aw_timer_start(loop, &timer[i], due[i], check_order, &due[i]));
    }
    for (int i = 0; i < 1000; i += 2) {
        aw_timer_stop(loop, &timer[i]);
        due[i] = 0;
    }
    OK(aw_loop_run(loop));
    EXPECT(fired_count, 500, "Half were stopped, and the rest fire once each.");
    aw_loop_destroy(loop);
    loop = NULL;
}

#define STEP 5
#include "../scenarios/perform.h"
SCENARIOS(random_scenarios_with_timers, 200)

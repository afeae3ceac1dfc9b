/* A fair semaphore: nobody overtakes, and a waiter that gives up takes no permit with it. The
 * clock is virtual, so the seconds pass at once. */
#include <await.h>

static aw_semaphore one_at_a_time;

static int work(void *name) {
    printf("%s has the permit\n", (char *)name);
    return aw_sleep(2);
}

static int take_a_turn(void *name) {
    printf("%s asks\n", (char *)name);
    return aw_semaphore_with(&one_at_a_time, work, name);
}

static int take_two_turns(void *name) {
    int error = take_a_turn(name);
    return error ? error : take_a_turn(name);
}

static int wait_one_second(void *name) {
    int error = aw_wait_for(1, take_a_turn, name);
    if (error != -ETIMEDOUT)
        return error;
    printf("%s gives up\n", (char *)name);
    return 0;
}

static int compete(void *unused) {
    (void)unused;
    aw_semaphore_init(&one_at_a_time, 1);
    aw_call calls[] = {
        {.fn = take_two_turns, .arg = "A"},
        {.fn = wait_one_second, .arg = "B"},
        {.fn = take_a_turn, .arg = "C"},
    };
    int error = aw_gather(calls, 3);
    printf("free permits: %zu\n", one_at_a_time.permits);
    return error;
}

int main(void) {
    return aw_run_with(&(aw_options){.virtual_clock = true}, compete, NULL) != 0;
}

/* A deadline for one task. It does not nest, and does not reach the tasks that this one starts. */
#include "fiber.h"

int aw_checkpoint(void) {
    return aw_current->cancelled ? -ECANCELED : 0;
}

static void deadline_passed(void *arg) {
    aw_fiber *fiber = arg;
    fiber->cancelled = true;
    if (fiber->waiting_for)
        aw_unpark(fiber, -ECANCELED);
}

int aw_wait_for(double seconds, aw_fn *fn, void *arg) {
    aw_timer timer = {0};
    int result = aw_timer_start(aw_current_loop(), &timer, seconds, deadline_passed, aw_current);
    if (!result)
        result = fn(arg);
    aw_timer_stop(aw_current_loop(), &timer);
    bool timed_out = aw_current->cancelled;
    aw_current->cancelled = false;
    return result == -ECANCELED && timed_out ? -ETIMEDOUT : result;
}

/* The two uses of a timer: a sleep, whose timer wakes a task, and a deadline, whose timer cancels a
 * scope. */
#include <math.h>

#include "fiber.h"

double aw_now(void) {
    if (!aw_state.loop)
        aw_misplaced(__func__);
    return aw_loop_now(aw_state.loop);
}

static void wake_sleeper(void *waiters) {
    aw_wake_all(waiters, 0);
}

int aw_sleep(double seconds) {
    aw_self(__func__);
    aw_link waiters;
    aw_list_init(&waiters);
    aw_timer timer = {0};
    int error = aw_timer_start(aw_state.loop, &timer, seconds, wake_sleeper, &waiters);
    if (error)
        return error;

    /* Sleeping for ever is no deadlock while Ctrl-C or a descriptor can end it. */
    bool awaits_interrupt =
        seconds == INFINITY && (aw_state.interruptible || aw_state.readable_watches);
    if (awaits_interrupt)
        aw_loop_hold(aw_state.loop);
    error = aw_park(&waiters, seconds == INFINITY ? "cancellation" : "a timer", NULL);
    if (awaits_interrupt)
        aw_loop_release(aw_state.loop);
    aw_timer_stop(aw_state.loop, &timer);
    return error;
}

static void deadline_passed(void *scope) {
    aw_scope_cancel(scope);
}

static inline int start_timer(aw_deadline *deadline, double seconds) {
    aw_scope *scope = &deadline->scope;
    int error = aw_timer_start(aw_state.loop, &deadline->timer, seconds, deadline_passed, scope);
    if (error) { /* with no timer, a wait inside might never end */
        deadline->reason = error;
        aw_scope_cancel(scope);
    }
    return error;
}

int aw_deadline_begin(aw_deadline *deadline, double seconds) {
    aw_scope_enter(&deadline->scope, false, __func__);
    deadline->scope.is_deadline = true;
    deadline->timer = (aw_timer){deadline_passed, &deadline->scope, 0};
    deadline->reason = -ETIMEDOUT;
    deadline->canary = aw_canary(deadline); /* for reports of misuse */
    return start_timer(deadline, seconds);
}

int aw_deadline_move(aw_deadline *deadline, double seconds) {
    if (!aw_deadline_is_intact(deadline))
        aw_misuse("called aw_deadline_move on a deadline that is not open");
    return start_timer(deadline, seconds);
}

bool aw_deadline_is_intact(const aw_deadline *deadline) {
    return deadline->canary == aw_canary(deadline) && deadline->timer.fire == deadline_passed &&
           deadline->timer.arg == &deadline->scope;
}

int aw_deadline_end(aw_deadline *deadline, int error) {
    aw_scope_leave(&deadline->scope, __func__);
    aw_timer_stop(aw_state.loop, &deadline->timer);
    deadline->canary = 0;
    /* If the scope around is cancelled too, the caller has to hear of that instead. */
    bool ours = deadline->scope.cancelled && !deadline->scope.outer->cancelled;
    return error == -ECANCELED && ours ? deadline->reason : error;
}

int aw_wait_for(double seconds, aw_fn *fn, void *arg) {
    aw_deadline deadline;
    int error = aw_deadline_begin(&deadline, seconds);
    return aw_deadline_end(&deadline, error ? error : fn(arg));
}

/* Cancellation. Scopes form one tree, across all tasks. Cancelling one marks everything below it at
 * once, so a waiting call has only one flag to look at: that of its task's innermost scope. */
#include "fiber.h"

void aw_scope_enter(aw_scope *scope, aw_scope *outer, aw_fiber *owner) {
    *scope = (aw_scope){.outer = outer, .owner = owner, .cancelled = outer && outer->cancelled};
    aw_list_init(&scope->inner);
    if (outer)
        aw_list_append(&outer->inner, &scope->sibling);
    owner->scope = scope;
}

void aw_scope_leave(aw_scope *scope) {
    aw_list_remove(&scope->sibling);
    scope->owner->scope = scope->outer;
}

void aw_scope_cancel(aw_scope *scope) {
    if (scope->cancelled)
        return;
    scope->cancelled = true;
    if (scope->owner->waiting_for)
        aw_unpark(scope->owner, -ECANCELED);
    for (aw_link *link = scope->inner.next; link != &scope->inner; link = link->next)
        aw_scope_cancel(aw_container(link, aw_scope, sibling));
}

int aw_checkpoint(void) {
    return aw_current->scope->cancelled ? -ECANCELED : 0;
}

static void deadline_passed(void *scope) {
    aw_scope_cancel(scope);
}

int aw_wait_for(double seconds, aw_fn *fn, void *arg) {
    aw_scope scope;
    aw_timer timer = {0};
    aw_scope_enter(&scope, aw_current->scope, aw_current);
    int result = aw_timer_start(aw_current_loop(), &timer, seconds, deadline_passed, &scope);
    if (!result)
        result = fn(arg);
    aw_timer_stop(aw_current_loop(), &timer);
    aw_scope_leave(&scope);
    /* If the caller is cancelled too, that is what it has to hear. */
    return result == -ECANCELED && scope.cancelled && !aw_checkpoint() ? -ETIMEDOUT : result;
}

struct interrupt {
    aw_scope scope;
    int fd;
    bool came;
};

static void on_interrupt(void *arg, unsigned events) {
    (void)events;
    struct interrupt *interrupt = arg;
    interrupt->came = true;
    aw_unwatch(aw_current_loop(), interrupt->fd); /* it stays readable, so the loop would spin */
    aw_scope_cancel(&interrupt->scope);
}

int aw_until_readable(int fd, aw_fn *fn, void *arg) {
    struct interrupt interrupt = {.fd = fd};
    aw_scope_enter(&interrupt.scope, aw_current->scope, aw_current);
    int result = aw_watch(aw_current_loop(), fd, AW_READ, on_interrupt, &interrupt);
    if (!result)
        result = fn(arg);
    aw_unwatch(aw_current_loop(), fd);
    aw_scope_leave(&interrupt.scope);
    return interrupt.came && (result == 0 || result == -ECANCELED) ? -EINTR : result;
}

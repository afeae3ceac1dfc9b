/* Scopes, and how cancellation spreads through them.
 *
 * The scopes of one task form a chain, from its root to the innermost. A group's scope also has
 * children, each a task with a chain of its own. Cancelling marks everything below at once, so a
 * waiting call has only one flag to look at: that of its task's innermost scope. */
#include "fiber.h"

void aw_scope_abandoned(void) {
    aw_misuse("returned from a function with a group, deadline or shield still open; call "
              "aw_group_close, aw_deadline_end or aw_shield_end on every path");
}

void aw_scope_enter(aw_scope *scope, bool shielded, const char *caller) {
    aw_fiber *self = aw_self(caller);
    if (scope == self->scope)
        aw_misuse("called %s on a scope that is open already; end it on every path", caller);
    if (self->scope->owner != self)
        aw_scope_abandoned();
    *scope = (aw_scope){.outer = self->scope,
                        .owner = self,
                        .cancelled = self->scope->cancelled && !shielded,
                        .shielded = shielded};
    aw_list_init(&scope->children);
    self->scope->inner = scope;
    self->scope = scope;
}

void aw_scope_leave(aw_scope *scope, const char *caller) {
    aw_fiber *self = aw_self(caller);
    if (self->scope != scope)
        aw_misuse("left a scope out of order, in %s; end the innermost group, deadline or shield "
                  "first, in the task that began it",
                  caller);
    self->scope = scope->outer;
    self->scope->inner = NULL;
}

/* Marks one task's chain from `scope` inwards, and adds the children on the way to *todo. */
static void cancel_chain(aw_scope *scope, aw_fiber **todo) {
    for (; !scope->cancelled; scope = scope->inner) {
        scope->cancelled = true;
        for (aw_link *link = scope->children.previous; link != &scope->children;
             link = link->previous) {
            aw_fiber *child = aw_container(link, aw_fiber, sibling);
            child->next_to_cancel = *todo;
            *todo = child;
        }
        if (!scope->inner)
            aw_fiber_interrupt(scope->owner);
        if (!scope->inner || scope->inner->shielded)
            break;
    }
}

/* A list in place of recursion: the tree may be deeper than a task's stack. */
void aw_scope_cancel(aw_scope *scope) {
    aw_fiber *todo = NULL;
    cancel_chain(scope, &todo);
    while (todo) {
        aw_fiber *fiber = todo;
        todo = fiber->next_to_cancel;
        cancel_chain(&fiber->root, &todo);
    }
}

void aw_shield_begin(aw_scope *shield) {
    aw_scope_enter(shield, true, __func__);
}

int aw_shield_end(aw_scope *shield, int error) {
    aw_scope_leave(shield, __func__);
    return error;
}

int aw_shield(aw_fn *fn, void *arg) {
    aw_scope shield;
    aw_shield_begin(&shield);
    return aw_shield_end(&shield, fn(arg));
}

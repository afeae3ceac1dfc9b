// Exercise 05-2: switching stacks
//
// A ucontext_t holds a stopped computation: its registers, the stack pointer among them.
//
//     getcontext(&c)             fills c in, as a start. Then set these three:
//       c.uc_stack.ss_sp, c.uc_stack.ss_size    the memory that it will use as its stack
//       c.uc_link                               the context to go on with when f returns
//     makecontext(&c, f, 0)      makes c stand at the start of void f(void)
//     swapcontext(&from, &to)    saves the present in `from`, and goes on with `to`
//
// Build a coroutine from these, with `struct coroutine` of exercises.h.
//
// - create prepares it to run function(arg) on its own stack, and runs nothing yet.
// - resume runs it until it calls yield(v), then stores v in *value and returns true. If the
//   function returns instead, or had returned before, resume returns false.
// - yield may be called at any depth. One coroutine may resume another: a yield always goes back to
//   whoever resumed the coroutine that is running.
//
//     make exercise N=05-2        make hint N=05-2

#include "exercises.h"

#include <stddef.h>

void create(struct coroutine *coroutine, void (*function)(void *arg), void *arg) {
    // TODO
}

bool resume(struct coroutine *coroutine, int *value) {
    // TODO
    return false;
}

void yield(int value) {
    // TODO
}

/* Follows the reader's stacks, and tells AddressSanitizer of each switch between them.
 *
 * A task is known by its stack, so what is inside a context does not matter. A switch is noted on
 * the side where it arrives: in the wrapper that paused there, or in `start`. */
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#include "internal.h"
#include "sanitizer.h"

/* AddressSanitizer catches the use of a dead frame by keeping locals on a "fake stack", which costs
 * about a megabyte of addresses. So only this many tasks at a time have one. */
enum { MAX_FAKE_STACKS = 128 };

struct task monitor_main = {.next = &monitor_main, .previous = &monitor_main, .started = true};
struct task *monitor_running = &monitor_main;
bool monitor_switching;

static void *stacks; /* all but the main one, in which a local array may be another */
static long tasks_made;
static void *spare_fake_stacks[MAX_FAKE_STACKS]; /* NULL until AddressSanitizer first needs it */
static int spare_count = MAX_FAKE_STACKS;

__attribute__((constructor(101))) static void find_main_stack(void) {
    pthread_attr_t attributes;
    void *start;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &start, &size);
    pthread_attr_destroy(&attributes);
    monitor_main.stack = (struct range){start, (char *)start + size};
    monitor_main.has_fake_stack = true;
}

struct backtrace monitor_task_backtrace(const struct task *task) {
    return monitor_walk(task->paused_frame, task->stack);
}

/* ---- The end of a task ---- */

static void forget(struct task *task) {
    /* Its last frames never returned, so their red zones are still marked. */
    char *frame = task->paused_frame;
    if (frame && !__asan_address_is_poisoned(frame))
        __asan_unpoison_memory_region(frame, task->stack.end - frame);
    if (task->has_fake_stack)
        spare_fake_stacks[spare_count++] = task->fake_stack;
    monitor_trace("free", task, "%s", "");
    monitor_event();
    monitor_range_remove(&stacks, &task->stack);
    task->next->previous = task->previous;
    task->previous->next = task->next;
    free(task);
}

static _Noreturn void fail_freed_own_stack(void) {
    monitor_fail("It crashed: a task freed the stack that it is standing on.\n"
                 "Let the scheduler free it, once the task has switched away for the last time.");
}

void monitor_release_stacks(const void *start, size_t size) {
    for (struct task *task; (task = monitor_range_find(&stacks, start, size));) {
        if (task == monitor_running)
            fail_freed_own_stack();
        forget(task);
    }
}

void monitor_forget_tasks(void) {
    while (monitor_main.next != &monitor_main)
        forget(monitor_main.next);
}

void __real_aw_stack_free(void *stack);

void __wrap_aw_stack_free(void *stack) {
    enum { HEADER = 16 * 1024 }; /* the reader may keep a struct of their own below the frames */
    struct task *task = monitor_range_find(&stacks, stack, HEADER);
    if (task == monitor_running)
        monitor_running->freed = true; /* which a pool survives, so wait and see */
    else if (task)
        forget(task);
    __real_aw_stack_free(stack);
    if (monitor_running->freed && __asan_address_is_poisoned(__builtin_frame_address(0)))
        fail_freed_own_stack();
}

/* ---- Switching ---- */

static void depart(void *frame, void *stack_pointer) {
    if (monitor_switching) /* aw_context_switch has called swapcontext */
        return;
    monitor_check_overflow();
    monitor_running->paused_frame = frame;
    monitor_running->paused_stack_pointer = stack_pointer;
    _setjmp(monitor_running->registers); /* still the reader's, as the monitor is not optimized */
    monitor_trace("pause", monitor_running, "%s", monitor_running->waiting_for);
    monitor_switching = true;
}

static void arrive(struct task *task) {
    struct task *previous = monitor_running;
    monitor_switching = false;
    if (task == previous)
        return;
    __sanitizer_start_switch_fiber(&previous->fake_stack, task->stack.start,
                                   task->stack.end - task->stack.start);
    __sanitizer_finish_switch_fiber(task->fake_stack, NULL, NULL);
    __asan_option_detect_stack_use_after_return = task->has_fake_stack;
    monitor_running = task;
    monitor_activity.switches++;
    monitor_trace("run", task, "%p", (void *)task->entry);
    if (previous->freed)
        forget(previous);
}

static void resume(void) {
    char *frame = __builtin_frame_address(0);
    struct task *task = monitor_range_find(&stacks, frame, 1);
    if (!task && frame >= monitor_main.stack.start && frame < monitor_main.stack.end)
        task = &monitor_main;
    if (!task || !task->started)
        monitor_fail("It crashed: it switched to a task whose stack had been freed.\n"
                     "A task that has ended must be in no queue.");
    arrive(task);
}

void __real_aw_context_switch(void *from, void *to);

void __wrap_aw_context_switch(void *from, void *to) {
    __asan_load1(from); /* a switch in assembly is not instrumented */
    __asan_load1(to);
    depart(__builtin_frame_address(0), __builtin_dwarf_cfa());
    __real_aw_context_switch(from, to);
    resume();
}

/* This is libc's own, since AddressSanitizer's would wipe what it knows of the other stack. */
int monitored_swapcontext(ucontext_t *from, const ucontext_t *to) {
    static int (*real)(ucontext_t *, const ucontext_t *);
    if (!real)
        real = dlsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), "swapcontext");
    depart(__builtin_frame_address(0), __builtin_dwarf_cfa());
    int result = real(from, to);
    resume();
    return result;
}

/* ---- The start of a task ---- */

/* Nothing called the function that has this, so unwinders and gdb are to stop there. */
#ifdef __aarch64__
#define OUTERMOST_FRAME() __asm__ volatile(".cfi_undefined x30")
#else
#define OUTERMOST_FRAME() __asm__ volatile(".cfi_undefined rip")
#endif

static struct task *enter(void *frame) {
    if ((uintptr_t)frame % 16)
        monitor_fail("It crashed: an entry function started on a stack that is not aligned.\n"
                     "Round the top down to a multiple of 16. On x86-64 a function starts 8 below\n"
                     "such a multiple, as after a call. Otherwise printf of a double will crash.");
    struct task *task = monitor_range_find(&stacks, frame, 1);
    if (!task)
        monitor_fail("It crashed: an entry function started outside the stack that it was given.\n"
                     "A stack grows down, so the first frame goes just below stack + size.");
    if (task->started)
        monitor_fail("It crashed: a context started from its entry function a second time.\n"
                     "A switch must save the caller in `from`, and then go on with `to`.");
    *(void **)frame = NULL; /* the end of the chain of frame pointers */
    task->started = true;
    task->has_fake_stack = spare_count > 0;
    if (task->has_fake_stack)
        task->fake_stack = spare_fake_stacks[--spare_count];
    monitor_event();
    arrive(task);
    return task;
}

static void start(void) {
    OUTERMOST_FRAME();
    enter(__builtin_frame_address(0))->entry();
    monitor_fail("It crashed: an entry function returned, and there is nowhere to return to.\n"
                 "Its last act is to switch away, and nothing may switch back to it after that.");
}

static void add_task(void *stack, size_t size, void (*entry)(void)) {
    if (monitor_range_find(&stacks, stack, size) == monitor_running)
        monitor_fail("It crashed: a new context was given the stack that is running.\n"
                     "Each task needs its own, until it has switched away for the last time.");
    monitor_release_stacks(stack, size);
    struct task *task = malloc(sizeof *task);
    if (!task)
        abort();
    *task = (struct task){.stack = {stack, (char *)stack + size},
                          .next = &monitor_main,
                          .previous = monitor_main.previous,
                          .number = ++tasks_made,
                          .entry = entry};
    task->next->previous = task->previous->next = task;
    monitor_range_add(&stacks, &task->stack);
    monitor_trace("make", task, "%s", "");
    monitor_event();
}

static bool making;

void __real_aw_context_make(void *context, void *stack, size_t size, void (*entry)(void));

void __wrap_aw_context_make(void *context, void *stack, size_t size, void (*entry)(void)) {
    add_task(stack, size, entry);
    making = true;
    __real_aw_context_make(context, stack, size, start);
    making = false;
}

/* For a scheduler that calls makecontext itself. Its entry may take arguments, and may return. */
static void start_ucontext(long a, long b, long c, long d) {
    OUTERMOST_FRAME();
    ((void (*)(long, long, long, long))enter(__builtin_frame_address(0))->entry)(a, b, c, d);
}

void monitored_makecontext(ucontext_t *context, void (*entry)(void), int count, long a, long b,
                           long c, long d) {
    if (!making) {
        add_task(context->uc_stack.ss_sp, context->uc_stack.ss_size, entry);
        entry = (void (*)(void))start_ucontext;
    }
    makecontext(context, entry, count, a, b, c, d);
}

/* ---- What a task waits for ---- */

int __real_aw_park(void *waiters, const char *what, void *data);

int __wrap_aw_park(void *waiters, const char *what, void *data) {
    char *text = monitor_running->waiting_for;
    snprintf(text, sizeof monitor_running->waiting_for, "%s", what && *what ? what : "something");
    int result = __real_aw_park(waiters, what, data);
    monitor_running->waiting_for[0] = '\0';
    return result;
}

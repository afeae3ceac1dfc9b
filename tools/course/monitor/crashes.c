/* Reports of fatal signals and of the sanitizers' errors, with what each kind usually means. */
#include <signal.h>
#include <string.h>
#include <ucontext.h>

#include "internal.h"
#include "sanitizer.h"

/* Leaks are looked for by leaks.c, and signals are handled here. */
const char *__asan_default_options(void) {
    return "detect_stack_use_after_return=1:max_uar_stack_size_log=16:leak_check_at_exit=0:"
           "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:allow_addr2line=1:"
           "malloc_context_size=16:quarantine_size_mb=32:color=never:stack_trace_format='%p'";
}

#define BAD_POINTER                                                                                \
    "The pointer was never set, or what holds it was overwritten. If it is a link, see that its\n" \
    "list had aw_list_init: a zeroed aw_link is not an empty list."
#define DEAD_VARIABLE                                                                              \
    "Something kept a pointer to it: a task's argument, a timer that was not stopped, a watch,\n"  \
    "or a link that is still in a list. Take that back first, or let the variable live longer."
#define OUT_OF_BOUNDS                                                                              \
    "Look at the index, and at the size. aw_container gives such an address if the list is\n"      \
    "empty, or the link is a field of something else."

/* The sanitizers' names for errors, or a part of them. */
static const struct meaning {
    const char *kind, *summary, *advice;
} meanings[] = {
    {"use-after-return", "it used a local variable of a function that has returned", DEAD_VARIABLE},
    {"use-after-scope", "it used a local variable after the end of its block",
     DEAD_VARIABLE "\nA task runs later than its aw_spawn, so &i of a loop is no argument for it."},
    {"use-after-free", "it used memory that has been freed",
     "Read what you need before the free, and take it out of every list, timer and watch."},
    {"double-free", "it freed the same memory twice", "Give each block one owner."},
    {"bad-free", "it freed an address that did not come from malloc",
     "free takes just the pointer that malloc returned."},
    {"buffer-", "it went outside an array or a struct", OUT_OF_BOUNDS},
    {"out-of-bounds", "it went outside an array", "Look at the index, and at the size."},
    {"null-pointer", "it followed a null pointer", BAD_POINTER},
    {"misaligned", "it followed a bad pointer", BAD_POINTER},
    {"invalid-bool", "it read a bool that was never set",
     "Memory from malloc or from the caller may hold anything: set every field."},
    {"", "it did something that C leaves undefined", "The first line below is where."},
};

static const struct meaning *meaning_of(const char *kind) {
    const struct meaning *meaning = meanings;
    while (!strstr(kind, meaning->kind))
        meaning++;
    return meaning;
}

static _Noreturn void finish(struct backtrace backtrace) {
    monitor_print_state(&backtrace);
    monitor_print_hint();
    monitor_end();
}

/* The last 64th counts too, since a push faults before the stack pointer has moved, and on a stack
 * with no guard the next few calls would. */
static bool has_overflowed(const char *stack_pointer) {
    enum { LARGEST_FRAME = 64 << 20 };
    struct range stack = monitor_running->stack;
    ptrdiff_t room = stack_pointer - stack.start;
    return !monitor_switching && room < (stack.end - stack.start) / 64 && room > -LARGEST_FRAME;
}

/* Without a guard there is no signal, and the sanitizers see only the damage. The handler has a
 * stack of its own to report from. */
void monitor_check_overflow(void) {
    if (has_overflowed(__builtin_frame_address(0)))
        raise(SIGSEGV);
}

/* The sanitizers call these two before they print their own reports. */
void __asan_on_error(void) {
    monitor_check_overflow();
    monitor_begin();
    const char *kind = __asan_get_report_description();
    const struct meaning *meaning = meaning_of(kind);
    monitor_print("It crashed: %s (%s).\n%s\n", meaning->summary, kind, meaning->advice);
    monitor_print_address(__asan_get_report_address());
    finish(monitor_unwind());
}

void __ubsan_on_report(void) {
    monitor_check_overflow();
    monitor_begin();
    const char *kind, *message, *file;
    unsigned line, column;
    char *address;
    __ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
    const struct meaning *meaning = meaning_of(kind);
    monitor_print("It crashed: %s.\n%s.\n%s\n", meaning->summary, message, meaning->advice);
    finish(monitor_unwind());
}

static const char *advice_for(int number) {
    if (monitor_switching)
        return "That was in the middle of a switch. The context that it went to was never made or\n"
               "saved, its stack has gone, or its first frame is not what the switch takes off.";
    switch (number) {
    case SIGPIPE:
        return "It sent to a peer that has gone. With MSG_NOSIGNAL that is only an error.";
    case SIGABRT:
        return "An assertion failed, or something called abort.";
    case SIGFPE:
        return "It divided by zero.";
    default:
        return BAD_POINTER;
    }
}

struct registers {
    char *pc, *stack_pointer, *frame_pointer;
    char *return_address; /* if the last instruction was a call */
};

static struct registers registers_of(const ucontext_t *context) {
#ifdef __aarch64__
    const mcontext_t *saved = &context->uc_mcontext;
    return (struct registers){(char *)saved->pc, (char *)saved->sp, (char *)saved->regs[29],
                              (char *)saved->regs[30]};
#else
    char *const *saved = (char *const *)context->uc_mcontext.gregs, *top = NULL;
    monitor_peek(&top, saved[REG_RSP], sizeof top);
    return (struct registers){saved[REG_RIP], saved[REG_RSP], saved[REG_RBP], top};
#endif
}

/* There is no code to unwind from, but the call has left its return address. */
static struct backtrace backtrace_of_bad_call(struct registers registers) {
    struct backtrace backtrace = monitor_walk(registers.frame_pointer, monitor_running->stack);
    memmove(backtrace.addresses + 1, backtrace.addresses, (MAX_FRAMES - 1) * sizeof(char *));
    backtrace.addresses[0] = registers.return_address - 1;
    backtrace.count += backtrace.count < MAX_FRAMES;
    return backtrace;
}

static void on_signal(int number, siginfo_t *info, void *context) {
    struct registers registers = registers_of(context);
    struct range stack = monitor_running->stack;
    if (number == SIGQUIT)
        monitor_fail_hang();
    monitor_begin();
    if (has_overflowed(registers.stack_pointer)) {
        monitor_print(
            "It crashed: the stack overflowed. It has room for %td KiB.\n"
            "Look below for a function with a large local array, or for calls that never\n"
            "end. A large buffer belongs in static memory or on the heap.\n",
            (stack.end - stack.start) / 1024);
    } else if (number == SIGSEGV && info->si_addr == registers.pc && !monitor_switching) {
        monitor_print("It crashed: it jumped to address %#lx, where there is no code.\n"
                      "A callback was never set, or has been cleared.\n",
                      (long)registers.pc);
        finish(backtrace_of_bad_call(registers));
    } else {
        monitor_print("It crashed: %s.\n%s\n", sigdescr_np(number), advice_for(number));
    }
    finish(monitor_unwind());
}

__attribute__((constructor(101))) static void catch_signals(void) {
    enum { SIZE = 512 * 1024 };
    sigaltstack(&(stack_t){.ss_sp = monitor_reserve(SIZE), .ss_size = SIZE}, NULL);
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPIPE, SIGQUIT};
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        sigaction(fatal[i], &action, NULL);
}

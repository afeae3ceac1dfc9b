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

static _Noreturn void finish(const struct backtrace *backtrace) {
    monitor_print_state(backtrace);
    monitor_print_hint();
    monitor_end();
}

void monitor_fail_overflow(const struct backtrace *backtrace) {
    monitor_begin();
    struct range stack = monitor_running->stack;
    monitor_print("It crashed: the stack overflowed. It has room for %td KiB.\n"
                  "Look below for a function with a large local array, or for calls that never\n"
                  "end. A large buffer belongs in static memory or on the heap.\n",
                  (stack.end - stack.start) / 1024);
    finish(backtrace);
}

/* A stack with no guard overflows in silence, and what is then reported is only the damage. */
static void begin_crash(const void *stack_pointer, const struct backtrace *backtrace) {
    if (monitor_overflowed(stack_pointer))
        monitor_fail_overflow(backtrace);
    monitor_begin();
}

/* The sanitizers call these two before they print their own reports. */
void __asan_on_error(void) {
    struct backtrace backtrace = monitor_unwind();
    begin_crash(__builtin_frame_address(0), &backtrace);
    const char *kind = __asan_get_report_description();
    const struct meaning *meaning = meaning_of(kind);
    monitor_print("It crashed: %s (%s).\n%s\n", meaning->summary, kind, meaning->advice);
    monitor_print_address(__asan_get_report_address());
    finish(&backtrace);
}

void __ubsan_on_report(void) {
    struct backtrace backtrace = monitor_unwind();
    begin_crash(__builtin_frame_address(0), &backtrace);
    const char *kind, *message, *file;
    unsigned line, column;
    char *address;
    __ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
    const struct meaning *meaning = meaning_of(kind);
    monitor_print("It crashed: %s.\n%s.\n%s\n", meaning->summary, message, meaning->advice);
    finish(&backtrace);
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

static void on_signal(int number, siginfo_t *info, void *context) {
    const mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;
#ifdef __aarch64__
    char *stack_pointer = (char *)registers->sp, *pc = (char *)registers->pc;
    void *frame = (void *)registers->regs[29];
    char *return_address = (char *)registers->regs[30];
#else
    char *stack_pointer = (char *)registers->gregs[REG_RSP], *pc = (char *)registers->gregs[REG_RIP];
    void *frame = (void *)registers->gregs[REG_RBP];
    char *return_address = NULL;
    monitor_peek(&return_address, stack_pointer, sizeof return_address);
#endif
    struct backtrace backtrace = monitor_unwind();
    if (number == SIGQUIT)
        monitor_fail_hang(&backtrace);
    if (number != SIGSEGV || info->si_addr != pc) {
        enum { RED_ZONE = 256 }; /* a push faults before the stack pointer has moved */
        begin_crash(stack_pointer - RED_ZONE, &backtrace);
        monitor_print("It crashed: %s.\n%s\n", sigdescr_np(number), advice_for(number));
        finish(&backtrace);
    }
    /* There is no code there to unwind from, but the call has left its return address. */
    backtrace = monitor_walk(frame, monitor_running->stack);
    memmove(backtrace.addresses + 1, backtrace.addresses, (MAX_FRAMES - 1) * sizeof(char *));
    backtrace.addresses[0] = return_address - 1;
    backtrace.count += backtrace.count < MAX_FRAMES;
    monitor_begin();
    monitor_print("It crashed: it jumped to %p, where there is no code.\n%s\n", (void *)pc,
                  monitor_switching ? advice_for(number)
                                    : "A callback was never set, or has been cleared.");
    finish(&backtrace);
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

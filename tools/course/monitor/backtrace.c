/* Backtraces: taking them, and printing the frames that have a line in a file of the program. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

#include "internal.h"
#include "sanitizer.h"

extern char __executable_start[], etext[];

/* On x86-64 and arm64 alike, a frame pointer points to this. */
struct frame {
    struct frame *caller;
    char *return_address;
};

struct backtrace monitor_walk(void *first, struct range stack) {
    struct backtrace backtrace = {0};
    struct frame *frame = first;
    while (backtrace.count < MAX_FRAMES && (char *)frame >= stack.start &&
           (char *)frame <= stack.end - sizeof *frame && frame->return_address) {
        backtrace.addresses[backtrace.count++] = frame->return_address - 1;
        stack.start = (char *)(frame + 1);
        frame = frame->caller;
    }
    return backtrace;
}

struct backtrace monitor_backtrace(void) {
    return monitor_walk(__builtin_frame_address(0), monitor_running->stack);
}

static bool is_in_program(const char *address) {
    return address >= __executable_start && address < etext;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *arg) {
    struct backtrace *backtrace = arg;
    int interrupted;
    char *address = (char *)_Unwind_GetIPInfo(context, &interrupted);
    if (is_in_program(address))
        backtrace->addresses[backtrace->count++] = address - !interrupted;
    return backtrace->count < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static sigjmp_buf unwinding;

static void give_up(int number) {
    siglongjmp(unwinding, number);
}

/* libc keeps no frame pointers, so this reads the unwind tables. On a damaged stack that may itself
 * crash, and then the frames so far are all that there is. */
struct backtrace monitor_unwind(void) {
    static struct backtrace backtrace;
    struct sigaction previous;
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = give_up, .sa_flags = SA_ONSTACK},
              &previous);
    backtrace.count = 0;
    if (!sigsetjmp(unwinding, true))
        _Unwind_Backtrace(add_frame, &backtrace);
    sigaction(SIGSEGV, &previous, NULL);
    return backtrace;
}

static char *relative(char *path) {
    static char directory[4096];
    for (char *dot; (dot = strstr(path, "/./"));)
        memmove(dot, dot + 2, strlen(dot + 2) + 1);
    size_t length = getcwd(directory, sizeof directory) ? strlen(directory) : 0;
    if (strncmp(path, directory, length) == 0 && path[length] == '/')
        path += length + 1;
    return strncmp(path, "./", 2) == 0 ? path + 2 : path;
}

static bool symbolize(const void *address, char *text, size_t size, struct location *location) {
    /* It takes a return address, and steps back into the call by itself. */
#ifdef __aarch64__
    char *after = (char *)((uintptr_t)address & ~(uintptr_t)3) + 4;
#else
    char *after = (char *)address + 1;
#endif
    __sanitizer_symbolize_pc(after, "%l %f %s", text, size);
    location->line = strtol(text, &text, 10);
    text += *text == ' ';
    location->function = strsep(&text, " ");
    location->file = text;
    return location->line > 0 && text;
}

static bool is_plumbing(const char *path) {
    static const char *const folders[] = {"tools/course/monitor/", "tools/course/harness/",
                                          "internal/monitor/", "/scenarios/"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (strstr(path, folders[i]))
            return true;
    return false;
}

bool monitor_locate(const void *address, struct location *location) {
    static char text[4096];
    if (!is_in_program(address) || !symbolize(address, text, sizeof text, location) ||
        is_plumbing(location->file))
        return false;
    location->file = relative(location->file);
    return true;
}

static void print_frames(const struct backtrace *backtrace, int limit) {
    for (int i = 0, repeats; i < backtrace->count && limit > 0; i += repeats) {
        const char *address = backtrace->addresses[i];
        for (repeats = 1; i + repeats < backtrace->count; repeats++)
            if (backtrace->addresses[i + repeats] != address)
                break;
        struct location at;
        if (!monitor_locate(address, &at))
            continue;
        monitor_print("    %s at %s:%ld%s\n", at.function, at.file, at.line,
                      repeats > 1 ? ", calling itself" : "");
        limit--;
    }
}

void monitor_print_backtrace(const struct backtrace *backtrace) {
    print_frames(backtrace, MAX_FRAMES);
}

void monitor_print_history(const struct backtrace *backtrace) {
    print_frames(backtrace, 4);
}

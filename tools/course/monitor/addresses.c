/* Says whose an address is: a block from malloc, a global, or a local variable. AddressSanitizer
 * can name a local only on the running stack, and the one that matters is often another task's. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"
#include "sanitizer.h"

extern char __data_start[], _end[];

/* What gcc and clang put at the low end of an instrumented frame. The description is a count, and
 * then for each variable "OFFSET SIZE LENGTH NAME:LINE", where LENGTH is that of NAME:LINE. */
struct frame_header {
    uintptr_t magic;
    const char *description, *function;
};
enum { LIVE_FRAME = 0x41B58AB3, DEAD_FRAME = 0x45E0360E, FRAME_ALIGNMENT = 32 };
enum { LARGEST_FRAME = 64 * 1024 };

/* Names the variable that is nearest to `offset`. */
static void print_variable(const struct frame_header *header, long offset) {
    const char *nearest = "";
    long least = LARGEST_FRAME;
    char *text;
    for (long count = strtol(header->description, &text, 10); count > 0; count--) {
        long start = strtol(text, &text, 10), end = start + strtol(text, &text, 10);
        long length = strtol(text, &text, 10);
        long distance = offset < start ? start - offset : offset >= end ? offset - end + 1 : 0;
        if (distance < least)
            least = distance, nearest = text + 1;
        text += 1 + length;
    }
    struct location at;
    if (!monitor_locate(header->function, &at))
        return;
    int length = strcspn(nearest, ": ");
    monitor_print("\nThe address is %s `%.*s`, a local variable of\n    %s at %s:%ld\n",
                  least ? "next to" : "in", length, nearest, at.function, at.file,
                  nearest[length] == ':' ? strtol(nearest + length + 1, NULL, 10) : at.line);
}

static void print_local(const char *address) {
    static struct frame_header header;
    const char *frame = address - (uintptr_t)address % FRAME_ALIGNMENT;
    for (; address - frame < LARGEST_FRAME && monitor_peek(&header, frame, sizeof header);
         frame -= FRAME_ALIGNMENT) {
        if (header.magic == LIVE_FRAME || header.magic == DEAD_FRAME) {
            print_variable(&header, address - frame);
            return;
        }
    }
}

typedef size_t history_fn(void *address, void **trace, size_t size, int *thread);

static bool print_event(const void *address, history_fn *get, const char *event) {
    static struct backtrace backtrace;
    backtrace.count = get((void *)address, (void **)backtrace.addresses, MAX_FRAMES, &(int){0});
    if (backtrace.count) {
        monitor_print("\nThe memory was %s at:\n", event);
        monitor_print_history(&backtrace);
    }
    return backtrace.count;
}

static bool is_on_a_stack(const char *address) {
    const struct task *task = &monitor_main;
    while (address < task->stack.start || address >= task->stack.end)
        if ((task = task->next) == &monitor_main)
            return false;
    return true;
}

void monitor_print_address(const void *address) {
    static char name[256];
    if ((const char *)address >= __data_start && (const char *)address < _end) {
        __sanitizer_symbolize_global((void *)address, "%g", name, sizeof name);
        if (*name && *name != '<')
            monitor_print("\nThe address is in the global `%s`.\n", name);
    } else if (!is_on_a_stack(address) &&
               print_event(address, __asan_get_alloc_stack, "allocated")) {
        print_event(address, __asan_get_free_stack, "freed");
    } else {
        print_local(address);
    }
}

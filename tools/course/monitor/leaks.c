/* What is checked when the program exits. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "internal.h"
#include "sanitizer.h"

/* A loop may last until the exit, as may any global, and with it an epoll and a timer or two. */
enum { LOOP_DESCRIPTORS = 4 };

/* LeakSanitizer stops the program with ptrace, which it cannot do under gdb. */
static bool is_traced(void) {
    bool traced = false;
    FILE *status = fopen("/proc/self/status", "re");
    for (char line[256]; status && fgets(line, sizeof line, status);)
        if (strncmp(line, "TracerPid:", 10) == 0)
            traced = strtol(line + 10, NULL, 10);
    if (status)
        fclose(status);
    return traced;
}

/* LeakSanitizer's report has the direct leaks first, and by our options each frame as an address.
 */
static void print_first_leak(FILE *report) {
    struct backtrace backtrace = {0};
    char line[256];
    while (fgets(line, sizeof line, report) && !strstr(line, "irect leak of "))
        continue;
    monitor_print("\n%s", line);
    while (backtrace.count < MAX_FRAMES && fgets(line, sizeof line, report) && *line != '\n')
        backtrace.addresses[backtrace.count++] = (char *)strtoul(line, NULL, 16);
    monitor_print_backtrace(&backtrace);
}

static int report_fd;

/* LeakSanitizer could not work, and has said why. */
static void pass_report_on(void) {
    static char text[4096];
    ssize_t size = pread(report_fd, text, sizeof text, 0);
    monitor_print("%.*s", size > 0 ? (int)size : 0, text);
}

static void check_heap(void) {
    report_fd = is_traced() ? -1 : memfd_create("leaks", MFD_CLOEXEC);
    if (report_fd < 0)
        return;
    __sanitizer_set_report_fd((void *)(intptr_t)report_fd);
    __sanitizer_set_death_callback(pass_report_on);
    bool leaks = __lsan_do_recoverable_leak_check();
    __sanitizer_set_death_callback(NULL);
    __sanitizer_set_report_fd((void *)STDERR_FILENO);
    if (leaks) {
        monitor_begin();
        monitor_print("It leaks memory: a block from malloc was never freed.\n"
                      "Free it on every path, the failing ones too.\n");
        lseek(report_fd, 0, SEEK_SET);
        print_first_leak(fdopen(report_fd, "r"));
        monitor_end();
    }
    close(report_fd);
}

static void check_leaks(int spared_descriptors) {
    monitor_check_descriptors(spared_descriptors);
    check_heap();
    monitor_check_mappings();
}

void monitor_check_leaks(void) {
    check_leaks(0);
}

__attribute__((destructor)) static void check_at_exit(void) {
    monitor_pulse->ending = true;
    if (monitor_running != &monitor_main || gettid() != getpid())
        return; /* it has given up halfway, and could not have cleaned up */
    for (struct task *task = monitor_main.next; task != &monitor_main; task = task->next)
        if (*task->waiting_for)
            monitor_fail("It exited while tasks were still parked.\n"
                         "Nothing woke them, or nothing waited for them to end.");
    monitor_forget_tasks(); /* or our own pointers would keep their stacks from being leaks */
    check_leaks(LOOP_DESCRIPTORS);
}

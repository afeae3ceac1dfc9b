#include "check.h"

#include <dirent.h>
#include <stdarg.h>
#include <time.h>

const char *result_name(long result) {
    static char text[32];
    const char *name = result < -1 ? strerrorname_np(-result) : NULL;
    if (name)
        snprintf(text, sizeof text, "-%s", name);
    else
        snprintf(text, sizeof text, "%ld", result);
    return text;
}

void expect_result(const char *call, long result, long expected, const char *why) {
    if (result == expected)
        return;
    char wanted[32];
    snprintf(wanted, sizeof wanted, "%s", result_name(expected));
    check_fail("%s\nexpected %s, but got %s.\n%s", call, wanted, result_name(result), why);
}

static char notes[1024];

void note(const char *format, ...) {
    size_t length = strlen(notes);
    if (length > sizeof notes - 2)
        return;
    if (length)
        notes[length++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notes + length, sizeof notes - length, format, arguments);
    va_end(arguments);
}

void expect_notes(const char *expected, const char *why) {
    if (strcmp(notes, expected) != 0)
        check_fail("expected these, in order: [%s]\nbut got: [%s]\n%s", expected, notes, why);
    notes[0] = '\0';
}

struct pair connect_pair(void) {
    int fds[2];
    OK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, fds));
    for (int i = 0; i < 2; i++)
        setsockopt(fds[i], SOL_SOCKET, SO_SNDBUF, &(int){8192}, sizeof(int));
    return (struct pair){fds[0], fds[1]};
}

static double seconds_of(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

double real_seconds(void) {
    return seconds_of(CLOCK_MONOTONIC);
}

long open_descriptors(void) {
    long count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

long status_field(const char *name) {
    long value = -1;
    FILE *file = fopen("/proc/self/status", "r");
    for (char line[256]; file && fgets(line, sizeof line, file);)
        if (strncmp(line, name, strlen(name)) == 0)
            value = strtol(line + strlen(name) + 1, NULL, 10);
    if (file)
        fclose(file);
    return value;
}

static double cpu_before, time_before;
static long sleeps_before;

void begin_sleep(void) {
    sleeps_before = status_field("voluntary_ctxt_switches");
    cpu_before = seconds_of(CLOCK_PROCESS_CPUTIME_ID);
    time_before = real_seconds();
}

/* A busy loop on a busy machine may get little CPU, but then it has not slept even once. */
void expect_slept(const char *why) {
    double cpu = seconds_of(CLOCK_PROCESS_CPUTIME_ID) - cpu_before;
    double time = real_seconds() - time_before;
    long sleeps = status_field("voluntary_ctxt_switches") - sleeps_before;
    if (cpu > 0.1 || (sleeps == 0 && cpu > 0.02) || sleeps > 15)
        check_fail(
            "expected it to sleep, but in %.2f s it used %.2f s of CPU and woke %ld times.\n%s",
            time, cpu, sleeps, why);
}

#include "fixtures.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "harness.h"

enum { WAIT_LIMIT_SECONDS = 30 };

static struct cleanup {
    void (*clean_up)(void *);
    void *argument;
    pid_t owner; /* a forked child must not clean up for its parent */
    struct cleanup *next;
} * cleanups;

/* Each test is a process of its own, so the end of the one is the end of the other. */
__attribute__((destructor)) static void run_cleanups(void) {
    while (cleanups && cleanups->owner == getpid()) {
        struct cleanup *cleanup = cleanups;
        cleanups = cleanup->next;
        cleanup->clean_up(cleanup->argument);
        free(cleanup);
    }
}

void at_test_end(void (*clean_up)(void *), void *argument) {
    struct cleanup *cleanup = malloc(sizeof *cleanup);
    if (!cleanup)
        abort();
    *cleanup = (struct cleanup){clean_up, argument, getpid(), cleanups};
    cleanups = cleanup;
}

void *test_alloc(size_t size) {
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    at_test_end(free, memory);
    return memory;
}

char *textf(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    va_end(arguments);
    at_test_end(free, text);
    return text;
}

const char *shell_word(const char *text) {
    if (*text && !strpbrk(text, " \t\r\n!\"#$&'()*;<>?[\\]`{|}~"))
        return text;
    const char *quoted = "";
    for (const char *quote; (quote = strchr(text, '\'')); text = quote + 1)
        quoted = textf("%s%.*s'\\''", quoted, (int)(quote - text), text);
    return textf("'%s%s'", quoted, text);
}

size_t count_occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

double test_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void test_pause(double seconds) {
    long nanoseconds = (long)(seconds * 1e9);
    nanosleep(&(struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000}, NULL);
}

bool is_overdue(double waited, double limit) {
    return waited > limit && !getenv("MONITOR_STOP");
}

void keep_waiting(double start, const char *condition) {
    double waited = test_clock() - start;
    if (is_overdue(waited, WAIT_LIMIT_SECONDS))
        check_fail("timed out after %d s waiting for: %s", WAIT_LIMIT_SECONDS, condition);
    test_pause(waited < 0.1 ? 0.003 : 0.02);
}

/* SplitMix64. */
static uint64_t rng_next(struct rng *rng) {
    uint64_t bits = rng->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

size_t rng_below(struct rng *rng, size_t bound) {
    return rng_next(rng) % bound;
}

void rng_fill(struct rng *rng, void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)bytes)[i] = (unsigned char)rng_next(rng);
}

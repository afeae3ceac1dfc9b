#include "harness.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../monitor/monitor.h"

/* Only a program that holds the reader's runtime is linked with the monitor. */
#pragma weak monitor_fail
#pragma weak monitor_hint

enum { MAX_CHECKS = 512 };

static struct check {
    const char *file, *name, *cause;
    int line;
    void (*body)(void);
} checks[MAX_CHECKS];
static int check_count;
static bool unfinished;

void add_check(const char *file, int line, const char *name, const char *cause,
               void (*body)(void)) {
    REQUIRE(check_count < MAX_CHECKS, "raise MAX_CHECKS");
    checks[check_count++] = (struct check){file, name, cause, line, body};
}

void check_fail(const char *format, ...) {
    static char message[16384];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (monitor_fail)
        monitor_fail(message);
    puts(message);
    _exit(1); /* what a check leaks by leaving early is no fault */
}

void check_skip(const char *reason) {
    printf("\nSKIPPED %s\n", reason);
    unfinished = false;
    exit(0);
}

static int by_position(const void *left, const void *right) {
    const struct check *a = left, *b = right;
    int files = strcmp(a->file, b->file);
    return files ? files : a->line - b->line;
}

static int list(void) {
    for (int i = 0; i < check_count; i++)
        puts(checks[i].name);
    return 0;
}

/* A scheduler that finds a deadlock exits, and then it helps to see where each task is. */
static void fail_if_unfinished(void) {
    if (!unfinished || !monitor_fail)
        return;
    char message[1024];
    snprintf(message, sizeof message, "It exited before the check had finished.\n%s",
             monitor_hint ? monitor_hint : "");
    monitor_fail(message);
}

/* The last line is needed because the code under test could exit with 0 by itself. */
static int run_one(const char *name) {
    setvbuf(stdout, NULL, _IONBF, 0); /* a reader's printf is seen even if the check then hangs */
    for (const struct check *check = checks; check < checks + check_count; check++) {
        if (strcmp(check->name, name) == 0) {
            if (&monitor_hint)
                monitor_hint = check->cause;
            unfinished = true;
            atexit(fail_if_unfinished);
            check->body();
            unfinished = false;
            puts("\nFINISHED");
            return 0;
        }
    }
    fprintf(stderr, "There is no check called %s.\n", name);
    return 2;
}

/* For qemu-user and Valgrind, which are slow to start but can follow a fork. */
static int run_each(void) {
    enum { SECONDS_EACH = 100 };
    setvbuf(stdout, NULL, _IONBF, 0);
    int failed = 0;
    for (const struct check *check = checks; check < checks + check_count; check++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(SECONDS_EACH);
            check->body();
            exit(0);
        }
        int status;
        if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) {
            printf("The check that failed: %s\n", check->name);
            failed++;
        }
    }
    printf("%d passed, %d failed\n", check_count - failed, failed);
    return failed > 0 || check_count == 0;
}

int main(int argc, char **argv) {
    signal(SIGPIPE, SIG_DFL);
    qsort(checks, check_count, sizeof *checks, by_position); /* constructors run in any order */
    if (argc < 2)
        return run_each();
    return strcmp(argv[1], "--list") == 0 ? list() : run_one(argv[1]);
}

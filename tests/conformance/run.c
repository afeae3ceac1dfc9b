#include <stdlib.h>

#include "conformance.h"

enum { MAX_ARGUMENTS = 64, SHOWN_BYTES = 700 };

struct process *process;
static const char *command, *fence_log;

/* Returns `first` and then `rest`, which may be NULL, as one list. */
static const char **join(const char *const *first, const char *const *rest) {
    const char **all = test_alloc((MAX_ARGUMENTS + 1) * sizeof(char *));
    size_t count = 0;
    while (*first)
        all[count++] = *first++;
    while (rest && *rest && count < MAX_ARGUMENTS)
        all[count++] = *rest++;
    return all;
}

void start_with(struct launch launch) {
    static const char *folder;
    static int runs;
    if (!folder)
        folder = temp_folder();
    fence_log = textf("%s/fence%d", folder, runs++);
    const char *asan = getenv("ASAN_OPTIONS");
    launch.argv = join(ARGS(program.path), launch.argv);
    launch.env = join(ARGS(textf("LD_PRELOAD=%s/tests/fence.so", BUILD_DIR),
                           textf("FENCE_LOG=%s", fence_log),
                           textf("ASAN_OPTIONS=verify_asan_link_order=0:%s", asan ? asan : "")),
                      launch.env);
    command = program.path;
    for (const char *const *argument = launch.argv + 1; *argument; argument++)
        command =
            textf(strpbrk(*argument, " ?&") ? "%s '%.200s'" : "%s %.200s", command, *argument);
    if (launch.input)
        command = textf("%s\nstdin: %.200s", command, launch.input);
    process = process_start(launch);
}

void run_with(struct launch launch) {
    start_with(launch);
    process_wait(process);
}

void interrupt(void) {
    process_signal(process, SIGINT);
    process_wait(process);
    expect_status(130, "Ctrl-C was pressed");
}

const char *at(const char *path) {
    return textf("%s%s", server.url, path);
}

const char *repeated(const char *url, size_t count) {
    char *list = test_alloc((strlen(url) + 1) * count + 1), *end = list;
    while (count--)
        end = stpcpy(stpcpy(end, url), "\n");
    return list;
}

size_t fence_count(const char *event) {
    const char *log = file_read(fence_log, NULL);
    EXPECT(log, "the program to load tests/conformance/fence, so it must be linked dynamically");
    return count_occurrences(log, event);
}

_Noreturn void fail_case(const char *expectation) {
    char *message =
        textf("Expected %s.\n$ %s\nstdout: %.*s\nstderr: %.*s", expectation, command, SHOWN_BYTES,
              process->out ? process->out : "", 2 * SHOWN_BYTES, process->err ? process->err : "");
    /* Some cases are about bytes that would upset a terminal, and so would their failure. */
    for (char *byte = message; *byte; byte++)
        if (*byte != '\n' && (*byte < ' ' || *byte > '~'))
            *byte = '?';
    cr_assert_fail("%s", message);
    abort();
}

#include <stdlib.h>
#include <unistd.h>

#include "../monitor/monitor.h"
#include "conformance.h"

enum { MAX_ARGUMENTS = 64, SHOWN_WORD_BYTES = 200, SHOWN_LINES = 8 };
enum { SHOWN_OUTPUT_BYTES = 700, SHOWN_ERROR_BYTES = 8000 };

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

/* A word for the shell of `make shell`, whose server has another port than this case's. */
static const char *typed(const char *word) {
    const char *url = strstr(word, server.url), *rest = url ? url + strlen(server.url) : word;
    const char *tail = strlen(rest) > SHOWN_WORD_BYTES ? "..." : "";
    if (!url)
        return textf("%s%s", shell_word(textf("%.*s", SHOWN_WORD_BYTES, word)), tail);
    return textf("%s$PRACTICE_URL%s",
                 url == word ? "" : typed(textf("%.*s", (int)(url - word), word)),
                 *rest ? typed(rest) : "");
}

/* The start of a pipeline that writes `input`. */
static const char *typed_input(const char *input) {
    const char *line = textf("%.*s", (int)strcspn(input, "\n"), input), *words = "";
    size_t count = count_occurrences(input, "\n");
    if (count > 1 && strcmp(input, repeated(line, count)) == 0)
        return textf("yes %s | head -n %zu | ", typed(line), count);
    char *rest = textf("%s", input);
    for (size_t i = 0; i < SHOWN_LINES && rest && *rest; i++)
        words = textf("%s %s", words, typed(strsep(&rest, "\n")));
    return textf("printf '%%s\\n'%s%s | ", words, rest && *rest ? " ..." : "");
}

/* All that decides how a run goes: its limits, input, environment and arguments. */
static const char *typed_command(const struct launch *launch) {
    const char *text = launch->input ? typed_input(launch->input) : "";
    if (launch->env)
        text = textf("%senv ", text);
    for (const char *const *word = launch->env; word && *word; word++)
        text = textf("%s%s ", text, typed(*word));
    for (const char *const *word = launch->argv; *word; word++)
        text = textf("%s%s%s", text, typed(*word), word[1] ? " " : "");
    if (launch->hard_files)
        return textf("(ulimit -n %ld; %s)", launch->hard_files, text);
    if (launch->soft_files)
        return textf("(ulimit -Sn %ld; %s)", launch->soft_files, text);
    return text;
}

/* The monitor's report says more than whatever the case would expect next. */
static void pass_on_report(const struct process *ended) {
    if (ended->status != MONITOR_STATUS)
        return;
    printf("It ran: %s\n\n%s", command, ended->err);
    _exit(MONITOR_STATUS);
}

static void start_fenced(struct launch launch) {
    static const char *folder;
    static int runs;
    if (!folder)
        folder = temp_folder();
    fence_log = textf("%s/fence%d", folder, runs++);
    command = typed_command(&launch);
    const char *asan = getenv("ASAN_OPTIONS");
    launch.env =
        join(ARGS(textf("LD_PRELOAD=%s", getenv("CONFORM_FENCE")), textf("FENCE_LOG=%s", fence_log),
                  textf("ASAN_OPTIONS=verify_asan_link_order=0:%s", asan ? asan : "")),
             launch.env);
    launch.on_end = pass_on_report;
    process = process_start(launch);
}

void start_with(struct launch launch) {
    launch.argv = join(ARGS(program.path), launch.argv);
    start_fenced(launch);
}

void start_in_shell(const char *script, const char *const *arguments) {
    start_fenced((struct launch){.argv = join(ARGS("sh", "-c", script, program.path), arguments)});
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
    EXPECT(log, "the program to load our fence.so, so it must be linked dynamically");
    return count_occurrences(log, event);
}

_Noreturn void fail_case(const char *expectation) {
    char *message = textf("Expected %s.\nIt ran: %s\nstdout: %.*s\nstderr: %.*s", expectation,
                          command, SHOWN_OUTPUT_BYTES, process->out ? process->out : "",
                          SHOWN_ERROR_BYTES, process->err ? process->err : "");
    /* Some cases are about bytes that would upset a terminal, and so would their failure. */
    for (char *byte = message; *byte; byte++)
        if (*byte != '\n' && (*byte < ' ' || *byte > '~'))
            *byte = '?';
    check_fail("%s", message);
}

/* What Ctrl-C does to the shell that runs one of our programs. */
#include <criterion/criterion.h>
#include <glob.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "support.h"

TestSuite(interrupt, .timeout = 120);

static void for_each_fetcher(void (*check)(const char *program)) {
    glob_t found;
    cr_assert_eq(glob(BUILD_DIR "/0*/fetch*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (!strstr(found.gl_pathv[i], "uring")) /* which the kernel may forbid */
            check(found.gl_pathv[i]);
    globfree(&found);
    check(BUILD_DIR "/awfetch");
}

/* Runs a script with the program as $0 and a URL as $1, and presses Ctrl-C during its request. */
static struct process *interrupt(const char *script, const char *program, const char *path) {
    struct test_server server = practice_start(NULL);
    struct process *shell = process_start((struct launch){
        .argv = ARGS("bash", "-c", script, program, textf("%s%s", server.url, path))});
    while (practice_stats(server).requests == 0) {
        cr_assert(process_poll(shell), "%s: %s", program, shell->err);
        usleep(2000);
    }
    process_signal(shell, SIGINT);
    process_wait(shell);
    practice_stop(server);
    return shell;
}

static void stops_the_script(const char *program) {
    struct process *shell =
        interrupt("\"$0\" \"$1\"; echo went on", program, "/bytes/1?fault=hang");
    cr_assert_str_empty(shell->out, "%s: %s", program, shell->out);
    cr_assert(strstr(shell->err, "0 ok"), "%s gave no summary: %s", program, shell->err);
}

Test(interrupt, stops_the_script_too_after_the_summary) {
    for_each_fetcher(stops_the_script);
}

Test(interrupt, stops_a_script_that_runs_the_program_under_the_practice_server) {
    const char *script = BUILD_DIR "/practice-server -- \"$0\" \"$1\"; echo went on";
    cr_assert_str_empty(
        interrupt(script, BUILD_DIR "/01_blocking/fetch", "/bytes/1?fault=hang")->out);
}

static void goes_on(const char *program) {
    struct process *shell = interrupt("trap '' INT; \"$0\" \"$1\"", program, "/bytes/1?delay=150");
    cr_assert_eq(shell->status, 0, "%s: %s", program, shell->err);
}

Test(interrupt, stays_ignored_if_it_was) {
    for_each_fetcher(goes_on);
}

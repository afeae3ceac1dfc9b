/* The harness must never give a time to a contestant that did not do the job. Each test enters a
 * shell script as the reader's own fetcher: stage 03's, with something done to its work. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support.h"

TestSuite(harness, .timeout = 120);

#define FETCH BUILD_DIR "/03_select_loop/fetch_epoll \"$@\""

static const char *folder;

/* gnuplot is not needed to run the tests, so `true` stands in for it. */
static struct process *run_harness(const char *scenario, const char *script) {
    folder = folder ? folder : temp_folder();
    const char *program = textf("#!/bin/sh\n%s\n", script);
    const char *extra = file_write(folder, "mine", program, strlen(program));
    cr_assert_eq(chmod(extra, 0755), 0);
    cr_assert_eq(chmod(file_write(folder, "gnuplot", "#!/bin/sh\n", 10), 0755), 0);
    return process_run((struct launch){
        .argv = ARGS(textf("%s/harness", BUILD_DIR), "bench"),
        .env = ARGS(textf("BUILD=%s", BUILD_DIR), textf("OUT=%s", folder), textf("EXTRA=%s", extra),
                    textf("SCENARIOS=%s", scenario), textf("PATH=%s:%s", folder, getenv("PATH")),
                    "ONLY=extra", "QUICK=0", "PYTHON=false"),
        .seconds = 100});
}

static const char *output(const char *name) {
    const char *content = file_read(textf("%s/%s", folder, name), NULL);
    cr_assert_not_null(content, "no %s", name);
    return content;
}

static void expect_result(const char *scenario, const char *script, const char *part) {
    struct process *harness = run_harness(scenario, script);
    cr_assert_eq(harness->status, 0, "%s", harness->err);
    cr_assert(strstr(output("results.csv"), part), "no %s in\n%s", part, output("results.csv"));
}

Test(harness, an_honest_fetcher_gets_a_time_that_a_later_run_keeps) {
    expect_result("uneven", "exec " FETCH, "uneven,\"10 URLs\",extra,ok,");
    const char *row = strchr(output("results.csv"), '\n');
    expect_result("models", "exit 3", row);
}

Test(harness, a_missing_record_fails) {
    expect_result("uneven", FETCH " | sed 1d", "failed,0,\"9 of 10 records\",,");
}

Test(harness, a_repeated_record_fails) {
    expect_result("uneven", FETCH " | sed 1p", "failed,0,\"a stray or second record");
}

Test(harness, a_short_body_fails) {
    expect_result("uneven", FETCH " | sed 's/:1024,/:1023,/'", "1023 of 1024 bytes\",,");
}

Test(harness, a_summary_that_the_server_does_not_bear_out_fails) {
    expect_result("cost", "echo '10000 ok, 0 failed, 10240000 bytes' >&2",
                  "failed,0,\"the server answered 0 requests for 10000 URLs\",,");
}

Test(harness, a_summary_with_too_few_bytes_fails) {
    expect_result("cost", "echo '10000 ok, 0 failed, 5 bytes' >&2", "\"5 of 10240000 bytes\",,");
}

Test(harness, a_fetcher_that_hangs_is_stopped) {
    expect_result("uneven", "grep -q delay \"$2\" && sleep 100", "too slow,0,\"stopped after");
}

Test(harness, a_contestants_words_stay_text) {
    expect_result("uneven", "printf '<b>\\033[2J\"\\n' >&2; exit 2", "exit status 2: <b>'[2J'\"");
    cr_assert(strstr(output("index.html"), "&#60;b&#62;"));
}

Test(harness, a_target_without_its_runs_is_not_met) {
    struct process *harness = run_harness("uneven", "exit 2");
    cr_assert(strstr(harness->out, "not measured"));
    cr_assert_not(strstr(harness->out, " met\n"));
}

Test(harness, an_unknown_scenario_is_refused_with_the_known_ones) {
    struct process *harness = run_harness("tne", "exit 2");
    cr_assert_eq(harness->status, 2);
    cr_assert(strstr(harness->err, "no scenario is called tne; there are: ten "));
}

Test(harness, peak_memory_is_not_inherited_from_the_caller) {
    enum { BALLAST = 100 << 20 };
    memset(test_alloc(BALLAST), 1, BALLAST);
    folder = temp_folder();
    const char *measure = textf("%s/measure", BUILD_DIR), *file = textf("%s/usage", folder);
    process_run((struct launch){.argv = ARGS(measure, file, "20", "one", "true")});
    long bytes = atol(strrchr(output("usage"), ' '));
    cr_assert(bytes > 0 && bytes < BALLAST / 2, "%ld bytes", bytes);
}

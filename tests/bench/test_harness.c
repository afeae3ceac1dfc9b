/* The harness must never give a time to a contestant that did not do the job. Each test enters a
 * shell script as the reader's own fetcher: stage 03's, with something done to its work. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support.h"

TestSuite(harness, .timeout = 120);

#define FETCH BUILD_DIR "/03_select_loop/fetch_epoll \"$@\""

static const char *folder, *only = "extra";

static const char *write_script(const char *name, const char *script) {
    folder = folder ? folder : temp_folder();
    const char *program = textf("#!/bin/sh\n%s\n", script);
    const char *path = file_write(folder, name, program, strlen(program));
    cr_assert_eq(chmod(path, 0755), 0);
    return path;
}

/* gnuplot is not needed to run the tests, so an empty script stands in for it. `change` is one more
 * setting, or NULL. */
static struct process *run_suite(const char *suite, const char *scenario, const char *change,
                                 long hard_files) {
    write_script("gnuplot", "");
    return process_run((struct launch){
        .argv = ARGS(textf("%s/harness", BUILD_DIR), suite),
        .env = ARGS(textf("BUILD=%s", BUILD_DIR), textf("OUT=%s", folder), textf("WORK=%s", folder),
                    textf("SCENARIOS=%s", scenario), textf("PATH=%s:%s", folder, getenv("PATH")),
                    textf("ONLY=%s", only), "QUICK=1", "PYTHON=false", "EXTRA", change),
        .soft_files = hard_files,
        .hard_files = hard_files,
        .seconds = 100});
}

static struct process *run_harness(const char *scenario, const char *script) {
    return run_suite("bench", scenario, textf("EXTRA=%s", write_script("mine", script)), 0);
}

static const char *output(const char *name) {
    const char *content = file_read(textf("%s/%s", folder, name), NULL);
    cr_assert_not_null(content, "no %s", name);
    return content;
}

static void expect_row(const char *part) {
    cr_assert(strstr(output("results.csv"), part), "no %s in\n%s", part, output("results.csv"));
}

static void expect_result(const char *scenario, const char *script, const char *part) {
    struct process *harness = run_harness(scenario, script);
    cr_assert_eq(harness->status, 0, "%s", harness->err);
    expect_row(part);
}

/* The median time in the row that starts so. */
static double time_in(const char *start) {
    double ms = 0;
    expect_row(start);
    sscanf(strstr(output("results.csv"), start) + strlen(start), "\"-\",%*d,%*d,%*d,%lf", &ms);
    return ms;
}

/* A project whose make copies `script` to fetch. */
static void write_project(const char *script) {
    static const char makefile[] = "fetch: script\n\tcp script fetch\n";
    write_script("project/script", script);
    file_write(folder, "project/Makefile", makefile, strlen(makefile));
}

Test(harness, an_honest_fetcher_gets_a_time_that_a_later_run_keeps) {
    expect_result("uneven", "exec " FETCH, "uneven,\"10 URLs\",extra,ok,");
    const char *row = strchr(output("results.csv"), '\n');
    expect_result("models", "exit 3", row);
}

Test(harness, a_slow_start_is_part_of_the_time) {
    run_harness("one", "sleep 0.3; exec " FETCH);
    cr_assert_geq(time_in("one,\"1 URL\",extra,ok,"), 300);
}

Test(harness, more_at_once_than_there_are_descriptors_gets_no_time) {
    NEED_DESCRIPTORS(512);
    run_suite("bench", "scale", "ONLY=03-epoll", 512);
    expect_row("scale,\"10\",03-epoll,ok,");
    expect_row("03-epoll,skipped,\"cannot run 1,000 at once: ulimit -Hn is 512\",0,0,0,,,");
}

Test(harness, only_a_failure_of_ours_or_a_peers_fails_the_benchmark) {
    const char *python = write_script("python", "[ \"$1\" = -V ] && echo Python");
    only = "py-asyncio";
    struct process *harness = run_suite("bench", "one", textf("PYTHON=%s", python), 0);
    cr_assert_eq(harness->status, 1);
    cr_assert(strstr(harness->err, "py-asyncio failed in one, 1 URL: exit status 1"), "%s",
              harness->err);
}

Test(harness, the_readers_project_is_built_and_sits_out_what_it_cannot_do) {
    NEED_DESCRIPTORS(1024);
    write_project("exec " BUILD_DIR "/01_blocking/fetch \"$@\"");
    cr_assert_eq(run_suite("bench-yours", "ten,many,cost", "ONLY=01", 0)->status, 0);
    cr_assert_geq(time_in("ten,\"10 URLs\",yours,ok,"), 1800);
    expect_row("ten,\"10 URLs\",01,");
    expect_row("yours,too slow,\"would take about 90 s\"");
    expect_row("yours,skipped,\"one URL at a time\"");
}

Test(harness, a_project_that_does_not_build_is_not_timed) {
    write_project("exec " FETCH);
    write_script("project/fetch", "exec " FETCH);
    file_write(folder, "project/Makefile", "all:\n\tfalse\n", 12);
    run_suite("bench-yours", "ten", NULL, 0);
    expect_row("yours,skipped,\"make -C ");
}

Test(harness, an_unfinished_fetcher_shows_its_own_error_and_none_about_the_limit) {
    expect_result("uneven", "case $* in *' -c '*) exit 2;; esac; echo to do >&2; exit 3",
                  "extra,failed,\"exit status 3: to do\"");
}

Test(harness, a_fetcher_that_ignores_its_limit_sits_out) {
    expect_result("cost", "exec " BUILD_DIR "/03_select_loop/fetch_epoll -i \"$2\" --quiet",
                  "extra,skipped,\"does not obey -c\"");
}

/* The stand-in for curl fetches those `lines` of the list. */
static void run_stuck(const char *lines) {
    const char *curl = write_script(
        "curl", textf("[ \"$1\" = -V ] && echo curl && exit\n"
                      "sed -n '%ss/^url = //p' \"$LIST\" | %s/06_semaphore/fetch -c 6 --quiet -i -",
                      lines, BUILD_DIR));
    only = "curl";
    run_suite("bench-full", "stuck", textf("CURL=%s", curl), 0);
}

Test(harness, a_list_with_bad_urls_is_timed_only_if_every_healthy_one_is_done) {
    run_stuck("1,1000");
    cr_assert_geq(time_in("stuck,\"the first ten\",curl,ok,"), 990 * 5 / 6.0);
    run_stuck("1,999");
    expect_row("curl,failed,\"the server answered 989 requests for 990 URLs\"");
}

/* Adds results for the messy list to the stored ones, and returns the page from its target on. */
static const char *messy_verdict(const char *go) {
    const char *csv = textf("%s"
                            "messy,\"50,000\",awfetch,ok,\"-\",1,50000,0,5000\n"
                            "messy,\"50,000\",aiohttp,too slow,\"-\",1,50000,0,\n"
                            "messy,\"50,000\",curl,too slow,\"-\",1,50000,0,\n"
                            "messy,\"50,000\",go,%s\n",
                            output("results.csv"), go);
    file_write(folder, "results.csv", csv, strlen(csv));
    run_stuck("1");
    return strstr(output("index.html"), "times sooner");
}

Test(harness, a_target_is_set_against_the_best_peer) {
    run_stuck("1");
    cr_assert(strstr(messy_verdict("too slow,\"-\",1,50000,0,"), ">over 6x<td>met\n"));
    cr_assert(strstr(messy_verdict("ok,\"-\",1,50000,0,7500"), ">1.50x<td>MISSED\n"));
    cr_assert(strstr(messy_verdict("absent,\"-\",0,0,0,"), "not measured (go: absent)"));
}

Test(harness, a_missing_record_fails) {
    expect_result("uneven", FETCH " | sed 1d", "failed,\"9 of 10 records\",");
}

Test(harness, a_repeated_record_fails) {
    expect_result("uneven", FETCH " | sed 1p", "failed,\"a stray or duplicate record");
}

Test(harness, a_short_body_fails) {
    expect_result("uneven", FETCH " | sed 's/:1024,/:1023,/'", "1023 of 1024 bytes\",");
}

Test(harness, a_summary_that_the_server_does_not_bear_out_fails) {
    expect_result("cost", "echo '7500 ok, 0 failed, 7680000 bytes' >&2",
                  "failed,\"the server answered 0 requests for 7500 URLs\",");
}

Test(harness, a_summary_with_too_few_bytes_fails) {
    expect_result("cost", "echo '7500 ok, 0 failed, 5 bytes' >&2", "\"5 of 7680000 bytes\",");
}

Test(harness, a_fetcher_that_hangs_is_stopped) {
    expect_result("uneven", "grep -q n=9 \"$2\" && sleep 100", "too slow,\"stopped after");
}

Test(harness, a_contestants_words_stay_text) {
    expect_result("uneven", "printf '<b>\\033[2J\"\\n' >&2; exit 2", "exit status 2: <b>'[2J'\"");
    cr_assert(strstr(output("index.html"), "&#60;b&#62;"));
}

Test(harness, the_page_opens_with_what_was_measured_and_claims_no_more) {
    only = "01,py-blocking";
    run_suite("bench", "ten", "PYTHON=python3", 0);
    const char *page = output("index.html"), *figure = strstr(page, "summary.svg");
    const char *finding = strstr(page, "<li>One after another, ten URLs of 180 ms took ");
    cr_assert(finding && finding < figure && figure < strstr(page, "<h2>"), "%s", page);
    cr_assert(strstr(output("work/summary.tsv"), "Python, blocking"));
    cr_assert(!strstr(page, "in stage 05") && !strstr(page, "median") && strstr(page, "one round"));
}

Test(harness, a_target_without_its_runs_is_not_met) {
    struct process *harness = run_harness("ten", "exit 2");
    cr_assert(strstr(harness->out, "not measured"));
    cr_assert_not(strstr(harness->out, " met\n"));
}

Test(harness, an_unknown_scenario_is_refused_with_the_known_ones) {
    struct process *harness = run_harness("tne", "exit 2");
    cr_assert_eq(harness->status, 2);
    cr_assert(strstr(harness->err, "no scenario is called tne; there are: one ten "));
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

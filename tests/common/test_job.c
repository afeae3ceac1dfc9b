/* Jobs fed by hand, and what only a whole program shows. */
#include <criterion/criterion.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "batch.h"
#include "support.h"

#define HEAD "HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n"

static struct batch batch;
static const char *folder;

TestSuite(job, .timeout = 60);

static struct job *start_job(unsigned traits) {
    folder = textf("%s/new/out", temp_folder());
    static char *argv[] = {"fetch", "--quiet", "--output", NULL, "localhost:81/a b", NULL};
    argv[3] = (char *)folder;
    optind = 0;
    cr_assert(freopen("/dev/null", "w", stderr));
    batch_open(&batch, 5, argv, traits);
    cr_assert_eq(job_start(batch.jobs), 0);
    return batch.jobs;
}

static void feed(struct job *job, const char *text) {
    cr_assert_eq(job_feed(job, text, strlen(text)), 0);
}

static const char *saved_body(void) {
    return file_read(textf("%s/0", folder), NULL);
}

Test(job, asks_for_a_close_unless_it_keeps_connections) {
    const char *request = "GET /a%20b HTTP/1.1\r\nHost: localhost:81\r\nUser-Agent: " USER_AGENT
                          "\r\nAccept: */*\r\n";
    cr_assert_str_eq(start_job(USES_SOCKETS)->request,
                     textf("%sConnection: close\r\n\r\n", request));
    batch_close(&batch, -EINTR);
    cr_assert_str_eq(start_job(KEEPS_ALIVE)->request, textf("%s\r\n", request));
    batch_close(&batch, -EINTR);
}

Test(job, a_body_appears_only_when_it_is_whole) {
    struct job *job = start_job(USES_SOCKETS);
    feed(job, HEAD "bo");
    cr_assert(!job_complete(job) && !saved_body());
    feed(job, "dy");
    job_done(job, 0);
    cr_assert_str_eq(saved_body(), "body");
    cr_assert_eq(folder_count(folder), 1);
    cr_assert_eq(batch_close(&batch, 0), 0);
}

Test(job, an_interrupted_body_leaves_nothing_behind) {
    feed(start_job(USES_SOCKETS), HEAD "bo");
    cr_assert_eq(folder_count(folder), 1);
    cr_assert_eq(batch_close(&batch, -EINTR), EXIT_INTERRUPTED);
    cr_assert_eq(folder_count(folder), 0);
}

Test(job, a_job_that_the_loop_left_behind_is_a_failure) {
    job_done(start_job(USES_SOCKETS), -ECANCELED);
    cr_assert_eq(batch_close(&batch, -ENOMEM), EXIT_SOME_FAILED);
}

Test(job, a_restart_forgets_the_failed_attempt) {
    struct job *job = start_job(KEEPS_ALIVE);
    feed(job, HEAD "xx");
    cr_assert_eq(job_feed(job, NULL, 0), -EPROTO);
    job_restart(job);
    cr_assert_not(job_answered(job));
    feed(job, HEAD "body");
    cr_assert(job_keeps_alive(job) && job->bytes == 4);
    job_done(job, 0);
    cr_assert_str_eq(saved_body(), "body");
    cr_assert_eq(batch_close(&batch, 0), 0);
}

Test(job, a_body_is_saved_when_no_descriptor_is_left) {
    struct job *job = start_job(USES_SOCKETS);
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    int first_free = dup(STDOUT_FILENO);
    close(first_free);
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){first_free, before.rlim_max}), 0);
    cr_assert_eq(dup(STDOUT_FILENO), -1);
    feed(job, HEAD "bo");
    feed(job, "dy");
    job_done(job, 0);
    setrlimit(RLIMIT_NOFILE, &before);
    cr_assert_str_eq(saved_body(), "body");
    batch_close(&batch, 0);
}

static const char *const fetch = BUILD_DIR "/01_blocking/fetch";

Test(job, results_that_cannot_be_printed_stop_the_batch) {
    struct process *run = process_run((struct launch){
        .argv = ARGS("sh", "-c", "exec \"$0\" ftp://a ftp://b ftp://c >/dev/full", fetch)});
    cr_assert_eq(run->status, EXIT_SOME_FAILED);
    cr_assert(strstr(run->err, "cannot write the results") && strstr(run->err, "2 unfinished"));
}

Test(job, the_trace_never_replaces_the_list) {
    const char *list = file_write(temp_folder(), "list", "ftp://a\n", 8);
    struct process *run =
        process_run((struct launch){.argv = ARGS(fetch, "-i", list, "--trace", list)});
    cr_assert_eq(run->status, EXIT_USAGE);
    cr_assert_str_eq(file_read(list, NULL), "ftp://a\n");
}

Test(job, libcurl_programs_fail_a_reply_that_is_cut_among_its_headers) {
    struct script cut = {.reply = "HTTP/1.1 200 OK\r\nServer: x\r\n"};
    struct process *run = process_run(
        (struct launch){.argv = ARGS(textf("%s_curl", fetch), script_start(&cut, 1).url)});
    cr_assert_eq(run->status, EXIT_SOME_FAILED, "%s", run->out);
}

Test(job, no_program_prints_a_password) {
    struct test_server server = practice_start(NULL);
    const char *login = textf("http://ann:madeup@127.0.0.1:%d/status/404", server.port);
    const char *detour = textf("%s/redirect?to=http://ann:%%6Dadeup@127.0.0.1:%d/status/404",
                               server.url, server.port);
    for (const char *const *name =
             ARGS("01_blocking/fetch", "01_blocking/fetch_curl", "06_semaphore/fetch_curl");
         *name; name++) {
        for (const char *const *form = ARGS("--json", "--timeout=9"); *form; form++) {
            struct process *run =
                process_run((struct launch){.argv = ARGS(textf(BUILD_DIR "/%s", *name), *form,
                                                         login, detour, "http://ann:madeup@a:x/")});
            cr_assert_eq(count_occurrences(run->out, "\n"), 3);
            cr_assert(!strstr(run->out, "madeup") && !strstr(run->err, "madeup"), "%s", run->out);
        }
    }
}

Test(job, one_libcurl_handle_survives_any_number_of_stale_connections) {
    const char *url = textf("%s/bytes/1?fault=stale\n", practice_start(NULL).url), *list = "";
    for (int i = 0; i < 20; i++)
        list = textf("%s%s", list, url);
    struct process *run = process_run(
        (struct launch){.argv = ARGS(textf("%s_curl", fetch), "-i", "-"), .input = list});
    cr_assert_eq(run->status, 0, "%s", run->out);
}

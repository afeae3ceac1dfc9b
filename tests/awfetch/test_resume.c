/* Nothing is lost: sudden ends, and going on after them. */
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runs.h"
#include "temp_file.h"

static struct test_server server;
static const char *folder, *results, *bodies;

static void set_up(void) {
    server = practice_start(NULL);
    folder = temp_folder();
    results = textf("%s/results.jsonl", folder);
    bodies = textf("%s/bodies", folder);
}

TestSuite(resume, .init = set_up, .timeout = 90);

#define SAVING "-i", "-", "--results", results, "--output", bodies

static const char *written(void) {
    const char *text = file_read(results, NULL);
    return text ? text : "";
}

static const char *quick_list(size_t count) {
    return numbered(textf("%s/bytes/5000?n=", server.url), count);
}

/* Each line parses, and each good record's file is whole. Returns how many are good. */
static size_t check_true_records(void) {
    json_t *records = json_lines(written());
    size_t good = 0, size;
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        if (!is_ok(record))
            continue;
        const char *body = file_read(textf("%s/%s", bodies, text_of(record, "file")), &size);
        cr_assert(body && size == (size_t)number_of(record, "bytes") && is_pattern(body, size));
        good++;
    }
    return good;
}

/* Ends a run while one body is arriving, and resumes it. */
static struct process *end_and_resume(int signal) {
    const char *list = textf("%s%s/bytes/5000?fault=drip&fail=1\n", quick_list(9), server.url);
    struct process *run =
        process_start((struct launch){.argv = ARGS(AWFETCH, SAVING), .input = list});
    WAIT_UNTIL(count_occurrences(written(), "\n") == 9 && practice_stats(server).requests == 10);
    assert_holds(RUN(2, list, SAVING, "--resume")->err, "another awfetch is writing");
    process_signal(run, signal);
    cr_assert_eq(process_wait(run)->status, 128 + signal);
    cr_assert_eq(check_true_records(), 9);
    cr_assert_eq(count_files(bodies), 9);

    assert_holds(RUN(0, list, SAVING, "--resume")->err, "9 done earlier");
    records_of(written(), 10);
    cr_assert_eq(check_true_records(), 10);
    cr_assert_eq(count_files(bodies), 10);
    cr_assert_eq(practice_stats(server).requests, 11);
    return run;
}

Test(resume, after_ctrl_c_only_the_rest_is_fetched) {
    assert_holds(end_and_resume(SIGINT)->err, "1 unfinished");
}

Test(resume, after_kill_9_only_the_rest_is_fetched) {
    end_and_resume(SIGKILL);
}

Test(resume, half_a_body_is_removed_at_ctrl_c_or_by_the_run_after_a_kill) {
    int listener;
    const char *url = manual_start(&listener).url;
    for (const int *signal = (int[]){SIGINT, SIGKILL, 0}; *signal; signal++) {
        struct process *run =
            process_start((struct launch){.argv = ARGS(AWFETCH, url, "--output", folder)});
        int fd = accept(listener, NULL, NULL);
        dprintf(fd, "HTTP/1.1 200 OK\r\nContent-Length: 900000\r\n\r\n%600000s", "");
        WAIT_UNTIL(count_files(folder) == 1);
        process_signal(run, *signal);
        process_wait(run);
        close(fd);
        cr_assert_eq(count_files(folder), *signal == SIGKILL);
    }
    close(listener);
    RUN(0, "", "-i", "-", "--output", folder);
    cr_assert_eq(count_files(folder), 0);
}

Test(resume, ctrl_c_ends_a_wait_for_the_list_or_for_a_retry) {
    struct process *run =
        process_start((struct launch){.argv = ARGS(AWFETCH, SAVING), .input_pipe = true});
    int input = run->input;
    dprintf(input, "%s/status/503?retry_after=50\n", server.url);
    WAIT_UNTIL(practice_stats(server).requests == 1);
    run->input = -1;
    process_signal(run, SIGINT);
    cr_assert_eq(process_wait(run)->status, 130);
    cr_assert_str_empty(written());
    close(input);
}

Test(resume, a_torn_record_a_failure_and_a_lost_body_are_fetched_again) {
    const char *list = textf("%s/bytes/1?fail=1&fail_status=500\n%s", server.url, quick_list(5));
    RUN(1, list, SAVING, "-c", "1");
    json_t **records = records_of(written(), 6);
    cr_assert_eq(unlink(textf("%s/%s", bodies, text_of(records[1], "file"))), 0);
    cr_assert_eq(truncate(textf("%s/%s", bodies, text_of(records[2], "file")), 10), 0);
    cr_assert_eq(truncate(results, strlen(written()) - 1), 0);
    RUN(0, list, SAVING, "--resume");
    records_of(written(), 6);
    cr_assert_eq(check_true_records(), 6);
    cr_assert_eq(practice_stats(server).requests, 6 + 4);
}

Test(resume, a_full_disk_leaves_whole_records) {
    const char *list = textf("%s/bytes/9000\n%s", server.url, quick_list(100));
    struct process *run = expect_exit(1, (struct launch){.argv = ARGS(AWFETCH, SAVING, "-c", "1"),
                                                         .input = list,
                                                         .max_file_size = 8000});
    assert_holds(run->err, "cannot write");
    assert_holds(written(), "cannot save the body");
    size_t good = check_true_records();
    cr_assert(good > 0 && good < 100);
    RUN(0, list, SAVING, "--resume");
    records_of(written(), 101);

    /* No room for the new file: the old one stands. */
    const char *before = written();
    expect_exit(2, (struct launch){.argv = ARGS(AWFETCH, SAVING, "--resume"),
                                   .input = list,
                                   .max_file_size = 8000});
    cr_assert_str_eq(written(), before);
    assert_holds(RUN(1, list, "-i", "-", "--results", "/dev/full")->err, "No space left");
}

Test(resume, an_existing_file_is_never_overwritten) {
    const char *const *texts = ARGS("my notes\n", "my notes", "{\"index\":0}\n");
    for (; *texts; texts++) {
        write_text(folder, "results.jsonl", *texts);
        assert_holds(RUN(2, quick_list(1), SAVING)->err, "add --resume");
        assert_holds(RUN(2, quick_list(1), SAVING, "--resume")->err, "line 1 of");
        cr_assert_str_eq(written(), *texts);
    }
    cr_assert_eq(practice_stats(server).requests, 0);
}

Test(resume, an_old_fingerprint_is_replaced_but_no_other_file_of_its_name) {
    RUN(0, quick_list(1), SAVING);
    cr_assert_eq(unlink(results), 0);
    RUN(0, quick_list(2), SAVING);
    RUN(0, quick_list(2), SAVING, "--resume");
    cr_assert_eq(unlink(results), 0);
    const char *mine = write_text(folder, "results.jsonl.resume", "my notes");
    assert_holds(RUN(2, quick_list(1), SAVING)->err, "results.jsonl.resume is not from");
    cr_assert_str_eq(file_read(mine, NULL), "my notes");
}

Test(resume, a_changed_list_is_refused) {
    const char *a = textf("%s/bytes/1\n", server.url), *b = textf("%s/bytes/2\n", server.url);
    RUN(0, textf("%s%s", a, b), SAVING, "--resume");
    const char *before = written();
    const char *const *changed =
        ARGS(textf("%s%s%s", a, b, a), textf("%s%s", b, a), textf("%s%s", a, a), a);
    for (int i = 0; i < 4; i++)
        assert_holds(RUN(2, changed[i], SAVING, "--resume")->err, "list has changed");
    /* Without the fingerprint, the records still tell of all but an addition. */
    cr_assert_eq(unlink(textf("%s.resume", results)), 0);
    for (int i = 1; i < 4; i++)
        assert_holds(RUN(2, changed[i], SAVING, "--resume")->err, "list has changed");
    RUN(0, textf("# the same URLs\r\n%s\r\n%s", a, b), SAVING, "--resume");
    cr_assert_str_eq(written(), before);
    cr_assert_eq(practice_stats(server).requests, 2);
    cr_assert_eq(folder_count(folder), 3);
}

Test(resume, a_list_may_come_through_a_pipe) {
    const char *list = textf("%s%s/bytes/1?\xFF\xC3\xA9\n", quick_list(2), server.url);
    for (int round = 0; round < 3; round++) {
        struct process *run = process_start((struct launch){
            .argv = ARGS(AWFETCH, SAVING, round ? "--resume" : "--quiet"), .input_pipe = true});
        dprintf(run->input, "%s%s", list, round == 2 ? list : "");
        cr_assert_eq(process_wait(run)->status, round == 2 ? 2 : 0, "%s", run->err);
        records_of(written(), 3);
    }
    cr_assert_eq(practice_stats(server).requests, 3);
}

Test(resume, a_trace_overwrites_neither_the_list_nor_the_results) {
    const char *urls = textf("%s/bytes/1\n", practice_start(NULL).url);
    const char *list = write_text(folder, "list", urls);
    RUN(0, NULL, "-i", list, "--results", results);
    RUN(2, NULL, "-i", list, "--results", results, "--resume", "--trace", results);
    RUN(2, NULL, "-i", list, "--trace", list);
    records_of(file_read(results, NULL), 1);
    cr_assert_str_eq(file_read(list, NULL), urls);
}

Test(resume, sigterm_is_like_ctrl_c) {
    assert_holds(end_and_resume(SIGTERM)->err, "1 unfinished");
}

Test(resume, a_mistyped_output_is_refused_and_a_moved_or_emptied_one_is_not) {
    const char *list = quick_list(3), *moved = textf("%s/moved", folder);
    RUN(0, list, SAVING);
    const char *before = written();
    assert_holds(RUN(2, list, "-i", "-", "--results", results, "--resume", "--output", moved)->err,
                 "give the same --output");
    cr_assert_str_eq(written(), before);
    cr_assert_eq(folder_count(folder), 3);

    cr_assert_eq(rename(bodies, moved), 0);
    assert_holds(RUN(0, list, SAVING, "--resume")->err, "3 ok");
    assert_holds(RUN(0, list, "-i", "-", "--results", results, "--resume", "--output", moved)->err,
                 "3 done earlier");
}

Test(resume, a_last_line_that_is_no_torn_record_is_refused) {
    const char *list = quick_list(2);
    RUN(0, list, SAVING);
    char *joined = textf("%s", written());
    for (char *end; (end = strchr(joined, '\n'));)
        *end = '\r';
    for (const char *const *text = ARGS(joined, "{\"index\":0,\"name\":\"mine\"}",
                                        "{\"index\":0,\"url\":\"mine\"}", "{\"index\":[1]}");
         *text; text++) {
        write_text(folder, "results.jsonl", *text);
        assert_holds(RUN(2, list, SAVING, "--resume")->err, "line 1 of");
        cr_assert_str_eq(written(), *text);
    }
}

Test(resume, a_results_file_that_is_replaced_or_emptied_during_the_run_is_an_error) {
    for (int emptied = 0; emptied < 2; emptied++) {
        struct process *run =
            process_start((struct launch){.argv = ARGS(AWFETCH, SAVING), .input_pipe = true});
        dprintf(run->input, "%s", quick_list(1));
        WAIT_UNTIL(strchr(written(), '\n'));
        cr_assert_eq(
            emptied ? truncate(results, 0) : rename(write_text(folder, "new", ""), results), 0);
        dprintf(run->input, "%s", quick_list(1));
        cr_assert_eq(process_wait(run)->status, 1);
        assert_holds(run->err, "replaced, moved or changed");
        cr_assert_eq(unlink(results), 0);
    }
}

Test(resume, a_run_that_can_save_nothing_stops) {
    const char *list = numbered(textf("%s/bytes/99000?n=", server.url), 5000);
    struct process *run = expect_exit(
        1, (struct launch){.argv = ARGS(AWFETCH, SAVING), .input = list, .max_file_size = 90000});
    assert_holds(run->err, "stopped: cannot save bodies");
    cr_assert_lt(practice_stats(server).requests, 100);
}

/* awfetch 0.1.0 wrote version1/, through a proxy. The last of its six URLs was a 404. */
Test(resume, files_of_version_1_resume_whole) {
    process_run((struct launch){.argv = ARGS("cp", "-r", "tests/awfetch/version1/.", folder)});
    json_t **before = records_of(written(), 6);
    assert_holds(text_of(before[4], "url"), "madeup");
    const char *root = temp_folder();
    write_text(root, "late.txt", "six");
    struct test_server proxy = practice_start(ARGS("--root", root));
    struct launch launch = {.argv = ARGS(AWFETCH, SAVING, "--resume"),
                            .input = file_read(textf("%s/list.txt", folder), NULL),
                            .env = ARGS(textf("http_proxy=%s", proxy.url))};
    assert_holds(expect_exit(0, launch)->err, "5 done earlier");
    assert_holds(expect_exit(0, launch)->err, "6 done earlier");
    cr_assert_eq(practice_stats(proxy).requests, 1);
    cr_assert_eq(count_files(bodies), 6);

    json_t **after = records_of(written(), 6);
    for (const char *const *key = ARGS("url", "final_url"); *key; key++)
        json_object_set_new(before[4], *key,
                            json_string("http://reader:***@files.invalid/private.txt"));
    for (int i = 0; i < 5; i++)
        cr_assert(json_equal(before[i], after[i]), "record %d has changed", i);
    cr_assert_str_eq(saved_body(bodies, after[1]), "one\n");
    assert_holds(file_read(textf("%s.resume", results), NULL), "\"version\":2");
}

Test(resume, a_url_that_is_listed_twice_and_changes_is_not_fetched_for_ever) {
    int listener;
    const char *url = manual_start(&listener).url,
               *list = textf("%s/a\n%s/a#x\n%s/a\n", url, url, url);
    struct process *run =
        process_start((struct launch){.argv = ARGS(AWFETCH, SAVING, "-c", "1"), .input = list});
    for (int size = 1; size <= 3; size++)
        manual_answer(listener, textf("HTTP/1.0 200 OK\r\n\r\n%*d", size, size));
    cr_assert_eq(process_wait(run)->status, 0);
    close(listener);
    for (int round = 0; round < 2; round++)
        assert_holds(RUN(0, list, SAVING, "--resume", "--retries", "0")->err, "3 done earlier");
    records_of(written(), 3);
}

Test(resume, no_file_that_we_did_not_write_is_removed_or_overwritten) {
    cr_assert_eq(mkdir(bodies, 0777), 0);
    struct temp_file elsewhere = {0};
    cr_assert_eq(output_folder_open(temp_folder(), &elsewhere.folder), 0);
    cr_assert_eq(temp_file_write(&elsewhere, "", 0), 0);
    const char *const *names =
        ARGS(".1.2.part", ".awfetch-headers", "results.jsonl.resuming", elsewhere.name,
             ".0000000000000000000000000000000f.part", "trace.csv");
    for (const char *const *name = names; *name; name++) {
        write_text(folder, *name, "mine");
        write_text(bodies, *name, "mine");
    }
    RUN(0, quick_list(2), SAVING);
    RUN(0, quick_list(2), SAVING, "--resume");
    RUN(2, quick_list(2), "-i", "-", "--trace", textf("%s/trace.csv", folder));
    expect_exit(0, (struct launch){
                       .argv = ARGS(BUILD_DIR "/01_blocking/fetch", "-i", "-", "--output", bodies),
                       .input = quick_list(2)});
    for (const char *const *name = names; *name; name++)
        for (const char *const *place = ARGS(folder, bodies); *place; place++) {
            const char *text = file_read(textf("%s/%s", *place, *name), NULL);
            cr_assert(text && strcmp(text, "mine") == 0, "%s/%s", *place, *name);
        }
}

/* awfetch 0.2.0 wrote version2/, through a proxy, from a table whose last URL was a 404. */
Test(resume, files_of_version_2_resume_whole) {
    process_run((struct launch){.argv = ARGS("cp", "-r", "tests/awfetch/version2/.", folder)});
    json_t **before = records_of(written(), 6);
    const char *root = temp_folder();
    write_text(root, "late.txt", "six");
    struct test_server proxy = practice_start(ARGS("--root", root));
    struct launch launch = {.argv = ARGS(AWFETCH, SAVING, "--resume"),
                            .input = file_read(textf("%s/list.csv", folder), NULL),
                            .env = ARGS(textf("http_proxy=%s", proxy.url))};
    assert_holds(expect_exit(0, launch)->err, "5 done earlier");
    cr_assert_eq(practice_stats(proxy).requests, 1);
    cr_assert_eq(count_files(bodies), 6);
    json_t **after = records_of(written(), 6);
    for (int i = 0; i < 5; i++)
        cr_assert(json_equal(before[i], after[i]), "record %d has changed", i);
}

/* A crawl cannot be resumed, but the same crawl gives the same records and files. */
Test(resume, a_crawl_gives_what_it_gave_in_version_2) {
    const char *old = "tests/awfetch/version2/crawl";
    expect_exit(1, (struct launch){.argv = ARGS(AWFETCH, "--crawl", "http://files.invalid/site/",
                                                "--results", results, "--output", bodies),
                                   .env = ARGS(textf("http_proxy=%s", server.url))});
    json_t **before = records_of(file_read(textf("%s.jsonl", old), NULL), 24);
    records_of(written(), 24);
    for (int i = 0; i < 24; i++) {
        json_t *after = record_for(written(), text_of(before[i], "url"));
        for (const char *const *key = ARGS("index", "seconds", "referrer"); *key; key++)
            json_object_set(after, *key, json_object_get(before[i], *key)); /* these may vary */
        cr_assert(json_equal(before[i], after), "%s", text_of(before[i], "url"));
    }
    cr_assert_eq(count_files(bodies), 23);
}

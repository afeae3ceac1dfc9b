/* The command line and the list. */
#include <stdio.h>
#include <unistd.h>

#include "runs.h"

TestSuite(lists, .timeout = 90);

Test(lists, a_list_as_people_save_it_equals_the_clean_one) {
    const char *site = practice_start(NULL).url, *folder = temp_folder();
    const char *list =
        textf("\xEF\xBB\xBF# mine\r\n\r\n  %s/bytes/1 \r\n%s/echo?a b\r\n\t\r\n%s/bytes/3", site,
              site, site);
    json_t **records = records_of(
        RUN(0, NULL, "-i", write_text(folder, "list", list), textf("%s/bytes/4", site))->out, 4);
    cr_assert_eq(number_of(records[0], "bytes"), 4);
    cr_assert_str_eq(text_of(records[1], "url"), textf("%s/bytes/1", site));
    cr_assert_str_eq(text_of(records[2], "final_url"), textf("%s/echo?a%%20b", site));
    cr_assert_eq(number_of(records[3], "bytes"), 3);
}

Test(lists, a_bad_line_gets_its_own_error_with_its_number) {
    struct test_server server = practice_start(NULL);
    const char *list =
        textf("%s/bytes/1\n\nftp://127.0.0.1/\nnot a "
              "url\nhttp://\nmailto:a@localhost\n/bytes/1\n?a://b\nhttp://127.0.0.1:99999/\n",
              server.url);
    json_t **records = records_of(RUN(1, list, "-i", "-")->out, 8);
    cr_assert(is_ok(records[0]));
    for (int i = 1; i < 8; i++) {
        assert_holds(text_of(records[i], "error"), textf("line %d: bad URL", i + 2));
        cr_assert_eq(number_of(records[i], "attempts"), 0);
    }
    cr_assert_eq(practice_stats(server).requests, 1);
}

Test(lists, utf16_and_a_table_with_no_heading_are_refused_by_name_and_leave_no_results_file) {
    const char *folder = temp_folder(), *results = textf("%s/results", folder);
    assert_holds(RUN(2, NULL, "-i", file_write(folder, "wide", "\xFF\xFEh\0t\0t\0p\0\n\0", 12),
                     "--results", results)
                     ->err,
                 "UTF-16");
    struct process *run = process_start((struct launch){
        .argv = ARGS(AWFETCH, "-i", "-", "--results", results), .input_pipe = true});
    dprintf(run->input, "Ada,http://127.0.0.1:1/\n");
    cr_assert_eq(process_wait(run)->status, 2);
    assert_holds(run->err, "columns");
    cr_assert_eq(folder_count(folder), 1);
}

Test(lists, work_starts_before_a_pipe_ends) {
    const char *site = practice_start(NULL).url;
    struct process *run =
        process_start((struct launch){.argv = ARGS(AWFETCH, "-i", "-"), .input_pipe = true});
    for (int i = 0; i < 2; i++) {
        dprintf(run->input, "%s/bytes/1\n", site);
        process_expect(run, textf("{\"index\":%d,", i));
    }
    cr_assert_eq(process_wait(run)->status, 0);
}

Test(lists, reading_stops_at_the_read_ahead) {
    struct test_server server = practice_start(NULL);
    const char *line = textf("%s/echo?fault=hang\n", server.url);
    char *list = test_alloc(100001 * strlen(line)), *end = list;
    for (int i = 0; i < 99999; i++)
        end = stpcpy(end, line);
    const char *path =
        write_text(temp_folder(), "list", textf("%sbad:1st\n%sbad:2nd\n", list, line));
    struct process *run =
        process_start((struct launch){.argv = ARGS(AWFETCH, "-i", path, "--timeout", "600")});
    process_expect(run, "bad:1st");
    test_pause(0.2);
    cr_assert(process_poll(run));
    cr_assert_null(strstr(run->out, "bad:2nd"));
}

Test(lists, an_empty_list_is_no_failure) {
    assert_holds(RUN(0, "# nothing\n", "-i", "-")->err, "0 ok, 0 failed");
}

Test(lists, bad_usage_names_its_cause) {
    static const char *const cases[][3] = {
        {"-c", "0", "-c takes"},
        {"--timeout", "nan", "--timeout takes"},
        {"--delay", "-1", "--delay takes"},
        {"--max-size", "1x", "--max-size takes"},
        {"-H", "A: b\r\nC: d", "-H takes"},
        {"-H", "A b", "-H takes"},
        {"--json", "--resume", "needs --results"},
        {"--crawl", "--resume", "not with --crawl"},
        {"--max-depth", "1", "need --crawl"},
        {"--json", "--fast", "unknown option --fast"},
        {"--json", "-z", "unknown option -z"},
        {"--json", "--output", "needs a value"},
        {"-i", "/no/such", "No such file"},
        {"-i", "/", "directory"},
        {"--cacert", "/no/such", "cannot read"},
        {"--output", "/dev/null/a", "cannot use the folder"},
        {"--results", "/no/such/a", "cannot create"},
        {"--trace", "/no/such/a", "cannot write"},
    };
    struct test_server server = practice_start(NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *message = RUN(2, NULL, server.url, cases[i][0], cases[i][1])->err;
        assert_holds(message, cases[i][2]);
    }
    cr_assert_eq(practice_stats(server).requests, 0);
    assert_holds(RUN(2, NULL, "--json")->err, "give URLs");
}

Test(lists, the_man_page_and_the_docs_have_every_option_of_the_help) {
    const char *docs = file_read("docs/awfetch.md", NULL),
               *manual = file_read("tools/awfetch/awfetch.1", NULL);
    const char *help = RUN(0, NULL, "--help")->out;
    assert_holds(help, "Examples:");
    for (const char *at = help; (at = strstr(at, " --")); at++) {
        char *option = textf("%.*s", (int)strspn(at + 1, "-abcdefghijklmnopqrstuvwxyz"), at + 1),
             *roff = "";
        for (const char *letter = option; *letter; letter++)
            roff = textf("%s%s%c", roff, *letter == '-' ? "\\" : "", *letter);
        cr_assert(strstr(docs, option) && strstr(manual, roff), "%s", option);
    }
    assert_holds(RUN(0, NULL, "--version")->out, "awfetch " AWAIT_VERSION);
}

Test(lists, a_line_with_text_before_its_url_is_no_path_on_the_last_host) {
    struct test_server server = practice_start(NULL);
    const char *url = textf("%s/bytes/1", server.url);
    const char *list = textf("%s\n<%s>\n- %s\n2. %s\n", url, url, url, url);
    json_t **records = records_of(RUN(1, list, "-i", "-")->out, 4);
    for (int i = 1; i < 4; i++)
        assert_holds(text_of(records[i], "error"), textf("line %d: bad URL", i + 1));
    cr_assert_eq(practice_stats(server).requests, 1);
}

Test(lists, a_list_in_another_form_is_refused_with_the_pipe_that_would_serve) {
    const char *folder = temp_folder(), *url = textf("%s/bytes/1", practice_start(NULL).url);
    const char *list = write_text(folder, "list", textf("%s\n", url));
    expect_exit(0, (struct launch){.argv = ARGS("gzip", list)});
    assert_holds(RUN(2, NULL, "-i", textf("%s.gz", list))->err, "gzipped; pipe it in: zcat FILE");
    for (const char *const *text =
             ARGS(textf("{\"url\":\"%s\"}\n", url), textf("{\"id\": 1, \"url\": \"%s\"}", url),
                  textf("\xEF\xBB\xBF[\n  \"%s\"\n]\n", url), textf("[{\"url\":\"%s\"}]", url));
         *text; text++) {
        struct process *run = RUN(2, *text, "-i", "-");
        assert_holds(run->err, "pipe it in: jq -r");
        cr_assert_str_empty(run->out);
    }
}

/* The command line, and lists of URLs. */
#include "conformance.h"

CASE(help_lists_the_options, ANY, ANY) {
    RUN("--help");
    expect_status(0, "asking for help is no mistake");
    for (const char *const *option =
             ARGS("-i", "--timeout", "--json", "--quiet", "--output", "--trace");
         *option; option++)
        EXPECT(strstr(process->out, *option), "the help on stdout to mention %s", *option);
}

CASE(bad_usage_is_refused_with_a_message, ANY, ANY) {
    const char *url = at("/bytes/1");
    expect_refusal(ARGS("--no-such-option", url), "no-such-option");
    expect_refusal(ARGS(url, "--timeout"), "timeout");
    for (const char *const *value = ARGS("0", "-1", "3x", "nan"); *value; value++)
        expect_refusal(ARGS("--timeout", *value, url), "timeout");
}

CASE(an_option_that_does_not_apply_is_refused, ANY, ANY) {
    const char *url = at("/bytes/1");
    if (program.traits & LIMIT)
        for (const char *const *value = ARGS("0", "-1", "2.5", "99999999999999999999"); *value;
             value++)
            expect_refusal(ARGS("-c", *value, url), "-c");
    else
        expect_refusal(ARGS("-c", "2", url), "-c");
    if (!(program.traits & HTTPS))
        expect_refusal(ARGS("--cacert", file_write(temp_folder(), "ca.pem", "", 0), url), "cacert");
}

CASE(a_file_that_cannot_be_used_is_refused_before_any_request, ANY, ANY) {
    const char *url = at("/bytes/1"), *folder = temp_folder();
    const char *file = file_write(folder, "taken", "precious", 8);
    expect_refusal(ARGS("-i", textf("%s/absent", folder), url), "absent");
    expect_refusal(ARGS("-i", folder, url), folder);
    expect_refusal(ARGS("--output", file, url), "taken");
    expect_refusal(ARGS("--trace", textf("%s/trace", file), url), "taken");
    EXPECT(strcmp(file_read(file, NULL), "precious") == 0, "a file in the way to be left alone");
}

CASE(without_urls_it_fetches_ten_practice_users, ANY, ANY) {
    expect_refusal(ARGS("--json"), "URL");
    run_with(
        (struct launch){.argv = ARGS("--json"), .env = ARGS(textf("PRACTICE_URL=%s", server.url))});
    const struct result *result = expect_all_ok(10);
    for (int i = 0; i < 10; i++)
        EXPECT(strcmp(result[i].url, at(textf("/api/users/%d", i + 1))) == 0,
               "index %d to be $PRACTICE_URL/api/users/%d", i, i + 1);
}

CASE(an_empty_list_fetches_nothing, ANY, ANY) {
    run_with((struct launch){.argv = ARGS("--json", "-i", "-"),
                             .input = "# nothing today\n",
                             .env = ARGS(textf("PRACTICE_URL=%s", server.url))});
    results(0);
}

CASE(arguments_are_counted_before_the_list, ANY, ANY) {
    run_with((struct launch){.argv = ARGS("--json", "-i", "-", at("/bytes/0"), at("/bytes/1")),
                             .input = textf("%s\n%s\n", at("/bytes/2"), at("/bytes/3"))});
    const struct result *result = results(4);
    for (int i = 0; i < 4; i++)
        expect_ok(&result[i], i);
}

CASE(a_list_as_people_save_it_is_the_same_as_a_clean_one, ANY, ANY) {
    const char *urls[] = {at("/bytes/0"), at("/bytes/1"), at("/bytes/2#part"),
                          textf("127.0.0.1:%d/bytes/3", server.port)};
    const char *list = textf("\xEF\xBB\xBF%s\r\n\r\n# a comment\r\n  %s \t\r\n \n%s\n\n%s", urls[0],
                             urls[1], urls[2], urls[3]);
    RUN("--json", "-i", file_write(temp_folder(), "my list.txt", list, strlen(list)));
    const struct result *result = results(4);
    for (int i = 0; i < 4; i++) {
        expect_ok(&result[i], i);
        EXPECT(strcmp(result[i].url, urls[i]) == 0, "\"url\" to be %s, without what surrounds it",
               urls[i]);
    }
}

CASE(a_bad_line_fails_alone_with_its_number, ANY, ANY) {
    run_with((struct launch){
        .argv = ARGS("--json", "-i", "-"),
        .input = textf("# one\n%s\n\nhttp://\n%s\n", at("/bytes/1"), at("/bytes/2"))});
    const struct result *result = results(3);
    expect_ok(&result[0], 1);
    expect_failed(&result[1], "line 4 has no host", ARGS("line 4"));
    expect_ok(&result[2], 2);
}

CASE(a_file_that_is_no_list_is_refused_by_name, ANY, ANY) {
    static const char utf16[] = "\xFF\xFEh\0t\0t\0p\0:\0/\0/\0\r\0\n";
    const char *folder = temp_folder(), *table = textf("name,url\nfirst,%s\n", at("/bytes/1"));
    expect_refusal(ARGS("-i", file_write(folder, "wide", utf16, sizeof utf16)), "UTF-16");
    expect_refusal(ARGS("-i", file_write(folder, "table", table, strlen(table))), "column");
}

/* Tables with a column of URLs. Each case is read whole, and split at random. */
#include <errno.h>
#include <stdlib.h>

#include "bytes.h"
#include "runs.h"
#include "table.h"

TestSuite(table, .timeout = 60);

static int note(void *entries, const char *url, size_t line, const char *problem) {
    bytes_printf(entries, "%zu:%s ", line, problem ? problem : url);
    return 0;
}

static const char *read_split(const char *text, struct rng *rng) {
    struct bytes entries = {0};
    struct table *table = table_open(note, &entries, false);
    int error = 0;
    for (size_t left = strlen(text), size = 1; !error && size > 0; text += size, left -= size) {
        size = rng && left ? 1 + rng_below(rng, left < 9 ? left : 9) : left;
        error = table_feed(table, text, size);
    }
    const char *read = textf("%s%s", entries.size ? entries.data : "",
                             error == -EILSEQ ? table_problem(table) : "");
    table_close(table);
    free(entries.data);
    return read;
}

static void check(const char *text, const char *expected) {
    cr_assert_str_eq(read_split(text, NULL), expected, "%s gave %s", text, read_split(text, NULL));
    struct rng rng = {3};
    for (int round = 0; round < 20; round++)
        cr_assert_str_eq(read_split(text, &rng), expected, "%s, when split", text);
}

Test(table, any_separator_quoting_and_line_ending_gives_the_same_urls) {
    const char *const *texts = ARGS(
        "url,label\nhttp://h/a,cat\nhttp://h/b,dog\n", "id;URL\r\n1;http://h/a\r\n2;http://h/b",
        "\turl\r0\thttp://h/a\r1\thttp://h/b\r", "url|x\nhttp://h/a|1\nhttp://h/b|2\n",
        "\xEF\xBB\xBF\"Url\",\"x\"\n\"http://h/a\",\"1,5\"\n\" http://h/b \",5\" disk\n",
        "url,\nhttp://h/a,\nhttp://h/b,\n,\n", "#,Link\n1,http://h/a\n2,http://h/b\n",
        "address,image_url\n1 Any Road,http://h/a\n2 Any Road,http://h/b\n",
        "page_url,url\nhttp://x/,http://h/a\nhttp://y/,http://h/b\nurl,url\n");
    for (; *texts; texts++)
        check(*texts, "2:http://h/a 3:http://h/b ");
}

Test(table, a_title_above_the_heading_is_left_out) {
    const char *const *texts =
        ARGS("Links, exported today\r\n\r\nname,link\r\nAda,http://h/a\r\n",
             "sep=;\nSource: http://x/;\nname;url\nAda;http://h/a\n",
             "Image URL\n\nurl\nhttp://h/a", "export.csv\n,\nurl,name\nhttp://h/a,Ada\n");
    for (; *texts; texts++)
        check(*texts, "4:http://h/a ");
}

Test(table, a_plain_list_is_no_table) {
    check("# url, one a line\nhttp://h/a,b\n", "2:http://h/a,b ");
    check("url\nhttp://h/a,b\n", "2:http://h/a,b ");
    check("h.invalid/a,url\nh.invalid\n", "1:h.invalid/a,url 2:h.invalid ");
    check("h.invalid\nlink\n", "1:h.invalid 2:link ");
    check("", "");
}

Test(table, a_cell_may_hold_separators_and_lines) {
    check("note,url\n\"one\r\ntwo, \"\"x\"\"\",\"http://h/a,b\"\n,http://h/c\n",
          "2:http://h/a,b 4:http://h/c ");
}

Test(table, a_doubtful_row_gets_its_own_error) {
    check("url,x\nhttp://h/a,b,1\n,2\n# a comment\nhttp://h/c\n",
          "2:the row has more columns than the heading 3:the row has no URL 5:http://h/c ");
}

Test(table, what_is_ambiguous_is_refused_with_the_cause) {
    check("from_url,to_url\nhttp://h/a,http://h/b\n",
          "line 1 names several columns of URLs; call just one of them url");
    assert_holds(read_split("cat,http://h/a\n", NULL), "head their column with url");
    const char *unclosed = "the row at line 2 has a quote that is not closed, or is over 4 MiB";
    check("x,url\n\"one,http://h/a\ntwo,http://h/b\n", unclosed);
    check("x,url\n\"one,http://h/a\n\"two\",http://h/b\n", unclosed);
}

Test(table, awfetch_fetches_the_url_column) {
    const char *site = practice_start(NULL).url;
    const char *table = textf("My files\nname;url;\nAda;%s/bytes/1;\nBo;%s/bytes/2;\n", site, site);
    json_t **records = records_of(RUN(0, table, "-i", "-")->out, 2);
    cr_assert_str_eq(text_of(records[1], "url"), textf("%s/bytes/2", site));
}

Test(table, failures_suggest_a_table_without_a_heading) {
    const char *site = practice_start(NULL).url;
    assert_holds(RUN(1, numbered(textf("%s/a.jpg,cat", site), 3), "-i", "-")->err, "url,label");
    cr_assert_null(strstr(RUN(1, numbered(textf("%s/a.jpg", site), 3), "-i", "-")->err, "table"));
}

Test(table, a_quote_is_special_only_at_the_start_of_a_cell) {
    check("url\tx\nhttp://h/a\t\"Jaws\" poster\nhttp://h/b\tplain\nhttp://h/c\truler 12\"\n",
          "2:http://h/a 3:http://h/b 4:http://h/c ");
    check("x, url\n\"a, b\", \"http://h/a,b\"\n", "2:http://h/a,b ");
}

Test(table, a_row_that_starts_with_a_hash_is_a_comment_only_if_it_has_no_url) {
    check("tag,url\n#x,h.invalid/a\n# a note, no more\n#y,h.invalid\n",
          "2:h.invalid/a 4:h.invalid ");
    check("url,x\n#http://h/a,1\nhttp://h/b,2\n", "3:http://h/b ");
}

Test(table, random_tables_are_read_as_by_the_csv_module_of_python) {
    struct process *run =
        expect_exit(0, (struct launch){.argv = ARGS("python3", "tests/awfetch/tables.py")});
    json_t *cases = json_lines(run->out);
    cr_assert_gt(json_array_size(cases), 1000);
    struct rng rng = {9};
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const char *text = text_of(json_array_get(cases, i), "table");
        const char *read = read_split(text, i % 2 ? &rng : NULL);
        cr_assert_str_eq(read, text_of(json_array_get(cases, i), "urls"), "%s gave %s", text, read);
    }
}

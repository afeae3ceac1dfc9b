#include <criterion/criterion.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "support.h"
#include "url_list.h"

TestSuite(url_list, .timeout = 60);

static int note(void *arg, const char *url, size_t line, const char *problem) {
    const char **notes = arg;
    *notes = textf("%s%zu=%s ", *notes, line, problem ? textf("<%s>", problem) : url);
    return 0;
}

/* Returns "LINE=URL " for each entry, or why the file is no list. */
static const char *read_in_pieces(const char *data, size_t size, size_t piece) {
    const char *notes = "";
    struct url_list list = {.on_url = note, .arg = &notes};
    for (size_t at = 0; at < size; at += piece)
        url_list_feed(&list, data + at, MIN(piece, size - at));
    return url_list_feed(&list, NULL, 0) == -EILSEQ ? list.problem : notes;
}

#define READ(literal) read_in_pieces(literal, sizeof(literal) - 1, 1)

static const char *one_of(struct rng *rng, const char *const choices[4]) {
    return choices[rng_below(rng, 4)];
}

Test(url_list, a_list_as_people_save_it_reads_like_the_clean_one) {
    struct rng rng = {1};
    for (int round = 0; round < 500; round++) {
        const char *newline = one_of(&rng, ARGS("\n", "\r\n", "\r", "\n"));
        const char *file = rng_below(&rng, 2) ? "\xEF\xBB\xBF" : "", *expected = "";
        for (size_t line = 1, lines = 1 + rng_below(&rng, 8); line <= lines; line++) {
            const char *text = one_of(&rng, ARGS("", " \t", "# a, comment", ",,"));
            if (rng_below(&rng, 3)) {
                const char *url = one_of(
                    &rng, ARGS("http://a.test/x,y;z", "b.test", "c.test/a b", "d.test/?a,b#top"));
                const char *quote = rng_below(&rng, 4) ? "" : "\"";
                text = textf("%s%s%s%s", one_of(&rng, ARGS("", " ", "\t", "\xC2\xA0")), quote, url,
                             quote);
                text =
                    textf("%s%s", text, one_of(&rng, ARGS("", "\t ", " # note", "\xE2\x80\x8B")));
                expected = textf("%s%zu=%s ", expected, line, url);
            }
            file = textf("%s%s%s", file, text, line < lines || rng_below(&rng, 2) ? newline : "");
        }
        const char *got = read_in_pieces(file, strlen(file), 1 + rng_below(&rng, 40));
        cr_assert_str_eq(got, expected, "round %d: %s", round, got);
    }
}

Test(url_list, skips_a_heading_only_before_the_first_url) {
    cr_assert_str_eq(READ("\"URL\"\na.test\nlink\n"), "2=a.test 3=link ");
}

Test(url_list, refuses_utf16) {
    cr_assert(strstr(READ("\xFF\xFEh\0t\0t\0p\0\n\0"), "UTF-16"));
    cr_assert(strstr(READ("\xFE\xFF\0h\0t"), "UTF-16"));
    cr_assert(strstr(READ("#\0 \0\n\0"), "UTF-16"));
}

Test(url_list, refuses_a_table_of_several_columns) {
    const char *const *table = ARGS("url,name\n", "1;http://a.test/\n", "http://a.test/x\tAnn\n",
                                    "\"http://a.test/x\",\"Ann\"\n", "http://a.test,Ann\n");
    for (; *table; table++)
        cr_assert(strstr(read_in_pieces(*table, strlen(*table), 5), "it has several columns"), "%s",
                  *table);
}

Test(url_list, a_bad_line_spoils_only_itself) {
    cr_assert_str_eq(READ("a\nb\0c\nd\te\nf"),
                     "1=a 2=<the line holds a NUL byte> 3=<the line has several columns> 4=f ");
}

Test(url_list, takes_a_url_up_to_the_limit_and_no_longer) {
    char *file = textf("%0*d\nnext", URL_LIMIT + 1, 0);
    cr_assert_str_eq(read_in_pieces(file, strlen(file), 1000),
                     "1=<the URL is longer than 64 KiB> 2=next ");
    cr_assert_str_eq(read_in_pieces(file + 1, strlen(file + 1), 1000),
                     textf("1=%0*d 2=next ", URL_LIMIT, 0));
}

Test(url_list, refuses_endless_binary_without_waiting_for_a_line_end) {
    struct url_list list = {.on_url = note};
    cr_assert_eq(url_list_feed(&list, test_alloc(URL_LIMIT + 1), URL_LIMIT + 1), -EILSEQ);
}

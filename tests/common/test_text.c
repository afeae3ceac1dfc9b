/* Text that comes in as options, and goes out as results and traces. */
#include <criterion/criterion.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "record.h"
#include "support.h"
#include "text.h"
#include "trace.h"

TestSuite(text, .timeout = 60);

Test(text, numbers_are_read_whole_and_within_bounds) {
    size_t count = 0;
    double number = 0;
    cr_assert(text_to_count("100", 1, 100, &count) == 0 && count == 100);
    cr_assert(text_to_number(".5", 0.5, 100, &number) == 0 && number == 0.5);
    const char *const *bad = ARGS("", "0", "101", "-1", " 5", "5s", "0x5", "1,5", "nan", "inf",
                                  "1e999", "1.2.3", "18446744073709551621");
    for (; *bad; bad++) {
        cr_assert_eq(text_to_count(*bad, 1, 100, &count), -EINVAL, "%s", *bad);
        cr_assert_eq(text_to_number(*bad, 0.5, 100, &number), -EINVAL, "%s", *bad);
    }
}

static const char *owned(char *line) {
    at_test_end(free, line);
    return line;
}

static const char *json_line(struct record record) {
    json_t *object = record_json(&record);
    const char *line = owned(record_json_line(object));
    json_decref(object);
    return line;
}

Test(text, a_record_has_the_documented_fields) {
    struct record record = {7, "a.test/\xC3\xA9", true, 200, 5000000000, 0.1812344, NULL};
    cr_assert_str_eq(json_line(record),
                     "{\"index\":7,\"url\":\"a.test/\\u00E9\",\"ok\":true,\"status\":200,"
                     "\"bytes\":5000000000,\"seconds\":0.181234,\"error\":null}\n");
}

static bool is_one_printable_line(const char *line) {
    while (*line >= ' ' && *line <= '~')
        line++;
    return strcmp(line, "\n") == 0;
}

Test(text, any_bytes_make_a_line_that_parses_and_is_safe_for_a_terminal) {
    struct rng rng = {1};
    for (int round = 0; round < 500; round++) {
        char junk[16] = {0};
        rng_fill(&rng, junk, rng_below(&rng, sizeof junk));
        struct record record = {.url = junk, .error = junk};
        cr_assert(is_one_printable_line(owned(record_text_line(&record))), "round %d", round);
        const char *line = json_line(record);
        cr_assert(json_array_size(json_lines(line)) == 1 && !strchr(line, '\033'), "%s", line);
    }
}

Test(text, a_trace_leaves_a_mark_that_was_never_reached_empty) {
    const char *path = textf("%s/trace.csv", temp_folder());
    FILE *trace;
    cr_assert_eq(trace_open(path, &trace), 0);
    trace_write(trace, 3, (double[]){10, 10.5, 0, 0, 11, 12}, 10);
    cr_assert_eq(trace_close(trace), 0);
    cr_assert_str_eq(file_read(path, NULL), "index,queued,connected,sent,answered,done,reported\n"
                                            "3,0.000000,0.500000,,,1.000000,2.000000\n");
}

#include <stdlib.h>

#include "result.h"
#include "runs.h"

TestSuite(result, .timeout = 60);

Test(result, any_bytes_make_a_printable_record_that_reads_back) {
    struct rng rng = {11};
    for (size_t index = 0; index < 3000; index++) {
        char url[64] = "", *end = url;
        for (size_t n = rng_below(&rng, 8); n > 0; n--) {
            char byte[] = {1 + rng_below(&rng, 255), 0};
            end = stpcpy(end,
                         ARGS("a", "\"", "\\", "\x7f", "\xC3\xA9", "%", byte)[rng_below(&rng, 7)]);
        }
        struct record record = {
            .index = index, .url = url, .ok = index % 2, .seconds = 1.5e-5, .error = url};
        struct bytes line = {0};
        result_add_json(&line, &(struct result){.record = record, .content_type = url});
        struct past_result past = {0};
        bool good = result_parse(line.data, line.size - 1, -1, &past) == 0 && past.index == index &&
                    (past.state == GOOD) == record.ok && past.hash == result_hash(index, url);
        for (size_t i = 0; i + 1 < line.size; i++)
            good &= line.data[i] >= ' ' && line.data[i] <= '~';
        size_t cut = rng_below(&rng, line.size - 1);
        good &= result_is_torn(line.data, cut) && result_parse(line.data, cut, -1, &past) < 0;
        if (!good)
            cr_assert_fail("%s", line.data);
        free(line.data);
    }
}

Test(result, other_json_is_no_record) {
    struct past_result past;
    const char *const *lines =
        ARGS("", "[]", "{\"index\":0}",
             "{\"index\":-1,\"url\":\"\",\"ok\":true,\"bytes\":0,\"file\":null}");
    for (; *lines; lines++)
        cr_assert_lt(result_parse(*lines, strlen(*lines), -1, &past), 0, "%s", *lines);
}

/* Any bytes as a line of awfetch's results file, and then as the text inside a record. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "result.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct past_result past;
    if (result_parse((const char *)data, size, -1, &past) == 0)
        assert(past.index <= INT64_MAX);

    char *text = strndup((const char *)data, size);
    struct record record = {.index = size, .url = text, .ok = true};
    struct bytes line = {0};
    result_add_json(&line, &(struct result){.record = record, .content_type = text, .file = text});
    for (size_t i = 0; i + 1 < line.size; i++)
        assert(line.data[i] >= ' ' && line.data[i] <= '~');
    assert(result_parse(line.data, line.size - 1, -1, &past) == 0);
    assert(past.index == size && past.state == GOOD && past.hash == result_hash(size, text));

    /* No part of a record passes for one. */
    size_t cut = past.hash % (line.size - 1);
    assert(result_is_torn(line.data, cut) && result_parse(line.data, cut, -1, &past) < 0);
    free(line.data);
    free(text);
    return 0;
}

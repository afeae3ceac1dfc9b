/* Any bytes as a list: entries are single lines, in order, and the same however it is split. */
#include <assert.h>
#include <string.h>

#include "fuzz.h"
#include "url_list.h"

struct seen {
    uint64_t hash;
    size_t line;
};

static int on_url(void *arg, const char *url, size_t line, const char *problem) {
    struct seen *seen = arg;
    assert(line > seen->line && !strpbrk(url, "\r\n"));
    assert(problem || (url[0] && url[0] != ' ' && url[strlen(url) - 1] != ' '));
    seen->line = line;
    digest(&seen->hash, url, strlen(url) + 1);
    digest(&seen->hash, &line, sizeof line);
    digest(&seen->hash, &problem, sizeof problem);
    return 0;
}

static uint64_t read_list(const char *data, size_t size, size_t piece) {
    struct seen seen = {0};
    struct url_list list = {.on_url = on_url, .arg = &seen};
    for (size_t at = 0; at < size; at += piece)
        url_list_feed(&list, data + at, piece);
    if (url_list_feed(&list, NULL, 0))
        assert(list.problem && seen.line == 0);
    return seen.hash;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    assert(read_list((const char *)data, size, size) == read_list((const char *)data, size, 1));
    return 0;
}

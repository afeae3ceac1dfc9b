/* A path, a line break, and any bytes as a robots.txt. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "fuzz.h"
#include "robots.h"
#include "url.h"

static bool allows(const char *text, size_t size, const char *path) {
    struct robots robots = robots_parse(text, size, "awfetch");
    bool allowed = robots_allow(&robots, path);
    assert(robots.delay >= 0 && robots_allow(&robots, "/robots.txt"));
    robots_free(&robots);
    return allowed;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = (const char *)data, *end = memchr(text, '\n', size);
    if (!end)
        return 0;
    struct bytes path = {0}, longer = {0};
    bytes_printf(&path, "/%.*s", (int)(end - text), text);
    size -= end + 1 - text;
    bool allowed = allows(end + 1, size, path.data);

    /* Neither the path's spelling nor another crawler's group may change the answer. */
    char *canonical = url_canonical(path.data);
    bytes_add(&longer, end + 1, size);
    bytes_add_text(&longer, "\nAllow:\nUser-agent: other\nDisallow: /\n");
    assert(allows(longer.data, longer.size, canonical) == allowed);
    free(canonical);
    free(longer.data);
    free(path.data);
    return 0;
}

/* Any text as a URL: whatever is accepted can neither break a request nor change its host. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "origin.h"
#include "target.h"

static void assert_one_word(const char *text) {
    for (; *text; text++)
        assert((unsigned char)*text > ' ');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *url = strndup((const char *)data, size), *owned = NULL;
    struct origins origins = {0};
    const struct origin *origin, *again;
    const char *problem, *target;
    if (origins_find(&origins, url, &origin, &problem) != 0) {
        assert(problem);
    } else if (url_target(url, &target, &owned) == 0) {
        assert(target[0] == '/' && !strchr(target, '#'));
        assert_one_word(target);
        assert_one_word(origin->authority);
        assert(origins_find(&origins, origin->base, &again, &problem) == 0 && again == origin);
    }
    origins_free(&origins);
    free(owned);
    free(url);
    return 0;
}

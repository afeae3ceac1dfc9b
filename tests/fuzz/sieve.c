/* Any bytes as a page: the sieve stays inside it, and what it keeps, it would keep again. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "fuzz.h"
#include "sieve.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct bytes page = {0}, once = {0}, twice = {0};
    bytes_add(&page, data, size);
    page.data = checked(realloc(page.data, size + 1)); /* so that a read past the NUL is caught */
    sieve(&page, &once);
    bytes_add(&once, "", 0);
    sieve(&once, &twice);
    assert(once.size == twice.size && (!once.size || !memcmp(once.data, twice.data, once.size)));
    free(twice.data);
    free(once.data);
    free(page.data);
    return 0;
}

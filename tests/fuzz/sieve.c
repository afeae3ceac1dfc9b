/* Any bytes as a page: the sieve moves forward, and stays inside it. */
#include <assert.h>
#include <stdlib.h>

#include "bytes.h"
#include "fuzz.h"
#include "sieve.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct bytes page = {0};
    bytes_add(&page, data, size);
    page.data = checked(realloc(page.data, size + 1)); /* so that a read past the NUL is caught */
    for (const char *done = page.data, *end = done + size; done < end;) {
        const char *start = done, *stop = sieve(&start, end);
        assert(done <= start && start <= stop && done < stop && stop <= end);
        assert(start == end || *start == '<');
        done = stop;
    }
    free(page.data);
    return 0;
}

/* Every URL at once with libcurl's multi interface. curl_multi_perform tries each transfer and
 * returns without waiting, so calling it in a loop spins just as fetch.c does. */
#include <errno.h>

#include "batch.h"
#include "easy.h"

static int fetch_all(struct batch *batch, CURLM *multi, CURL **handles) {
    for (size_t i = 0; i < batch->count; i++)
        handles[i] = easy_add(multi, &batch->jobs[i]);

    int running = 1;
    while (running > 0 && !interrupted()) {
        if (curl_multi_perform(multi, &running) != CURLM_OK)
            return -EIO;
        easy_collect(multi, handles);
    }
    return 0;
}

int main(int argc, char **argv) {
    struct batch batch;
    batch_open(&batch, argc, argv, USES_CURL | ALL_AT_ONCE);
    return batch_close(&batch, easy_with_multi(&batch, fetch_all));
}

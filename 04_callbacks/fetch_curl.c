/* Stage 04 as libcurl offers it: curl_multi_socket_action. libcurl tells our loop which sockets
 * and timers it cares about, and the loop calls it back. lib/curl_driver.c joins the two, which
 * leaves this program to start each transfer and say what happens when it ends. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "aw_curl.h"
#include "batch.h"
#include "easy.h"

/* What a callback needs, now that no stack frame is left to hold it. */
struct download {
    aw_transfer transfer;
    struct job *job;
};

static void on_done(void *arg, CURLcode code) {
    struct download *download = arg;
    aw_transfer *transfer = &download->transfer;
    if (code == CURLE_COULDNT_CONNECT && transfer->socket_error) /* libcurl does not say why */
        job_fail(download->job, transfer->socket_error, "%s", strerror(-transfer->socket_error));
    easy_done(transfer->easy, code);
    curl_easy_cleanup(transfer->easy);
    transfer->easy = NULL;
}

static void start(aw_curl *driver, struct download *download, struct job *job) {
    CURL *easy = curl_easy_init();
    int error = easy_start(easy, job);
    if (error) {
        job_done(job, error);
        curl_easy_cleanup(easy);
        return;
    }
    *download = (struct download){{.easy = easy, .done = on_done, .arg = download}, job};
    if (aw_curl_start(driver, &download->transfer, job->request))
        on_done(download, CURLE_OUT_OF_MEMORY);
}

static void on_interrupt(void *loop, unsigned events) {
    (void)events;
    aw_loop_stop(loop);
}

static int fetch_all(aw_loop *loop, struct batch *batch, struct download *downloads) {
    aw_curl *driver;
    int error = aw_watch(loop, interrupt_fd(), AW_READ | AW_BACKGROUND, on_interrupt, loop);
    if (error || (error = aw_curl_create(loop, 0, &driver)))
        return error;
    for (size_t i = 0; i < batch->count; i++)
        start(driver, &downloads[i], &batch->jobs[i]);
    error = aw_loop_run(loop);

    /* If the loop stopped early, some callbacks never came, and what they would free is ours. */
    aw_curl_destroy(driver);
    for (size_t i = 0; i < batch->count; i++)
        if (downloads[i].transfer.easy)
            on_done(&downloads[i], CURLE_ABORTED_BY_CALLBACK);
    return error;
}

int main(int argc, char **argv) {
    struct batch batch;
    batch_open(&batch, argc, argv, USES_CURL | ALL_AT_ONCE);
    aw_loop *loop = NULL;
    struct download *downloads = calloc(batch.count, sizeof *downloads);
    int error = downloads ? aw_loop_create(&loop) : -ENOMEM;
    if (!error)
        error = fetch_all(loop, &batch, downloads);
    aw_loop_destroy(loop);
    free(downloads);
    return batch_close(&batch, error);
}

/* One URL after another, so the time is the sum of the waits. */
#include "batch.h"
#include "blocking.h"
#include "fetch_one.h"

int main(int argc, char **argv) {
    struct batch batch;
    batch_open(&batch, argc, argv, USES_SOCKETS);

    for (size_t i = 0; i < batch.count && !interrupted(); i++) {
        struct job *job = &batch.jobs[i];
        job_done(job, blocking_wait_for(batch.options.timeout, fetch_one, job));
    }
    return batch_close(&batch, 0);
}

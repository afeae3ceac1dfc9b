/* Your crawler. 06_semaphore/project/step-14.md says what it does. */
#include "aw_multi.h"
#include "aw_queue.h"
#include "await.h"
#include "interrupt.h"
#include "page.h"
#include "site.h"

static struct site site;

static int crawl(void *unused) {
    (void)unused;
    return -ENOSYS; /* not written yet */
}

static int first_task(void *unused) {
    return aw_until_readable(interrupt_fd(), crawl, unused);
}

int main(int argc, char **argv) {
    site_open(&site, argc, argv);
    return site_close(&site, aw_run(first_task, NULL));
}

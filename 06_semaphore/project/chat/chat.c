/* Your chat room. 06_semaphore/project/step-13.md says what it does. */
#include "aw_accept.h"
#include "aw_queue.h"
#include "await.h"
#include "interrupt.h"
#include "request.h"
#include "server.h"

static struct server server;

static int serve(void *unused) {
    (void)unused;
    return -ENOSYS; /* not written yet */
}

static int first_task(void *unused) {
    return aw_until_readable(interrupt_fd(), serve, unused);
}

int main(int argc, char **argv) {
    server_open(&server, argc, argv);
    return server_close(&server, aw_run(first_task, NULL));
}

/* Mistake 2: a call that blocks the thread, made from a task. */
#include <unistd.h>

#include "demo.h"

enum { USERS = 8 };

static struct gauge saving;

/* Stands for a library that knows nothing of tasks, such as a database's client. */
static int save(void *unused) {
    (void)unused;
    gauge_enter(&saving);
    usleep(150 * 1000);
    gauge_leave(&saving);
    return 0;
}

static int fetch_and_save(void *workers, size_t index) {
    aw_set_name("fetch_and_save");
    int error = demo_fetch(client, demo_url("/api/users/%zu?delay=50", index + 1));
    if (error)
        return error;
    return workers ? aw_work(workers, save, NULL) : save(NULL);
}

static int save_all(void *workers) {
    saving.peak = 0;
    int error = aw_map(USERS, USERS, fetch_and_save, workers);
    printf("  most saved at once: %d\n", saving.peak);
    return error;
}

static int save_all_on_threads(void *unused) {
    (void)unused;
    aw_workers *workers;
    int error = aw_workers_open(USERS, 0, &workers);
    if (!error)
        error = save_all(workers);
    aw_workers_close(workers);
    return error;
}

int main(void) {
    demo_trial("saving in the task", save_all);
    demo_trial("saving on a worker thread", save_all_on_threads);
    return 0;
}

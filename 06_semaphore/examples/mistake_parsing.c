/* Mistake 5: expecting tasks to speed up work that never waits. */
#include "demo.h"

enum { USERS = 16 };

static int fetch_and_parse(void *workers, size_t index) {
    struct url url = demo_url("/api/users/%zu?delay=0", index + 1);
    struct parse parse = {0};
    int error = aw_http_get(client, url.text, &parse.response);
    if (!error)
        error = workers ? aw_work(workers, parse_user, &parse) : parse_user(&parse);
    aw_response_free(&parse.response);
    return error;
}

static int parse_all(size_t tasks, aw_workers *workers) {
    parsing.peak = 0;
    int error = aw_map(tasks, USERS, fetch_and_parse, workers);
    printf("  most parsed at once: %d\n", parsing.peak);
    return error;
}

static int one_task(void *unused) {
    (void)unused;
    return parse_all(1, NULL);
}

static int many_tasks(void *unused) {
    (void)unused;
    return parse_all(USERS, NULL);
}

static int tasks_and_threads(void *unused) {
    (void)unused;
    aw_workers *workers;
    int error = aw_workers_open(2, 0, &workers);
    if (!error)
        error = parse_all(USERS, workers);
    aw_workers_close(workers);
    return error;
}

int main(void) {
    demo_trial("one task", one_task);
    demo_trial("sixteen tasks", many_tasks);
    demo_trial("sixteen tasks and two threads", tasks_and_threads);
    return 0;
}

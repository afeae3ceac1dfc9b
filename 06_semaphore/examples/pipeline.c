/* Fetching feeds parsing: tasks wait for the network, and two threads compute. A task whose body is
 * not yet parsed fetches no other, so bodies cannot pile up. */
#include "demo.h"

enum { USERS = 24, TASKS = 6, THREADS = 2, BACKLOG = 2 };

static struct gauge unparsed;
static long sum_of_ids;

static int fetch_and_parse(void *workers, size_t index) {
    struct url url = demo_url("/api/users/%zu?delay=10", index + 1);
    struct parse parse = {0};
    int error = aw_http_get(client, url.text, &parse.response);
    gauge_enter(&unparsed);
    if (!error)
        error = aw_work(workers, parse_user, &parse);
    gauge_leave(&unparsed);
    sum_of_ids += parse.id; /* back on the loop's thread, so this needs no lock */
    aw_response_free(&parse.response);
    return error;
}

static int pipeline(void *unused) {
    (void)unused;
    aw_workers *workers;
    int error = aw_workers_open(THREADS, BACKLOG, &workers);
    if (!error)
        error = aw_map(TASKS, USERS, fetch_and_parse, workers);
    aw_workers_close(workers);
    printf("  the ids add up to %ld\n", sum_of_ids);
    printf("  most parsed at once: %d, most bodies held: %d\n", parsing.peak, unparsed.peak);
    return error;
}

int main(void) {
    demo_trial("24 users, 6 tasks, 2 threads", pipeline);
    return 0;
}

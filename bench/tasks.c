/* await-tasks yield|spawn|hand-off|sleep COUNT: libawait's entry in `make bench-tasks`. It prints
 * how many operations its tasks completed. baselines/tasks.go and tasks.py do the same. */
#include <await.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 100 };
static long count, done;

static int take_turns(void *turns) {
    int error = 0;
    for (long left = *(long *)turns; left > 0 && !error; left--, done++)
        error = aw_yield();
    return error;
}

static int yield(void *unused) {
    (void)unused;
    long turns[] = {count / 2, count - count / 2};
    return aw_gather((aw_call[]){{take_turns, &turns[0], 0}, {take_turns, &turns[1], 0}}, 2);
}

static int finish(void *unused) {
    (void)unused;
    done++;
    return 0;
}

static int run_many(long tasks, aw_fn *fn) {
    aw_group group;
    aw_group_open(&group);
    for (long i = 0; i < tasks; i++)
        aw_spawn(&group, fn, NULL);
    return aw_group_close(&group);
}

static int spawn(void *unused) {
    (void)unused;
    int error = 0;
    for (long i = 0; i < count / BATCH && !error; i++)
        error = run_many(BATCH, finish);
    return error;
}

/* A message goes there and back through queues with no room, which is two hand-offs. */
static aw_queue there, back;

static int serve(void *message) {
    int error = 0;
    for (long i = 0; i < count / 2 && !error; i++, done++)
        if (!(error = aw_queue_put(&there, message)))
            error = aw_queue_get(&back, &message);
    return error;
}

static int reply(void *message) {
    int error = 0;
    for (long i = 0; i < count / 2 && !error; i++, done++)
        if (!(error = aw_queue_get(&there, &message)))
            error = aw_queue_put(&back, message);
    return error;
}

static int hand_off(void *message) {
    aw_queue_init(&there, NULL, 0);
    aw_queue_init(&back, NULL, 0);
    return aw_gather((aw_call[]){{serve, message, 0}, {reply, NULL, 0}}, 2);
}

/* Nobody leaves until all have started, however slow the machine. */
static int doze(void *unused) {
    static long started;
    int error;
    started++;
    do
        error = aw_sleep(0.5);
    while (!error && started < count);
    return error ? error : finish(unused);
}

static int sleep_all(void *unused) {
    (void)unused;
    return run_many(count, doze);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        aw_fn *fn;
    } jobs[] = {{"yield", yield}, {"spawn", spawn}, {"hand-off", hand_off}, {"sleep", sleep_all}};
    for (size_t i = 0; argc == 3 && i < sizeof jobs / sizeof *jobs; i++) {
        if (strcmp(argv[1], jobs[i].name) != 0)
            continue;
        count = atol(argv[2]);
        int error = aw_run(jobs[i].fn, NULL);
        if (error)
            fprintf(stderr, "%s\n", strerror(-error));
        printf("%ld\n", done);
        return error != 0;
    }
    fputs("usage: await-tasks yield|spawn|hand-off|sleep COUNT\n", stderr);
    return 2;
}

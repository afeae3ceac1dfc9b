#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "await.h"
#include "support.h"

TestSuite(workers, .timeout = 60);

static aw_workers *pool;

/* A job that says when it has begun, and ends when it is let go. */
typedef struct {
    sem_t begun, let_go;
    atomic_int runs;
} gate;

static void gate_init(gate *door) {
    sem_init(&door->begun, 0, 0);
    sem_init(&door->let_go, 0, 0);
    atomic_init(&door->runs, 0);
}

static int pass_gate(void *arg) {
    gate *door = arg;
    door->runs++;
    sem_post(&door->begun);
    sem_wait(&door->let_go);
    return -EDOM;
}

static int work_at_gate(void *door) {
    return aw_work(pool, pass_gate, door);
}

static void wait_until_begun(gate *door) {
    while (sem_trywait(&door->begun) != 0)
        aw_sleep(0.001);
}

static size_t pool_threads;
static aw_fn *pool_user;

static int use_pool(void *arg) {
    cr_assert_eq(aw_workers_open(pool_threads, 2, &pool), 0);
    int error = pool_user(arg);
    aw_workers_close(pool);
    return error;
}

static int with_pool(size_t threads, aw_fn *fn, void *arg) {
    pool_threads = threads;
    pool_user = fn;
    return aw_run(use_pool, arg);
}

static int inspect_thread(void *loop_thread) {
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    bool elsewhere = !pthread_equal(pthread_self(), *(pthread_t *)loop_thread);
    return elsewhere && sigismember(&blocked, SIGINT) && sigismember(&blocked, SIGTERM) ? -EDOM : 0;
}

static int inspect(void *unused) {
    (void)unused;
    pthread_t self = pthread_self();
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    cr_assert_not(sigismember(&blocked, SIGINT), "the loop's own mask must be put back");
    return aw_work(pool, inspect_thread, &self);
}

Test(workers, a_job_runs_on_another_thread_with_signals_blocked) {
    cr_assert_eq(with_pool(0, inspect, NULL), -EDOM);
}

static int meet(void *barrier) {
    pthread_barrier_wait(barrier);
    return 0;
}

static int work_meeting(void *barrier, size_t index) {
    (void)index;
    return aw_work(pool, meet, barrier);
}

static int hold_meetings(void *barrier) {
    return aw_map(30, 300, work_meeting, barrier);
}

Test(workers, all_threads_work_at_once) {
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 3);
    cr_assert_eq(with_pool(3, hold_meetings, &barrier), 0);
    pthread_barrier_destroy(&barrier);
}

static size_t count_waiting_for(const char *what) {
    char listing[8192] = "";
    FILE *stream = fmemopen(listing, sizeof listing - 1, "w");
    aw_print_tasks(stream);
    fclose(stream);
    return count_occurrences(listing, what);
}

static int cancel_a_full_pool(void *arg) {
    gate *door = arg;
    aw_group group;
    aw_task tasks[6];
    aw_group_open(&group);
    for (size_t i = 0; i < 6; i++)
        aw_start(&group, &tasks[i], work_at_gate, door);
    wait_until_begun(door);
    cr_assert_eq(count_waiting_for("a worker thread"), 3, "one running and a backlog of two");

    for (size_t i = 0; i < 6; i++)
        aw_cancel(&tasks[i]);
    for (size_t i = 1; i < 6; i++)
        cr_assert_eq(aw_join(&tasks[i]), -ECANCELED);
    cr_assert_eq(tasks[0].result, -EINPROGRESS, "a job that has begun is waited for");
    sem_post(&door->let_go);
    cr_assert_eq(aw_join(&tasks[0]), -EDOM);
    cr_assert_eq(door->runs, 1);

    sem_post(&door->let_go);
    cr_assert_eq(work_at_gate(door), -EDOM, "the pool must still work");
    return aw_group_close(&group);
}

Test(workers, the_backlog_is_bounded_and_cancelling_drops_only_what_has_not_begun) {
    gate door;
    gate_init(&door);
    cr_assert_eq(with_pool(1, cancel_a_full_pool, &door), 0);
}

typedef struct {
    aw_task task;
    int runs;
} counted_job;

static int count_run(void *job) {
    ((counted_job *)job)->runs++;
    return 0;
}

static int work_counted(void *job) {
    return aw_work(pool, count_run, job);
}

static int cancel_at_random(void *unused) {
    (void)unused;
    unsigned seed = 1;
    for (int round = 0; round < 200; round++) {
        counted_job jobs[8] = {0};
        aw_group group;
        aw_group_open(&group);
        for (size_t i = 0; i < 8; i++)
            aw_start(&group, &jobs[i].task, work_counted, &jobs[i]);
        for (size_t i = 0; i < 8; i++)
            if (rand_r(&seed) % 2)
                aw_cancel(&jobs[rand_r(&seed) % 8].task);
            else
                aw_yield();
        for (size_t i = 0; i < 8; i++) {
            int result = aw_join(&jobs[i].task);
            cr_assert_eq(jobs[i].runs, result == 0, "round %d gave %d", round, result);
        }
        aw_group_close(&group);
    }
    return 0;
}

Test(workers, a_job_has_run_exactly_when_it_reports_success) {
    cr_assert_eq(with_pool(2, cancel_at_random, NULL), 0);
}

static int nap(void *unused) {
    (void)unused;
    return usleep(20000);
}

static int work_napping(void *unused) {
    int error = aw_work(pool, nap, unused);
    return error ? error : aw_checkpoint();
}

static int nap_then_sleep(void *unused) {
    cr_assert_eq(aw_wait_for(3600, work_napping, unused), 0);
    return aw_sleep(3600);
}

Test(workers, the_virtual_clock_waits_for_a_job_and_then_jumps_again) {
    pool_threads = 1;
    pool_user = nap_then_sleep;
    cr_assert_eq(aw_run_with(&(aw_options){.virtual_clock = true}, use_pool, NULL), 0);
}

static int work_then_deadlock(void *unused) {
    cr_assert_eq(work_napping(unused), 0, "waiting for a job is no deadlock");
    aw_semaphore empty;
    aw_semaphore_init(&empty, 0);
    return aw_semaphore_acquire(&empty);
}

Test(workers, an_idle_pool_does_not_hide_a_deadlock, .init = cr_redirect_stderr) {
    cr_assert_eq(with_pool(1, work_then_deadlock, NULL), -EDEADLK);
}

static int open_without_descriptors(void *unused) {
    (void)unused;
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, before.rlim_max});
    int error = aw_workers_open(1, 1, &pool);
    setrlimit(RLIMIT_NOFILE, &before);
    cr_assert_null(pool);
    cr_assert_eq(aw_workers_open(SIZE_MAX, 1, &pool), -EINVAL);
    return error;
}

Test(workers, a_pool_that_cannot_open_says_why) {
    cr_assert_eq(aw_run(open_without_descriptors, NULL), -EMFILE);
}

static int look_up_names(void *unused) {
    (void)unused;
    aw_address address;
    const struct sockaddr_in *v4 = (struct sockaddr_in *)&address.storage;
    cr_assert_eq(aw_lookup(pool, "localhost", 8080, &address), 0);
    cr_assert_eq(address.length, sizeof *v4);
    cr_assert_eq(ntohl(v4->sin_addr.s_addr), INADDR_LOOPBACK);
    cr_assert_eq(ntohs(v4->sin_port), 8080);
    cr_assert_eq(aw_lookup(pool, "::1", 80, &address), 0);
    cr_assert_eq(address.any.sa_family, AF_INET6);
    cr_assert_eq(aw_lookup(pool, "localhost", 65536, &address), -EINVAL);
    return aw_lookup(pool, "", 80, &address); /* refused without asking a name server */
}

Test(workers, names_are_looked_up_preferring_ipv4) {
    cr_assert_eq(with_pool(1, look_up_names, NULL), -ENXIO);
}

static int square(void *number) {
    *(long *)number *= *(long *)number;
    return 0;
}

/* Other tasks run while this one waits for its thread. */
static int square_on_a_thread(void *number) {
    aw_workers *workers;
    int error = aw_workers_open(0, 0, &workers);
    if (!error)
        error = aw_work(workers, square, number);
    aw_workers_close(workers);
    return error;
}

Test(workers, a_job_may_write_to_its_callers_locals) {
    long number = 12;
    cr_assert_eq(aw_run(square_on_a_thread, &number), 0);
    cr_assert_eq(number, 144);
}

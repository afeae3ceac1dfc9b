#include "exercises.h"
#include "helpers.h"

enum { THREADS = 4, JOBS = 12, MANY = 100000 };
static _Atomic int runs[MANY + MAX_THREADS], running, finished;
static _Atomic bool full, overfull;
static _Atomic int patience = 2000;

static void count(int index) {
    runs[index]++;
}

static void wait_for_company(int index) {
    (void)index;
    int together = ++running;
    full |= together == THREADS;
    overfull |= together > THREADS;
    while (!full && patience-- > 0)
        nap(1);
    nap(10);
    running--;
    finished++;
}

static void first_is_slow(int index) {
    while (index == 0 && finished < JOBS - 1 && patience-- > 0)
        nap(1);
    finished++;
}

CHECK(jobs_run_side_by_side_up_to_the_limit, "") {
    run_pool(THREADS, JOBS, wait_for_company);
    EXPECT(finished, JOBS, "run_pool may return only when all 12 jobs have finished.");
    REQUIRE(full, "expected 4 jobs to run at once, but they never did.\n"
                  "Start every thread before you join any.");
    REQUIRE(!overfull, "expected at most 4 jobs at once, but saw more.\n"
                       "A pool has thread_count threads, however many jobs there are.");
}

CHECK(each_job_runs_once, "") {
    run_pool(MAX_THREADS, 0, count);
    run_pool(MAX_THREADS, MANY, count);
    run_pool(1, 1, count);
    for (int i = 0; i < MANY + MAX_THREADS; i++) {
        int expected = (i < MANY) + (i < 1);
        if (runs[i] != expected)
            check_fail("after pools of 0, %d and 1 jobs, expected %d runs of job %d, got %d.\n"
                       "Each pool counts from 0, and takes a number in one atomic step.",
                       MANY, expected, i, runs[i]);
    }
}

CHECK(a_slow_job_holds_up_no_other, "") {
    run_pool(THREADS, JOBS, first_is_slow);
    REQUIRE(patience > 0, "expected jobs 1 to 11 to finish while job 0 ran, but some waited.\n"
                          "Do not deal the jobs out in advance: a free thread takes the next.");
}

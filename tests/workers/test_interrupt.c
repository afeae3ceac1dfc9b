/* Ctrl-C while a worker is stuck. A child process tells its parent how far it has got. */
#include <criterion/criterion.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "await.h"

TestSuite(interrupt, .timeout = 60);

static aw_workers *pool;
static int progress[2];

static void tell(char step) {
    if (write(progress[1], &step, 1) != 1)
        _exit(1);
}

static int stick(void *unused) {
    (void)unused;
    tell('s');
    sleep(50);
    return 0;
}

static int work_stuck(void *unused) {
    return aw_work(pool, stick, unused);
}

static int flush_when_cancelled(void *unused) {
    (void)unused;
    int error = aw_sleep(50);
    tell(error == -ECANCELED ? 'f' : '?');
    return error;
}

static int stick_and_flush(void *unused) {
    (void)unused;
    aw_call calls[] = {{.fn = flush_when_cancelled}, {.fn = work_stuck}};
    return aw_workers_open(1, 1, &pool) ? -EIO : aw_gather(calls, 2);
}

static int stick_until_interrupt(void *unused) {
    return aw_until_interrupt(stick_and_flush, unused);
}

static void interrupt_after(pid_t child, char expected) {
    char step = 0;
    cr_assert_eq(read(progress[0], &step, 1), 1);
    cr_assert_eq(step, expected);
    usleep(200000); /* two signals close together count as one */
    kill(child, SIGINT);
}

Test(interrupt, with_a_stuck_worker_the_first_ctrl_c_cancels_and_the_second_exits) {
    cr_assert_eq(pipe(progress), 0);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        aw_run(stick_until_interrupt, NULL);
        _exit(1);
    }
    close(progress[1]);
    interrupt_after(child, 's');
    interrupt_after(child, 'f');
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), 130);
}

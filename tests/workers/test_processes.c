#include <criterion/criterion.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "await.h"
#include "support.h"

TestSuite(processes, .timeout = 60);

static aw_command command;
static aw_output output;

static int run_command(void *unused) {
    (void)unused;
    int error = aw_run_process(&command, &output);
    at_test_end(free, output.out);
    at_test_end(free, output.err);
    return error;
}

/* Also checks that no child and no descriptor is left. */
static int run_checked(aw_fn *fn, void *arg) {
    size_t descriptors = folder_count("/proc/self/fd");
    int error = aw_run(fn, arg);
    cr_assert_eq(waitpid(-1, NULL, WNOHANG), -1, "a child was not reaped");
    cr_assert_eq(folder_count("/proc/self/fd"), descriptors);
    return error;
}

static int run_script(const char *script) {
    command.argv = ARGS("sh", "-c", script);
    return run_checked(run_command, NULL);
}

Test(processes, give_both_outputs_and_the_status) {
    command = (aw_command){.env = ARGS("WORD=a b"), .directory = "/"};
    cr_assert_eq(run_script("echo \"$WORD\"; pwd >&2; exit 3"), 0);
    cr_assert_str_eq(output.out, "a b\n");
    cr_assert_str_eq(output.err, "/\n");
    cr_assert(output.status == 3 && output.signal == 0);
    signal(SIGPIPE, SIG_IGN); /* which the child must not inherit */
    cr_assert_eq(run_script("kill -PIPE $$"), 0);
    cr_assert(output.status == 128 + SIGPIPE && output.signal == SIGPIPE);
    cr_assert_str_eq(output.out, "");
}

Test(processes, give_the_status_in_a_program_that_inherited_an_ignored_sigchld) {
    signal(SIGCHLD, SIG_IGN);
    cr_assert_eq(run_script("exit 3"), 0);
    cr_assert_eq(output.status, 3);
}

Test(processes, move_more_than_the_pipes_hold_whether_or_not_the_child_reads) {
    command.input_size = 3 << 20;
    command.input = test_alloc(command.input_size);
    rng_fill(&(struct rng){1}, (void *)command.input, command.input_size);
    cr_assert_eq(run_script("tee /dev/stderr"), 0);
    cr_assert(output.out_size == command.input_size && output.err_size == command.input_size);
    cr_assert_arr_eq(output.out, command.input, command.input_size);
    cr_assert_arr_eq(output.err, command.input, command.input_size);
    cr_assert_eq(run_script("true"), 0);
}

Test(processes, input_that_only_a_descendant_holds_does_not_keep_the_call_waiting) {
    command.input_size = 1 << 20;
    command.input = test_alloc(command.input_size);
    cr_assert_eq(run_script("exec 3<&0; sleep 100 <&3 >&- 2>&- & echo $!"), 0);
    cr_assert_eq(kill((pid_t)strtol(output.out, NULL, 10), SIGKILL), 0);
}

static int close_sockets_and_run(void *port) {
    int sockets[6];
    for (int i = 0; i < 6; i++)
        cr_assert_eq(aw_connect_host("127.0.0.1", *(int *)port, &sockets[i]), 0);
    for (int i = 0; i < 6; i++)
        close(sockets[i]);
    return run_command(NULL);
}

Test(processes, run_after_sockets_were_closed_with_plain_close) {
    int port;
    cr_assert_eq(listen(loopback_bind(&port), 10), 0);
    command = (aw_command){.argv = ARGS("cat"), .input = "hi", .input_size = 2};
    cr_assert_eq(run_checked(close_sockets_and_run, &port), 0);
    cr_assert_str_eq(output.out, "hi");
}

Test(processes, one_that_cannot_start_says_why) {
    cr_assert_eq(run_checked(run_command, NULL), -EINVAL);
    command.argv = ARGS("no-such-program");
    cr_assert_eq(run_checked(run_command, NULL), -ENOENT);
    command.argv = ARGS("/dev/null");
    cr_assert_eq(run_checked(run_command, NULL), -EACCES);
    cr_assert_eq(output.status, -1);
}

Test(processes, output_may_reach_the_limit_and_not_pass_it) {
    command.max_output = 5000;
    cr_assert_eq(run_script("head -c 5000 /dev/zero"), 0);
    cr_assert_eq(run_script("yes"), -EFBIG);
    cr_assert_eq(strlen(output.out), 5000);
}

/* The child says by a signal that it is ready. */
static int wait_for_signal(void *unused) {
    (void)unused;
    return aw_wait_signal(&(int){SIGUSR1}, 1, NULL);
}

static int cancel_when_ready(void *script) {
    command.argv = ARGS("sh", "-c", script);
    aw_call calls[] = {{wait_for_signal, NULL, 0}, {run_command, NULL, 0}};
    return aw_race(calls, 2, NULL) ? -EIO : calls[1].result;
}

Test(processes, cancelling_asks_first_and_then_kills_the_whole_group) {
    cr_assert_eq(run_checked(cancel_when_ready, "kill -USR1 $PPID; exec sleep 100"), -ECANCELED);
    cr_assert_eq(output.signal, SIGTERM);

    int witness[2]; /* every descendant holds it open */
    cr_assert_eq(pipe(witness), 0);
    cr_assert_eq(run_checked(cancel_when_ready, "trap '' TERM; sleep 100 & kill -USR1 $PPID; wait"),
                 -ECANCELED);
    cr_assert_eq(output.signal, SIGKILL);
    close(witness[1]);
    cr_assert_eq(read(witness[0], &(char){0}, 1), 0);
}

Test(processes, a_cancelled_group_has_its_grace_and_its_output_is_read) {
    const char *worker = "trap 'sleep 0.05; head -c 200000 /dev/zero; echo bye >&2; exit' TERM; "
                         "kill -USR1 $0; while :; do sleep 0.01; done";
    const char *script = textf("sh -c %s $PPID; echo not reached", shell_word(worker));
    cr_assert_eq(run_checked(cancel_when_ready, (void *)script), -ECANCELED);
    cr_assert_eq(output.out_size, 200000);
    cr_assert(strstr(output.err, "bye\n"));
}

Test(processes, none_outlives_the_program_however_that_ends) {
    int signals[] = {SIGHUP, SIGQUIT, SIGINT, SIGKILL};
    for (int i = 0; i < 4; i++) {
        int witness[2], status; /* every descendant holds it open */
        cr_assert_eq(pipe(witness), 0);
        if (fork() == 0) {
            setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
            signal(signals[i], SIG_DFL);
            const char *pause = signals[i] == SIGKILL ? "cat;" : ""; /* until it is fed */
            command.argv = ARGS(
                "sh", "-c",
                textf("trap '' TERM HUP; %s sleep 100 & kill -%d $PPID; wait", pause, signals[i]));
            _exit(aw_run(run_command, NULL));
        }
        close(witness[1]);
        cr_assert_eq(read(witness[0], &(char){0}, 1), 0);
        wait(&status);
        cr_assert_eq(WTERMSIG(status), signals[i]);
    }
}

static int echo_under_a_random_deadline(void *rng, size_t index) {
    const char *text = textf("%zu", index);
    aw_output echoed;
    aw_deadline deadline;
    aw_deadline_begin(&deadline, index % 5 ? (double)rng_below(rng, 3000) / 1e6 : INFINITY);
    int error = aw_run_process(
        &(aw_command){.argv = ARGS("cat"), .input = text, .input_size = strlen(text)}, &echoed);
    error = aw_deadline_end(&deadline, error);
    cr_assert(error ? error == -ETIMEDOUT && index % 5 : strcmp(echoed.out, text) == 0);
    free(echoed.out);
    free(echoed.err);
    return 0;
}

static int echo_many(void *rng) {
    return aw_map(4, 100, echo_under_a_random_deadline, rng);
}

Test(processes, cancelled_at_any_moment_they_leave_nothing_behind) {
    cr_assert_eq(run_checked(echo_many, &(struct rng){1}), 0);
}

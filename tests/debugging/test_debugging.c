#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#include "support.h"

#define SUBJECT BUILD_DIR "/tests/subject"

TestSuite(debugging, .timeout = 90);

static const char subject[] = SUBJECT;

static struct process *run(const char *name, const char *const *env) {
    return process_run((struct launch){.argv = ARGS(subject, name), .env = env});
}

static void expect_text(const char *text, const char *part) {
    cr_assert(strstr(text, part), "expected \"%s\" in:\n%s", part, text);
}

Test(debugging, a_deadlock_lists_each_task_then_unwinds_even_through_a_shield) {
    struct process *process = run("deadlock", NULL);
    cr_assert_str_eq(process->err,
                     "libawait: deadlock: every task is waiting, and nothing can wake one\n"
                     "task 1 (deadlock) waits for the tasks of its group\n"
                     "  task 2 (want_permit) waits for a semaphore\n"
                     "  task 3 (reader of ?[2J) waits for an item from a queue\n");
    cr_assert_str_eq(process->out, "unwound\naw_run: Resource deadlock avoided\n");
}

Test(debugging, the_listing_comes_on_demand) {
    struct process *process = run("list", ARGS("AW_DEBUG=1"));
    cr_assert_str_eq(process->out, "task 1 (list) is running\n"
                                   "  task 2 (want_permit) waits for a semaphore\n"
                                   "  task 3 (want_permit) has not started\n"
                                   "aw_run: Success\n");
    expect_text(process->err, "task 1 (list) waits for a timer\n");
}

Test(debugging, a_task_that_holds_the_loop_is_named_when_asked) {
    expect_text(run("hog", ARGS("AW_DEBUG=1"))->err, "task 2 (block) held the loop for ");
    cr_assert_str_empty(run("hog", ARGS("AW_DEBUG=0"))->err);
}

Test(debugging, an_overflow_stops_at_the_guard_and_names_its_task_on_new_and_old_kernels) {
    const char *kernels[] = {"OLD_KERNEL", "OLD_KERNEL=1"};
    for (int i = 0; i < 2; i++) {
        struct process *process = run("overflow", ARGS("AW_DEBUG=1", kernels[i]));
        cr_assert_eq(process->status, 128 + SIGSEGV);
        expect_text(process->err, "task 3 (recurse) overflowed its stack of 256 KiB");
        expect_text(run("overflow_in_a_crowd", ARGS("AW_DEBUG=1", kernels[i]))->err,
                    "task 201 (recurse) overflowed");
        cr_assert_eq(run("overflow", ARGS("AW_DEBUG", kernels[i]))->status, 128 + SIGSEGV);
    }
}

Test(debugging, misuse_aborts_with_a_message) {
    const char *cases[][2] = {
        {"outside", "called aw_sleep outside aw_run"},
        {"leave_open", "task 1 (leave_open) returned with a group still open"},
        {"leave_open_in_time", "left a scope out of order, in aw_deadline_end"},
        {"close_out_of_order", "close the innermost group first"},
        {"spawn_after_close", "called aw_spawn on a group that is not open"},
        {"wait_in_callback", "called aw_sleep from a callback of the loop"},
        {"run_inside_run", "called aw_run inside aw_run"},
        {"leave_deadline", "a deadline or shield not ended"},
        {"wait_after_fork", "called aw_sleep after fork"},
        {"share_queue", "with another thread's aw_run"},
        {"get_uninitialized", "was never initialized"},
        {"set_uninitialized", "was never initialized"},
        {"acquire_uninitialized", "was never initialized"},
        {"start_twice", "a handle whose last task has not been collected"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct process *process = run(cases[i][0], NULL);
        cr_assert_eq(process->status, 128 + SIGABRT, "%s did not abort", cases[i][0]);
        expect_text(process->err, cases[i][1]);
    }
}

Test(debugging, a_function_that_returns_with_its_deadline_open_is_reported_when_asked) {
    expect_text(run("abandon_deadline", ARGS("AW_DEBUG=1"))->err, "still open");
}

static struct process *interrupt(const char *name) {
    struct process *process = process_start((struct launch){.argv = ARGS(subject, name)});
    process_expect(process, "waiting");
    process_signal(process, SIGINT);
    return process;
}

Test(debugging, the_first_control_c_cancels) {
    expect_text(process_wait(interrupt("interrupt_once"))->out, "aw_run: Interrupted system call");
}

Test(debugging, the_second_control_c_ends_the_process) {
    struct process *process = interrupt("interrupt_twice");
    process_expect(process, "cleaning up");
    test_pause(0.06); /* sooner counts as an echo of the first */
    process_signal(process, SIGINT);
    cr_assert_eq(process_wait(process)->status, 128 + SIGINT);
}

Test(debugging, sigterm_cancels_and_a_second_ends_the_process) {
    struct process *process =
        process_start((struct launch){.argv = ARGS(subject, "interrupt_twice")});
    process_expect(process, "waiting");
    process_signal(process, SIGTERM);
    process_expect(process, "cleaning up");
    test_pause(0.06);
    process_signal(process, SIGTERM);
    cr_assert_eq(process_wait(process)->status, 128 + SIGTERM);
}

Test(debugging, gdb_shows_the_whole_backtrace_of_a_running_and_a_waiting_task) {
    struct process *gdb = process_run((struct launch){
        .argv = ARGS("gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-x",
                     "05_coroutines/lib/await.gdb", "-ex", "break want_item", "-ex", "run", "-ex",
                     "backtrace", "-ex", "echo waiting:\\n", "-ex", "aw-backtrace 1", "-ex",
                     "continue", "--args", subject, "deadlock"),
        .seconds = 80});
    const char *in_order[] = {
        "#0  want_item ",     " aw_shield ",        " want_item_behind_shield ",
        " aw_context_start ", "waiting:",           " aw_group_close ",
        " deadlock ",         " aw_context_start ", "unwound"};
    const char *rest = gdb->out;
    for (size_t i = 0; i < sizeof in_order / sizeof *in_order; i++) {
        rest = strstr(rest, in_order[i]);
        cr_assert(rest, "no \"%s\" in:\n%s%s", in_order[i], gdb->out, gdb->err);
    }
    cr_assert_null(strstr(gdb->out, "?? ()"), "%s", gdb->out);
}

static struct process *under_asan(const char *name) {
    return process_run((struct launch){
        .argv = ARGS(SUBJECT "-asan", name),
        .env = ARGS("ASAN_OPTIONS=detect_stack_use_after_return=1", "LSAN_OPTIONS", "LD_PRELOAD")});
}

Test(debugging, address_sanitizer_is_quiet_until_a_task_has_a_real_bug) {
    cr_assert_str_empty(under_asan("behave")->err);
    const char *report = under_asan("use_after_free")->err;
    expect_text(report, "heap-use-after-free");
    expect_text(report, " in use_block ");
    expect_text(under_asan("overrun_stack")->err, "stack-buffer-overflow");
    expect_text(under_asan("leak")->err, " in leak ");
}

static struct process *under_valgrind(const char *name) {
    return process_run((struct launch){
        .argv = ARGS("valgrind", "--quiet", "--leak-check=full", subject, name), .seconds = 80});
}

Test(debugging, valgrind_is_quiet_until_a_task_has_a_real_bug) {
    cr_assert_str_empty(under_valgrind("behave")->err);
    cr_assert_str_eq(under_valgrind("run_child")->out, "aw_run: Success\n");
    const char *report = under_valgrind("use_after_free")->err;
    expect_text(report, "Invalid read of size 1");
    expect_text(report, "use_block");
    expect_text(under_valgrind("leak")->err, "definitely lost");
}

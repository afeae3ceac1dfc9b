/* Goes wrong in the way that its argument names. Prints what aw_run returned, if it does. */
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "aw_event.h"
#include "aw_group.h"
#include "aw_process.h"
#include "aw_queue.h"
#include "aw_semaphore.h"

static aw_semaphore no_permits;
static aw_queue no_items;

static int want_permit(void *arg) {
    (void)arg;
    return aw_semaphore_acquire(&no_permits);
}

static int want_item(void *arg) {
    aw_set_name("reader of \033[2J");
    return aw_queue_get(&no_items, &arg);
}

static int want_item_behind_shield(void *arg) {
    return aw_shield(want_item, arg);
}

static int deadlock(void *arg) {
    aw_call calls[] = {{want_permit, arg, 0}, {want_item_behind_shield, arg, 0}};
    int error = aw_gather(calls, 2);
    puts("unwound");
    return error;
}

static int list(void *arg) {
    aw_group group;
    aw_group_open(&group);
    aw_spawn(&group, want_permit, arg);
    aw_yield();
    aw_spawn(&group, want_permit, arg);
    aw_print_tasks(stdout);
    if (getenv("AW_DEBUG"))
        raise(SIGQUIT);
    aw_sleep(0.01);
    aw_group_cancel(&group);
    return aw_group_close(&group);
}

static int block(void *arg) {
    (void)arg;
    return usleep(150000);
}

static int hog(void *arg) {
    aw_sleep(0.15); /* waiting as long is no fault */
    return aw_gather(&(aw_call){block, arg, 0}, 1);
}

static int recurse(void *arg) {
    volatile char frame[20000] = {0};
    return arg == frame ? 0 : recurse(arg) + frame[0];
}

static int overflow(void *arg) {
    return aw_gather((aw_call[]){{want_permit, arg, 0}, {recurse, arg, 0}}, 2);
}

static int overflow_in_a_crowd(void *arg) {
    aw_call calls[200];
    for (int i = 0; i < 200; i++)
        calls[i] = (aw_call){i < 199 ? want_permit : recurse, arg, 0};
    return aw_gather(calls, 200);
}

/* Stands in for the one in libc, to refuse MADV_GUARD_INSTALL as Linux before 6.13 does. */
int madvise(void *start, size_t size, int advice) {
    if (advice == 102 && getenv("OLD_KERNEL")) {
        errno = EINVAL;
        return -1;
    }
    return (int)syscall(SYS_madvise, start, size, advice);
}

static int nap(void *arg) {
    (void)arg;
    return aw_sleep(0.01);
}

static int nothing(void *arg) {
    return arg != NULL;
}

static int leave_open(void *arg) {
    static aw_group group;
    aw_group_open(&group);
    return aw_spawn(&group, nothing, arg);
}

static int leave_open_in_time(void *arg) {
    return aw_wait_for(1, leave_open, arg);
}

static int close_out_of_order(void *arg) {
    (void)arg;
    aw_group outer, inner;
    aw_group_open(&outer);
    aw_group_open(&inner);
    return aw_group_close(&outer);
}

static int spawn_after_close(void *arg) {
    aw_group group;
    aw_group_open(&group);
    aw_group_close(&group);
    return aw_spawn(&group, nothing, arg);
}

static void nap_in_callback(void *arg) {
    nap(arg);
}

static int wait_in_callback(void *arg) {
    aw_timer timer = {0};
    aw_timer_start(aw_current_loop(), &timer, 0, nap_in_callback, arg);
    return aw_sleep(1);
}

static int run_inside_run(void *arg) {
    return aw_run(nothing, arg);
}

static int leave_deadline(void *arg) {
    static aw_deadline deadline;
    return aw_deadline_begin(&deadline, 1) + nothing(arg);
}

/* The parent dies as its child did. */
static int wait_after_fork(void *arg) {
    int status;
    if (fork() == 0)
        _exit(nap(arg));
    wait(&status);
    return raise(WTERMSIG(status));
}

static int put_item(void *arg) {
    return aw_queue_put(&no_items, arg);
}

static void *put_in_own_run(void *arg) {
    aw_run(put_item, arg);
    return NULL;
}

static int share_queue(void *arg) {
    aw_group group;
    aw_group_open(&group);
    aw_spawn(&group, want_item, arg);
    aw_yield();
    pthread_t thread;
    pthread_create(&thread, NULL, put_in_own_run, arg);
    pthread_join(thread, NULL);
    return aw_group_close(&group);
}

static int say_and_sleep(void *words) {
    puts(words);
    fflush(stdout);
    return aw_sleep(INFINITY);
}

static int clean_up_for_ever(void *arg) {
    (void)arg;
    say_and_sleep("waiting");
    return aw_shield(say_and_sleep, "cleaning up");
}

static int interrupt_once(void *arg) {
    (void)arg;
    return aw_until_interrupt(say_and_sleep, "waiting");
}

static int interrupt_twice(void *arg) {
    return aw_until_interrupt(clean_up_for_ever, arg);
}

static int use_block(char *block) {
    aw_yield();
    return block[3];
}

static int use_after_free(void *arg) {
    static char *volatile block;
    block = calloc(8, 1);
    free(block);
    return use_block(block) + nothing(arg); /* NOLINT(clang-analyzer-unix.Malloc): on purpose */
}

static int overrun_stack(void *arg) {
    char small[8] = "";
    static volatile size_t size = sizeof small + 1;
    aw_yield();
    memset(small, nothing(arg), size);
    return small[0];
}

static int leak(void *arg) {
    static void *volatile block;
    for (int i = 0; i < 10; i++)
        block = malloc(100);
    return nothing(arg) + !block;
}

/* Reuses stacks, with frames of different shapes. */
static int behave(void *arg) {
    aw_call calls[] = {{nap, arg, 0}, {list, arg, 0}, {nothing, arg, 0}};
    int error = 0;
    for (size_t round = 1; round <= 3 && !error; round++)
        error = aw_gather(calls + 3 - round, round);
    return error;
}

static int get_uninitialized(void *arg) {
    static aw_queue queue;
    return aw_queue_get(&queue, &arg);
}

static int set_uninitialized(void *arg) {
    static aw_event event;
    aw_event_set(&event);
    return nothing(arg);
}

static int acquire_uninitialized(void *arg) {
    static aw_semaphore semaphore;
    return aw_semaphore_with(&semaphore, nothing, arg);
}

static void forget_to_end(void) {
    aw_deadline deadline;
    aw_deadline_begin(&deadline, 0.001);
}

static int abandon_deadline(void *arg) {
    forget_to_end();
    return aw_sleep(0.01) + nothing(arg);
}

static int start_twice(void *arg) {
    aw_group group;
    aw_task task;
    aw_group_open(&group);
    aw_start(&group, &task, nothing, arg);
    aw_yield();
    aw_start(&group, &task, nothing, arg);
    return aw_group_close(&group);
}

static int run_child(void *arg) {
    aw_output output;
    int error = aw_run_process(&(aw_command){.argv = (const char *[]){"true", arg}}, &output);
    free(output.out);
    free(output.err);
    return error;
}

#define CASE(fn)                                                                                   \
    { #fn, fn }

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        aw_fn *fn;
    } cases[] = {CASE(deadlock),
                 CASE(list),
                 CASE(hog),
                 CASE(overflow),
                 CASE(overflow_in_a_crowd),
                 CASE(leave_open),
                 CASE(leave_open_in_time),
                 CASE(close_out_of_order),
                 CASE(spawn_after_close),
                 CASE(wait_in_callback),
                 CASE(run_inside_run),
                 CASE(leave_deadline),
                 CASE(wait_after_fork),
                 CASE(share_queue),
                 CASE(get_uninitialized),
                 CASE(set_uninitialized),
                 CASE(acquire_uninitialized),
                 CASE(abandon_deadline),
                 CASE(start_twice),
                 CASE(run_child),
                 CASE(interrupt_once),
                 CASE(interrupt_twice),
                 CASE(use_after_free),
                 CASE(overrun_stack),
                 CASE(leak),
                 CASE(behave)};
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    aw_semaphore_init(&no_permits, 0);
    aw_queue_init(&no_items, NULL, 0);
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            return printf("aw_run: %s\n", strerror(-aw_run(cases[i].fn, NULL))) < 0;
    return nap(NULL); /* outside aw_run */
}

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "checkers.h"
#include "faults.h"
#include "tasks.h"

static int give(void *result) {
    return *(int *)result;
}

Test(running, run_returns_the_result_and_can_be_repeated) {
    expect(aw_run(give, &(int){0}), 0);
    expect(aw_run(give, &(int){-EIO}), -EIO);
    expect(aw_run_with(&(aw_options){.stack_size = 100}, give, &(int){0}), -EINVAL);
}

static void *run_in_thread(void *result) {
    *(int *)result = aw_run(give, &(int){7});
    return NULL;
}

TASK_TEST(running, another_thread_may_have_its_own_run) {
    pthread_t thread;
    int result = 0;
    expect(pthread_create(&thread, NULL, run_in_thread, &result), 0);
    pthread_join(thread, NULL);
    expect(result, 7);
    expect(aw_sleep(1), 0);
}

TASK_TEST(running, sleeps_add_up_and_an_hour_of_them_takes_no_time) {
    for (int i = 0; i < 3600; i++)
        expect(aw_sleep(1), 0);
    expect(aw_now(), 3600);
    expect(aw_sleep(NAN), -EINVAL);
    expect(aw_sleep(-5), 0);
    expect(aw_now(), 3600);
}

REAL_TIME_TEST(running, a_sleep_is_never_short) {
    double start = aw_now();
    expect(aw_sleep(0.0205), 0);
    cr_assert(aw_now() - start >= 0.0205, "woke early");
}

static int read_handlers(void *arg) {
    void (**handlers)(int) = arg;
    for (int number = 1; number <= SIGSYS; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        handlers[number] = action.sa_handler;
    }
    return 0;
}

static int read_handlers_until_interrupt(void *arg) {
    return aw_until_interrupt(read_handlers, arg);
}

Test(running, a_signal_handler_is_in_place_only_while_asked_for) {
    void (*before[SIGSYS + 1])(int) = {0}, (*seen[SIGSYS + 1])(int) = {0};
    read_handlers(before);
    expect(aw_run(read_handlers_until_interrupt, seen), 0);
    expect(seen[SIGINT] == before[SIGINT], false);
    expect(aw_run_with(&(aw_options){.debug = true}, read_handlers, seen), 0);
    expect(seen[SIGSEGV] == before[SIGSEGV], false);
    expect(aw_run(read_handlers, seen), 0);
    expect(memcmp(seen, before, sizeof seen), 0);
}

static int take_turns(void *letter) {
    for (int i = 0; i < 3; i++) {
        note(*(char *)letter);
        expect(aw_yield(), 0);
    }
    return 0;
}

TASK_TEST(running, yielding_tasks_take_turns) {
    expect(aw_gather((aw_call[]){{take_turns, "a", 0}, {take_turns, "b", 0}}, 2), 0);
    expect_events("ababab");
}

/* Keeps more values alive across each switch than any processor has registers to spare. */
__attribute__((noinline)) static double churn(long seed, int (*pause)(void)) {
    long a = seed, b = a * 3, c = a * 5, d = a * 7, e = a * 9, f = a ^ 1, g = a ^ 2, h = a ^ 4;
    long i = a + 1, j = a + 2;
    double p = (double)a, q = p / 2, r = p / 3, s = p / 4, t = p / 5, u = p / 6, v = p / 7, w = 1;
    for (int round = 0; round < 9; round++) {
        pause();
        a += j, b ^= a, c += b, d ^= c, e += d, f ^= e, g += f, h ^= g, i += h, j ^= i;
        p += w, q += p, r += q, s += r, t += s, u += t, v += u, w += v;
    }
    return (double)(a + b + c + d + e + f + g + h + i + j) + p + q + r + s + t + u + v + w;
}

static int stay(void) {
    return 0;
}

static int churn_across_switches(void *seed) {
    int (*volatile pauses[2])(void) = {aw_yield, stay};
    expect(churn(*(long *)seed, pauses[0]), churn(*(long *)seed, pauses[1]));
    char text[16]; /* printing a double needs an aligned stack */
    snprintf(text, sizeof text, "%.1f", 1.5 * (double)*(long *)seed);
    return text[strlen(text) - 1] == '5' ? 0 : -EDOM;
}

TASK_TEST(running, a_switch_keeps_every_register) {
    aw_call calls[] = {{churn_across_switches, &(long){3}, 0},
                       {churn_across_switches, &(long){1001}, 0}};
    expect(aw_gather(calls, 2), 0);
}

static int yield_for_ever(void *arg) {
    (void)arg;
    int error;
    while (!(error = aw_yield()))
        continue;
    return error;
}

static int never_block(void *arg) {
    (void)arg;
    aw_semaphore semaphore;
    aw_semaphore_init(&semaphore, 1);
    int error;
    while (!(error = aw_semaphore_acquire(&semaphore)))
        aw_semaphore_release(&semaphore);
    return error;
}

REAL_TIME_TEST(running, timers_fire_beside_a_task_that_never_blocks) {
    expect(aw_wait_for(0.01, yield_for_ever, NULL), -ETIMEDOUT);
    expect(aw_wait_for(0.01, never_block, NULL), -ETIMEDOUT);
}

static int nest(void *arg) {
    int depth = *(int *)arg - 1;
    return depth == 0 ? aw_sleep(INFINITY) : aw_gather(&(aw_call){nest, &depth, 0}, 1);
}

static int time_out_a_deep_tree(void *arg) {
    return aw_wait_for(1, nest, arg);
}

Test(running, a_tree_deeper_than_a_stack_can_be_cancelled) {
    aw_options options = {.stack_size = (size_t)32 * 1024, .virtual_clock = true};
    expect(aw_run_with(&options, time_out_a_deep_tree, &(int){1500}), -ETIMEDOUT);
}

static int overflow(void *unused) {
    (void)unused;
    return *((volatile char *)__builtin_frame_address(0) - (256 + 32) * 1024L);
}

/* On an emulator too, which may accept a request for a guard and ignore it. */
Test(running, the_memory_below_a_stack_cannot_be_read) {
    if (RUNNING_ON_VALGRIND) /* which would report the read */
        return;
    int status;
    if (fork() == 0) {
        signal(SIGSEGV, _exit);
        aw_run(overflow, NULL);
        _exit(0);
    }
    wait(&status);
    expect(WEXITSTATUS(status), SIGSEGV);
}

static char *stack_pages[8];

static int note_stack_page(void *slot) {
    char *page = __builtin_frame_address(0);
    *(char **)slot = page - (size_t)page % (size_t)getpagesize();
    return aw_yield();
}

static int count_resident(void) {
    int count = 0;
    for (int i = 0; i < 8; i++) {
        unsigned char resident = 0;
        expect(mincore(stack_pages[i], 1, &resident), 0);
        count += resident & 1;
    }
    return count;
}

TASK_TEST(running, idle_stacks_give_their_memory_back) {
    aw_group group;
    aw_group_open(&group);
    for (int i = 0; i < 8; i++)
        aw_spawn(&group, note_stack_page, &stack_pages[i]);
    expect(aw_group_close(&group), 0);
    expect(count_resident(), 8);
    for (int i = 0; i < 3; i++)
        expect(aw_sleep(1), 0);
    expect(count_resident(), 0);
}

TASK_TEST(running, at_an_old_kernels_ceiling_only_the_tasks_beyond_it_fail) {
    faults = (struct faults){.old_kernel = true, .guards_left = 3};
    aw_call calls[5];
    struct nap plan = {'a', 1, 0, 0};
    for (int i = 0; i < 5; i++)
        calls[i] = (aw_call){nap, &plan, 0};
    capture_stderr();
    int error = aw_gather_all(calls, 5);
    cr_assert(strstr(captured_stderr(), "vm.max_map_count"), "the ceiling was not named");
    expect(error, 0);
    expect_events("aaa");
    expect(calls[3].result, -ENOMEM);
    expect(calls[4].result, -ENOMEM);
    expect(aw_gather(calls, 3), 0); /* on the stacks that the pool has */
}

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>

/* Marks a spot far down the stack, as a frame that never returns would. */
static int leave_poison(void *spot) {
    *(char **)spot = (char *)__builtin_frame_address(0) - 65536;
    ASAN_POISON_MEMORY_REGION(*(char **)spot, 64);
    return 0;
}

static int find_no_poison(void *spot) {
    size_t distance = (size_t)((char *)__builtin_frame_address(0) - *(char **)spot);
    cr_assert(distance < 2 * 65536UL, "the stack was not reused");
    return __asan_address_is_poisoned(*(char **)spot) ? -EFAULT : 0;
}

TASK_TEST(running, a_reused_stack_keeps_no_poison) {
    char *spot = NULL;
    expect(aw_gather(&(aw_call){leave_poison, &spot, 0}, 1), 0);
    expect(aw_gather(&(aw_call){find_no_poison, &spot, 0}, 1), 0);
}
#endif

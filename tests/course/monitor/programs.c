/* Wrong programs and right ones, on the reader's API. A comment such as "@name" marks a line that a
 * report must point to. test_reports.py has what each should print. */
#include <assert.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "aw_context.h"
#include "aw_group.h"
#include "check.h"

#include "../../../tools/course/monitor/monitor.h"

/* A check whose body runs as the second of three tasks. The others are parked meanwhile. */
#define IN_A_TASK(name)                                                                            \
    static int name##_body(void *arg);                                                             \
    CHECK(name, NULL) {                                                                            \
        body = name##_body;                                                                        \
        aw_run_with(&(aw_options){.virtual_clock = true}, first_task, NULL);                       \
    }                                                                                              \
    static int name##_body(void *arg)

static aw_fn *body;
static aw_group group;
void *volatile escape; /* keeps the compiler from removing what it points to */

static int bystander(void *unused) {
    return aw_sleep(1); /* @bystander */
}

static int first_task(void *unused) {
    aw_group_open(&group);
    aw_spawn(&group, bystander, NULL);
    aw_spawn(&group, body, NULL);
    return aw_group_close(&group);
}

/* NOLINTBEGIN: these are wrong on purpose. */

static int read_later(void *number) {
    aw_yield();
    return *(volatile int *)number; /* @read_later */
}

static void spawn_reader(void) {
    int gone = 0; /* @gone */
    aw_spawn(&group, read_later, &gone);
}

IN_A_TASK(dead_frame_of_another_task) {
    spawn_reader();
    return aw_sleep(1);
}

static int spawn_reader_and_end(void *unused) {
    spawn_reader();
    return 0;
}

IN_A_TASK(dead_frame_after_a_thousand_tasks) {
    for (int i = 0; i < 1000; i++) {
        aw_spawn(&group, bystander, NULL);
        aw_sleep(2);
    }
    return aw_spawn(&group, spawn_reader_and_end, NULL);
}

IN_A_TASK(loop_variable_as_argument) {
    for (int i = 0; i < 2; i++) /* @i */
        aw_spawn(&group, read_later, &i);
    return aw_sleep(1);
}

IN_A_TASK(overrun_after_a_switch) {
    char word[8]; /* @word */
    aw_yield();
    for (volatile int i = 0; i <= 8; i++)
        ((volatile char *)word)[i] = 0;
    return 0;
}

IN_A_TASK(use_after_free) {
    int *number = malloc(sizeof *number); /* @allocated */
    aw_spawn(&group, read_later, number);
    free(number); /* @freed */
    return 0;
}

IN_A_TASK(list_without_init) {
    static aw_link zeroed;
    return aw_park(&zeroed, "ever", NULL); /* @zeroed */
}

IN_A_TASK(large_local) {
    char large[1 << 20];
    escape = large;
    return aw_yield();
}

static int descend(int depth, bool yields) {
    if (yields)
        aw_yield();
    return depth < 0 ? 0 : 1 + descend(depth + 1, yields);
}

IN_A_TASK(endless_recursion_that_yields) {
    return descend(0, true);
}

IN_A_TASK(endless_recursion) {
    return descend(0, false);
}

IN_A_TASK(null_callback) {
    static aw_fn *volatile callback;
    return 1 + callback(NULL); /* @callback */
}

IN_A_TASK(crash_inside_libc) {
    return 1 + fclose((FILE *)(uintptr_t)getpagesize()); /* @libc */
}

IN_A_TASK(failed_assertion) {
    assert(arg); /* @assertion */
    return 0;
}

IN_A_TASK(failed_expectation) {
    EXPECT(1 + 1, 3, "<b>Why</b></script>."); /* @expectation */
    return 0;
}

IN_A_TASK(exit_halfway) {
    exit(0); /* @exit */
}

static aw_context host, guest;
static char *guest_stack;

static void run_guest(void (*entry)(void)) {
    guest_stack = aw_stack_alloc();
    aw_context_make(&guest, guest_stack, AW_STACK_SIZE, entry);
    aw_context_switch(&host, &guest); /* @guest */
}

static void just_return(void) {
}

CHECK(entry_returns, NULL) {
    run_guest(just_return);
}

CHECK(switch_to_nothing, NULL) {
    aw_context_switch(&host, &guest); /* @nothing */
}

static void unmap_own_stack(void) {
    munmap(guest_stack, AW_STACK_SIZE); /* @own */
}

static void *map(size_t size) {
    return mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); /* @map */
}

CHECK(frees_its_own_stack, NULL) {
    guest_stack = map(AW_STACK_SIZE);
    aw_context_make(&guest, guest_stack, AW_STACK_SIZE, unmap_own_stack);
    aw_context_switch(&host, &guest);
}

IN_A_TASK(blocks) {
    int worth_seeing = 42;
    aw_yield();
    return worth_seeing + poll(NULL, 0, -1); /* @blocks */
}

IN_A_TASK(polls) {
    while (poll(NULL, 0, 20) == 0) /* @polls */
        continue;
    return 0;
}

IN_A_TASK(spins) {
    for (volatile int i = 0; i == 0;) /* @spins */
        ;
    return 0;
}

IN_A_TASK(yields_for_ever) {
    while (aw_yield() == 0)
        continue;
    return 0;
}

IN_A_TASK(works_for_ever) {
    for (struct pair pair = connect_pair(); send(pair.ours, "x", 1, 0) == 1; poll(NULL, 0, 10))
        recv(pair.theirs, &(char){0}, 1, 0);
    return 0;
}

IN_A_TASK(link_in_two_lists) {
    aw_link one, other, link;
    aw_list_init(&one);
    aw_list_init(&other);
    aw_list_append(&one, &link);
    while (!aw_list_empty(&one))
        aw_list_append(&other, one.next); /* @two_lists */
    return 0;
}

static void ignore(void *arg, unsigned events) {
}

CHECK(close_without_unwatch, NULL) {
    aw_loop *loop;
    aw_loop_create(&loop);
    struct pair pair = connect_pair();
    aw_watch(loop, pair.ours, AW_READ, ignore, NULL);
    close(pair.ours); /* @watched */
    aw_loop_run(loop);
}

IN_A_TASK(closes_twice) {
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    close(fd);        /* @first_close */
    return close(fd); /* @second_close */
}

IN_A_TASK(leaks_a_socket) {
    return socket(AF_UNIX, SOCK_STREAM, 0) < 0; /* @socket */
}

IN_A_TASK(leaks_memory) {
    for (int i = 0; i < 10; i++)
        escape = malloc(10); /* @malloc */
    return 0;
}

IN_A_TASK(leaks_a_mapping) {
    return !map(1 << 16);
}

IN_A_TASK(leaves_a_guard) {
    char *guard = map(2 << 16);
    return munmap(guard + (1 << 16), 1 << 16); /* @guard */
}

IN_A_TASK(unmaps_too_much) {
    return munmap(map(1 << 16), 2 << 16); /* @too_much */
}

/* NOLINTEND */

/* ---- Right ones ---- */

IN_A_TASK(right_many_tasks) {
    for (int i = 0; i < 1000; i++)
        OK(aw_spawn(&group, bystander, NULL));
    return 0;
}

CHECK(right_pools_of_mappings, NULL) {
    static void **chain;
    for (int i = 0; i < 10; i++) {
        void **next = map(1 << 16);
        *next = chain;
        chain = next;
    }
    static aw_link pool;
    aw_list_init(&pool);
    for (int i = 0; i < 10; i++) {
        struct {
            char *mapping;
            aw_link link;
        } *node = malloc(sizeof *node);
        node->mapping = (char *)map(1 << 16) + 4096;
        aw_list_append(&pool, &node->link);
    }
}

CHECK(right_mapping_that_changes, NULL) {
    char *start = mremap(map(1 << 16), 1 << 16, 4 << 16, MREMAP_MAYMOVE);
    EXPECT(mmap(start, 1 << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
           (long)start, "A guard can be made this way too.");
    OK(munmap(start, 4 << 16));
}

CHECK(right_loop_that_lasts, NULL) {
    static aw_loop *loop;
    OK(aw_loop_create(&loop));
    EXPECT(close(-1), -1, "There is no such descriptor.");
}

static ucontext_t outer, inner;

static void add_to(int amount) {
    char local[100];
    snprintf(local, sizeof local, "%d", amount);
    swapcontext(&inner, &outer);
    note("%s", local);
}

CHECK(right_plain_ucontext, NULL) {
    char stack[1 << 16]; /* a stack within the main one */
    for (volatile int i = 7; i <= 8; i++) {
        getcontext(&inner);
        inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
        inner.uc_link = &outer;
        makecontext(&inner, (void (*)(void))add_to, 1, i);
        swapcontext(&outer, &inner);
        swapcontext(&outer, &inner);
    }
    expect_notes("7 8", "An entry may take arguments, and return to its uc_link.");
}

/* Each of these takes twice as long as the tests let a hang last. */
static const double LONG = 0.6;

static void compute(double seconds) {
    for (double start = real_seconds(); real_seconds() - start < seconds;)
        continue;
}

CHECK(right_wait_for_a_slow_peer, NULL) {
    if (fork() == 0) {
        compute(LONG);
        _exit(0);
    }
    wait(NULL);
}

CHECK(right_though_kept_from_running, NULL) {
    pid_t self = getpid();
    if (fork() == 0) {
        kill(self, SIGSTOP);
        poll(NULL, 0, LONG * 1000);
        _exit(kill(self, SIGCONT));
    }
    wait(NULL);
}

CHECK(right_long_sleep, NULL) {
    OK(poll(NULL, 0, LONG * 1000));
}

CHECK(right_long_job, NULL) {
    for (int i = 0; i < 10; i++) {
        compute(LONG / 10);
        monitor_progress();
    }
}

CHECK(right_failed_allocation, NULL) {
    monitor_fail_allocation(1);
    EXPECT(aw_stack_alloc() == NULL, true, "It was told to fail.");
    EXPECT(monitor_fail_allocation(0), true, "It has failed.");
    aw_stack_free(aw_stack_alloc());
}

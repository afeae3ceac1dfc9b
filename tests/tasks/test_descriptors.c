/* Descriptors that other code closes, reuses and watches without telling us. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>

#include "faults.h"
#include "tasks.h"

enum { PATIENCE = 30 }; /* seconds: only a hang takes so long */

static int ends[2];

static int receive_byte(void *fd) {
    size_t received;
    int error = aw_recv(*(int *)fd, events, 100, &received);
    return error ? error : received == 1 ? 0 : -ENODATA;
}

static int wait_readable_and_read(void *fd) {
    int error = aw_wait_ready(*(int *)fd, AW_READ);
    return error ? error : read(*(int *)fd, events, 100) == 1 ? 0 : -ENODATA;
}

static int send_byte(void *fd) {
    return aw_send(*(int *)fd, "x", 1, NULL);
}

/* The reader has to wait, for it runs first. */
static void pass_byte(aw_fn *reader, int from, int to) {
    aw_deadline deadline;
    aw_deadline_begin(&deadline, PATIENCE);
    aw_loop_pin_clock(aw_current_loop()); /* TCP takes real time */
    int error = aw_gather((aw_call[]){{reader, &to, 0}, {send_byte, &from, 0}}, 2);
    aw_loop_unpin_clock(aw_current_loop());
    expect(aw_deadline_end(&deadline, error), 0);
}

/* Enough waits that the next ones go unchecked. */
static void connect_and_keep_busy(void) {
    expect(connect_pair(ends), 0);
    for (int i = 0; i < 40; i++)
        pass_byte(receive_byte, ends[1], ends[0]);
}

static void close_ends(void) {
    close(ends[0]);
    close(ends[1]);
}

static void close_somehow(int fd, unsigned *seed) {
    int way = rand_r(seed) % 4;
    if (way == 0)
        aw_close(fd);
    else if (way == 1)
        fclose(fdopen(fd, fcntl(fd, F_GETFL) & O_ACCMODE ? "w" : "r"));
    else if (way == 2 || syscall(SYS_close_range, fd, fd, 0) < 0)
        close(fd);
}

static void open_something(int pair[2], unsigned *seed) {
    int kind = rand_r(seed) % 4;
    if (kind == 0)
        expect(connect_pair(pair), 0);
    else if (kind == 1)
        expect(pipe(pair), 0);
    else
        expect(socketpair(AF_UNIX, kind == 2 ? SOCK_STREAM : SOCK_DGRAM, 0, pair), 0);
}

static void ignore(void *arg, unsigned ready) {
    (void)arg, (void)ready;
}

static int reuse_numbers(void *arg) {
    unsigned *seed = arg;
    int kept = dup(STDERR_FILENO), pair[2];
    connect_and_keep_busy();
    for (int step = 0; step < 60; step++) {
        int action = rand_r(seed) % 4;
        if (action == 0) {
            close_somehow(ends[0], seed);
            close_somehow(ends[1], seed);
            open_something(ends, seed);
        } else if (action == 1) {
            open_something(pair, seed);
            for (int i = 0; i < 2; i++) {
                dup2(pair[i], ends[i]);
                close_somehow(pair[i], seed);
            }
        } else if (action == 2) { /* so epoll outlasts the next close, and goes on reporting it */
            dup2(ends[0], kept);
        } else {
            expect(aw_watch(aw_current_loop(), ends[0], AW_READ, ignore, NULL), 0);
            aw_unwatch(aw_current_loop(), ends[0]);
        }
        pass_byte(rand_r(seed) % 3 ? receive_byte : wait_readable_and_read, ends[1], ends[0]);
    }
    close_ends();
    return close(kept);
}

Test(descriptors, work_whatever_became_of_their_numbers_last_holder, .timeout = 100) {
    for (unsigned seed = 1; seed <= 40; seed++) { /* a run on the real clock may wait for a sweep */
        aw_options options = {.virtual_clock = seed > 8};
        expect(aw_run_with(&options, reuse_numbers, &(unsigned){seed}), 0);
    }
}

static void replace_with_a_socketpair(void) {
    int pair[2];
    expect(socketpair(AF_UNIX, SOCK_STREAM, 0, pair), 0);
    dup2(pair[0], ends[0]);
    dup2(pair[1], ends[1]);
    close(pair[0]);
    close(pair[1]);
}

REAL_TIME_TEST(descriptors, a_busy_loop_finds_a_plain_close_and_then_checks_every_wait) {
    connect_and_keep_busy();
    long calls = faults.epoll_ctls;
    for (int i = 0; i < 1000; i++)
        pass_byte(receive_byte, ends[1], ends[0]);
    cr_assert(faults.epoll_ctls - calls < 500, "the waits were checked one by one");
    for (int i = 0; i < 400; i++) { /* too many to sit out a sweep for each */
        replace_with_a_socketpair();
        pass_byte(receive_byte, ends[1], ends[0]);
    }
    close_ends();
}

REAL_TIME_TEST(descriptors, a_deadline_that_is_shorter_than_a_sweep_still_gets_the_bytes) {
    connect_and_keep_busy();
    replace_with_a_socketpair();
    expect(write(ends[1], "x", 1), 1);
    expect(aw_wait_for(0.001, receive_byte, &ends[0]), 0);
    close_ends();
}

REAL_TIME_TEST(descriptors, a_file_may_take_a_sockets_number) {
    connect_and_keep_busy();
    FILE *file = tmpfile();
    expect(pwrite(fileno(file), "x", 1, 0), 1);
    dup2(fileno(file), ends[0]);
    expect(aw_wait_for(PATIENCE, receive_byte, &ends[0]), 0);
    fclose(file);
    close_ends();
}

static int accept_client(void *listener) {
    int fd, error = aw_accept(*(int *)listener, &fd);
    aw_close(fd);
    return error;
}

TASK_TEST(descriptors, a_blocking_listener_may_take_the_number_of_one_of_ours) {
    struct local_server old, blocking;
    expect(listen_locally(&old), 0);
    expect(aw_wait_for(1, accept_client, &old.listener), -ETIMEDOUT);
    expect(listen_locally(&blocking), 0);
    fcntl(blocking.listener, F_SETFL, 0);
    dup2(blocking.listener, old.listener);
    expect(aw_wait_for(1, accept_client, &old.listener), -ETIMEDOUT);
    close(old.listener);
    close(blocking.listener);
}

TASK_TEST(descriptors, a_task_left_waiting_by_a_plain_close_takes_nothing_from_the_next_holder) {
    expect(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    aw_group group;
    aw_task reader;
    aw_group_open(&group);
    aw_start(&group, &reader, receive_byte, &ends[0]);
    expect(aw_yield(), 0);
    replace_with_a_socketpair();
    pass_byte(receive_byte, ends[1], ends[0]);
    expect(aw_join(&reader), -EBADF);
    expect(aw_group_close(&group), 0);
    close_ends();
}

static void count_call(void *calls, unsigned ready) {
    (void)ready;
    ++*(int *)calls;
}

REAL_TIME_TEST(descriptors, a_watch_and_a_waiting_task_do_not_disturb_each_other) {
    connect_and_keep_busy();
    aw_group group;
    aw_group_open(&group);
    aw_spawn(&group, receive_byte, &ends[0]);
    expect(aw_yield(), 0);
    int calls = 0;
    expect(aw_watch(aw_current_loop(), ends[0], AW_READ, count_call, &calls), 0);
    expect(aw_yield(), 0);
    expect(send_byte(&ends[1]), 0);
    expect(aw_group_close(&group), 0);
    calls = 0;
    pass_byte(receive_byte, ends[1], ends[0]);
    cr_assert(calls > 0, "the watch was lost");
    aw_unwatch(aw_current_loop(), ends[0]);
    pass_byte(receive_byte, ends[1], ends[0]);
    close_ends();
}

static int wait_for_either(void *fd) {
    return aw_wait_ready(*(int *)fd, AW_READ | AW_WRITE);
}

static int make_room(void *fd) {
    char bytes[4096];
    while (recv(*(int *)fd, bytes, sizeof bytes, MSG_DONTWAIT) > 0)
        continue;
    return 0;
}

TASK_TEST(descriptors, waiting_for_both_directions_ends_with_either) {
    expect(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    while (send(ends[0], events, sizeof events, MSG_DONTWAIT) > 0)
        continue;
    expect(aw_wait_for(1, wait_for_either, &ends[0]), -ETIMEDOUT);
    pass_byte(wait_for_either, ends[1], ends[0]);
    expect(receive_byte(&ends[0]), 0);
    expect(aw_gather((aw_call[]){{wait_for_either, &ends[0], 0}, {make_room, &ends[1], 0}}, 2), 0);
    expect(aw_wait_ready(ends[0], 0), -EINVAL);
    close_ends();
}

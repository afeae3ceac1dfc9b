#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdlib.h>

#include "faults.h"
#include "tasks.h"

static int ends[2];

static void close_ends(void) {
    aw_close(ends[0]);
    aw_close(ends[1]);
}

static int send_pattern(void *size) {
    static unsigned char pattern[8 << 20];
    for (size_t i = 0; i < *(size_t *)size; i++)
        pattern[i] = (unsigned char)(i % 251);
    int error = aw_send(ends[0], pattern, *(size_t *)size, size);
    shutdown(ends[0], SHUT_WR);
    return error;
}

static int receive_pattern(void *total) {
    static unsigned char buffer[30000];
    size_t received, *count = total;
    int error;
    while (!(error = aw_recv(ends[1], buffer, sizeof buffer, &received)) && received > 0)
        for (size_t i = 0; i < received; i++)
            if (buffer[i] != (*count)++ % 251)
                return -EILSEQ;
    return error;
}

static int transfer(void *size) {
    size_t sent = *(size_t *)size, received = 0;
    int error = connect_pair(ends);
    if (!error)
        error =
            aw_gather((aw_call[]){{send_pattern, &sent, 0}, {receive_pattern, &received, 0}}, 2);
    close_ends();
    if (!error)
        expect(received, *(size_t *)size);
    return error;
}

REAL_TIME_TEST(sockets, every_byte_and_the_end_arrive_whatever_the_size) {
    size_t sizes[] = {0, 1, 30000, 30001, 8 << 20};
    for (int i = 0; i < 5; i++)
        expect(transfer(&sizes[i]), 0);
}

REAL_TIME_TEST(sockets, a_second_send_is_not_held_back_for_the_first) {
    for (int reuse = 0; reuse < 2; reuse++) {
        int on = 0;
        expect(connect_pair(ends), 0);
        expect(aw_send(ends[0], "a", 1, NULL), 0);
        expect(aw_send(ends[0], "b", 1, NULL), 0);
        expect(getsockopt(ends[0], IPPROTO_TCP, TCP_NODELAY, &on, &(socklen_t){sizeof on}), 0);
        expect(on, 1);
        close_ends();
    }
}

REAL_TIME_TEST(sockets, a_cancelled_send_says_how_much_went_out) {
    expect(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    size_t sent = 8 << 20, received = 0;
    expect(aw_wait_for(0, send_pattern, &sent), -ETIMEDOUT);
    expect(receive_pattern(&received), 0);
    cr_assert(sent > 0 && sent < 8 << 20, "sent %zu", sent);
    expect(received, sent);
    close_ends();
}

REAL_TIME_TEST(sockets, errors_are_return_values_whatever_errno_says) {
    struct sockaddr_in address;
    int listener, fd;
    expect(listen_anywhere(&address, &listener), 0);
    expect(aw_listen((struct sockaddr *)&address, sizeof address, &fd), -EADDRINUSE);
    shutdown(listener, SHUT_RD); /* refuses connections, and keeps the port ours */
    errno = EPERM;
    expect(aw_connect((struct sockaddr *)&address, sizeof address, &fd), -ECONNREFUSED);
    expect(fd, -1);
    aw_close(listener);

    size_t count;
    expect(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    aw_close(ends[1]);
    expect(aw_send(ends[0], "x", 1, &count), -EPIPE);
    expect(aw_recv(ends[0], &fd, 0, &count), -EINVAL);
    expect(aw_recv(2000000000, &fd, 1, &count), -EBADF);
    expect(aw_recv(-1, &fd, 1, &count), -EBADF);
    aw_close(ends[0]);
}

static int receive_byte(void *fd) {
    char byte;
    size_t received;
    return aw_recv(*(int *)fd, &byte, 1, &received);
}

static void close_under_a_reader(bool woken_first) {
    expect(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    int number = ends[0];
    aw_group group;
    aw_task reader;
    aw_group_open(&group);
    aw_start(&group, &reader, receive_byte, &number);
    expect(aw_yield(), 0);
    if (woken_first) {
        expect(write(ends[1], "x", 1), 1);
        expect(aw_loop_turn(aw_current_loop(), false), 0);
    }
    close_ends();
    expect(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    expect(ends[0], number);
    expect(write(ends[1], "y", 1), 1);
    expect(aw_join(&reader), -EBADF);
    expect(aw_group_close(&group), 0);
    expect(aw_wait_for(5, receive_byte, &number), 0); /* the old reader did not take it */
    close_ends();
}

TASK_TEST(sockets, closing_wakes_a_waiter_and_keeps_it_from_the_numbers_next_holder) {
    close_under_a_reader(false);
    close_under_a_reader(true);
}

static int read_for_ever(void *arg) {
    (void)arg;
    int error;
    while (!(error = aw_send(ends[0], "x", 1, NULL)) && !(error = receive_byte(&ends[1])))
        continue;
    return error;
}

REAL_TIME_TEST(sockets, one_that_is_always_ready_starves_neither_timers_nor_other_sockets) {
    int others[2];
    expect(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    aw_group group;
    aw_group_open(&group);
    aw_spawn(&group, read_for_ever, NULL);
    expect(aw_sleep(0.005), 0);
    expect(connect_pair(others), 0);
    expect(aw_send(others[0], "x", 1, NULL), 0);
    expect(receive_byte(&others[1]), 0);
    aw_group_cancel(&group);
    expect(aw_group_close(&group), 0);
    close_ends();
    aw_close(others[0]);
    aw_close(others[1]);
}

static int send_in_random_pieces(void *seed) {
    static const char text[] = "one\r\n\ntwo words\nfifteen letters\nlast";
    for (size_t at = 0, size; at < sizeof text - 1; at += size) {
        size = 1 + (size_t)rand_r(seed) % (sizeof text - 1 - at);
        size = rand_r(seed) % 2 ? 1 : size;
        expect(aw_send(ends[0], text + at, size, NULL), 0);
        expect(aw_sleep(2), 0);
    }
    return shutdown(ends[0], SHUT_WR);
}

static int note_line(void *lines) {
    char *line;
    size_t length;
    int error = aw_read_line(lines, &line, &length);
    if (error || !line)
        return error ? error : -ENODATA;
    expect(strlen(line), length);
    while (*line)
        note(*line++);
    note('|');
    return 0;
}

TASK_TEST(lines, are_the_same_however_they_are_split_and_interrupted) {
    for (unsigned seed = 1; seed <= 50; seed++) {
        char buffer[16];
        unsigned state = seed;
        events[0] = '\0';
        expect(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
        aw_lines lines = {.fd = ends[1], .buffer = buffer, .capacity = sizeof buffer};
        aw_group group;
        aw_group_open(&group);
        aw_spawn(&group, send_in_random_pieces, &state);
        int error;
        while (!(error = aw_wait_for(3, note_line, &lines)) || error == -ETIMEDOUT)
            continue;
        expect(error, -ENODATA);
        expect(aw_group_close(&group), 0);
        expect_events("one||two words|fifteen letters|last|");
        close_ends();
    }
}

TASK_TEST(lines, one_too_long_for_the_buffer_is_refused_once_and_skipped) {
    for (unsigned seed = 1; seed <= 50; seed++) {
        char buffer[5];
        unsigned state = seed;
        events[0] = '\0';
        expect(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
        aw_lines lines = {.fd = ends[1], .buffer = buffer, .capacity = sizeof buffer};
        aw_group group;
        aw_group_open(&group);
        aw_spawn(&group, send_in_random_pieces, &state);
        for (int error; (error = aw_wait_for(3, note_line, &lines)) != -ENODATA;) {
            if (error == -EMSGSIZE)
                note('#');
            if (!error && lines.unterminated)
                note('?');
        }
        expect(aw_group_close(&group), 0);
        expect_events("one||##last|?");
        close_ends();
    }
}

static int wait_readable(void *fd) {
    return aw_wait_ready(*(int *)fd, AW_READ);
}

TASK_TEST(sockets, wait_ready_serves_pipes_and_files) {
    expect(pipe(ends), 0);
    expect(aw_wait_for(1, wait_readable, &ends[0]), -ETIMEDOUT);
    expect(write(ends[1], "x", 1), 1);
    expect(wait_readable(&ends[0]), 0);
    expect(wait_readable(&ends[0]), 0);
    close_ends();
    int file = open("/dev/null", O_RDONLY);
    expect(wait_readable(&file), 0);
    close(file);
}

REAL_TIME_TEST(sockets, wait_ready_serves_our_own_sockets_for_as_long_as_they_are_ready) {
    expect(connect_pair(ends), 0);
    expect(aw_wait_ready(ends[0], AW_WRITE), 0);
    expect(aw_wait_for(0.001, wait_readable, &ends[0]), -ETIMEDOUT);
    expect(aw_send(ends[1], "xy", 2, NULL), 0);
    for (int i = 0; i < 2; i++) {
        expect(wait_readable(&ends[0]), 0);
        expect(recv(ends[0], &(char){0}, 1, 0), 1);
    }
    expect(aw_wait_for(0.001, wait_readable, &ends[0]), -ETIMEDOUT);
    close_ends();
}

static int receive_datagram(int fd, void *buffer, size_t capacity, size_t *received) {
    ssize_t size;
    while ((size = recv(fd, buffer, capacity, MSG_DONTWAIT)) < 0) {
        int error = errno == EAGAIN ? aw_wait_ready(fd, AW_READ) : -errno;
        if (error)
            return error;
    }
    *received = (size_t)size;
    return 0;
}

static int send_datagrams(void *unused) {
    (void)unused;
    return send(ends[1], "a", 1, 0) == 1 && send(ends[1], "bc", 2, 0) == 2 ? 0 : -errno;
}

TASK_TEST(sockets, datagrams_can_be_built_on_wait_ready) {
    expect(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends), 0);
    aw_group group;
    aw_group_open(&group);
    aw_spawn(&group, send_datagrams, NULL);
    for (size_t size = 1, received = 0; size <= 2; size++) {
        expect(receive_datagram(ends[0], events, 100, &received), 0);
        expect(received, size);
    }
    expect(aw_group_close(&group), 0);
    close_ends();
}

REAL_TIME_TEST(sockets, an_urgent_byte_hides_nothing_behind_it) {
    expect(connect_pair(ends), 0);
    expect(setsockopt(ends[0], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)), 0);
    expect(send(ends[0], "abc", 3, 0), 3);
    expect(send(ends[0], "!", 1, MSG_OOB), 1);
    expect(send(ends[0], "def", 3, 0), 3);
    for (size_t size = 0, received; size < 6; size += received)
        expect(aw_recv(ends[1], events + size, 100, &received), 0);
    expect_events("abcdef");
    close_ends();
}

static int connect_and_leave(void *server, size_t index) {
    (void)index;
    int fd, error = connect_locally(server, &fd);
    aw_close(fd);
    return error;
}

static int connect_ten(void *server) {
    return aw_map(10, 10, connect_and_leave, server);
}

static int accept_ten_slowly(void *listener) {
    for (int i = 0, fd; i < 10; i++) {
        expect(aw_sleep(1), 0);
        expect(aw_accept(*(int *)listener, &fd), 0);
        aw_close(fd);
    }
    return 0;
}

TASK_TEST(sockets, connecting_to_a_full_unix_backlog_waits) {
    struct local_server server;
    expect(listen_locally(&server), 0);
    expect(listen(server.listener, 1), 0);
    aw_call calls[] = {{connect_ten, &server, 0}, {accept_ten_slowly, &server.listener, 0}};
    expect(aw_gather(calls, 2), 0);
    expect(aw_wait_for(5, connect_ten, &server), -ETIMEDOUT);
    aw_close(server.listener);
}

static int transfer_with_everything(void *size) {
    return aw_until_interrupt(transfer, size);
}

static int transfer_in_time(void *size) {
    return aw_wait_for(60, transfer_with_everything, size);
}

Test(faults, each_failed_allocation_or_system_call_comes_back_as_an_error, .timeout = 100) {
    int descriptors = count_descriptors();
    long call = 0;
    do {
        call++;
        capture_stderr(); /* a stack that cannot be guarded is also reported there */
        faults = (struct faults){.first = call, .last = call, .old_kernel = true};
        int error = aw_run_with(&(aw_options){.debug = true}, transfer_in_time, &(size_t){100});
        captured_stderr();
        faults.last = 0;
        cr_assert((error < 0) == (faults.injected > 0), "call %ld: the run gave %d", call, error);
        cr_assert(error != -ECANCELED && error != -ETIMEDOUT, "call %ld: the cause was lost", call);
        expect(count_descriptors(), descriptors);
    } while (faults.injected);
    cr_assert(call > 25, "only %ld calls were tried", call);
}

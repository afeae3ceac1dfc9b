#include <signal.h>
#include <stdlib.h>

#include "faults.h"
#include "tasks.h"

static struct local_server server;
static int active, peak;

/* Naps under the letter that the client sends, and echoes it. For '!' it fails. */
static int handle(void *unused, int fd) {
    (void)unused;
    struct nap plan = {.seconds = 1, .clean_up = 2};
    expect(aw_recv(fd, &plan.letter, 1, &(size_t){0}), 0);
    peak = ++active > peak ? active : peak;
    int error = plan.letter == '!' ? -ECONNRESET : nap(&plan);
    active--;
    return error ? error : aw_send(fd, &plan.letter, 1, NULL);
}

static int serve(void *limit) {
    return aw_serve(server.listener, *(size_t *)limit, handle, NULL);
}

static int clients[8];

static void connect_clients(const char *letters) {
    expect(listen_locally(&server), 0);
    for (int i = 0; letters[i]; i++) {
        expect(connect_locally(&server, &clients[i]), 0);
        expect(aw_send(clients[i], &letters[i], 1, NULL), 0);
    }
}

/* Each client must have had its letter, or '-' for nothing, and then the end of the stream. */
static void expect_replies(const char *letters) {
    aw_close(server.listener);
    for (int i = 0; letters[i]; i++) {
        char reply = '-';
        size_t received;
        aw_recv(clients[i], &reply, 1, &received);
        expect(reply, letters[i]);
        aw_recv(clients[i], &reply, 1, &received);
        expect(received, 0);
        aw_close(clients[i]);
    }
}

TASK_TEST(serve, keeps_its_limit_and_outlasts_a_clients_failure) {
    connect_clients("a!bcde");
    expect(aw_wait_for(10, serve, &(size_t){2}), -ETIMEDOUT);
    expect(peak, 2);
    expect_events("abcde");
    expect_replies("a-bcde");
    expect(serve(&(size_t){0}), -EINVAL);
}

TASK_TEST(serve, cancelled_it_stops_accepting_and_waits_for_each_clean_up) {
    connect_clients("abc");
    expect(aw_wait_for(0.5, serve, &(size_t){2}), -ETIMEDOUT);
    expect(aw_now(), 2.5);
    expect_events("AB");
    expect_replies("---");
}

static int way_of_closing, reused;

static void ignore(void *arg, unsigned ready) {
    (void)arg, (void)ready;
}

static int close_and_reuse(void *successor, int fd) {
    if (way_of_closing == 0)
        aw_close(fd);
    if (way_of_closing == 1) {
        expect(aw_watch(aw_current_loop(), fd, AW_READ, ignore, NULL), 0);
        aw_unwatch(aw_current_loop(), fd);
    }
    reused = dup2(*(int *)successor, fd); /* a plain close, and the number's reuse */
    return 0;
}

TASK_TEST(serve, does_not_close_again_what_the_handler_has_closed) {
    FILE *file = tmpfile();
    for (int i = 0; i < 6; i++) {
        way_of_closing = i / 2;
        connect_clients("a");
        aw_deadline deadline;
        aw_deadline_begin(&deadline, 1);
        int successor = i % 2 ? fileno(file) : server.listener;
        int error = aw_serve(server.listener, 1, close_and_reuse, &successor);
        expect(aw_deadline_end(&deadline, error), -ETIMEDOUT);
        expect(close(reused), 0);
        expect_replies("-");
    }
    fclose(file);
}

static struct exchange {
    struct sockaddr_in address;
    int listener;
    size_t read_by_handler, response_size;
    bool sends_late; /* the client, once the response has begun to arrive */
} exchange;

static int respond(void *unused, int fd) {
    (void)unused;
    static char response[1 << 20];
    if (exchange.read_by_handler)
        expect(aw_recv(fd, events, exchange.read_by_handler, &(size_t){0}), 0);
    return aw_send(fd, response, exchange.response_size, NULL);
}

static int serve_responses(void *unused) {
    return aw_serve(exchange.listener, 1, respond, unused);
}

static int read_response_to_its_end(void *unused) {
    (void)unused;
    int fd;
    expect(aw_connect((struct sockaddr *)&exchange.address, sizeof exchange.address, &fd), 0);
    expect(aw_send(fd, "GET\r\n", 5, NULL), 0);
    size_t total = 0, received;
    do {
        char bytes[8192];
        expect(aw_recv(fd, bytes, sizeof bytes, &received), 0);
        if (exchange.sends_late && total == 0)
            expect(aw_send(fd, "\r\n", 2, NULL), 0);
        total += received;
    } while (received > 0);
    expect(total, exchange.response_size);
    aw_close(fd);
    return 0;
}

REAL_TIME_TEST(serve, the_client_gets_the_whole_response_however_much_input_is_left_unread) {
    expect(listen_anywhere(&exchange.address, &exchange.listener), 0);
    for (unsigned seed = 1, state = seed; seed <= 30; seed++) {
        exchange.read_by_handler = (size_t)rand_r(&state) % 8;
        exchange.sends_late = rand_r(&state) % 2;
        exchange.response_size = (size_t)1 << (exchange.sends_late ? 20 : rand_r(&state) % 21);
        aw_call calls[] = {{serve_responses, NULL, 0}, {read_response_to_its_end, NULL, 0}};
        expect(aw_race(calls, 2, NULL), 0);
    }
    aw_close(exchange.listener);
}

enum { DRAIN_SECONDS = 10 };

typedef struct {
    int listener;
    aw_deadline drain;
} draining_server;

static int drain_on_sigterm(void *arg) {
    draining_server *self = arg;
    int error = aw_wait_signal(&(int){SIGTERM}, 1, NULL);
    aw_close(self->listener);
    return error ? error : aw_deadline_move(&self->drain, DRAIN_SECONDS);
}

static int serve_and_drain(int listener, aw_connection_fn *fn) {
    draining_server self = {.listener = listener};
    aw_group group;
    aw_deadline_begin(&self.drain, INFINITY);
    aw_group_open(&group);
    aw_spawn(&group, drain_on_sigterm, &self);
    int error = aw_serve(listener, 1000, fn, NULL);
    aw_group_cancel(&group);
    aw_group_close(&group);
    return aw_deadline_end(&self.drain, error == -EBADF ? 0 : error);
}

/* The client's letter says for how long: 'a' is a second. */
static int signal_and_nap(void *unused, int fd) {
    (void)unused;
    struct nap plan = {0};
    expect(aw_recv(fd, &plan.letter, 1, &(size_t){0}), 0);
    expect(aw_sleep(1), 0);
    if (plan.letter == 'a')
        raise(SIGTERM);
    plan.seconds = plan.letter - 'a' + 1;
    return nap(&plan);
}

TASK_TEST(serve, a_drain_lets_clients_finish_and_cancels_those_that_take_too_long) {
    const char *letters[] = {"ac", "az"};
    for (int i = 0; i < 2; i++) {
        connect_clients(letters[i]);
        expect(serve_and_drain(server.listener, signal_and_nap), i ? -ETIMEDOUT : 0);
        server.listener = -1;
        expect_replies("--");
    }
    expect_events("acaZ");
    expect(aw_now(), 4 + 1 + DRAIN_SECONDS);
}

static int close_listener(void *unused) {
    (void)unused;
    expect(aw_sleep(0.5), 0);
    aw_close(server.listener);
    server.listener = -1;
    return 0;
}

TASK_TEST(serve, closing_the_listener_lets_the_connections_finish) {
    for (size_t limit = 2; limit <= 3; limit++) {
        connect_clients("ab");
        expect(aw_gather((aw_call[]){{serve, &limit, 0}, {close_listener, NULL, 0}}, 2), -EBADF);
        expect_replies("ab");
    }
}

TASK_TEST(serve, goes_on_after_each_error_of_accept_that_is_not_the_listeners) {
    int errors[] = {EMFILE, ENFILE, ENOBUFS, ENOMEM, ECONNABORTED, EPROTO, ENETDOWN, EHOSTUNREACH};
    for (int i = 0; i < 8; i++) {
        connect_clients("ab");
        faults.accept_error = errors[i];
        expect(aw_wait_for(5, serve, &(size_t){9}), -ETIMEDOUT);
        expect_replies("ab");
    }
}

TASK_TEST(serve, a_client_that_cannot_have_a_stack_is_closed_and_the_rest_are_served) {
    connect_clients("abc");
    faults = (struct faults){.old_kernel = true, .guards_left = 2};
    capture_stderr();
    int error = aw_wait_for(5, serve, &(size_t){9});
    captured_stderr();
    expect(error, -ETIMEDOUT);
    expect_replies("ab-");
}

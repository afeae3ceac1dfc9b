/* The cases that the steps add to the conformance suite's. None presses Ctrl-C before step 10. */
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "conformance.h"

#define HANG "/bytes/1?fault=hang"

/* With as many in flight as the list is long, whether or not the program takes -c by now. */
#define ALL_FROM_INPUT                                                                             \
    ARGS("--json", "--timeout", "100", "-i", "-", program.traits &LIMIT ? "-c" : NULL, "10000")

static void start_all(const char *list, const char *const *env) {
    start_with((struct launch){.argv = ALL_FROM_INPUT, .input = list, .env = env});
}

static void expect_in_flight(long wanted) {
    while (practice_stats(server).in_flight < wanted) {
        EXPECT(process_poll(process), "%ld requests in flight at once, but the server saw %ld",
               wanted, practice_stats(server).peak_in_flight);
        test_pause(0.02);
    }
}

/* `others` are never finished. A quick URL comes after them, once they are under way. */
static void expect_quick_result(const char *others) {
    start_all(textf("%s%s\n", others, at("/bytes/22?delay=50")), NULL);
    while (process_poll(process) && !strchr(process->out, '\n'))
        test_pause(0.01);
    const char *line = textf("%.*s", (int)strcspn(process->out, "\n"), process->out);
    EXPECT(strstr(line, "/bytes/22") && strstr(line, "\"ok\":true"),
           "a good result for the last URL first, while the others are still waiting");
}

/* Returns false if the connection was closed instead. */
static bool read_request(int fd) {
    char request[4096];
    return recv(fd, request, sizeof request, 0) > 0;
}

/* Returns the next connection once its request has come, or -1 if the program ends first. */
static int next_request(int listener) {
    while (poll(&(struct pollfd){listener, POLLIN, 0}, 1, 10) < 1)
        if (!process_poll(process))
            return -1;
    int fd = accept(listener, NULL, NULL);
    read_request(fd);
    return fd;
}

static void reply(int fd, const char *status) {
    const char *text = textf("HTTP/1.1 %s\r\nContent-Length: 0\r\n\r\n", status);
    send(fd, text, strlen(text), MSG_NOSIGNAL);
}

/* Starts the program on one URL, whose server is the case itself. */
static int serve_one(const char *path) {
    int port, listener = loopback_bind(&port);
    setsockopt(listener, SOL_SOCKET, SO_RCVBUF, &(int){4096}, sizeof(int));
    listen(listener, 1);
    start_all(textf("http://127.0.0.1:%d/%s\n", port, path), NULL);
    return next_request(listener);
}

CASE(a_reset_is_the_result_whether_send_or_recv_finds_it, ANY, ANY) {
    for (const char *const *path = ARGS("short", textf("%060000d", 0)); *path; path++) {
        int fd = serve_one(*path);
        setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
        close(fd);
        process_wait(process);
        expect_failed(results(1), "the server reset the connection", ARGS("reset", "pipe"));
    }
}

CASE(a_long_request_is_sent_whole, ANY, ANY) {
    const char *folder = temp_folder(), *query = textf("%060000d7", 0);
    RUN("--json", "--output", folder, at(textf("/echo?%s", query)));
    expect_all_ok(1);
    EXPECT(strstr(file_read(textf("%s/0", folder), NULL), query), "the server to get all of it");
}

CASE(all_urls_are_in_flight_at_once, ANY, ANY) {
    start_all(repeated(at(HANG), 50), NULL);
    expect_in_flight(50);
}

CASE(a_silent_or_endless_reply_holds_up_no_other, ANY, ANY) {
    expect_quick_result(textf("%s\n%s\n", at(HANG), at("/bytes/1?fault=endless")));
}

CASE(a_slow_connect_holds_up_no_other, ANY, ANY) {
    int port, listener = loopback_bind(&port);
    listen(listener, 0); /* once its backlog is full, the kernel ignores further attempts */
    loopback_connect(port);
    expect_quick_result(textf("http://127.0.0.1:%d/\n", port));
}

CASE(a_url_that_gets_no_socket_fails_alone, ANY, ANY) {
    run_with((struct launch){
        .argv = ALL_FROM_INPUT, .input = repeated(at("/bytes/1?delay=50"), 50), .hard_files = 40});
    const struct result *result = results(50);
    EXPECT(count_ok(result, 50) > 0, "the URLs that got a socket to be ok");
    for (int i = 0; i < 50; i++)
        if (!result[i].ok)
            expect_failed(&result[i], "ulimit -n is 40", ARGS("ulimit"));
}

CASE(with_only_bad_urls_there_is_nothing_to_wait_for, ANY, ANY) {
    RUN("--json", "http://");
    results(1);
}

/* Ctrl-Z and fg make epoll_wait fail with EINTR. */
CASE(a_signal_during_the_wait_is_no_error, ANY, ANY) {
    int fd = serve_one("");
    for (const int *signal = (int[]){SIGSTOP, SIGCONT, 0}; *signal; signal++) {
        test_pause(0.05);
        kill(process->pid, *signal);
    }
    test_pause(0.05);
    reply(fd, "200 OK");
    process_wait(process);
    expect_all_ok(1);
}

CASE(it_holds_5000_connections, ANY, ANY) {
    NEED_DESCRIPTORS(5100);
    expect_quick_result(repeated(at(HANG), 5000));
    expect_in_flight(5000);
}

CASE(it_ends_as_soon_as_its_last_url_does, ANY, ANY) {
    RUN("--json", "--timeout", "100", at("/bytes/1"), at("/bytes/9?fault=cut"));
    results(2);
}

CASE(in_order_reports_in_the_order_given, ANY, ANY) {
    start_all(textf("%s\n%s\nhttp://\n%s\n", at("/bytes/1?delay=200"), at("/bytes/1?delay=100"),
                    at("/bytes/1")),
              ARGS("IN_ORDER=1"));
    process_wait(process);
    const struct result *result = results(4);
    for (size_t i = 0; i < 4; i++)
        EXPECT(result[i].place == i, "results in the order of the URLs, however they finish");
    EXPECT(count_ok(result, 4) == 3, "the bad URL to fail alone");
}

CASE(ctrl_c_closes_every_socket_and_frees_every_task, ANY, ANY) {
    start_all(repeated(at(HANG), 50), NULL);
    expect_in_flight(50);
    interrupt();
    EXPECT(process->out_size == 0, "no result for a URL that Ctrl-C left unfinished");
}

/* A bad URL fails without waiting, so it gets a result if it is ever started. */
CASE(ctrl_c_starts_no_further_url, LIMIT, ANY) {
    start_with(
        (struct launch){.argv = ARGS("--json", "--timeout", "100", "-c", "1", "-i", "-"),
                        .input = textf("%s%s", repeated(at(HANG), 3), repeated("http://", 9))});
    expect_in_flight(1);
    interrupt();
    EXPECT(process->out_size == 0, "no result for a URL whose turn had not come at Ctrl-C");
}

static long kib_mapped_for(size_t urls) {
    start_with((struct launch){.argv = ARGS("--timeout", "100", "-c", "2", "-i", "-"),
                               .input = repeated(at(HANG), urls)});
    expect_in_flight(2);
    long kib = 0;
    FILE *file = fopen(textf("/proc/%d/status", process->pid), "r");
    for (char line[256]; file && fgets(line, sizeof line, file);)
        if (strncmp(line, "VmSize:", 7) == 0)
            kib = strtol(line + 7, NULL, 10);
    if (file)
        fclose(file);
    interrupt();
    WAIT_UNTIL(practice_stats(server).in_flight == 0);
    return kib;
}

CASE(a_url_has_no_stack_until_its_turn, LIMIT, ANY) {
    long few = kib_mapped_for(2), many = kib_mapped_for(2000);
    EXPECT(many - few < 200 * 1024, "-c 2 to need two stacks, but 2,000 URLs took %ld MiB more",
           (many - few) / 1024);
}

CASE(a_last_word_on_an_idle_connection_is_no_reply, LIMIT, ANY) {
    int port, listener = loopback_bind(&port), other_port, other = loopback_bind(&other_port);
    listen(listener, 8);
    listen(other, 8);
    const char *both = textf("http://127.0.0.1:%d/\nhttp://127.0.0.1:%d/", port, other_port);
    start_with((struct launch){.argv = ARGS("--json", "--timeout", "100", "-c", "1", "-i", "-"),
                               .input = repeated(both, 3)});
    int idle = next_request(listener);
    reply(idle, "200 OK");
    int busy = next_request(other);
    test_pause(0.05);
    reply(busy, "200 OK");
    EXPECT(read_request(idle), "a connection that was idle and quiet to be used again");
    reply(idle, "200 OK");
    read_request(busy);
    reply(idle, "408 Request Timeout");
    close(idle);
    test_pause(0.2);
    reply(busy, "200 OK");
    reply(next_request(listener), "200 OK");
    read_request(busy);
    reply(busy, "200 OK");
    process_wait(process);
    EXPECT(count_ok(results(6), 6) == 6, "six good results: the 408 came before the request");
}

CASE(the_count_of_connections_holds_while_they_are_made_or_refused, LIMIT, ANY) {
    enum { HOSTS = 200 };
    server = practice_start(ARGS("--hosts", textf("%d", HOSTS)));
    int closed_port;
    loopback_bind(&closed_port);
    const char *list = repeated(textf("http://127.0.0.1:%d/", closed_port), HOSTS);
    for (int host = 1; host <= HOSTS; host++)
        list = textf("%shttp://127.0.0.%d:%d/bytes/1?delay=5\n", list, host, server.port);
    run_with((struct launch){.argv = ALL_FROM_INPUT, .input = list, .hard_files = 80});
    const struct result *result = results(2 * HOSTS);
    for (int i = HOSTS; i < 2 * HOSTS; i++)
        expect_ok(&result[i], 1);
}

CASE(refused_connections_take_no_room_in_the_pool, LIMIT, ANY) {
    enum { REFUSED = 100, ROUNDS = 5, URLS = REFUSED + 2 * ROUNDS };
    server = practice_start(ARGS("--hosts", "2"));
    int closed_port;
    loopback_bind(&closed_port);
    const char *refused = repeated(textf("http://127.0.0.1:%d/", closed_port), REFUSED);
    const char *both =
        textf("http://127.0.0.1:%d/bytes/1\nhttp://127.0.0.2:%d/bytes/1", server.port, server.port);
    run_with((struct launch){.argv = ARGS("--json", "--timeout", "100", "-c", "1", "-i", "-"),
                             .input = textf("%s%s", refused, repeated(both, ROUNDS)),
                             .hard_files = 80});
    EXPECT(count_ok(results(URLS), URLS) == URLS - REFUSED, "only the refused URLs to fail");
    long connections = practice_stats(server).connections;
    EXPECT(connections == 2, "one connection to each of the two origins, not %ld in all",
           connections);
}

CASE(a_connection_is_kept_only_after_a_whole_reply_that_allows_it, LIMIT, ANY) {
    int port, listener = loopback_bind(&port);
    listen(listener, 8);
    const char *url = textf("http://127.0.0.1:%d/", port);
    start_with(
        (struct launch){.argv = ARGS("--json", "--timeout", "100", "-c", "1", url, url, url)});
    for (const char *const *rest = ARGS("Connection: close\r\nContent-Length: 0\r\n\r\n",
                                        "Transfer-Encoding: chunked\r\n\r\nno size\r\n");
         *rest; rest++) {
        int fd = next_request(listener);
        const char *text = textf("HTTP/1.1 200 OK\r\n%s", *rest);
        send(fd, text, strlen(text), MSG_NOSIGNAL);
        EXPECT(!read_request(fd), "a close, and no further request, after:\n%s", text);
    }
    reply(next_request(listener), "200 OK");
    process_wait(process);
    EXPECT(count_ok(results(3), 3) == 2, "only the URL with the bad reply to fail");
}

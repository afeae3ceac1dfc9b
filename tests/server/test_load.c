/* Many clients at once, and the counts that the server keeps of them. */
#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support.h"

TestSuite(load, .timeout = 90);

static int send_get(struct test_server server, const char *target) {
    const char *request = textf("GET %s HTTP/1.1\r\n\r\n", target);
    int fd = loopback_connect(server.port);
    send(fd, request, strlen(request), 0);
    return fd;
}

static long read_status(int fd) {
    char line[sizeof "HTTP/1.1 200"] = "";
    recv(fd, line, sizeof line - 1, MSG_WAITALL);
    return strtol(line + strlen("HTTP/1.1 "), NULL, 10);
}

Test(load, a_burst_of_up_to_10000_fits_the_backlogs_and_is_held_at_once) {
    enum { MOST_CLIENTS = 10000, SPARE = 100 };
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    long clients =
        limit.rlim_max < MOST_CLIENTS + SPARE ? (long)limit.rlim_max - SPARE : MOST_CLIENTS;
    limit.rlim_cur = 256; /* the server must raise its own */
    setrlimit(RLIMIT_NOFILE, &limit);
    struct test_server server = practice_start(NULL);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);

    /* While the server accepts nothing, a connect beyond its backlogs would block for good. */
    process_signal(server.process, SIGSTOP);
    for (int i = 0; i < clients; i++)
        send_get(server, "/bytes/1?delay=600000");
    process_signal(server.process, SIGCONT);
    WAIT_UNTIL(practice_stats(server).in_flight == clients);
    cr_assert_eq(practice_stats(server).connections, clients);
}

Test(load, a_client_that_leaves_frees_its_place) {
    struct test_server server = practice_start(NULL);
    int held[] = {send_get(server, "/bytes/1?limit=3&fault=hang"),
                  send_get(server, "/bytes/1?limit=3&delay=600000"),
                  send_get(server, "/bytes/1?limit=3&fault=endless")};
    WAIT_UNTIL(practice_stats(server).in_flight == 3);
    cr_assert_eq(read_status(send_get(server, "/bytes/1?limit=3")), 429);
    cr_assert_eq(read_status(send_get(server, "/bytes/1")), 200);
    for (int i = 0; i < 3; i++)
        close(held[i]);
    WAIT_UNTIL(practice_stats(server).in_flight == 0);
    cr_assert_eq(read_status(send_get(server, "/bytes/1?limit=1")), 200);

    struct practice_stats seen = practice_stats(server);
    cr_assert(seen.requests == 6 && seen.rejected == 1 && seen.peak_in_flight == 4);
    practice_reset(server);
    seen = practice_stats(server);
    cr_assert(!seen.requests && !seen.rejected && !seen.peak_in_flight && !seen.connections);
}

Test(load, a_body_may_be_larger_than_any_memory) {
    struct test_server server = practice_start(NULL);
    cr_assert_eq(read_status(send_get(server, "/bytes/1000000000000000")), 200);
    practice_stop(server);
}

Test(load, clients_beyond_the_descriptor_limit_wait_their_turn) {
    enum { CLIENTS = 60 };
    struct process *process = process_start((struct launch){
        .argv = ARGS(BUILD_DIR "/practice-server", "--port", "0"), .hard_files = 32});
    process_expect(process, "\n");
    struct test_server server = {.port = (int)strtol(strrchr(process->out, ':') + 1, NULL, 10)};
    int clients[CLIENTS];
    for (int i = 0; i < CLIENTS; i++)
        clients[i] = send_get(server, "/bytes/1?delay=20&framing=close");
    for (int i = 0; i < CLIENTS; i++)
        cr_assert_eq(read_status(clients[i]), 200);
    cr_assert(process_poll(process) && process->err_size == 0, "%s", process->err);
}

#include "exercises.h"
#include "helpers.h"

/* client <-> left [relay] right <-> server. The test plays both ends. */
static struct pair client, server;
static pthread_t thread;
static int result;

static void *run_relay(void *arg) {
    result = relay(client.ours, server.ours);
    close(client.ours);
    close(server.ours);
    return arg;
}

static void start_relay(void) {
    client = connect_pair();
    server = connect_pair();
    fcntl(client.theirs, F_SETFL, 0);
    fcntl(server.theirs, F_SETFL, 0);
    thread = in_background(run_relay, NULL);
}

/* An empty `expected` stands for the end of the stream. */
static void expect_to_hear(int fd, const char *expected, const char *why) {
    char heard[16] = "";
    bool ready = poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 3000) == 1;
    REQUIRE(ready, "expected %s, but nothing came.\n%s", *expected ? expected : "the end", why);
    recv(fd, heard, sizeof heard - 1, 0);
    REQUIRE(strcmp(heard, expected) == 0, "expected \"%s\", but got %s.\n%s", expected,
            *heard ? heard : "the end: relay has returned or shut the socket down", why);
}

static void end_relay(int expected, const char *why) {
    shutdown(client.theirs, SHUT_WR);
    shutdown(server.theirs, SHUT_WR);
    pthread_join(thread, NULL);
    EXPECT(result, expected, why);
}

static void expect_sleep(void) {
    int before = select_calls;
    nap(50);
    REQUIRE(select_calls > 0 && select_calls - before < 100,
            "expected a sleep in select while nothing can move, but it was called %d times.\n"
            "Ask only for what each direction is waiting for.",
            select_calls - before);
}

static void *upload(void *arg) {
    sendto(client.theirs, large_message(), LARGE, MSG_NOSIGNAL, NULL, 0);
    shutdown(client.theirs, SHUT_WR);
    return arg;
}

CHECK(either_side_may_speak_first, "") {
    start_relay();
    say(server.theirs, "hello");
    expect_to_hear(client.theirs, "hello", "What comes from the right goes to the left.");
    say(client.theirs, "hi");
    expect_to_hear(server.theirs, "hi", "What comes from the left goes to the right.");
    expect_sleep();
    end_relay(0, "Both directions ended well.");
}

CHECK(one_direction_outlives_the_other, "") {
    start_relay();
    shutdown(client.theirs, SHUT_WR);
    expect_to_hear(server.theirs, "", "The left has finished: pass that on with shutdown.");
    expect_sleep();
    say(server.theirs, "bye");
    expect_to_hear(client.theirs, "bye", "The left has stopped sending, but it still listens.");
    end_relay(0, "Both directions ended well.");
}

CHECK(a_stuck_direction_loses_nothing_and_stops_nothing, "") {
    static char received[LARGE + 1];
    send_limit = 100;
    start_relay();
    pthread_t uploader = in_background(upload, NULL);
    nap(30);
    say(server.theirs, "wait");
    expect_to_hear(client.theirs, "wait", "The right is not reading, but it can still speak.");
    expect_sleep();
    REQUIRE(!is_ready(client.ours, POLLRDHUP),
            "expected the left to be held back, but it could send all %d bytes.\n"
            "Read no more while your buffer holds bytes that the right has not taken.",
            LARGE);
    expect_large_message(received, recv(server.theirs, received, sizeof received, MSG_WAITALL));
    pthread_join(uploader, NULL);
    end_relay(0, "Both directions ended well.");
}

CHECK(a_failed_send_ends_the_relay, "") {
    expect_no_sigpipe();
    start_relay();
    shutdown(server.theirs, SHUT_RD);
    say(client.theirs, "hello");
    end_relay(-EPIPE, "The right will never read again, and a failed send is -errno.");
}

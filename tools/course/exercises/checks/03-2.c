#include "exercises.h"
#include "helpers.h"

enum { COUNT = 3 };
static struct connection connections[COUNT];
static int theirs[COUNT], steps;

/* The highest descriptor is the first connection's. */
static void connect_all(int state) {
    for (int i = COUNT - 1; i >= 0; i--) {
        struct pair pair = connect_pair();
        connections[i] = (struct connection){pair.ours, state};
        theirs[i] = pair.theirs;
    }
}

static void ask_and_listen(struct connection *connection) {
    steps++;
    REQUIRE(connection->state != DONE, "expected no step for a connection that is DONE.");
    bool sending = connection->state == SENDING;
    REQUIRE(is_ready(connection->fd, sending ? POLLOUT : POLLIN),
            "expected steps only for ready connections, but this one is not %s.\n"
            "Sleep in select, then ask FD_ISSET.",
            sending ? "writable" : "readable");
    if (sending) {
        say(connection->fd, "?");
        connection->state = RECEIVING;
    } else {
        close(connection->fd);
        connection->state = DONE;
    }
}

static void *answer_slowly(void *arg) {
    for (int i = COUNT - 1; i >= 0; i--) {
        poll(&(struct pollfd){.fd = theirs[i], .events = POLLIN}, 1, -1);
        nap(30);
        say(theirs[i], "!");
    }
    return arg;
}

static void note_turn(struct connection *connection) {
    note("%s", (const char *[]){"a", "b", "c"}[connection - connections]);
    if (++steps > COUNT)
        connection->state = DONE;
}

CHECK(the_loop_sleeps_and_steps_only_the_ready, "") {
    connect_all(SENDING);
    pthread_t server = in_background(answer_slowly, NULL);
    EXPECT(run_loop(connections, COUNT, ask_and_listen), 0, "Did select get a closed descriptor?");
    EXPECT(steps, 2 * COUNT, "Each of three connections sends once and receives once.");
    pthread_join(server, NULL);
    REQUIRE(select_calls >= 1 && select_calls <= steps,
            "expected 1 to %d calls of select, but got %d.\n"
            "Give it no timeout, and ask only for what each connection is waiting for.",
            steps, select_calls);
}

CHECK(busy_connections_take_turns, "") {
    connect_all(SENDING);
    run_loop(connections, COUNT, note_turn);
    expect_notes("a b c a b c", "All were always ready. Each turn steps each once, in order.");
}

CHECK(nothing_to_do_and_a_failed_select_both_end_the_loop, "") {
    EXPECT(run_loop(connections, 0, note_turn), 0, "There is nothing to wait for.");
    connect_all(RECEIVING);
    close(connections[1].fd);
    EXPECT(run_loop(connections, COUNT, note_turn), -EBADF, "A failed select is -errno.");
}

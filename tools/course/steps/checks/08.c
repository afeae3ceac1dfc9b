#include <netinet/in.h>

#include "aw_socket.h"
#include "tasks.h"

static struct pair pair;

static int receive(void *unused) {
    (void)unused;
    char text[16] = "";
    size_t received = 99;
    int error = aw_recv(pair.ours, text, sizeof text - 1, &received);
    note("%s/%zu/%s", text, received, result_name(error));
    return error;
}

static int say_later(void *text) {
    aw_sleep(0.3);
    note("said");
    return aw_send(pair.theirs, text, strlen(text), NULL);
}

REAL_TIME_CHECK(
    recv_parks_until_bytes_come,
    "aw_recv watches the socket, parks its task, and then removes the watch, which would\n"
    "otherwise call back with a pointer into a frame that is gone.") {
    pair = connect_pair();
    struct pair unread = connect_pair();
    send(unread.theirs, "ab", 2, 0);
    OK(aw_recv(unread.ours, &(char){0}, 1, &(size_t){0}));
    aw_group group;
    open_group(&group);
    aw_spawn(&group, say_later, "hello");
    begin_sleep();
    receive(NULL);
    expect_slept("After EAGAIN, park until the loop says that the socket is ready. And remove the\n"
                 "watch when nobody waits, or a socket with unread bytes keeps the loop awake.");
    OK(aw_group_close(&group));
    aw_close(pair.theirs);
    receive(NULL);
    expect_notes("said hello/5/0 /0/0", "The end of the stream is a success, with 0 bytes.");
}

enum { LARGE = 300000 };
static char message[LARGE], copy[LARGE];

static int receive_all(void *total) {
    size_t *size = total, received = 1;
    for (; *size < LARGE && received; *size += received)
        OK(aw_recv(pair.theirs, copy + *size, LARGE - *size < 999 ? LARGE - *size : 999,
                   &received));
    return 0;
}

REAL_TIME_CHECK(send_parks_until_all_has_gone,
                "A full socket is waited on for AW_WRITE, and a partly read one is still ready.") {
    pair = connect_pair();
    unsigned seed = 1;
    for (size_t i = 0; i < LARGE; i++)
        message[i] = rand_r(&seed) >> 8;
    size_t sent = 0, received = 0;
    aw_group group;
    open_group(&group);
    aw_spawn(&group, receive_all, &received);
    EXPECT(aw_send(pair.ours, message, LARGE, &sent), 0, "EAGAIN means: park, and try again.");
    EXPECT(sent, LARGE, "send may take only a part, and aw_send goes on with the rest.");
    OK(aw_group_close(&group));
    EXPECT(memcmp(message, copy, LARGE) == 0, true, "Each send starts where the last one ended.");
}

REAL_TIME_CHECK(a_peer_that_has_gone_is_an_error, "Pass MSG_NOSIGNAL to send.") {
    pair = connect_pair();
    close(pair.theirs);
    EXPECT(aw_send(pair.ours, "x", 1, NULL), -EPIPE, "The other end has closed.");
}

static struct sockaddr_in address;

static int connect_to_address(void *fd) {
    return aw_connect((struct sockaddr *)&address, sizeof address, fd);
}

REAL_TIME_CHECK(connect_says_how_it_went, "A connecting socket is waited on for AW_WRITE.") {
    address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0), fd = 0;
    OK(bind(listener, (struct sockaddr *)&address, sizeof address));
    OK(getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}));
    long before = open_descriptors();
    EXPECT(connect_to_address(&fd), -ECONNREFUSED,
           "Nobody listens there. Writable means only that the attempt is over: ask how it went.");
    EXPECT(fd, -1, "A failure gives no socket.");
    EXPECT(open_descriptors() - before, 0, "A failed aw_connect closes its socket.");

    listen(listener, 0);
    EXPECT(connect_to_address(&fd), 0, "Somebody listens now.");
    int connected = fd;
    EXPECT(aw_wait_for(0.05, connect_to_address, &fd), -ETIMEDOUT,
           "The listener's backlog is full, so this one waits until its deadline.");
    EXPECT(open_descriptors() - before, 1, "An aw_connect that is cancelled closes its socket.");
    aw_close(connected);
}

REAL_TIME_CHECK(a_descriptor_can_be_closed_and_its_number_used_again,
                "The loop must not think that it still watches a number that has been closed.") {
    for (int i = 0; i < 2; i++) {
        pair = connect_pair();
        EXPECT(aw_wait_for(0.01, receive, NULL), -ETIMEDOUT, "Nothing has been sent.");
        send(pair.theirs, "x", 1, 0);
        receive(NULL);
        aw_close(pair.ours);
        aw_close(pair.theirs);
    }
    aw_close(-1);
    expect_notes(
        "/0/-ECANCELED x/1/0 /0/-ECANCELED x/1/0",
        "Inside aw_wait_for, the wait fails with -ECANCELED. Afterwards all is as before.");
}

TASK_CHECK(a_deadline_that_is_met_leaves_nothing_behind,
           "aw_wait_for and aw_sleep stop their timers before they return, on every path.") {
    EXPECT(aw_wait_for(5, nap, NAP("A", 1, -EIO)), -EIO, "The function's own result is returned.");
    EXPECT(aw_loop_pending(aw_current_loop()), false, "aw_wait_for has left its timer running.");
    EXPECT(aw_wait_for(1, nap, NAP("B", 5, 0)), -ETIMEDOUT, "The sleep outlasted the deadline.");
    EXPECT(aw_loop_pending(aw_current_loop()), false, "A cancelled aw_sleep must stop its timer.");
    nap(NAP("C", 10, 0));
    expect_notes("A@1:-EIO B@2:-ECANCELED C@12", "After aw_wait_for, the task goes on as before.");
}

static int read_for_ever(void *unused) {
    (void)unused;
    int error = 0;
    while (!error) {
        send(pair.theirs, "xx", 2, 0);
        error = aw_recv(pair.ours, &(char){0}, 1, &(size_t){0});
    }
    EXPECT(aw_checkpoint(), -ECANCELED, "The task stays cancelled until aw_wait_for returns.");
    EXPECT(aw_send(pair.ours, "x", 1, NULL), -ECANCELED,
           "A cancelled task's calls fail even if they need not wait: begin with aw_checkpoint.");
    return error;
}

REAL_TIME_CHECK(
    a_socket_that_is_never_empty_does_not_starve_the_timers,
    "aw_recv always found a byte, so the loop never turned. Wait first, or yield now and\n"
    "then. And a deadline that finds its task not parked must be remembered.") {
    pair = connect_pair();
    EXPECT(aw_wait_for(0.02, read_for_ever, NULL), -ETIMEDOUT, "Only the deadline can end this.");
}

#include <netinet/in.h>
#include <sys/resource.h>

#include "aw_socket.h"
#include "tasks.h"

static struct pair pair;

static int receive(void *unused) {
    (void)unused;
    char text[16] = "";
    size_t received = 99;
    errno = EDOM; /* which means nothing unless a call has failed */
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

static int send_message(void *sent) {
    return aw_send(pair.ours, message, LARGE, sent);
}

TASK_CHECK(a_send_that_is_cut_short_says_how_much_went,
           "At EAGAIN, park until there is room. Remove the watch on every path.") {
    pair = connect_pair();
    size_t sent = 0;
    EXPECT(aw_wait_for(1, send_message, &sent), -ETIMEDOUT, "Nobody reads, so the socket fills.");
    EXPECT(sent, recv(pair.theirs, copy, LARGE, 0), "*sent is how much went, after a failure too.");
    OK(aw_sleep(1)); /* there is room now, which would fire a watch that was left behind */
    OK(aw_send(pair.ours, "", 0, &sent));
    EXPECT(sent, 0, "There was nothing to send.");
}

static int send_and_take_back(void *unused) {
    (void)unused;
    send(pair.theirs, "x", 1, 0);
    aw_yield();
    ssize_t taken = recv(pair.ours, &(char){0}, 1, 0);
    aw_sleep(1);
    return taken == 1 ? aw_send(pair.theirs, "x", 1, NULL) : 0;
}

TASK_CHECK(a_socket_that_was_ready_may_be_empty_again, "At EAGAIN, wait again.") {
    pair = connect_pair();
    aw_group group;
    open_group(&group);
    aw_spawn(&group, send_and_take_back, NULL);
    receive(NULL);
    OK(aw_group_close(&group));
    expect_notes("x/1/0", "The byte had gone when the task ran. EAGAIN is never aw_recv's result.");
}

REAL_TIME_CHECK(a_peer_that_has_gone_is_an_error, "Pass MSG_NOSIGNAL to send.") {
    pair = connect_pair();
    OK(aw_send(pair.ours, "x", 1, NULL));
    close(pair.theirs); /* with that byte unread, which makes it a reset */
    receive(NULL);
    expect_notes("/0/-ECONNRESET", "recv failed, so return -errno, and set *received to 0.");
    EXPECT(aw_send(pair.ours, "x", 1, NULL), -EPIPE, "The other end has closed.");
}

static struct sockaddr_storage address;
static socklen_t address_length;

/* A socket on loopback that does not listen yet, or -1 if this machine lacks the family. */
static int bind_loopback(int family) {
    struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    address_length = family == AF_INET ? sizeof v4 : sizeof v6;
    int fd = socket(family, SOCK_STREAM, 0);
    if (bind(fd, family == AF_INET ? (void *)&v4 : (void *)&v6, address_length) < 0)
        return -1;
    OK(getsockname(fd, (struct sockaddr *)&address, &address_length));
    return fd;
}

static int connect_to_address(void *fd) {
    errno = EDOM;
    return aw_connect((struct sockaddr *)&address, address_length, fd);
}

REAL_TIME_CHECK(connect_says_how_it_went, "A connecting socket is waited on for AW_WRITE.") {
    int listener = bind_loopback(AF_INET), fd = 0, connected;
    long before = open_descriptors();
    EXPECT(connect_to_address(&fd), -ECONNREFUSED,
           "Nobody listens there. Writable means only that the attempt is over: ask how it went.");
    EXPECT(fd, -1, "A failure gives no socket.");
    EXPECT(aw_connect((struct sockaddr *)&address, address_length / 2, &fd), -EINVAL,
           "The address is cut short, so connect fails at once, and not with EINPROGRESS.");
    EXPECT(open_descriptors() - before, 0, "A failed aw_connect closes its socket.");

    listen(listener, 0);
    EXPECT(connect_to_address(&connected), 0, "Somebody listens now.");
    EXPECT(aw_wait_for(0.05, connect_to_address, &fd), -ETIMEDOUT,
           "The listener's backlog is full, so this one waits until its deadline.");
    EXPECT(open_descriptors() - before, 1, "An aw_connect that is cancelled closes its socket.");
    aw_close(connected);

    if (listen(bind_loopback(AF_INET6), 1) == 0) {
        EXPECT(connect_to_address(&fd), 0, "The socket's family is address->sa_family.");
        aw_close(fd);
    }
}

REAL_TIME_CHECK(no_descriptor_for_a_socket_is_an_error, "socket can fail too.") {
    int fd = bind_loopback(AF_INET);
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max});
    int error = connect_to_address(&fd);
    setrlimit(RLIMIT_NOFILE, &limit);
    EXPECT(error, -EMFILE, "socket failed, so return its errno, with a minus sign.");
    EXPECT(fd, -1, "A failure gives no socket.");
}

static int change_errno(void *done) {
    while (!*(bool *)done) {
        errno = EDOM;
        aw_yield();
    }
    return 0;
}

REAL_TIME_CHECK(other_tasks_may_change_errno, "Read errno before you park.") {
    pair = connect_pair();
    int listener = bind_loopback(AF_INET), fd;
    bool done = false;
    size_t received = 0;
    aw_group group;
    open_group(&group);
    aw_spawn(&group, receive_all, &received);
    aw_spawn(&group, change_errno, &done);
    EXPECT(send_message(NULL), 0, "Read errno before you park.");
    EXPECT(connect_to_address(&fd), -ECONNREFUSED, "Read errno before you park.");
    listen(listener, 1);
    EXPECT(connect_to_address(&fd), 0, "errno means nothing unless a call has just failed.");
    aw_close(fd);
    done = true;
    OK(aw_group_close(&group));
}

REAL_TIME_CHECK(descriptor_0_is_a_socket_like_any_other, "Only -1 means that there is none.") {
    close(STDIN_FILENO);
    listen(bind_loopback(AF_INET), 1);
    int listener = dup(STDIN_FILENO), fd;
    close(STDIN_FILENO);
    EXPECT(connect_to_address(&fd), 0, "socket returned 0, which is no failure.");
    aw_close(fd);
    EXPECT(dup(listener), fd, "aw_close must close 0 too, so that the number is free again.");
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

static aw_link waiters;

static void wake_waiter(void *unused) {
    (void)unused;
    aw_wake(&waiters, 0);
}

static int wait_twice(void *unused) {
    (void)unused;
    note_result("woken", aw_park(&waiters, "a check", NULL));
    note_result("yield", aw_yield());
    return note_result("again", aw_park(&waiters, "a check", NULL));
}

TASK_CHECK(a_deadline_leaves_a_ready_task_its_result,
           "A task that has been woken is no longer parked. The flag stops its next wait.") {
    aw_list_init(&waiters);
    aw_timer timer = {0};
    aw_timer_start(aw_current_loop(), &timer, 1, wake_waiter, NULL);
    note_result("deadline", aw_wait_for(1, wait_twice, NULL));
    expect_notes("woken@1 yield@1:-ECANCELED again@1:-ECANCELED deadline@1:-ETIMEDOUT",
                 "In one turn the task was woken, and then its deadline passed.");
}

static int outlast_and_return(void *result) {
    aw_sleep(5);
    return *(int *)result;
}

TASK_CHECK(only_the_deadlines_own_cancellation_is_a_timeout,
           "aw_wait_for looks at both the flag and the result.") {
    OK(aw_wait_for(1, outlast_and_return, &(int){0}));
    EXPECT(aw_wait_for(1, outlast_and_return, &(int){-EIO}), -EIO, "That is no cancellation.");
    EXPECT(aw_wait_for(9, outlast_and_return, &(int){-ECANCELED}), -ECANCELED,
           "The deadline had not passed, so it did not cause this.");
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

#define STEP 8
#include "../scenarios/perform.h"
SCENARIOS(random_scenarios_with_deadlines, 300)

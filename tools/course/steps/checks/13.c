#include <fcntl.h>

#include "aw_accept.h"
#include "aw_queue.h"
#include "listener.h"
#include "tasks.h"

/* ---- The queue. An item is a string, such as "a". ---- */

static aw_queue queue;
static void **ring; /* its slots: on the heap, where a step beyond them is seen */

static void open_queue(size_t capacity) {
    free(ring);
    ring = capacity ? malloc(capacity * sizeof *ring) : NULL;
    memset(&queue, 0x55, sizeof queue);
    aw_queue_init(&queue, ring, capacity);
}

static int put(void *item) {
    note_result(item, aw_queue_put(&queue, item));
    return 0;
}

/* Notes such as "X=a@1". */
static int get(void *name) {
    void *item = "nothing";
    int error = aw_queue_get(&queue, &item);
    char text[32];
    snprintf(text, sizeof text, "%s=%s", (char *)name, (char *)item);
    note_result(error ? name : text, error);
    return 0;
}

static void expect_item(const char *expected, const char *why) {
    void *item = "nothing";
    EXPECT(aw_queue_try_get(&queue, &item), 0, why);
    note("%s", (char *)item);
    expect_notes(expected, why);
}

TASK_CHECK(items_leave_in_order_as_the_slots_are_reused, "The slots are a ring.") {
    void *item;
    open_queue(2);
    EXPECT(aw_queue_try_get(&queue, &item), -EAGAIN, "The queue is empty.");
    for (int round = 0; round < 3; round++) {
        OK(aw_queue_put(&queue, "a"));
        OK(aw_queue_try_put(&queue, "b"));
        EXPECT(aw_queue_try_put(&queue, "x"), -EAGAIN, "Both slots are full.");
        EXPECT(queue.count, 2, "Both slots are full.");
        expect_item("a", "The oldest item leaves first.");
        OK(aw_queue_try_put(&queue, NULL));
        expect_item("b", "The oldest item leaves first.");
        EXPECT(aw_queue_get(&queue, &item) == 0 && !item, true, "NULL is an item like any other.");
    }
}

TASK_CHECK(a_put_hands_its_item_to_the_first_getter, "A put wakes a getter that waits.") {
    void *item;
    aw_group group;
    open_queue(2);
    open_group(&group);
    aw_spawn(&group, get, "X");
    aw_spawn(&group, get, "Y");
    aw_sleep(1);
    OK(aw_queue_try_put(&queue, "a"));
    EXPECT(aw_queue_try_get(&queue, &item), -EAGAIN, "That item is X's, who was waiting for it.");
    OK(aw_queue_put(&queue, "b"));
    OK(aw_group_close(&group));
    expect_notes("X=a@1 Y=b@1", "X and then Y waited, and a and b were put after a second.");
}

TASK_CHECK(a_get_gives_its_slot_to_the_first_putter, "A get wakes a putter that waits.") {
    aw_group group;
    open_queue(1);
    OK(aw_queue_put(&queue, "a"));
    open_group(&group);
    aw_spawn(&group, put, "b");
    aw_sleep(1);
    expect_item("a", "The queue had a in its one slot, and the put of b has to wait.");
    EXPECT(aw_queue_try_put(&queue, "x"), -EAGAIN, "That slot is for b, which was waiting for it.");
    OK(aw_group_close(&group));
    expect_notes("b@1", "The put of b returns once there is room.");
    expect_item("b", "b was put.");
}

TASK_CHECK(with_no_slots_a_put_waits_for_a_get, "With a capacity of 0, `slots` is NULL.") {
    aw_group group;
    open_queue(0);
    EXPECT(aw_queue_try_put(&queue, "x"), -EAGAIN, "There is no slot, and no getter.");
    open_group(&group);
    aw_spawn(&group, put, "a");
    aw_sleep(1);
    expect_item("a", "A get takes the item straight from the putter that waits.");
    OK(aw_group_close(&group));
    expect_notes("a@1", "The put returns when its item has been taken.");
}

TASK_CHECK(closing_refuses_puts_and_keeps_what_is_queued, "Closing wakes every task that waits.") {
    aw_group group;
    open_queue(1);
    OK(aw_queue_put(&queue, "a"));
    open_group(&group);
    aw_spawn(&group, put, "b");
    aw_sleep(1);
    aw_queue_close(&queue);
    OK(aw_group_close(&group));
    expect_notes("b@1:-EPIPE", "The queue was closed while the put of b waited.");
    expect_item("a", "What was queued before the close can still be got.");
    EXPECT(aw_queue_put(&queue, "x"), -EPIPE, "The queue is closed.");
    get("X");
    expect_notes("X@1:-EPIPE", "The queue is closed and empty.");
}

TASK_CHECK(a_cancelled_task_may_only_try, "A cancelled put or get does not wait.") {
    void *item;
    aw_group group;
    open_queue(2);
    open_group(&group);
    aw_group_cancel(&group);
    EXPECT(aw_queue_put(&queue, "x"), -ECANCELED, "Begin with aw_checkpoint.");
    EXPECT(aw_queue_try_put(&queue, "a"), 0, "The calls that only try have no checkpoint.");
    EXPECT(aw_queue_get(&queue, &item), -ECANCELED, "Begin with aw_checkpoint.");
    expect_item("a", "The calls that only try have no checkpoint, so that clean-up can drain.");
    OK(aw_group_close(&group));
}

/* ---- Accept ---- */

static struct sockaddr_in address;
static int listener, accepted;

static int accept_one(void *unused) {
    accepted = 12345;
    errno = EIO; /* as some earlier call may have left it */
    return aw_accept(listener, &accepted);
}

/* Its one byte says which client it is. */
static int connect_client(char name) {
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    OK(connect(fd, (struct sockaddr *)&address, sizeof address));
    send(fd, &name, 1, 0);
    return fd;
}

static void expect_client(int client, char name) {
    char byte = 0;
    size_t received;
    EXPECT(fcntl(accepted, F_GETFL) & O_NONBLOCK, O_NONBLOCK,
           "A new socket does not inherit that from its listener: pass SOCK_NONBLOCK to accept4.");
    OK(aw_recv(accepted, &byte, 1, &received));
    EXPECT(byte, name, "*fd is the socket of the client that has waited longest.");
    aw_close(accepted);
    close(client);
}

REAL_TIME_CHECK(accept_parks_until_a_client_comes, "Park until the listener is readable.") {
    aw_task task;
    aw_group group;
    listener = listen_on_loopback(&address);
    open_group(&group);
    aw_start(&group, &task, accept_one, NULL);
    begin_sleep();
    aw_sleep(0.1);
    expect_slept("No client has come, so aw_accept has to park.");
    EXPECT(task.result, -EINPROGRESS, "No client has come, so aw_accept has to wait.");
    int first = connect_client('1'), second = connect_client('2');
    close(STDIN_FILENO); /* 0 is a descriptor like any other */
    OK(aw_group_close(&group));
    expect_client(first, '1');
    OK(accept_one(NULL));
    expect_client(second, '2');
    aw_close(listener);
}

REAL_TIME_CHECK(a_cancelled_accept_takes_no_client, "Remove the watch on every path.") {
    listener = listen_on_loopback(&address);
    EXPECT(aw_wait_for(0.01, accept_one, NULL), -ETIMEDOUT, "No client came before the deadline.");
    EXPECT(accepted, -1, "After a failure, *fd is -1.");
    int client = connect_client('1');
    begin_sleep();
    aw_sleep(0.1);
    expect_slept("Nobody is in aw_accept, so a client in the backlog must not keep the loop busy.");
    aw_group group;
    open_group(&group);
    aw_group_cancel(&group);
    EXPECT(accept_one(NULL), -ECANCELED, "A cancelled task accepts nobody, even if one is there.");
    EXPECT(accepted, -1, "After a failure, *fd is -1.");
    OK(aw_group_close(&group));
    OK(accept_one(NULL));
    expect_client(client, '1');
    aw_close(listener);
}

static int accept_and_close(void *own_listener) {
    int fd, error = aw_accept(*(int *)own_listener, &fd);
    aw_close(fd);
    return error;
}

REAL_TIME_CHECK(accept_waits_again_if_another_took_the_client, "At EAGAIN, wait and try again.") {
    aw_task tasks[2];
    aw_group group;
    listener = listen_on_loopback(&address);
    int shared[2] = {listener, dup(listener)};
    open_group(&group);
    for (int i = 0; i < 2; i++)
        aw_start(&group, &tasks[i], accept_and_close, &shared[i]);
    aw_sleep(0.01);
    for (int i = 0; i < 2; i++) {
        close(connect_client('1'));
        EXPECT(aw_as_completed(&group)->result, 0,
               "Two tasks were woken for one client. The one that got EAGAIN has to wait again.");
    }
    OK(aw_group_close(&group));
    aw_close(shared[0]);
    aw_close(shared[1]);
}

REAL_TIME_CHECK(accept_returns_the_error_of_accept4, "Only EAGAIN is a reason to wait.") {
    listener = listen_on_loopback(&address);
    shutdown(listener, SHUT_RDWR);
    EXPECT(accept_one(NULL), -EINVAL, "This socket no longer listens, as accept4 says.");
    EXPECT(accepted, -1, "After a failure, *fd is -1.");
    aw_close(listener);
}

#define STEP 13
#include "../scenarios/perform.h"
SCENARIOS(random_scenarios_with_queues_and_listeners, 1000)

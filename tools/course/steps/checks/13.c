#include <fcntl.h>

#include "aw_accept.h"
#include "aw_queue.h"
#include "listener.h"
#include "tasks.h"

/* ---- The queue. An item is a string, such as "a". ---- */

static aw_queue queue;
static void **slots; /* on the heap, where a step beyond them is seen */

static void open_queue(size_t capacity) {
    free(slots);
    slots = capacity ? malloc(capacity * sizeof *slots) : NULL;
    memset(&queue, 0x55, sizeof queue);
    aw_queue_init(&queue, slots, capacity);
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

/* ---- Random scenarios, beside a model ---- */

enum { SCENARIOS = 400, CALLS = 24 };

/* The model is every call so far, in order, with what it has to return. */
static struct call {
    bool is_put, queued; /* the item of a put is its own struct call */
    int expected;        /* -EINPROGRESS while it has to wait */
    void *expected_item, *item;
    int result;
    aw_task task;
} calls[CALLS];
static size_t made, room;
static bool closed;
static char story[2048];

#define TELL(...) snprintf(strchr(story, 0), sizeof story - strlen(story), __VA_ARGS__)

static struct call *first_waiting(bool is_put) {
    for (struct call *call = calls; call < calls + made; call++)
        if (call->is_put == is_put && call->expected == -EINPROGRESS)
            return call;
    return NULL;
}

static struct call *oldest_queued(void) {
    for (struct call *call = calls; call < calls + made; call++)
        if (call->queued)
            return call;
    return NULL;
}

/* Completes every call that can be. */
static void advance_model(void) {
    for (;;) {
        struct call *getter = first_waiting(false), *putter = first_waiting(true);
        struct call *oldest = oldest_queued();
        if (getter && oldest) {
            getter->expected = 0, getter->expected_item = oldest;
            oldest->queued = false, room++;
        } else if (closed && (getter || putter)) {
            (getter ? getter : putter)->expected = -EPIPE;
        } else if (putter && (getter || room > 0)) {
            putter->expected = 0;
            putter->queued = true, room--;
        } else {
            return;
        }
    }
}

static int make_call(void *arg) {
    struct call *call = arg;
    call->result = call->is_put ? aw_queue_put(&queue, call) : aw_queue_get(&queue, &call->item);
    return 0;
}

static void compare_with_model(void) {
    for (struct call *call = calls; call < calls + made; call++) {
        if (call->result == call->expected && (call->result || call->item == call->expected_item))
            continue;
        TELL("Look at call %td. (-EINPROGRESS means that it is still waiting.)", call - calls);
        EXPECT(call->result, call->expected, story);
        TELL("\nIt has to get the item of call %td.", (struct call *)call->expected_item - calls);
        EXPECT(call->item == call->expected_item, true, story);
    }
}

static void add_call(aw_group *group, bool is_put, bool waits) {
    struct call *call = &calls[made];
    *call = (struct call){.is_put = is_put, .expected = -EINPROGRESS, .result = -EINPROGRESS};
    TELL("  call %zu: %s%s\n", made++, waits ? "a new task's " : "try_", is_put ? "put" : "get");
    advance_model();
    if (waits) {
        aw_start(group, &call->task, make_call, call);
        aw_sleep(1);
        compare_with_model();
        return;
    }
    call->result = is_put ? aw_queue_try_put(&queue, call) : aw_queue_try_get(&queue, &call->item);
    if (call->expected == -EINPROGRESS)
        call->expected = -EAGAIN;
}

/* One that has been woken, and has not run yet, keeps its result. */
static void cancel_call(struct call *call) {
    if (call->result != -EINPROGRESS)
        return;
    TELL("  call %td is cancelled\n", call - calls);
    aw_cancel(&call->task);
    if (call->expected == -EINPROGRESS)
        call->expected = -ECANCELED;
}

static void close_queue(void) {
    TELL("  the queue is closed\n");
    aw_queue_close(&queue);
    closed = true;
    advance_model();
}

TASK_CHECK(random_calls_on_a_queue_keep_its_rules, "Closing wakes every task that waits.") {
    for (unsigned scenario = 0, seed = 1; scenario < SCENARIOS; scenario++) {
        made = 0, room = scenario % 4, closed = false, *story = '\0';
        TELL("With a capacity of %zu, where other tasks run only when a new one starts:\n", room);
        open_queue(room);
        aw_group group;
        open_group(&group);
        for (size_t length = 1 + scenario * CALLS / SCENARIOS; made < length;) {
            int choice = rand_r(&seed) % 40;
            if (choice == 0 && !closed)
                close_queue();
            else if (choice < 16 && made > 0)
                cancel_call(&calls[rand_r(&seed) % made]);
            else
                add_call(&group, choice & 1, choice & 2);
        }
        close_queue();
        aw_sleep(1);
        compare_with_model();
        OK(aw_group_close(&group));
    }
}

/* ---- Accept ---- */

static struct sockaddr_in address;
static int listener, accepted;

static int accept_one(void *unused) {
    accepted = 12345;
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

REAL_TIME_CHECK(accept_returns_the_error_of_accept4, "Only EAGAIN is a reason to wait.") {
    listener = listen_on_loopback(&address);
    shutdown(listener, SHUT_RDWR);
    EXPECT(accept_one(NULL), -EINVAL, "This socket no longer listens, as accept4 says.");
    EXPECT(accepted, -1, "After a failure, *fd is -1.");
    aw_close(listener);
}

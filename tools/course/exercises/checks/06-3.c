#include "exercises.h"
#include "helpers.h"

enum { SIDES = 4, EACH = 50 };
static struct channel channel;
static int item, times_got[SIDES * EACH];
static unsigned seed = 6;

static int put_one(void *arg) {
    (void)arg;
    return channel_put(&channel, 9);
}

static int get_one(void *arg) {
    (void)arg;
    return channel_get(&channel, &item);
}

static void fill(void) {
    for (int i = 1; i <= CAPACITY; i++)
        EXPECT(channel_put(&channel, i), 0, "There is room.");
}

static void expect_item(int expected) {
    EXPECT(channel_get(&channel, &item), 0, "What is inside can be got, even after a close.");
    EXPECT(item, expected, "Items leave in the order in which they came.");
}

static int overfill(void *arg) {
    fill();
    spawn(put_one, arg);
    sleep_ticks(1);
    EXPECT(channel.count, CAPACITY, "A put into a full channel waits.");
    expect_item(1);
    EXPECT(result_of(as_completed()), 0, "The get made room for the put that was waiting.");
    expect_item(2);
    expect_item(3);
    expect_item(9);
    return 0;
}

static int close_on_waiters(void *full) {
    if (full)
        fill();
    for (int i = 0; i < 2; i++)
        spawn(full ? put_one : get_one, NULL);
    sleep_ticks(1);
    channel_close(&channel);
    for (int i = 0; i < 2; i++)
        EXPECT(result_of(as_completed()), -EPIPE, "The channel closed while this task waited.");
    for (int i = 1; full && i <= CAPACITY; i++)
        expect_item(i);
    EXPECT(channel_put(&channel, 1), -EPIPE, "The channel is closed, though it has room.");
    EXPECT(channel_get(&channel, &item), -EPIPE, "The channel is closed and empty.");
    return 0;
}

static void dawdle(void) {
    REQUIRE(channel.count >= 0 && channel.count <= CAPACITY,
            "expected 0 to %d items inside, but there are %d.\n"
            "After park, look again: another task may have got there first.",
            CAPACITY, channel.count);
    if (rand_r(&seed) % 4 == 0)
        sleep_ticks(1);
}

static int produce(void *next) {
    for (int i = 0; i < EACH; i++, dawdle())
        EXPECT(channel_put(&channel, (*(int *)next)++), 0, "The channel is open.");
    return 0;
}

static int consume(void *arg) {
    (void)arg;
    for (int got; channel_get(&channel, &got) == 0; dawdle())
        times_got[got]++;
    REQUIRE(channel.closed, "expected a get to wait while the channel is open, but it failed.\n"
                            "After park, look again: another task may have got there first.");
    return 0;
}

static int bustle(void *next) {
    for (int i = 0; i < 2 * SIDES; i++)
        spawn(i % 2 ? produce : consume, next);
    for (int i = 1; i <= 2 * SIDES; i++) {
        as_completed();
        if (i == SIDES)
            channel_close(&channel);
    }
    return 0;
}

CHECK(a_put_waits_for_room_and_order_is_kept, "") {
    run(overfill, NULL);
}

CHECK(a_close_wakes_every_getter, "") {
    run(close_on_waiters, NULL);
}

CHECK(a_close_wakes_every_putter_and_keeps_the_items, "") {
    run(close_on_waiters, "full");
}

CHECK(many_tasks_lose_and_repeat_nothing, "") {
    run(bustle, &(int){0});
    for (int i = 0; i < SIDES * EACH; i++)
        EXPECT(times_got[i], 1, "Four tasks put and four got. Each item must come out once.");
}

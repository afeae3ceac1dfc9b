#include "tasks.h"

static aw_semaphore semaphore;
static aw_queue queue;

static int hold_permit(void *letter) {
    return aw_semaphore_with(&semaphore, nap, &(struct nap){*(char *)letter, 1, 0, 0});
}

static void cancel_first_waiter(bool after_release) {
    aw_semaphore_init(&semaphore, 0);
    aw_group group;
    aw_task b, c;
    aw_group_open(&group);
    aw_start(&group, &b, hold_permit, "b");
    aw_start(&group, &c, hold_permit, "c");
    expect(aw_yield(), 0);
    if (!after_release)
        aw_cancel(&b);
    aw_semaphore_release(&semaphore);
    aw_cancel(&b);
    expect(aw_join(&c), 0);
    expect(aw_group_close(&group), 0);
    expect(semaphore.permits, 1);
}

TASK_TEST(semaphore, a_waiter_cancelled_after_the_release_passes_the_permit_on) {
    cancel_first_waiter(true);
    expect_events("Bc");
}

TASK_TEST(semaphore, a_waiter_cancelled_before_the_release_is_skipped) {
    cancel_first_waiter(false);
    expect_events("c");
}

static int hold_permit_thrice(void *letter) {
    for (int i = 0; i < 3; i++)
        expect(hold_permit(letter), 0);
    return 0;
}

TASK_TEST(semaphore, releasing_and_acquiring_again_goes_to_the_back) {
    aw_semaphore_init(&semaphore, 1);
    aw_call calls[] = {{hold_permit_thrice, "a", 0}, {hold_permit_thrice, "b", 0}};
    expect(aw_gather(calls, 2), 0);
    expect_events("ababab");
}

static int next_expected;

static int acquire_in_turn(void *number) {
    expect(aw_semaphore_acquire(&semaphore), 0);
    expect(*(int *)number, next_expected++);
    aw_semaphore_release(&semaphore);
    return 0;
}

REAL_TIME_TEST(semaphore, a_long_line_keeps_its_order_across_turns_of_the_loop) {
    static int numbers[1500];
    aw_semaphore_init(&semaphore, 0);
    aw_group group;
    aw_group_open(&group);
    for (int i = 0; i < 1500; i++) {
        numbers[i] = i;
        aw_spawn(&group, acquire_in_turn, &numbers[i]);
    }
    expect(aw_yield(), 0);
    aw_semaphore_release(&semaphore);
    expect(aw_group_close(&group), 0);
    expect(next_expected, 1500);
}

TASK_TEST(semaphore, a_free_permit_is_refused_in_a_cancelled_scope) {
    aw_semaphore_init(&semaphore, 1);
    aw_group group;
    aw_group_open(&group);
    aw_group_cancel(&group);
    expect(aw_semaphore_acquire(&semaphore), -ECANCELED);
    expect(aw_group_close(&group), 0);
    expect(semaphore.permits, 1);
}

static int put_letters(void *letters) {
    int error = 0;
    for (char *letter = letters; !error && *letter; letter++)
        error = aw_queue_put(&queue, letter);
    aw_queue_close(&queue);
    return error;
}

TASK_TEST(queue, keeps_order_and_its_bound_at_every_capacity) {
    for (size_t capacity = 0; capacity <= 4; capacity++) {
        void *slots[4], *item;
        events[0] = '\0';
        aw_queue_init(&queue, slots, capacity);
        aw_group group;
        aw_group_open(&group);
        aw_spawn(&group, put_letters, "abcdefg");
        expect(aw_sleep(1), 0);
        expect(queue.count, capacity);
        int error;
        while (!(error = aw_queue_get(&queue, &item)))
            note(*(char *)item);
        expect(error, -EPIPE);
        expect(aw_group_close(&group), 0);
        expect_events("abcdefg");
    }
}

TASK_TEST(queue, closing_refuses_a_waiting_put_and_keeps_what_is_queued) {
    void *slot, *item;
    aw_queue_init(&queue, &slot, 1);
    expect(aw_queue_try_get(&queue, &item), -EAGAIN);
    aw_group group;
    aw_group_open(&group);
    aw_spawn(&group, put_letters, "ab");
    expect(aw_yield(), 0);
    expect(aw_queue_try_put(&queue, "c"), -EAGAIN);
    aw_queue_close(&queue);
    expect(aw_group_close(&group), -EPIPE);
    expect(aw_queue_get(&queue, &item), 0);
    expect(*(char *)item, 'a');
    expect(aw_queue_get(&queue, &item), -EPIPE);
}

static int get(void *item) {
    return aw_queue_get(&queue, item);
}

static void put_now(void *item) {
    expect(aw_queue_try_put(&queue, item), 0);
}

static int get_with_a_later_put(void *item) {
    static aw_timer timer;
    expect(aw_timer_start(aw_current_loop(), &timer, 1, put_now, "x"), 0);
    return get(item);
}

TASK_TEST(queue, an_item_that_comes_with_the_deadline_is_returned_or_stays_queued) {
    void *slot, *item = NULL;
    aw_queue_init(&queue, &slot, 1);
    aw_timer timer = {0};
    expect(aw_timer_start(aw_current_loop(), &timer, 1, put_now, "x"), 0);
    expect(aw_wait_for(1, get, &item), 0);
    expect(*(char *)item, 'x');
    expect(queue.count, 0);

    expect(aw_wait_for(1, get_with_a_later_put, &item), -ETIMEDOUT);
    expect(queue.count, 1);
}

struct tally {
    size_t started, active, peak, fail_at;
};

static int count_item(void *arg, size_t index) {
    struct tally *tally = arg;
    expect(index, tally->started++);
    if (++tally->active > tally->peak)
        tally->peak = tally->active;
    int error = aw_sleep(1);
    tally->active--;
    return index == tally->fail_at ? -EIO : error;
}

TASK_TEST(map, runs_every_item_in_order_within_its_limit) {
    struct tally tally = {.fail_at = 10000};
    expect(aw_map(8, 10000, count_item, &tally), 0);
    expect(tally.started, 10000);
    expect(tally.peak, 8);
    expect(aw_now(), 1250);
    expect(aw_map(0, 1, count_item, &tally), -EINVAL);
    expect(aw_map(8, 0, count_item, &tally), 0);
}

TASK_TEST(map, a_failure_starts_no_more) {
    struct tally tally = {.fail_at = 4};
    expect(aw_map(4, 100, count_item, &tally), -EIO);
    expect(tally.started, 8);
    expect(tally.active, 0);
}

#include "exercises.h"
#include "helpers.h"

static void say_word(void *word) {
    note("%s", word);
}

static void add_another(void *word) {
    note("%s", word);
    call_soon(say_word, "added");
}

static void count(void *calls) {
    ++*(int *)calls;
}

CHECK(callbacks_run_later_in_order_and_once, "") {
    EXPECT(call_soon(say_word, "a"), 0, "There is memory enough.");
    call_soon(say_word, "b");
    call_soon(say_word, "c");
    expect_notes("", "call_soon only remembers; run_turn does the calling.");
    EXPECT(run_turn(), 3, "Three callbacks were waiting.");
    expect_notes("a b c", "The oldest goes first.");
    EXPECT(run_turn(), 0, "A callback runs once.");
}

CHECK(what_a_callback_adds_waits_for_the_next_turn, "") {
    call_soon(add_another, "a");
    call_soon(add_another, "b");
    run_turn();
    expect_notes("a b", "Both added a callback, but those belong to the next turn.");
    run_turn();
    expect_notes("added added", "The second turn runs what the first one added.");
}

CHECK(any_number_may_wait, "") {
    int calls = 0;
    for (int i = 0; i < 5000; i++)
        call_soon(count, &calls);
    run_turn();
    EXPECT(calls, 5000, "None may be dropped.");
}

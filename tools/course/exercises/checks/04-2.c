#include "exercises.h"
#include "helpers.h"

enum { FULL = 10000 };
static struct heap heap;
static struct timer timer;
static long comparisons;

bool earlier(struct timer a, struct timer b) {
    comparisons++;
    return a.deadline != b.deadline ? a.deadline < b.deadline : a.id < b.id;
}

static void expect_rule(const char *after) {
    for (size_t i = 1; i < heap.count; i++) {
        struct timer child = heap.timers[i], parent = heap.timers[(i - 1) / 2];
        if (earlier(child, parent))
            check_fail("expected no timer to be earlier than its parent, but after %s\n"
                       "[%zu] has deadline %ld, id %d, and its parent deadline %ld, id %d.",
                       after, i, child.deadline, child.id, parent.deadline, parent.id);
    }
}

CHECK(timers_leave_earliest_first, "") {
    const long deadlines[] = {5, 3, 6, 1, 4, 2};
    for (int i = 0; i < 6; i++) {
        EXPECT(heap_push(&heap, (struct timer){deadlines[i], i}), 0, "There is room.");
        expect_rule("heap_push");
    }
    EXPECT(heap.count, 6, "Six timers went in.");
    for (long due = 1; due <= 6; due++) {
        EXPECT(heap_pop(&heap, &timer), 0, "There are timers left.");
        EXPECT(timer.deadline, due, "5 3 6 1 4 2 went in, so 1 2 3 4 5 6 must come out.");
        expect_rule("heap_pop");
    }
    EXPECT(heap_pop(&heap, &timer), -ENOENT, "The heap is empty.");
}

CHECK(the_rule_holds_through_any_mix_with_ties, "") {
    unsigned seed = 4;
    long ids_inside = 0;
    for (int id = 0; id < 2000; id++) {
        bool pop = heap.count > 0 && rand_r(&seed) % 2;
        if (pop)
            heap_pop(&heap, &timer);
        else
            heap_push(&heap, (struct timer){rand_r(&seed) % 20, id});
        ids_inside += pop ? -timer.id : id;
        expect_rule(pop ? "heap_pop" : "heap_push");
    }
    for (size_t i = 0; i < heap.count; i++)
        ids_inside -= heap.timers[i].id;
    REQUIRE(ids_inside == 0, "expected each timer to leave once, but one was lost or doubled.");
}

CHECK(a_full_heap_is_still_quick, "") {
    for (int i = 0; i < FULL; i++)
        heap_push(&heap, (struct timer){FULL - i, i});
    EXPECT(heap_push(&heap, timer), -ENOSPC, "The array holds 10,000 timers.");
    for (int i = 0; i < FULL; i++)
        heap_pop(&heap, &timer);
    EXPECT(timer.deadline, FULL, "The latest timer leaves last.");
    REQUIRE(comparisons > 0 && comparisons < 100L * FULL,
            "expected about 40 calls of earlier for a push and a pop, but got %ld.\n"
            "10,000 timers make a tree of 14 levels: follow one path through it.",
            comparisons / FULL);
}

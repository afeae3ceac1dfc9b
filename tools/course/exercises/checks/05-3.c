#include "exercises.h"
#include "helpers.h"

struct work {
    int ticks, result;
};

static int work(void *arg) {
    struct work *plan = arg;
    int error = sleep_ticks(plan->ticks);
    return error ? error : plan->result;
}

static struct call calls[3];
static int outcome;

static int gather_three(void *plans) {
    for (int i = 0; i < 3; i++)
        calls[i] = (struct call){work, (struct work *)plans + i, 0};
    outcome = gather(calls, 3);
    return 0;
}

static int gather_tree(void *depth) {
    int below = *(int *)depth - 1;
    if (below < 0)
        return sleep_ticks(1) || gather(NULL, 0) ? -EINVAL : 1;
    struct call halves[2] = {{gather_tree, &below, 0}, {gather_tree, &below, 0}};
    int error = gather(halves, 2);
    outcome = error ? error : halves[0].result + halves[1].result;
    return outcome;
}

CHECK(calls_wait_together_and_results_keep_their_places, "") {
    run(gather_three, (struct work[]){{5, 10}, {3, 20}, {4, 30}});
    EXPECT(now, 5, "Sleeps of 5, 3 and 4 ticks take 5 together. Spawn all before you wait.");
    EXPECT(outcome, 0, "No call failed: only a negative result is a failure.");
    for (int i = 0; i < 3; i++)
        EXPECT(calls[i].result, 10 * (i + 1), "Results go in call order, not finishing order.");
}

CHECK(the_first_failure_cancels_the_rest, "") {
    run(gather_three, (struct work[]){{9, 10}, {2, -EIO}, {1, 30}});
    EXPECT(now, 2, "A call failed at tick 2. Cancel the rest then, or the slow one runs to 9.");
    EXPECT(outcome, -EIO, "That failure came first; the cancellations only followed from it.");
    EXPECT(calls[0].result, -ECANCELED, "That is what the cancelled call returned.");
    EXPECT(calls[1].result, -EIO, "That is what the failed call returned.");
    EXPECT(calls[2].result, 30, "That call had finished before the failure.");
}

CHECK(gathers_nest_and_may_be_empty, "") {
    run(gather_tree, &(int){3});
    EXPECT(outcome, 8, "Three levels of two calls have 8 leaves. Keep nothing in a static.");
    EXPECT(now, 1, "All the leaves sleep through the same tick.");
}

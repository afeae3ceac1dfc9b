#include "exercises.h"
#include "helpers.h"

void settle(struct future *future, int error, int value) {
    REQUIRE(!future->done, "expected each future to be settled once, but one was settled twice.");
    future->done = true;
    future->error = error;
    future->value = value;
    if (future->callback)
        future->callback(future, future->arg);
    future->arg = NULL; /* so that a struct which was not freed counts as a leak */
}

void when_done(struct future *future, void (*callback)(struct future *, void *), void *arg) {
    if (future->done) {
        callback(future, arg);
    } else {
        future->callback = callback;
        future->arg = arg;
    }
}

static struct future user, team, result;
static int steps, given;

static struct future *start_next(int value, void *next) {
    steps++;
    given = value;
    return next;
}

CHECK(the_result_is_the_second_futures, "") {
    then(&user, start_next, &team, &result);
    EXPECT(result.done, false, "The first future is not done, so the result cannot be.");
    EXPECT(steps, 0, "step needs the first future's value, which has not come.");
    settle(&user, 0, 7);
    EXPECT(steps, 1, "The first future has succeeded, so step runs.");
    EXPECT(given, 7, "step gets the first future's value.");
    EXPECT(result.done, false, "step has only started its work: wait for the future it returned.");
    settle(&team, 0, 42);
    EXPECT(result.value, 42, "The result takes the second future's value.");
}

CHECK(a_first_error_skips_the_step, "") {
    then(&user, start_next, &team, &result);
    settle(&user, -ECONNREFUSED, 0);
    EXPECT(steps, 0, "The first future failed, so there is no value to give to step.");
    EXPECT(result.error, -ECONNREFUSED, "The error goes straight to the result.");
}

CHECK(futures_may_be_done_already_and_the_second_may_fail, "") {
    settle(&user, 0, 7);
    settle(&team, -ETIMEDOUT, 0);
    then(&user, start_next, &team, &result);
    EXPECT(result.error, -ETIMEDOUT, "Both were done, and the result takes the second's error.");
}

CHECK(a_result_can_be_chained_again, "") {
    static struct future office, final;
    then(&user, start_next, &team, &result);
    then(&result, start_next, &office, &final);
    settle(&user, 0, 1);
    settle(&team, 0, 2);
    EXPECT(given, 2, "Two links were waiting. Each needs memory of its own, and a call of settle.");
    settle(&office, 0, 3);
    EXPECT(final.value, 3, "The end of the chain takes the last future's value.");
}

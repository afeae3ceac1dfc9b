#include "exercises.h"
#include "helpers.h"

static struct coroutine one, two;

static void chat(void *arg) {
    note("%s", arg);
    yield(1);
    note("again");
    yield(2);
    note("end");
}

static void count_up_to(int last) {
    if (last > 1)
        count_up_to(last - 1);
    yield(last);
}

static void count(void *last) {
    count_up_to(*(int *)last);
}

static void multiply(void *source) {
    for (int value; resume(source, &value);)
        yield(10 * value);
}

static int next(struct coroutine *coroutine) {
    int value = 0;
    return resume(coroutine, &value) ? value : -1;
}

CHECK(a_coroutine_runs_from_yield_to_yield, "") {
    int value = 0;
    create(&one, chat, "start");
    expect_notes("", "create runs nothing.");
    EXPECT(resume(&one, &value), true, "The function yields, so resume returns true (1).");
    EXPECT(value, 1, "That is what it yielded.");
    expect_notes("start", "It gets its arg, and stops at its first yield.");
    EXPECT(next(&one), 2, "The second resume goes on after the first yield.");
    EXPECT(resume(&one, &value), false, "The function returned without another yield.");
    EXPECT(resume(&one, &value), false, "A finished coroutine stays finished.");
    expect_notes("again end", "Each part runs once.");
}

CHECK(two_coroutines_yield_from_deep_calls, "") {
    int last = 5;
    create(&one, count, &last);
    create(&two, count, &last);
    for (int i = 1; i <= last; i++) {
        EXPECT(next(&one), i, "Each has its own stack and its own context.");
        EXPECT(next(&two), i, "Each has its own stack and its own context.");
    }
}

CHECK(a_coroutine_may_resume_another, "") {
    int last = 3;
    create(&one, count, &last);
    create(&two, multiply, &one);
    for (int i = 1; i <= last; i++)
        EXPECT(next(&two), 10 * i, "When the inner one yields, the outer is running once more.");
    EXPECT(next(&two), -1, "The inner one has finished, and so has the outer.");
}

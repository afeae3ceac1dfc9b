#include "exercises.h"
#include "helpers.h"

static struct semaphore semaphore = {.permits = 1};
static int inside, peak;

static int visit(void *name) {
    int error = acquire(&semaphore);
    note("%s", error == 0 ? name : error == -ECANCELED ? "cancelled" : "error");
    if (error)
        return error;
    if (++inside > peak)
        peak = inside;
    sleep_ticks(1);
    inside--;
    release(&semaphore);
    return 0;
}

static int visit_twice(void *name) {
    visit(name);
    return visit(name);
}

static int crowd(void *greedy) {
    spawn(greedy ? visit_twice : visit, "A");
    spawn(visit, "B");
    spawn(visit, "C");
    for (int i = 0; i < 3; i++)
        as_completed();
    return 0;
}

/* B and C wait for our permit. In the script, c cancels B, r releases and s lets others run. */
static int race(void *script) {
    acquire(&semaphore);
    struct task *b = spawn(visit, "B");
    spawn(visit, "C");
    sleep_ticks(1);
    for (const char *action = script; *action; action++) {
        if (*action == 'c')
            cancel(b);
        else if (*action == 'r')
            release(&semaphore);
        else
            sleep_ticks(1);
    }
    as_completed();
    as_completed();
    EXPECT(semaphore.permits, 1, "Everybody has left, so the one permit must be back.");
    return 0;
}

CHECK(the_limit_is_reached_and_kept, "") {
    semaphore.permits = 2;
    run(crowd, NULL);
    EXPECT(peak, 2, "Three tasks shared two permits.");
    EXPECT(semaphore.permits, 2, "Everybody has left, so both permits must be back.");
}

CHECK(nobody_overtakes, "") {
    run(crowd, "greedy");
    expect_notes("A B C A", "A released and at once asked again, but B and C had asked first.");
}

CHECK(a_cancelled_waiter_leaves_the_queue, "") {
    run(race, "csr");
    expect_notes("cancelled C", "B was cancelled while it waited, so it gets no permit.");
}

CHECK(a_release_passes_over_a_waiter_that_was_just_cancelled, "") {
    run(race, "cr");
    expect_notes("cancelled C", "B was cancelled and had not yet run: the permit is for C.");
}

CHECK(a_waiter_cancelled_after_its_grant_keeps_the_permit, "") {
    run(race, "rc");
    expect_notes("B C", "B was granted the permit first, so its acquire succeeds.");
}

#include "aw_semaphore.h"
#include "tasks.h"

static aw_semaphore semaphore;

static int work(void *name) {
    note_result(name, 0);
    return aw_sleep(1);
}

static int visit(void *name) {
    return aw_semaphore_with(&semaphore, work, name);
}

static int visit_twice(void *name) {
    visit(name);
    return visit(name);
}

static void crowd(size_t permits, aw_fn *first) {
    memset(&semaphore, 0x55, sizeof semaphore);
    aw_semaphore_init(&semaphore, permits);
    OK(aw_gather((aw_call[]){{first, "A", 0}, {visit, "B", 0}, {visit, "C", 0}}, 3));
    EXPECT(semaphore.permits, permits,
           "Everybody has left, so the count must be what it was. aw_semaphore_release either\n"
           "hands its permit to the first waiter or adds it to the count, never both.");
}

TASK_CHECK(the_limit_is_reached_and_kept, "A release wakes the first waiter.") {
    crowd(2, visit);
    expect_notes("A@0 B@0 C@1", "Three tasks shared two permits, for a second each.");
}

TASK_CHECK(nobody_overtakes, "A release hands its permit straight to the first waiter.") {
    crowd(1, visit_twice);
    expect_notes("A@0 B@1 C@2 A@3", "A released and at once asked again, but B and C were first.");
}

/* B and C wait for our permit. In the script, c cancels B and r releases. */
static void race(const char *script) {
    aw_semaphore_init(&semaphore, 1);
    OK(aw_semaphore_acquire(&semaphore));
    aw_task b, c;
    aw_group group;
    open_group(&group);
    aw_start(&group, &b, visit, "B");
    aw_start(&group, &c, visit, "C");
    aw_sleep(1);
    for (; *script; script++) {
        if (*script == 'c')
            aw_cancel(&b);
        else
            aw_semaphore_release(&semaphore);
    }
    OK(aw_group_close(&group));
    EXPECT(semaphore.permits, 1, "Everybody has left, so the one permit must be back.");
}

TASK_CHECK(a_cancelled_waiter_takes_no_permit, "Release only if the acquire succeeded.") {
    race("cr");
    expect_notes("C@1", "B was cancelled while it waited, so the permit is for C.");
}

TASK_CHECK(
    a_waiter_cancelled_after_its_grant_gives_the_permit_back,
    "B had the permit and was cancelled. It has to release, whatever its function returns.") {
    race("rc");
    expect_notes("B@1 C@1", "B was granted the permit first, so its acquire succeeds.");
}

TASK_CHECK(a_cancelled_task_gets_no_permit_even_if_one_is_free,
           "A cancelled acquire does not wait.") {
    aw_semaphore_init(&semaphore, 1);
    aw_group group;
    open_group(&group);
    aw_group_cancel(&group);
    EXPECT(aw_semaphore_acquire(&semaphore), -ECANCELED, "Begin with aw_checkpoint.");
    OK(aw_group_close(&group));
}

#define STEP 11
#include "../scenarios/perform.h"
SCENARIOS(random_scenarios_with_permits, 500)

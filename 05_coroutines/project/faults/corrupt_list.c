/* Wrong on purpose: a link is put in two lists at once. */
#include "toy.h"

static aw_link runners = {&runners, &runners};

static void race(void *name) {
    park(&runners);
    puts(name);
}

static void wake_all(void *waiters) {
    while (!aw_list_empty(waiters))
        aw_list_append(&ready, ((aw_link *)waiters)->next);
}

int main(void) {
    spawn(race, "hare");
    spawn(race, "tortoise");
    spawn(wake_all, &runners);
    run();
    return 0;
}

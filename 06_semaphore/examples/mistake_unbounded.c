/* Mistake 1: gathering everything at once, from a server that bears ten requests at a time. */
#include "demo.h"

enum { USERS = 80 };

static int fetch_user(void *good, size_t index) {
    int error = demo_fetch(client, demo_url("/api/users/%zu?delay=100&limit=10", index + 1));
    *(int *)good += !error;
    return 0;
}

static int fetch_users(size_t at_once) {
    int good = 0;
    int error = aw_map(at_once, USERS, fetch_user, &good);
    printf("  %d ok, %d failed\n", good, USERS - good);
    return error;
}

static int mistake(void *unused) {
    (void)unused;
    return fetch_users(USERS); /* a task for every item, just as gather makes */
}

static int cure(void *unused) {
    (void)unused;
    return fetch_users(8);
}

int main(void) {
    demo_trial("all at once", mistake);
    demo_trial("eight at once", cure);
    return 0;
}

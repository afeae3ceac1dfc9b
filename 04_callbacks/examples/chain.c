/* A chain of futures in which each step starts the next request. One request fails: the failure
 * skips steps until it meets one that recovers, and the chain goes on from there. */
#include <stdio.h>
#include <string.h>

#include "api.h"

static aw_future *get_next(void *path, void *user) {
    printf("got %s, asking for %s\n", name_of(user), (char *)path);
    return api_future("%s", (char *)path);
}

static aw_future *get_instead(void *path, int error) {
    printf("%s, asking for %s\n", strerror(-error), (char *)path);
    return api_future("%s", (char *)path);
}

static void show(void *unused, int error, void *user) {
    (void)unused;
    printf("finished with %s\n", error ? strerror(-error) : name_of(user));
}

int main(void) {
    aw_future *future = api_future("/api/users/1");
    future = aw_future_then(future, get_next, "/api/users/2");
    future = aw_future_then(future, get_next, "/status/500");
    future = aw_future_then(future, get_next, "/api/users/3");
    future = aw_future_recover(future, get_instead, "/api/users/4");
    future = aw_future_then(future, get_next, "/api/users/5");
    aw_future_finish(future, show, NULL);
    puts("the chain is built");
    api_run();
    return 0;
}

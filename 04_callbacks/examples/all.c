/* Three requests at once, and one future for all of them. The replies come in one order; the
 * values are in the order in which we asked. */
#include <stdio.h>
#include <string.h>

#include "api.h"

static aw_future *announce(void *unused, void *user) {
    (void)unused;
    printf("%s arrived\n", name_of(user));
    return aw_future_of(user);
}

static void show(void *unused, int error, void *value) {
    void **users = value;
    (void)unused;
    if (error)
        printf("all failed: %s\n", strerror(-error));
    else
        printf("all: %s, %s, %s\n", name_of(users[0]), name_of(users[1]), name_of(users[2]));
}

int main(void) {
    aw_future *futures[] = {
        aw_future_then(api_future("/api/users/1?delay=600"), announce, NULL),
        aw_future_then(api_future("/api/users/2?delay=0"), announce, NULL),
        aw_future_then(api_future("/api/users/3?delay=300"), announce, NULL),
    };
    void *users[3];
    aw_future_finish(aw_future_all(futures, 3, users), show, NULL);
    api_run();
    return 0;
}

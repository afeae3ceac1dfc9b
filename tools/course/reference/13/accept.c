#include "aw_accept.h"

static void wake_acceptor(void *waiters, unsigned events) {
    (void)events;
    aw_wake_all(waiters, 0);
}

/* It waits first, so that a flood of new clients cannot starve those that we have. */
int aw_accept(int listener, int *fd) {
    aw_link waiters;
    aw_list_init(&waiters);
    *fd = -1;
    int error = aw_watch(aw_current_loop(), listener, AW_READ, wake_acceptor, &waiters);
    while (!error && *fd < 0 && !(error = aw_park(&waiters, "a connection", NULL))) {
        *fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (*fd < 0 && errno != EAGAIN)
            error = -errno;
    }
    aw_unwatch(aw_current_loop(), listener);
    return error;
}

/* Another right answer. A socket call yields and then tries, and parks only at EAGAIN. */
#include <unistd.h>

#include "aw_socket.h"
#include "runtime.h"

static void ring(void *list) {
    aw_wake_all(list, 0);
}

int aw_sleep(double seconds) {
    struct {
        aw_timer timer;
        aw_link list;
    } alarm = {0};
    aw_list_init(&alarm.list);
    aw_timer_start(aw_current_loop(), &alarm.timer, seconds, ring, &alarm.list); /* cannot fail */
    int result = aw_park(&alarm.list, "sleep", NULL);
    if (result < 0)
        aw_timer_stop(aw_current_loop(), &alarm.timer);
    return result;
}

static void expire(void *scope) {
    cancel(scope);
}

int aw_wait_for(double seconds, aw_fn *fn, void *arg) {
    aw_scope scope;
    aw_timer timer = {0};
    push_scope(&scope);
    aw_timer_start(aw_current_loop(), &timer, seconds, expire, &scope);
    int result = fn(arg);
    pop_scope();
    aw_timer_stop(aw_current_loop(), &timer);
    if (result != -ECANCELED || is_cancelled(scope.outer))
        return result;
    return scope.cancelled ? -ETIMEDOUT : result;
}

struct trigger {
    int fd;
    aw_scope scope;
};

static void pull(void *arg, unsigned events) {
    (void)events;
    struct trigger *trigger = arg;
    cancel(&trigger->scope);
    aw_unwatch(aw_current_loop(), trigger->fd);
}

int aw_until_readable(int fd, aw_fn *fn, void *arg) {
    struct trigger trigger = {.fd = fd};
    aw_watch(aw_current_loop(), fd, AW_READ, pull, &trigger);
    push_scope(&trigger.scope);
    int result = fn(arg);
    pop_scope();
    if (trigger.scope.cancelled)
        return result < 0 && result != -ECANCELED ? result : -EINTR;
    aw_unwatch(aw_current_loop(), fd);
    return result;
}

static void on_ready(void *list, unsigned events) {
    (void)events;
    ring(list);
}

static int await_events(int fd, unsigned events) {
    aw_link list;
    aw_list_init(&list);
    aw_watch(aw_current_loop(), fd, events, on_ready, &list);
    int result = aw_park(&list, "socket", NULL);
    aw_unwatch(aw_current_loop(), fd);
    return result;
}

static int establish(int fd, const struct sockaddr *address, socklen_t length) {
    if (connect(fd, address, length) < 0 && errno != EINPROGRESS)
        return -errno;
    int result = await_events(fd, AW_WRITE);
    if (result < 0)
        return result;
    int failure = 0;
    getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){sizeof failure});
    return -failure;
}

int aw_connect(const struct sockaddr *address, socklen_t length, int *fd) {
    *fd = -1;
    int made = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (made == -1)
        return -errno;
    int result = establish(made, address, length);
    if (result == 0)
        *fd = made;
    else
        close(made);
    return result;
}

int aw_send(int fd, const void *data, size_t size, size_t *sent) {
    const char *next = data, *end = next + size;
    int result = aw_yield();
    while (result == 0 && next != end) {
        ssize_t count = send(fd, next, end - next, MSG_NOSIGNAL);
        if (count > 0)
            next += count;
        else if (errno == EAGAIN)
            result = await_events(fd, AW_WRITE);
        else
            result = -errno;
    }
    if (sent)
        *sent = next - (const char *)data;
    return result;
}

int aw_recv(int fd, void *buffer, size_t capacity, size_t *received) {
    ssize_t count = -1;
    int result = aw_yield();
    while (result == 0 && (count = read(fd, buffer, capacity)) < 0)
        result = errno == EAGAIN ? await_events(fd, AW_READ) : -errno;
    *received = result == 0 ? count : 0;
    return result;
}

void aw_close(int fd) {
    close(fd);
}

/* Each call tries its non-blocking namesake, and parks until another try is worth making. */
#include <stdint.h>
#include <unistd.h>

#include "aw_socket.h"

static void wake_waiter(void *waiters, unsigned events) {
    (void)events;
    aw_wake_all(waiters, 0);
}

static void stop_watching(void *fd, unsigned events) {
    (void)events;
    aw_unwatch(aw_current_loop(), (int)(intptr_t)fd);
}

static int wait_until_ready(int fd, unsigned events) {
    aw_link waiters;
    aw_list_init(&waiters);
    int error = aw_watch(aw_current_loop(), fd, events, wake_waiter, &waiters);
    if (error)
        return error;
    error = aw_park(&waiters, "a socket", NULL);
    /* The next wait is likely to be the same, and costs no system call if the watch is still there.
     * So it stays until it fires with nobody waiting. */
    aw_watch(aw_current_loop(), fd, events, stop_watching, (void *)(intptr_t)fd);
    return error;
}

int aw_connect(const struct sockaddr *address, socklen_t length, int *fd) {
    *fd = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    int error = *fd < 0 ? -errno : aw_checkpoint();
    /* The first call starts to connect, and a later one says how that went. */
    while (!error && connect(*fd, address, length) < 0 && errno != EISCONN) {
        bool not_yet = errno == EINPROGRESS || errno == EALREADY;
        error = not_yet ? wait_until_ready(*fd, AW_WRITE) : -errno;
    }
    if (error) {
        aw_close(*fd);
        *fd = -1;
    }
    return error;
}

int aw_send(int fd, const void *data, size_t size, size_t *sent) {
    size_t done = 0;
    int error = aw_checkpoint();
    while (!error && done < size) {
        ssize_t count = send(fd, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (count >= 0)
            done += count;
        else
            error = errno == EAGAIN ? wait_until_ready(fd, AW_WRITE) : -errno;
    }
    if (sent)
        *sent = done;
    return error;
}

/* It waits first. A reply is seldom there yet, and a socket that is never empty starves nobody. */
int aw_recv(int fd, void *buffer, size_t capacity, size_t *received) {
    *received = 0;
    int error;
    while (!(error = wait_until_ready(fd, AW_READ))) {
        ssize_t count = recv(fd, buffer, capacity, 0);
        if (count >= 0) {
            *received = count;
            return 0;
        }
        if (errno != EAGAIN)
            return -errno;
    }
    return error;
}

void aw_close(int fd) {
    aw_unwatch(aw_current_loop(), fd);
    if (fd >= 0)
        close(fd);
}

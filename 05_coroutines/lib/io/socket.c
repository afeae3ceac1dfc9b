/* Making sockets. Each call tries its system call, and parks if the kernel says "not yet". */
#include "aw_socket.h"

#include <netinet/in.h>
#include <sys/ioctl.h>

#include "descriptor.h"

/* Takes on a connection that we have just made. */
static int adopt(int fd, int family, aw_descriptor **state) {
    aw_descriptor_forget(fd);
    int error = aw_descriptor_find(fd, state);
    if (error)
        return error;
    (*state)->connection = true;
    (*state)->tcp = (*state)->empty = family == AF_INET || family == AF_INET6;
    (*state)->sends_to_nodelay = (*state)->tcp ? 2 : 0;
    aw_unwatch(aw_current_loop(), fd); /* any watch was for the number's last holder */
    return 0;
}

static int close_on_error(int error, int *fd) {
    if (error) {
        aw_close(*fd);
        *fd = -1;
    }
    return error;
}

static int open_socket(const struct sockaddr *address, int *fd) {
    *fd = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return *fd < 0 ? -errno : 0;
}

static int pending_error(int fd) {
    int error;
    socklen_t size = sizeof error;
    return getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &size) < 0 ? -errno : -error;
}

/* A Unix socket whose backlog is full says EAGAIN, and epoll cannot tell when there is room. */
static int start_connecting(int fd, const struct sockaddr *address, socklen_t length) {
    int error = 0;
    for (int milliseconds = 1; !error; milliseconds += milliseconds < 64 ? milliseconds : 0) {
        if (connect(fd, address, length) == 0 || errno == EINPROGRESS)
            return 0;
        bool full = errno == EAGAIN && address->sa_family == AF_UNIX;
        error = full ? aw_sleep(milliseconds / 1000.0) : -errno;
    }
    return error;
}

int aw_connect(const struct sockaddr *address, socklen_t length, int *fd) {
    *fd = -1;
    int error = aw_checkpoint();
    if (!error)
        error = open_socket(address, fd);
    if (!error)
        error = start_connecting(*fd, address, length);
    aw_descriptor *state = NULL;
    if (!error)
        error = adopt(*fd, address->sa_family, &state);
    if (!error)
        error = aw_descriptor_wait(state, AW_WRITE, "a connection");
    if (error == -EBADF) /* closed by another task, so the number is no longer ours */
        *fd = -1;
    if (!error && state->hung_up)
        error = pending_error(*fd);
    return close_on_error(error, fd);
}

static int turn_on(int fd, int option) {
    return setsockopt(fd, SOL_SOCKET, option, &(int){1}, sizeof(int));
}

static int open_listener(const struct sockaddr *address, socklen_t length, bool shared, int *fd) {
    int error = open_socket(address, fd);
    if (error)
        return error;
    aw_descriptor_forget(*fd);
    if (turn_on(*fd, SO_REUSEADDR) < 0 || (shared && turn_on(*fd, SO_REUSEPORT) < 0) ||
        bind(*fd, address, length) < 0 || listen(*fd, SOMAXCONN) < 0)
        error = -errno;
    return close_on_error(error, fd);
}

int aw_listen(const struct sockaddr *address, socklen_t length, int *fd) {
    return open_listener(address, length, false, fd);
}

int aw_listen_shared(const struct sockaddr *address, socklen_t length, int *fd) {
    return open_listener(address, length, true, fd);
}

/* Linux passes on the error of a connection that broke while it was in the backlog: see accept(2).
 * That is no fault of the listener. */
static bool is_clients_error(int error) {
    return error == ECONNABORTED || error == EPROTO || error == ENOPROTOOPT || error == ENETDOWN ||
           error == ENETUNREACH || error == ENONET || error == EHOSTDOWN || error == EHOSTUNREACH;
}

int aw_accept_nonblocking(aw_descriptor *listener, int *fd) {
    int error = 0;
    while (!error) {
        struct sockaddr_storage peer = {0};
        socklen_t length = sizeof peer;
        *fd =
            accept4(listener->fd, (struct sockaddr *)&peer, &length, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (*fd >= 0) {
            aw_descriptor *state;
            error = adopt(*fd, peer.ss_family, &state);
            return close_on_error(error ? error : aw_descriptor_check(state), fd);
        }
        if (errno == EAGAIN)
            error = aw_socket_wait(listener, AW_READ, "a client to connect");
        else if (!is_clients_error(errno))
            error = -errno;
    }
    return error;
}

/* accept has no MSG_DONTWAIT, and the listener may not be one of ours. */
int aw_set_nonblocking(int fd) {
    return ioctl(fd, FIONBIO, &(int){1}) < 0 ? -errno : 0;
}

int aw_accept(int listener, int *fd) {
    *fd = -1;
    aw_descriptor *state;
    int error = aw_descriptor_begin(listener, &state);
    if (!error)
        error = aw_set_nonblocking(listener);
    return error ? error : aw_accept_nonblocking(state, fd);
}

int aw_send(int fd, const void *data, size_t size, size_t *sent) {
    return aw_write(fd, data, size, sent);
}

int aw_recv(int fd, void *buffer, size_t capacity, size_t *received) {
    return aw_read(fd, buffer, capacity, received);
}

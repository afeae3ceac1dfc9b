/* Reading and writing a descriptor that may not be ours alone. O_NONBLOCK is shared by every
 * process that has inherited it, so left on standard input it would break the user's shell. */
#include "aw_stream.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "descriptor.h"

#ifndef RWF_NOSIGNAL
#define RWF_NOSIGNAL 0x100 /* Linux 6.18 */
#endif

/* Each function that makes one read or write returns a count or a negative errno. */
static ssize_t transfer(int fd, unsigned event, struct iovec bytes, int flags) {
    ssize_t count = (event == AW_READ ? preadv2 : pwritev2)(fd, &bytes, 1, -1, flags);
    return count < 0 ? -errno : count;
}

static bool is_unsupported(ssize_t count) {
    return count == -EOPNOTSUPP || count == -EINVAL;
}

/* RWF_NOWAIT is O_NONBLOCK for one call. A terminal does not take it, nor does a pipe on an older
 * kernel, so for those we set the flag and put it back. */
static ssize_t transfer_now(int fd, unsigned event, struct iovec bytes) {
    ssize_t count = transfer(fd, event, bytes, RWF_NOWAIT);
    if (count == 0 && lseek(fd, 0, SEEK_CUR) >= 0) /* perhaps a false end: see BUGS in readv(2) */
        return transfer(fd, event, bytes, 0);
    if (!is_unsupported(count))
        return count;
    int flags = fcntl(fd, F_GETFL);
    if (flags < 0 || fcntl(fd, F_SETFL, flags | O_NONBLOCK) < 0)
        return -errno;
    count = transfer(fd, event, bytes, 0);
    fcntl(fd, F_SETFL, flags);
    return count;
}

/* Where the kernel has no flag against SIGPIPE, block it, and discard the one that we caused. */
static ssize_t write_now(int fd, struct iovec bytes) {
    ssize_t count = transfer(fd, AW_WRITE, bytes, RWF_NOWAIT | RWF_NOSIGNAL);
    if (!is_unsupported(count))
        return count;
    sigset_t sigpipe, before;
    sigemptyset(&sigpipe);
    sigaddset(&sigpipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &sigpipe, &before);
    count = transfer_now(fd, AW_WRITE, bytes);
    if (count != (ssize_t)bytes.iov_len && count != -EAGAIN)
        sigtimedwait(&sigpipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return count;
}

/* For all but sockets. */
__attribute__((noinline)) static ssize_t transfer_when_ready(aw_descriptor *state, unsigned event,
                                                             struct iovec bytes) {
    int fd = state->fd;
    for (;;) {
        ssize_t count = event == AW_READ ? transfer_now(fd, event, bytes) : write_now(fd, bytes);
        if (count != -EAGAIN)
            return count;
        const char *what = event == AW_READ ? "bytes to read" : "room to write";
        int error = aw_descriptor_wait(state, event, what);
        if (error == -EPERM) /* epoll refuses a file, so the thread has to wait for the disk */
            return transfer(fd, event, bytes, 0);
        if (error)
            return error;
    }
}

/* A socket has flags of its own for all of the above, and takes them on every kernel. So each
 * descriptor is tried as a socket first. */
static ssize_t read_some(aw_descriptor *state, void *buffer, size_t capacity) {
    while (!state->not_socket) {
        if (!state->empty) {
            ssize_t count = recv(state->fd, buffer, capacity, MSG_DONTWAIT);
            if (count >= 0) {
                /* recv also stops short at the end of the stream, and at an urgent byte. */
                state->empty = state->tcp && !state->hung_up && !state->urgent && count > 0 &&
                               (size_t)count < capacity;
                state->last_read = count > 0 ? AW_SOME_BYTES : AW_ENDED;
                return count;
            }
            if ((state->not_socket = errno == ENOTSOCK))
                break;
            if (errno != EAGAIN)
                return -errno;
        }
        int error = aw_socket_wait(state, AW_READ, "bytes to receive");
        if (error == -EPERM) /* a file has taken the socket's number */
            break;
        if (error)
            return error;
    }
    return transfer_when_ready(state, AW_READ, (struct iovec){buffer, capacity});
}

/* Nagle's algorithm holds back a small send, for up to 40 ms, until the one before it is
 * acknowledged. A first send has none before it, so a connection that carries one request is spared
 * this call. */
static void disable_nagle(aw_descriptor *state) {
    if (state->sends_to_nodelay && --state->sends_to_nodelay == 0)
        setsockopt(state->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

static ssize_t write_some(aw_descriptor *state, const char *data, size_t size) {
    while (!state->not_socket) {
        disable_nagle(state);
        ssize_t count = send(state->fd, data, size, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count >= 0) {
            state->sent += (size_t)count;
            return count;
        }
        if ((state->not_socket = errno == ENOTSOCK))
            break;
        int error = errno == EAGAIN ? aw_socket_wait(state, AW_WRITE, "room to send") : -errno;
        if (error)
            return error;
    }
    return transfer_when_ready(state, AW_WRITE, (struct iovec){(char *)data, size});
}

int aw_read(int fd, void *buffer, size_t capacity, size_t *received) {
    *received = 0;
    aw_descriptor *state;
    int error = aw_descriptor_begin(fd, &state);
    if (error || capacity == 0) /* or the caller would take it for the end of the stream */
        return error ? error : -EINVAL;
    ssize_t count = read_some(state, buffer, capacity);
    if (count < 0)
        return (int)count;
    *received = (size_t)count;
    return 0;
}

int aw_write(int fd, const void *data, size_t size, size_t *written) {
    size_t done = 0;
    aw_descriptor *state;
    int error = aw_descriptor_begin(fd, &state);
    while (!error && done < size) {
        ssize_t count = write_some(state, (const char *)data + done, size - done);
        if (count < 0)
            error = (int)count;
        else
            done += (size_t)count;
    }
    if (written)
        *written = done;
    return error;
}

/* The watch reports only changes, so ask the kernel how things stand before each wait. */
int aw_wait_ready(int fd, unsigned events) {
    aw_descriptor *state;
    int error = aw_descriptor_begin(fd, &state);
    if (!error && (!events || events & ~(unsigned)(AW_READ | AW_WRITE)))
        error = -EINVAL;
    while (!error) {
        struct pollfd query = {
            fd, (short)((events & AW_READ ? POLLIN : 0) | (events & AW_WRITE ? POLLOUT : 0)), 0};
        if (poll(&query, 1, 0) < 0 && errno != EINTR)
            return -errno;
        if (query.revents)
            return query.revents & POLLNVAL ? -EBADF : 0;
        error = aw_descriptor_wait(state, events, "a descriptor to be ready");
    }
    return error;
}

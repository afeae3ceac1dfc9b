/* Every URL at once. We sleep until epoll names a socket that is worth trying. */
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "batch.h"

/* What the blocking version kept in its local variables and its place in the code. */
struct download {
    enum { CONNECTING, SENDING, RECEIVING } state;
    struct job *job;
    int fd;
    size_t sent;
};

static int epoll;
static size_t unfinished;

/* Goes as far as it can without waiting. Returns -EAGAIN while there is more to do. */
static int try_to_finish(struct download *download) {
    struct job *job = download->job;
    if (download->state == CONNECTING) {
        /* The first call starts to connect, and a later one says how that went. */
        if (connect(download->fd, &job->origin->address.any, job->origin->address_length) < 0 &&
            errno != EISCONN)
            return errno == EINPROGRESS || errno == EALREADY ? -EAGAIN : -errno;
        job_mark(job, MARK_CONNECTED);
        download->state = SENDING;
    }
    if (download->state == SENDING) {
        while (download->sent < job->request_size) {
            ssize_t count = send(download->fd, job->request + download->sent,
                                 job->request_size - download->sent, MSG_NOSIGNAL);
            if (count < 0)
                return -errno;
            download->sent += count;
        }
        job_mark(job, MARK_SENT);
        download->state = RECEIVING;
    }
    /* One recv at a time, so that a fast server cannot starve the rest. */
    ssize_t count = recv(download->fd, receive_buffer(), RECEIVE_BUFFER_SIZE, 0);
    int error = count < 0 ? -errno : job_feed(job, receive_buffer(), count);
    return error || job_complete(job) ? error : -EAGAIN;
}

static void finish(struct download *download, int error) {
    unfinished--;
    if (download->fd >= 0)
        close(download->fd);
    job_done(download->job, error);
}

/* A socket is writable nearly always, so we may ask for that only while we have a use for it. */
static int watch(struct download *download, int operation) {
    struct epoll_event event = {.events = download->state == RECEIVING ? EPOLLIN : EPOLLOUT,
                                .data.ptr = download};
    return epoll_ctl(epoll, operation, download->fd, &event) < 0 ? -errno : 0;
}

static void advance(struct download *download) {
    int error = try_to_finish(download);
    if (error == -EAGAIN) {
        error = watch(download, EPOLL_CTL_MOD);
        if (!error)
            return;
    }
    finish(download, error);
}

static void start(struct download *download, struct job *job) {
    *download = (struct download){.state = CONNECTING, .job = job, .fd = -1};
    unfinished++;
    int error = job_start(job);
    if (!error) {
        download->fd = socket(job->origin->address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK, 0);
        error = download->fd < 0 ? -errno : 0;
    }
    if (!error)
        error = watch(download, EPOLL_CTL_ADD);
    if (error)
        finish(download, error);
    else
        advance(download);
}

static int fetch_all(struct batch *batch, struct download *downloads) {
    epoll = epoll_create1(0);
    if (epoll < 0)
        return -errno;
    for (size_t i = 0; i < batch->count; i++)
        start(&downloads[i], &batch->jobs[i]);
    int error = 0;
    while (unfinished > 0 && !error) {
        struct epoll_event events[256];
        int count = epoll_wait(epoll, events, 256, -1);
        error = count < 0 && errno != EINTR ? -errno : 0;
        for (int i = 0; i < count; i++)
            advance(events[i].data.ptr);
    }
    close(epoll);
    return error;
}

int main(int argc, char **argv) {
    struct batch batch;
    batch_open(&batch, argc, argv, USES_SOCKETS | ALL_AT_ONCE);
    struct download *downloads = calloc(batch.count, sizeof *downloads);
    int error = downloads ? fetch_all(&batch, downloads) : -ENOMEM;
    free(downloads);
    return batch_close(&batch, error);
}

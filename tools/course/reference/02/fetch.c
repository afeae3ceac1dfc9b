/* Every URL at once. No call waits, so we try each socket in turn, over and over. */
#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "batch.h"

/* What the blocking version kept in its local variables and its place in the code. */
struct download {
    enum { CONNECTING, SENDING, RECEIVING, DONE } state;
    struct job *job;
    int fd;
    size_t sent;
};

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
    download->state = DONE;
    job_done(download->job, error);
}

static void advance(struct download *download) {
    int error = try_to_finish(download);
    if (error != -EAGAIN)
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
    if (error)
        finish(download, error);
    else
        advance(download);
}

static int fetch_all(struct batch *batch, struct download *downloads) {
    for (size_t i = 0; i < batch->count; i++)
        start(&downloads[i], &batch->jobs[i]);
    while (unfinished > 0) /* nothing in here ever sleeps */
        for (size_t i = 0; i < batch->count; i++)
            if (downloads[i].state != DONE)
                advance(&downloads[i]);
    return 0;
}

int main(int argc, char **argv) {
    struct batch batch;
    batch_open(&batch, argc, argv, USES_SOCKETS | ALL_AT_ONCE);
    struct download *downloads = calloc(batch.count, sizeof *downloads);
    int error = downloads ? fetch_all(&batch, downloads) : -ENOMEM;
    free(downloads);
    return batch_close(&batch, error);
}

/* Every URL at once. The loop calls back when a socket is worth trying, or its time is up. */
#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "aw_loop.h"
#include "batch.h"

/* What the blocking version kept in its local variables and its place in the code. */
struct download {
    enum { CONNECTING, SENDING, RECEIVING } state;
    struct job *job;
    int fd;
    size_t sent;
    aw_timer deadline;
};

static aw_loop *loop;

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

/* The socket and the timer race to get here, and the winner calls off the loser. */
static void finish(struct download *download, int error) {
    aw_timer_stop(loop, &download->deadline);
    aw_unwatch(loop, download->fd);
    if (download->fd >= 0)
        close(download->fd);
    job_done(download->job, error);
}

static void time_out(void *download) {
    finish(download, -ETIMEDOUT);
}

static void advance(void *arg, unsigned events) {
    (void)events;
    struct download *download = arg;
    int error = try_to_finish(download);
    if (error == -EAGAIN) {
        /* A socket is writable nearly always, so we ask for that only while we need it. */
        unsigned wanted = download->state == RECEIVING ? AW_READ : AW_WRITE;
        error = aw_watch(loop, download->fd, wanted, advance, download);
        if (!error)
            return;
    }
    finish(download, error);
}

static void start(struct download *download, struct job *job) {
    *download = (struct download){.state = CONNECTING, .job = job, .fd = -1};
    int error = job_start(job);
    if (!error) {
        download->fd = socket(job->origin->address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK, 0);
        error = download->fd < 0 ? -errno : 0;
    }
    if (!error)
        error =
            aw_timer_start(loop, &download->deadline, job->options->timeout, time_out, download);
    if (error)
        finish(download, error);
    else
        advance(download, 0);
}

static int fetch_all(struct batch *batch, struct download *downloads) {
    int error = aw_loop_create(&loop);
    if (error)
        return error;
    for (size_t i = 0; i < batch->count; i++)
        start(&downloads[i], &batch->jobs[i]);
    error = aw_loop_run(loop);
    aw_loop_destroy(loop);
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

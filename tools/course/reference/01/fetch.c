/* One URL after another. Each call blocks, so the time is the sum of the waits. */
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "batch.h"

static int download(struct job *job, int fd) {
    if (connect(fd, &job->origin->address.any, job->origin->address_length) < 0)
        return -errno;
    job_mark(job, MARK_CONNECTED);

    for (size_t sent = 0; sent < job->request_size;) { /* send may take only a part */
        ssize_t count = send(fd, job->request + sent, job->request_size - sent, MSG_NOSIGNAL);
        if (count < 0)
            return -errno;
        sent += count;
    }
    job_mark(job, MARK_SENT);

    int error = 0;
    while (!error && !job_complete(job)) {
        ssize_t count = recv(fd, receive_buffer(), RECEIVE_BUFFER_SIZE, 0);
        error = count < 0 ? -errno : job_feed(job, receive_buffer(), count);
    }
    return error;
}

/* Fetches one URL. Returns 0 once its whole reply has come, or a negative errno. */
static int fetch_one(struct job *job) {
    int error = job_start(job);
    if (error)
        return error;

    int fd = socket(job->origin->address.any.sa_family, SOCK_STREAM, 0);
    if (fd < 0)
        return -errno;
    error = download(job, fd);
    close(fd);
    return error;
}

int main(int argc, char **argv) {
    struct batch batch;
    batch_open(&batch, argc, argv, USES_SOCKETS);
    for (size_t i = 0; i < batch.count && !interrupted(); i++)
        job_done(&batch.jobs[i], fetch_one(&batch.jobs[i]));
    return batch_close(&batch, 0);
}

/* Step 2 on threads, with no SOCK_NONBLOCK: every URL is in flight, and nothing is learnt. */
#include <errno.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include "batch.h"

static void *fetch_one(void *arg) {
    struct job *job = arg;
    int fd = socket(AF_INET, SOCK_STREAM, 0), error = job_start(job);
    if (!error && (connect(fd, &job->origin->address.any, job->origin->address_length) < 0 ||
                   send(fd, job->request, job->request_size, MSG_NOSIGNAL) < 0))
        error = -errno;
    while (!error && !job_complete(job)) {
        ssize_t count = recv(fd, receive_buffer(), RECEIVE_BUFFER_SIZE, 0);
        error = count < 0 ? -errno : job_feed(job, receive_buffer(), count);
    }
    close(fd);
    job_done(job, error);
    return NULL;
}

int main(int argc, char **argv) {
    struct batch batch;
    batch_open(&batch, argc, argv, USES_SOCKETS | ALL_AT_ONCE);
    pthread_t threads[64];
    size_t count = batch.count < 64 ? batch.count : 64;
    for (size_t i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, fetch_one, &batch.jobs[i]);
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return batch_close(&batch, 0);
}

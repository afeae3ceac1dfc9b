/* The same job on io_uring. We hand the kernel whole operations, and it tells us how each ended.
 *
 * An open fetch always has exactly one operation in the ring. Until that completes, the kernel may
 * use the fetch's socket, request and buffer. So only a completion may close a fetch. */
#include <err.h>
#include <errno.h>
#include <liburing.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "batch.h"

enum { SUBMISSION_ENTRIES = 256, BUFFER_SIZE = 16 * 1024 };

struct fetch {
    enum { CLOSED, CONNECTING, SENDING, RECEIVING } state;
    struct job *job;
    int fd;
    int cancel_reason; /* 0 until we have asked the kernel to stop */
    size_t sent;
    char *buffer;
};

static struct io_uring ring;
static size_t open_fetches;
static bool timer_running;

/* A ring that fails cannot say when it has finished with our memory, so nothing may be freed. */
static void submit(unsigned completions_to_wait_for) {
    int result = io_uring_submit_and_wait(&ring, completions_to_wait_for);
    if (result < 0 && result != -EINTR)
        errx(1, "io_uring_enter: %s", strerror(-result));
}

static struct io_uring_sqe *next_entry(void) {
    while (io_uring_sq_space_left(&ring) == 0)
        submit(0);
    return io_uring_get_sqe(&ring);
}

static void queue_operation(struct fetch *fetch) {
    const struct job *job = fetch->job;
    struct io_uring_sqe *entry = next_entry();
    if (fetch->state == CONNECTING)
        io_uring_prep_connect(entry, fetch->fd, &job->origin->address.any,
                              job->origin->address_length);
    else if (fetch->state == SENDING)
        io_uring_prep_send(entry, fetch->fd, job->request + fetch->sent,
                           job->request_size - fetch->sent, MSG_NOSIGNAL);
    else
        io_uring_prep_recv(entry, fetch->fd, fetch->buffer, BUFFER_SIZE, 0);
    io_uring_sqe_set_data(entry, fetch);
}

static void finish(struct fetch *fetch, int error) {
    if (fetch->fd >= 0)
        close(fetch->fd);
    free(fetch->buffer);
    fetch->state = CLOSED;
    open_fetches--;
    job_done(fetch->job, error);
}

static void start(struct fetch *fetch, struct job *job) {
    *fetch = (struct fetch){.state = CONNECTING, .job = job, .fd = -1};
    open_fetches++;
    int error = job_start(job);
    if (!error && (fetch->fd = socket(job->origin->address.any.sa_family, SOCK_STREAM, 0)) < 0)
        error = -errno;
    if (!error && !(fetch->buffer = malloc(BUFFER_SIZE)))
        error = -ENOMEM;
    if (error)
        finish(fetch, error);
    else
        queue_operation(fetch);
}

/* `count` is what the operation returned. The bytes have moved already. */
static int advance(struct fetch *fetch, size_t count) {
    if (fetch->state == RECEIVING)
        return job_feed(fetch->job, fetch->buffer, count);
    if (fetch->state == CONNECTING) {
        job_mark(fetch->job, MARK_CONNECTED);
        fetch->state = SENDING;
    } else if ((fetch->sent += count) == fetch->job->request_size) { /* it may take only a part */
        job_mark(fetch->job, MARK_SENT);
        fetch->state = RECEIVING;
    }
    return 0;
}

/* An operation may succeed although we have cancelled it. Its result counts, but none follows. */
static void complete(struct fetch *fetch, int result) {
    int error = result < 0 ? result : advance(fetch, (size_t)result);
    if (!error && job_complete(fetch->job))
        finish(fetch, 0);
    else if (fetch->cancel_reason)
        finish(fetch, fetch->cancel_reason);
    else if (error)
        finish(fetch, error);
    else
        queue_operation(fetch);
}

/* This only asks. The fetch stays open until its own operation completes. */
static void cancel(struct fetch *fetch, int reason) {
    fetch->cancel_reason = reason;
    struct io_uring_sqe *entry = next_entry();
    io_uring_prep_cancel(entry, fetch, 0);
    io_uring_sqe_set_data(entry, NULL);
}

/* A later deadline never comes sooner, so a timer that is running need not be moved. */
static void start_timer(double deadline) {
    static struct __kernel_timespec timeout; /* the kernel reads it after we have returned */
    if (timer_running)
        return;
    timer_running = true;
    struct timeval left = clock_timeval(deadline - clock_now());
    timeout = (struct __kernel_timespec){left.tv_sec, left.tv_usec * 1000};
    struct io_uring_sqe *entry = next_entry();
    io_uring_prep_timeout(entry, &timeout, 0, 0);
    io_uring_sqe_set_data(entry, &timer_running);
}

/* Cancels what is overdue, or everything after Ctrl-C. Returns the fetch whose deadline is next. */
static struct fetch *expire(struct fetch *first, struct fetch *end) {
    for (; first != end; first++) {
        if (first->state == CLOSED)
            continue;
        if (!interrupted() && job_deadline(first->job) > clock_now()) {
            start_timer(job_deadline(first->job));
            break;
        }
        cancel(first, interrupted() ? -ECANCELED : -ETIMEDOUT);
    }
    return first;
}

static void turn(void) {
    submit(1);
    /* Only those that are here now, or fast senders could keep us from the deadlines. */
    for (unsigned count = io_uring_cq_ready(&ring); count > 0; count--) {
        struct io_uring_cqe *completion;
        if (io_uring_peek_cqe(&ring, &completion) < 0)
            break;
        void *data = io_uring_cqe_get_data(completion);
        int result = completion->res;
        io_uring_cqe_seen(&ring, completion);
        if (data == &timer_running)
            timer_running = false;
        else if (data) /* NULL is Ctrl-C or a request to cancel, which only have to wake us */
            complete(data, result);
    }
}

static void fetch_all(struct batch *batch, struct fetch *fetches) {
    struct io_uring_sqe *entry = next_entry();
    io_uring_prep_poll_add(entry, interrupt_fd(), POLLIN);
    io_uring_sqe_set_data(entry, NULL);
    for (size_t i = 0; i < batch->count && !interrupted(); i++)
        start(&fetches[i], &batch->jobs[i]);

    for (struct fetch *first = fetches; open_fetches > 0; turn())
        first = expire(first, fetches + batch->count);
}

int main(int argc, char **argv) {
    struct batch batch;
    batch_open(&batch, argc, argv, USES_SOCKETS | ALL_AT_ONCE);
    /* Room for every fetch's operation and its cancellation to complete at once. */
    struct io_uring_params params = {.flags = IORING_SETUP_CQSIZE | IORING_SETUP_CLAMP,
                                     .cq_entries = 2 * batch.count + SUBMISSION_ENTRIES};
    int error = io_uring_queue_init_params(SUBMISSION_ENTRIES, &ring, &params);
    if (error)
        usage_error("the kernel refuses io_uring (%s), as containers often do: use fetch_epoll",
                    strerror(-error));

    struct fetch *fetches = calloc(batch.count, sizeof *fetches);
    if (fetches)
        fetch_all(&batch, fetches);
    else
        error = -ENOMEM;
    free(fetches);
    io_uring_queue_exit(&ring);
    return batch_close(&batch, error);
}

#include "job.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "clock.h"
#include "http_reader.h"
#include "temp_file.h"
#include "url.h"

struct exchange {
    struct http_reader reader;
    struct temp_file temp;
    char request[];
};

/* The buffer is not itself _Thread_local, because a new thread would then have to zero it all. */
static _Thread_local char *buffer;
static pthread_key_t buffer_key;

static void create_buffer_key(void) {
    pthread_key_create(&buffer_key, free);
}

char *receive_buffer(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!buffer) {
        buffer = checked(malloc(RECEIVE_BUFFER_SIZE));
        pthread_once(&once, create_buffer_key);
        pthread_setspecific(buffer_key, buffer);
    }
    return buffer;
}

int job_fail(struct job *job, int error, const char *format, ...) {
    if (!job->error) {
        va_list arguments;
        va_start(arguments, format);
        if (vasprintf(&job->error, format, arguments) < 0)
            job->error = NULL;
        va_end(arguments);
    }
    return error;
}

int job_reject(struct job *job, const char *problem) {
    if (job->line)
        return job_fail(job, -EINVAL, "bad URL on line %u: %s", job->line, problem);
    return job_fail(job, -EINVAL, "bad URL: %s", problem);
}

void job_mark_at(struct job *job, enum mark mark, double time) {
    if (job->outputs->marks)
        job->outputs->marks[job->index][mark] = time;
}

void job_mark(struct job *job, enum mark mark) {
    if (job->outputs->marks)
        job_mark_at(job, mark, clock_now());
}

double job_deadline(const struct job *job) {
    return job->started + job->options->timeout;
}

static bool is_success(int status) {
    return status / 100 == 2;
}

static int saving(struct job *job, int error) {
    return error ? job_fail(job, -EIO, "cannot save the body: %s", strerror(-error)) : 0;
}

int job_body(struct job *job, const char *data, size_t size) {
    job->bytes += size;
    if (job->outputs->folder < 0 || (job->status && !is_success(job->status)))
        return 0;
    int error = temp_file_write(&job->exchange->temp, data, size);
    return saving(job, error ? error : temp_file_close(&job->exchange->temp));
}

void job_take_reply(struct job *job, int status, size_t size, double connected, double sent,
                    double answered) {
    job->status = status;
    if (!is_success(status))
        job->bytes += size;
    if (!isnan(sent)) {
        job_mark_at(job, MARK_CONNECTED, connected);
        job_mark_at(job, MARK_SENT, sent);
    }
    if (!isnan(answered))
        job_mark_at(job, MARK_ANSWERED, answered);
}

static int on_body(void *arg, const char *data, size_t size) {
    struct job *job = arg;
    job->status = job->exchange->reader.status;
    return job_body(job, data, size);
}

/* The request joins a list of strings that ends with NULL; snprintf would double a job's cost. */
static void open_exchange(struct job *job, const char *const *parts) {
    size_t size = 0;
    for (const char *const *part = parts; *part; part++)
        size += strlen(*part);
    struct exchange *exchange = checked(malloc(sizeof *exchange + size + 1));
    for (char *end = exchange->request; *parts; parts++)
        end = stpcpy(end, *parts);
    http_reader_init(&exchange->reader, on_body, job);
    exchange->temp = (struct temp_file){.folder = job->outputs->folder};
    job->exchange = exchange;
    job->request = exchange->request;
    job->request_size = size;
}

int job_start(struct job *job) {
    job->state = JOB_RUNNING;
    job->started = clock_now();
    if (!job->origin)
        return -EINVAL; /* job_fail has been told why */
    const char *path = job->resolved_url + strlen(job->origin->base);
    const char *headers = "\r\nUser-Agent: " USER_AGENT "\r\nAccept: */*\r\n";
    const char *ending = job->options->traits & KEEPS_ALIVE ? "\r\n" : "Connection: close\r\n\r\n";
    open_exchange(job, (const char *[]){"GET ", path, " HTTP/1.1\r\nHost: ", job->origin->authority,
                                        headers, ending, NULL});
    return 0;
}

int job_feed(struct job *job, const char *data, size_t size) {
    struct http_reader *reader = &job->exchange->reader;
    if (size > 0 && !reader->answered)
        job_mark(job, MARK_ANSWERED);
    int error = http_reader_feed(reader, data, size);
    job->status = reader->status;
    return error == -EPROTO ? job_fail(job, error, "%s", reader->problem) : error;
}

bool job_complete(const struct job *job) {
    return job->exchange->reader.state == HTTP_COMPLETE;
}

bool job_answered(const struct job *job) {
    return job->exchange->reader.answered;
}

bool job_keeps_alive(const struct job *job) {
    return job->exchange->reader.keep_alive;
}

static void forget_error(struct job *job) {
    free(job->error);
    job->error = NULL;
}

void job_restart(struct job *job) {
    http_reader_free(&job->exchange->reader);
    http_reader_init(&job->exchange->reader, on_body, job);
    temp_file_discard(&job->exchange->temp);
    forget_error(job);
    job->status = 0;
    job->bytes = 0;
}

/* A whole reply has come: is it a good one? */
static int accept_reply(struct job *job) {
    const char *location = job->exchange->reader.location;
    if (location) {
        char *hidden = url_hide_password(location);
        job_fail(job, 0, "redirected to %.400s: use fetch_curl", hidden ? hidden : location);
        free(hidden);
        return -EPROTO;
    }
    if (!is_success(job->status))
        return job_fail(job, -EPROTO, "HTTP status %d", job->status);
    forget_error(job); /* of an attempt that was overcome */
    if (job->outputs->folder < 0)
        return 0;
    char name[32];
    snprintf(name, sizeof name, "%zu", job->index);
    return saving(job, temp_file_commit(&job->exchange->temp, name));
}

static void explain(struct job *job, int error) {
    if (error == -ETIMEDOUT)
        job_fail(job, error, "timed out after %.3g s", job->seconds);
    else if (error == -EMFILE)
        job_fail(job, error, "%s: no descriptor is left (see ulimit -n)", strerror(-error));
    else
        job_fail(job, error, "%s", strerror(-error));
}

void job_finish(struct job *job, int error) {
    if (job->state >= JOB_FINISHED)
        return;
    double now = clock_now();
    if (job->state == JOB_RUNNING)
        job->seconds = now - job->started;
    if (!error)
        error = job->exchange ? accept_reply(job) : -EINVAL;

    if (error == -ECANCELED || error == -EINTR) {
        job->state = JOB_ABANDONED;
    } else {
        job->state = JOB_FINISHED;
        job->ok = !error;
        if (error)
            explain(job, error);
        job_mark_at(job, MARK_DONE, now);
    }
    if (job->exchange) {
        temp_file_discard(&job->exchange->temp);
        http_reader_free(&job->exchange->reader);
        free(job->exchange);
        job->exchange = NULL;
        job->request = NULL;
    }
}

/* A job is one URL on its way to one result. Nothing here waits or touches a socket.
 *
 *     job_start -> connect, send job->request, job_feed until job_complete -> job_done
 *
 * A function that can fail returns 0 or a negative errno, which the program hands on to job_done.
 * Different threads may work on different jobs. */
#ifndef JOB_H
#define JOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "options.h"
#include "origin.h"
#include "trace.h"

#define USER_AGENT "await-in-c/" AWAIT_VERSION

enum job_state { JOB_QUEUED, JOB_RUNNING, JOB_ABANDONED, JOB_FINISHED, JOB_REPORTED };

/* Where results go besides stdout. Jobs share one, and only read it. */
struct outputs {
    int folder;                  /* of --output, or -1 */
    FILE *trace;                 /* of --trace, or NULL */
    double (*marks)[MARK_COUNT]; /* a row for each job, if there is a trace */
    double began;
};

struct job {
    const struct options *options;
    const struct origin *origin; /* where to connect; NULL if the URL is bad */
    char *url;                   /* as given */
    char *resolved_url;          /* with a scheme, and encoded: what libcurl needs */
    size_t index;
    int status; /* job_feed sets it; a program that uses libcurl sets it itself */
    enum job_state state;

    /* From job_start to job_finish, the bytes for a socket program to send. */
    const char *request;
    size_t request_size;

    /* Private. */
    const struct outputs *outputs;
    struct exchange *exchange; /* what only a running job needs */
    char *error;
    uint64_t bytes;
    double started, seconds;
    unsigned line; /* in the list; 0 for an argument */
    bool ok;
};

/* Starts the job's clock and builds its request. Fails if the URL cannot be fetched at all. */
int job_start(struct job *job);

/* When a started job's --timeout runs out, by clock_now. */
double job_deadline(const struct job *job);

/* Notes for --trace that the job got this far, now or at a time by clock_now. Programs mark
 * MARK_CONNECTED and MARK_SENT. job_feed marks MARK_ANSWERED, and the rest mark themselves. */
void job_mark(struct job *job, enum mark mark);
void job_mark_at(struct job *job, enum mark mark, double time);

/* Where to receive: one buffer for each thread, so feed it to the job before waiting again. A
 * buffer on the stack would cost each of 10,000 tasks its own pages. */
enum { RECEIVE_BUFFER_SIZE = 64 * 1024 };
char *receive_buffer(void);

/* Takes the next bytes of the reply. As from recv, a size of 0 means that the server has closed. */
int job_feed(struct job *job, const char *data, size_t size);

/* For a running job: whether the whole reply has come; whether any byte of it has; and whether it
 * is complete and its connection can carry another request. */
bool job_complete(const struct job *job);
bool job_answered(const struct job *job);
bool job_keeps_alive(const struct job *job);

/* Forgets a failed attempt, so that the request can be sent again. The clock runs on. */
void job_restart(struct job *job);

/* For a program whose replies libcurl reads: takes the next bytes of the body. */
int job_body(struct job *job, const char *data, size_t size);

/* For a program whose client hands over only the body of a 2xx: the last reply's status (or 0) and
 * size, and the times of the marks, each NAN if the request never got so far. */
void job_take_reply(struct job *job, int status, size_t size, double connected, double sent,
                    double answered);

/* Says why the job fails, in place of the errno's own text, and returns `error`. The first
 * explanation stands. */
int job_fail(struct job *job, int error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* job_fail for a URL that makes no sense, with its line if it came from a list. */
int job_reject(struct job *job, const char *problem);

/* Ends a job, started or not, and settles its result. `error` is 0 if a whole reply came, whatever
 * its status. -ECANCELED and -EINTR abandon the job, which leaves its fate to batch_close. */
void job_finish(struct job *job, int error);

/* Prints a finished job's result, once. Does nothing to any other job. */
void job_report(struct job *job);

/* job_finish, then job_report. */
void job_done(struct job *job, int error);

/* A finished job's result without pointers, to carry it from one process to another. It is small
 * enough for one atomic write to a pipe. */
struct job_result {
    size_t index;
    int status;
    bool ok;
    uint64_t bytes;
    double seconds, marks[MARK_COUNT];
    char error[2048];
};

void job_export(const struct job *job, struct job_result *result);
void job_import(struct job *job, const struct job_result *result);

#endif

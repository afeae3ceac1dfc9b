#include "writer.h"

#include <await.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "descriptors.h"
#include "fatal.h"
#include "options.h"
#include "url.h"

enum { QUEUE_SIZE = 256, BATCH_BYTES = 64 * 1024 };

/* Lines on their way to a descriptor, which is -1 if they are not wanted. */
struct output {
    int fd;
    const char *path; /* NULL for standard output */
    bool json, terminal, regular;
    bool linked; /* it was a file with a name when we began */
    off_t size;
    struct bytes lines;
};

struct writer {
    aw_queue queue;
    void *slots[QUEUE_SIZE];
    struct output outputs[2];
    FILE *trace;
    struct tally *tally;
    double next_check;
    bool writing;
};

static struct output make_output(int fd, const char *path, bool json) {
    struct stat status = {0};
    bool regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    return (struct output){
        fd, path, json, isatty(fd), regular, regular && status.st_nlink > 0, status.st_size, {0}};
}

struct writer *writer_open(const struct settings *settings, int results, FILE *trace,
                           struct tally *tally) {
    struct writer *writer = checked(calloc(1, sizeof *writer));
    aw_queue_init(&writer->queue, writer->slots, QUEUE_SIZE);
    bool terminal = isatty(STDOUT_FILENO);
    bool print = settings->json || (!settings->quiet && (terminal || !settings->results));
    writer->outputs[0] = make_output(results, settings->results, true);
    writer->outputs[1] = make_output(print ? STDOUT_FILENO : -1, NULL, settings->json || !terminal);
    writer->trace = trace;
    writer->tally = tally;
    return writer;
}

void writer_close(struct writer *writer) {
    if (!writer)
        return;
    for (void *result; aw_queue_try_get(&writer->queue, &result) == 0;)
        free(result);
    free(writer->outputs[0].lines.data);
    free(writer->outputs[1].lines.data);
    free(writer);
}

int writer_put(struct writer *writer, const struct result *result) {
    struct result hidden = *result;
    const char **urls[] = {&hidden.record.url, &hidden.final_url, &hidden.referrer};
    char *copies[3];
    for (int i = 0; i < 3; i++)
        if ((copies[i] = *urls[i] ? url_hide_password(*urls[i]) : NULL))
            *urls[i] = copies[i];
    struct result *copy = result_copy(&hidden);
    for (int i = 0; i < 3; i++)
        free(copies[i]);

    aw_scope shield;
    aw_shield_begin(&shield);
    int error = aw_shield_end(&shield, aw_queue_put(&writer->queue, copy));
    if (error)
        free(copy);
    return error;
}

void writer_end_input(struct writer *writer) {
    aw_queue_close(&writer->queue);
}

bool writer_is_blocked(const struct writer *writer) {
    return writer->writing;
}

static int cannot_write(const struct output *output, const char *why, const char *more) {
    return fatal(EXIT_SOME_FAILED, "cannot write %s: %s%s",
                 output->path ? output->path : "the results", why, more);
}

/* A write still succeeds after the file has been replaced, but nobody will find what it wrote. */
static int check_in_place(const struct output *output) {
    struct stat status;
    if (!output->linked || fstat(output->fd, &status) < 0)
        return 0;
    bool intact = output->path
                      ? is_same_file(output->fd, output->path) && status.st_size == output->size
                      : status.st_nlink > 0;
    return intact ? 0
                  : cannot_write(output, "it was replaced, moved or changed during the run", "");
}

/* A pipe takes up to PIPE_BUF bytes whole or not at all, so a sudden end tears no record. */
static size_t next_piece(const struct output *output, const char *lines, size_t size) {
    const char *end = output->regular || size <= PIPE_BUF ? NULL : memrchr(lines, '\n', PIPE_BUF);
    return end ? (size_t)(end + 1 - lines) : size;
}

static int flush_output(struct output *output) {
    struct bytes *lines = &output->lines;
    size_t done = 0, written;
    int error = 0;
    for (; !error && done < lines->size; done += written) {
        const char *rest = lines->data + done;
        error = aw_write(output->fd, rest, next_piece(output, rest, lines->size - done), &written);
    }
    lines->size = 0;
    output->size += (off_t)done;
    if (!error)
        return 0;
    /* A full disk may have taken part of a record, so take that part back. */
    const char *newline = memrchr(lines->data, '\n', done);
    off_t torn = (off_t)done - (newline ? newline + 1 - lines->data : 0);
    bool whole = !torn || ftruncate(output->fd, lseek(output->fd, 0, SEEK_CUR) - torn) == 0;
    return cannot_write(output, strerror(-error), whole ? "" : "; the last line is cut short");
}

static int flush(struct writer *writer, bool check) {
    int error = 0;
    writer->writing = true;
    for (struct output *output = writer->outputs; !error && output < writer->outputs + 2;
         output++) {
        if (output->terminal)
            tally_hide(writer->tally);
        error = flush_output(output);
        if (output->terminal)
            tally_unhide(writer->tally);
        if (!error && check)
            error = check_in_place(output);
    }
    writer->writing = false;
    if (check)
        writer->next_check = aw_now() + 1;
    return error;
}

/* Takes over a result. Returns whether the batch has room for more. */
static bool add_to_batch(struct writer *writer, struct result *result) {
    tally_add(writer->tally, result);
    for (struct output *output = writer->outputs; output < writer->outputs + 2; output++)
        if (output->fd >= 0)
            (output->json ? result_add_json : result_add_text)(&output->lines, result);
    if (writer->trace && result->marks[MARK_QUEUED]) {
        result->marks[MARK_REPORTED] = aw_now();
        trace_write(writer->trace, result->record.index, result->marks, writer->tally->began);
    }
    free(result);
    return writer->outputs[0].lines.size + writer->outputs[1].lines.size < BATCH_BYTES;
}

static int write_results(void *arg) {
    struct writer *writer = arg;
    void *result;
    int error = 0;
    while (!error && aw_queue_get(&writer->queue, &result) == 0) {
        while (add_to_batch(writer, result) && aw_queue_try_get(&writer->queue, &result) == 0)
            continue;
        error = flush(writer, aw_now() >= writer->next_check);
    }
    aw_queue_close(&writer->queue); /* after a failure, so that no writer_put waits for ever */
    return error ? error : flush(writer, true);
}

int writer_run(void *writer) {
    return aw_shield(write_results, writer);
}

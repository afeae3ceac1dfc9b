/* The file of --trace: CSV, with a row for each URL of when it reached each mark. */
#ifndef TRACE_H
#define TRACE_H

#include <stdio.h>

enum mark {
    MARK_QUEUED,
    MARK_CONNECTED,
    MARK_SENT,
    MARK_ANSWERED, /* the first byte of the reply came */
    MARK_DONE,
    MARK_REPORTED, /* the result reached the caller */
    MARK_COUNT,
};

/* Creates the file and writes its heading. It replaces an earlier trace, and fails with -EEXIST
 * for any other file that is not empty. Returns 0 or a negative errno. */
int trace_open(const char *path, FILE **trace);

/* `marks` are times by clock_now, or 0 if never reached. They are written as seconds since `began`.
 * Any thread may call this. */
void trace_write(FILE *trace, size_t index, const double marks[MARK_COUNT], double began);

/* Returns 0, or a negative errno if any write failed. */
int trace_close(FILE *trace);

#endif

#include "trace.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

static const char heading[] = "index,queued,connected,sent,answered,done,reported\n";

/* Whether writing to `path` would destroy anything but an earlier trace. */
static bool holds_other_data(const char *path) {
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return false;
    char line[sizeof heading];
    FILE *file = fopen(path, "re");
    bool is_trace = file && fgets(line, sizeof line, file) && strcmp(line, heading) == 0;
    if (file)
        fclose(file);
    return !is_trace;
}

int trace_open(const char *path, FILE **trace) {
    if (holds_other_data(path))
        return -EEXIST;
    *trace = fopen(path, "we");
    if (!*trace)
        return -errno;
    fputs(heading, *trace);
    return 0;
}

void trace_write(FILE *trace, size_t index, const double marks[MARK_COUNT], double began) {
    flockfile(trace);
    fprintf(trace, "%zu", index);
    for (int mark = 0; mark < MARK_COUNT; mark++) {
        fputc(',', trace);
        if (marks[mark] != 0)
            fprintf(trace, "%.6f", marks[mark] - began);
    }
    fputc('\n', trace);
    funlockfile(trace);
}

int trace_close(FILE *trace) {
    int error = ferror(trace) ? -EIO : 0;
    return fclose(trace) != 0 ? -errno : error;
}

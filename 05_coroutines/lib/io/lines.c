/* Reading through a buffer, by lines or by count. It needs nothing of the runtime but aw_read. */
#include <string.h>
#include <sys/param.h>

#include "aw_stream.h"

/* A terminal reports each end of input only once, so one that ended a line is kept for later. */
static int receive(aw_lines *lines, char *data, size_t size, size_t *received) {
    bool ended = lines->unterminated;
    lines->unterminated = false;
    *received = 0;
    return ended ? 0 : aw_read(lines->fd, data, size, received);
}

/* Hands out the bytes up to `stop`, and goes on from `next`. */
static int take_line(aw_lines *lines, char *stop, size_t next, char **line, size_t *length) {
    *line = lines->buffer + lines->start;
    if (stop > *line && stop[-1] == '\r')
        stop--;
    *stop = '\0';
    if (length)
        *length = (size_t)(stop - *line);
    lines->start = next;
    return 0;
}

/* Drops the rest of a line that was too long. */
__attribute__((cold)) static int skip_line(aw_lines *lines) {
    for (;;) {
        char *newline = memchr(lines->buffer + lines->start, '\n', lines->end - lines->start);
        if (newline) {
            lines->start = (size_t)(newline + 1 - lines->buffer);
            break;
        }
        lines->start = 0;
        int error = receive(lines, lines->buffer, lines->capacity, &lines->end);
        if (error)
            return error;
        if ((lines->unterminated = lines->end == 0))
            break;
    }
    lines->too_long = false;
    return 0;
}

int aw_read_line(aw_lines *lines, char **line, size_t *length) {
    *line = NULL;
    if (length)
        *length = 0;
    char *buffer = lines->buffer;
    int error = aw_checkpoint();
    if (lines->too_long && !error)
        error = skip_line(lines);
    for (size_t searched = lines->start; !error;) {
        char *newline = memchr(buffer + searched, '\n', lines->end - searched);
        if (newline)
            return take_line(lines, newline, (size_t)(newline + 1 - buffer), line, length);

        if (lines->start > 0)
            memmove(buffer, buffer + lines->start, lines->end - lines->start);
        searched = lines->end -= lines->start;
        lines->start = 0;
        if ((lines->too_long = lines->end == lines->capacity))
            return -EMSGSIZE;

        size_t received;
        error = receive(lines, buffer + lines->end, lines->capacity - lines->end, &received);
        if (!error && received == 0) { /* the last line may lack its newline */
            lines->unterminated = lines->end > 0;
            return lines->end ? take_line(lines, buffer + lines->end, lines->end, line, length) : 0;
        }
        lines->end += received;
    }
    return error;
}

/* Takes up to `size` bytes, and at least one unless the stream has ended. */
static int read_some(aw_lines *lines, char *data, size_t size, size_t *taken) {
    int error = 0;
    if (lines->start == lines->end) {
        if (data && size >= lines->capacity) /* the buffer would save no system call */
            return receive(lines, data, size, taken);
        lines->start = 0;
        error = receive(lines, lines->buffer, lines->capacity, &lines->end);
    }
    *taken = MIN(size, lines->end - lines->start);
    if (data)
        memcpy(data, lines->buffer + lines->start, *taken);
    lines->start += *taken;
    lines->too_long = false;
    return error;
}

int aw_read_exactly(aw_lines *lines, void *data, size_t size, size_t *received) {
    size_t done = 0;
    int error = aw_checkpoint();
    for (size_t taken; !error && done < size; done += taken) {
        error = read_some(lines, data ? (char *)data + done : NULL, size - done, &taken);
        if (!error && taken == 0)
            error = -ENODATA;
    }
    if (received)
        *received = done;
    return error;
}

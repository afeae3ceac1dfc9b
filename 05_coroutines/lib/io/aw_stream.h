/* Reading and writing any descriptor: a socket, a pipe, a terminal or a file. It needs no setting
 * up, and its flags are left as they were. All but aw_close are waiting calls: they return 0 or a
 * negative errno, and -ECANCELED when cancelled. */
#ifndef AW_STREAM_H
#define AW_STREAM_H

#include "aw_task.h"

AW_BEGIN_DECLS

/* Waits for at least one byte. *received is 0 at the end of the stream, and after a failure. */
int aw_read(int fd, void *buffer, size_t capacity, size_t *received);

/* Writes all of `data`. *written, unless NULL, is how much went out, after a failure too. A reader
 * that has gone is -EPIPE, or -ECONNRESET if it reset the connection; never a signal. */
int aw_write(int fd, const void *data, size_t size, size_t *written);

/* Waits until the descriptor is ready for AW_READ, AW_WRITE or, given both, for either. A regular
 * file always is. */
int aw_wait_ready(int fd, unsigned events);

/* close, which also wakes the tasks that wait on the descriptor with -EBADF. A negative fd is
 * ignored. */
void aw_close(int fd);

/* Reads through the caller's buffer. Set the first three fields and zero the rest:
 * aw_lines lines = {.fd = fd, .buffer = buffer, .capacity = sizeof buffer}; */
typedef struct {
    int fd;
    char *buffer;
    size_t capacity;
    size_t start, end; /* the bytes received and not yet returned */
    bool unterminated; /* may be read: the stream ended before the last line's newline */
    bool too_long;     /* the line in the buffer has been refused */
} aw_lines;

/* Points *line at the next line, without its LF or CRLF and with a NUL after it, valid until the
 * next read; at NULL when the stream has ended. *length, unless NULL, is its size. A line that does
 * not fit the buffer is -EMSGSIZE, and the next call skips it. A cancelled read loses nothing. */
int aw_read_line(aw_lines *lines, char **line, size_t *length);

/* Reads the next `size` bytes into `data`, or skips them if that is NULL. They may be more than
 * the buffer holds. A stream that ends sooner is -ENODATA. *received, unless NULL, is how many
 * were taken, after a failure too, so a cancelled read can be resumed. */
int aw_read_exactly(aw_lines *lines, void *data, size_t size, size_t *received);

AW_END_DECLS

#endif

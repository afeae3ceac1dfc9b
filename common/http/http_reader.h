/* Reads one HTTP/1.x response to a GET. It does no I/O: feed it the bytes as they come, split
 * anywhere, and it picks up where it stopped. That is what lets every stage share it. */
#ifndef HTTP_READER_H
#define HTTP_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "framing.h"

/* The most that status lines, headers and trailers may take together. */
enum { HTTP_HEAD_LIMIT = 300 * 1024 };

/* Takes a piece of the body, its framing removed. A negative errno stops the reader. */
typedef int http_body_fn(void *arg, const char *data, size_t size);

enum http_state {
    HTTP_STATUS_LINE,
    HTTP_HEADERS,
    HTTP_SIZED_BODY,
    HTTP_BODY_UNTIL_CLOSE,
    HTTP_CHUNK_SIZE,
    HTTP_CHUNK,
    HTTP_CHUNK_END,
    HTTP_TRAILERS,
    HTTP_COMPLETE,
};

struct http_reader {
    enum http_state state;
    int status;          /* of the final response; 0 until its status line has come */
    bool answered;       /* some byte has come */
    bool keep_alive;     /* once complete: the connection can carry another request */
    char *location;      /* where a redirect points, or NULL; the reader owns it */
    const char *problem; /* after -EPROTO, what was wrong; a constant */

    /* Private. */
    http_body_fn *on_body;
    void *arg;
    int error;
    enum http_field { HTTP_OTHER, HTTP_CONNECTION, HTTP_LOCATION } field;
    struct framing framing;
    bool interim, closing, told_to_close;
    uint64_t remaining; /* of the body or the chunk */
    size_t head_size;
    char *line; /* the start of a line whose end has not come */
    size_t line_size, line_capacity;
};

void http_reader_init(struct http_reader *reader, http_body_fn *on_body, void *arg);
void http_reader_free(struct http_reader *reader);

/* A size of 0 means the end of the stream. Returns 0, -EPROTO for a response that is malformed or
 * cut short, -ENOMEM, or on_body's error; after a failure, always the same. */
int http_reader_feed(struct http_reader *reader, const char *data, size_t size);

#endif

#include "http_reader.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "span.h"

static int malformed(struct http_reader *reader, const char *problem) {
    reader->problem = problem;
    return -EPROTO;
}

static void complete(struct http_reader *reader) {
    reader->state = HTTP_COMPLETE;
    reader->keep_alive = !reader->closing;
}

/* "HTTP/1.1 200 OK" */
static int read_status_line(struct http_reader *reader, struct span line) {
    struct span version = split(&line, ' '), code = split(&line, ' ');
    bool old = equals(version, "HTTP/1.0");
    uint64_t status;
    if (!(old || equals(version, "HTTP/1.1")) || code.size != 3 || !to_number(code, 10, &status) ||
        status < 100)
        return malformed(reader, "the response is not HTTP/1.x");
    reader->interim = status < 200;
    reader->status = reader->interim ? 0 : (int)status;
    reader->closing = old;
    reader->state = HTTP_HEADERS;
    return status == 206 ? malformed(reader, UNEXPECTED_PARTIAL_RESPONSE) : 0;
}

static void read_connection(struct http_reader *reader, struct span value) {
    while (value.size > 0) {
        struct span option = trim(split(&value, ','));
        if (equals(option, "close"))
            reader->closing = reader->told_to_close = true;
        else if (equals(option, "keep-alive"))
            reader->closing = reader->told_to_close;
    }
}

static enum http_field field_named(struct span name) {
    return equals(name, "Connection") ? HTTP_CONNECTION
           : equals(name, "Location") ? HTTP_LOCATION
                                      : HTTP_OTHER;
}

/* A line that starts with a space is folded: it goes on with the value of the header before it. */
static int read_header(struct http_reader *reader, struct span line) {
    struct span value = line;
    if (!isblank((unsigned char)line.data[0])) {
        struct span name = split(&value, ':');
        if (name.size == line.size)
            return malformed(reader, "the response has a header without a colon");
        reader->field = reader->interim ? HTTP_OTHER : field_named(name);
    }
    if (reader->field == HTTP_OTHER || (value = trim(value)).size == 0)
        return 0;
    if (reader->field == HTTP_CONNECTION) {
        read_connection(reader, value);
    } else if (reader->status / 100 == 3 && !reader->location) {
        reader->location = strndup(value.data, value.size);
        return reader->location ? 0 : -ENOMEM;
    }
    return 0;
}

/* How the body will end, in the order of RFC 9112, section 6.3. */
static void choose_framing(struct http_reader *reader) {
    const struct framing *framing = &reader->framing;
    bool has_body = reader->status != 204 && reader->status != 304;
    if (reader->interim) {
        reader->state = HTTP_STATUS_LINE;
    } else if (has_body && framing->chunked) {
        reader->closing |= framing->sized; /* a server that sends both is not to be trusted again */
        reader->state = HTTP_CHUNK_SIZE;
    } else if (has_body && !framing->sized) {
        reader->closing = true;
        reader->state = HTTP_BODY_UNTIL_CLOSE;
    } else if (has_body && framing->length > 0) {
        reader->remaining = framing->length;
        reader->state = HTTP_SIZED_BODY;
    } else {
        complete(reader);
    }
}

/* "1f4;an=extension" */
static int read_chunk_size(struct http_reader *reader, struct span line) {
    if (!to_number(trim(split(&line, ';')), 16, &reader->remaining))
        return malformed(reader, "the response has a bad chunk size");
    reader->state = reader->remaining > 0 ? HTTP_CHUNK : HTTP_TRAILERS;
    return 0;
}

static int read_line(struct http_reader *reader, struct span line) {
    switch (reader->state) {
    case HTTP_STATUS_LINE:
        return read_status_line(reader, line);
    case HTTP_HEADERS:
        if (!reader->interim && framing_read(&reader->framing, line.data, line.size))
            return malformed(reader, reader->framing.problem);
        if (line.size > 0)
            return read_header(reader, line);
        choose_framing(reader);
        return 0;
    case HTTP_CHUNK_SIZE:
        return read_chunk_size(reader, line);
    case HTTP_CHUNK_END:
        reader->state = HTTP_CHUNK_SIZE;
        return line.size > 0 ? malformed(reader, "the response has a chunk longer than its size")
                             : 0;
    default: /* HTTP_TRAILERS */
        if (line.size == 0)
            complete(reader);
        return 0;
    }
}

static int hold(struct http_reader *reader, struct span piece) {
    size_t needed = reader->line_size + piece.size;
    if (needed > reader->line_capacity) {
        char *line = realloc(reader->line, 2 * needed);
        if (!line)
            return -ENOMEM;
        reader->line = line;
        reader->line_capacity = 2 * needed;
    }
    memcpy(reader->line + reader->line_size, piece.data, piece.size);
    reader->line_size = needed;
    return 0;
}

static int take_line(struct http_reader *reader, struct span *input) {
    const char *newline = memchr(input->data, '\n', input->size);
    struct span line = {input->data, newline ? (size_t)(newline - input->data) + 1 : input->size};
    *input = after(*input, line.size);

    reader->head_size += line.size;
    if (reader->head_size > HTTP_HEAD_LIMIT)
        return malformed(reader, "the response has more than 300 KiB of headers");
    if (!newline || reader->line_size > 0) {
        int error = hold(reader, line);
        if (error || !newline)
            return error;
        line = (struct span){reader->line, reader->line_size};
        reader->line_size = 0;
    }
    if (reader->state == HTTP_CHUNK_SIZE || reader->state == HTTP_CHUNK_END)
        reader->head_size -= line.size; /* a body may have any number of chunks */

    line.size -= line.size > 1 && line.data[line.size - 2] == '\r' ? 2 : 1;
    return read_line(reader, line);
}

static int take_body(struct http_reader *reader, struct span *input) {
    struct span piece = *input;
    if (reader->state != HTTP_BODY_UNTIL_CLOSE) {
        if (piece.size > reader->remaining)
            piece.size = reader->remaining;
        reader->remaining -= piece.size;
        if (reader->remaining == 0 && reader->state == HTTP_CHUNK)
            reader->state = HTTP_CHUNK_END;
        else if (reader->remaining == 0)
            complete(reader);
    }
    *input = after(*input, piece.size);
    return reader->on_body(reader->arg, piece.data, piece.size);
}

static int take_end(struct http_reader *reader) {
    if (!reader->answered)
        return malformed(reader, "the server closed the connection without a response");
    if (reader->state != HTTP_BODY_UNTIL_CLOSE && reader->state != HTTP_COMPLETE)
        return malformed(reader, "the response was cut short");
    reader->closing = true;
    complete(reader);
    return 0;
}

int http_reader_feed(struct http_reader *reader, const char *data, size_t size) {
    if (size > 0)
        reader->answered = true;
    else if (!reader->error)
        reader->error = take_end(reader);

    struct span input = {data, size};
    while (input.size > 0 && !reader->error) {
        switch (reader->state) {
        case HTTP_COMPLETE: /* bytes that nobody asked for would pass for the next response */
            reader->keep_alive = false;
            return 0;
        case HTTP_SIZED_BODY:
        case HTTP_BODY_UNTIL_CLOSE:
        case HTTP_CHUNK:
            reader->error = take_body(reader, &input);
            break;
        default:
            reader->error = take_line(reader, &input);
        }
    }
    return reader->error;
}

void http_reader_init(struct http_reader *reader, http_body_fn *on_body, void *arg) {
    *reader = (struct http_reader){.on_body = on_body, .arg = arg};
}

void http_reader_free(struct http_reader *reader) {
    free(reader->line);
    free(reader->location);
}

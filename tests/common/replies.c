#include "replies.h"

#include <criterion/criterion.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define PICK(rng, ...) pick(rng, ARGS(__VA_ARGS__))

static const char *pick(struct rng *rng, const char *const *choices) {
    size_t count = 0;
    while (choices[count])
        count++;
    return choices[rng_below(rng, count)];
}

int bytes_append(void *bytes, const char *data, size_t size) {
    struct bytes *to = bytes;
    if (size > sizeof to->data - to->size)
        cr_assert_fail("more bytes than any test sends");
    memcpy(to->data + to->size, data, size);
    to->size += size;
    return 0;
}

bool bytes_equal(const struct bytes *first, const struct bytes *second) {
    return first->size == second->size && memcmp(first->data, second->data, first->size) == 0;
}

__attribute__((format(printf, 2, 3))) static void put(struct reply *reply, const char *format,
                                                      ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    bytes_append(&reply->wire, text, (size_t)size);
}

static void put_header(struct reply *reply, struct rng *rng, const char *name, const char *value) {
    for (; *name; name++)
        put(reply, "%c", *name != '-' && rng_below(rng, 4) == 0 ? *name ^ ' ' : *name);
    put(reply, ":%s", PICK(rng, " ", "", " \t "));
    put(reply, "%s%s", value, PICK(rng, "\r\n", "\r\n", " \r\n", "\n"));
}

static void put_chunks(struct reply *reply, struct rng *rng) {
    for (size_t at = 0, size; at < reply->body.size; at += size) {
        size = 8 + rng_below(rng, 200);
        size = MIN(size, reply->body.size - at);
        put(reply, rng_below(rng, 2) ? "%zx" : "%04zX", size);
        put(reply, "%s\r\n", PICK(rng, "", "", ";name=value"));
        bytes_append(&reply->wire, reply->body.data + at, size);
        put(reply, "\r\n");
    }
    put(reply, "0\r\n%s\r\n", PICK(rng, "", "Checksum: 1\r\n", "A: b\r\nC: d\r\n"));
}

void reply_generate(struct reply *reply, struct rng *rng) {
    static const int statuses[] = {200, 200, 200, 201, 204, 304, 404, 503};
    *reply = (struct reply){.status = statuses[rng_below(rng, 8)]};
    enum { NONE, SIZED, CHUNKED, UNTIL_CLOSE } framing = NONE;
    if (reply->status != 204 && reply->status != 304) {
        framing = 1 + rng_below(rng, 3);
        reply->body.size = rng_below(rng, 5) ? rng_below(rng, 1000) : 0;
        rng_fill(rng, reply->body.data, reply->body.size);
    }
    bool old = framing != CHUNKED && rng_below(rng, 4) == 0;
    const char *connection = PICK(rng, "", "close", "keep-alive");
    reply->until_close = framing == UNTIL_CLOSE;
    reply->keep_alive = !reply->until_close && (*connection ? *connection == 'k' : !old);

    while (!old && rng_below(rng, 4) == 0)
        put(reply, "HTTP/1.1 %s\r\n\r\n", PICK(rng, "100 Continue", "103 Hints\r\nLink: </a>"));
    put(reply, "HTTP/1.%d %d%s\r\n", !old, reply->status, PICK(rng, " OK", " ", " Two words"));
    while (rng_below(rng, 2))
        put_header(reply, rng, PICK(rng, "Server", "X-Content-Length", "Content-Lengths"), "7");
    if (*connection)
        put_header(reply, rng, "Connection", connection);
    if (framing == SIZED)
        put_header(reply, rng, "Content-Length", textf("%zu", reply->body.size));
    if (framing == CHUNKED)
        put_header(reply, rng, "Transfer-Encoding", PICK(rng, "chunked", "Chunked"));
    put(reply, "\r\n");
    reply->head_size = reply->wire.size;

    if (framing == CHUNKED)
        put_chunks(reply, rng);
    else
        bytes_append(&reply->wire, reply->body.data, reply->body.size);
}

struct reading read_reply(const char *data, size_t size, struct rng *rng) {
    struct reading reading = {0};
    struct http_reader reader;
    http_reader_init(&reader, bytes_append, &reading.body);
    for (size_t at = 0, piece; at < size; at += piece) {
        size_t most = rng && rng_below(rng, 2) ? 3 : 300;
        piece = rng ? 1 + rng_below(rng, MIN(size - at, most)) : size;
        http_reader_feed(&reader, data + at, piece);
    }
    reading.keep_alive = reader.keep_alive;
    reading.error = http_reader_feed(&reader, NULL, 0);
    reading.status = reader.status;
    reading.problem = reader.problem;
    http_reader_free(&reader);
    return reading;
}

/* Any bytes as a reply: the reader must come to the same result however they are split. */
#include <assert.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "fuzz.h"
#include "http_reader.h"

static int on_body(void *hash, const char *data, size_t size) {
    digest(hash, data, size);
    return 0;
}

static uint64_t read_in_pieces(const char *data, size_t size, size_t piece) {
    uint64_t hash = 0;
    struct http_reader reader;
    http_reader_init(&reader, on_body, &hash);
    for (size_t at = 0; at < size; at += piece)
        http_reader_feed(&reader, data + at, MIN(piece, size - at));
    bool keep_alive = reader.keep_alive;
    int error = http_reader_feed(&reader, NULL, 0);
    assert(error ? error == -EPROTO && reader.problem && !keep_alive
                 : reader.state == HTTP_COMPLETE && reader.status >= 200 && reader.status <= 999);

    hash ^= (uint64_t)reader.status << 2 | (error ? 2U : 0U) | keep_alive;
    if (reader.location)
        digest(&hash, reader.location, strlen(reader.location));
    http_reader_free(&reader);
    return hash;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint64_t whole = read_in_pieces((const char *)data, size, size);
    assert(read_in_pieces((const char *)data, size, 1) == whole);
    assert(read_in_pieces((const char *)data, size, 2 + size % 13) == whole);
    return 0;
}

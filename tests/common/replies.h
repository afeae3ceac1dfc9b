/* Random replies whose meaning is known, and the HTTP reader run over a whole reply. */
#ifndef REPLIES_H
#define REPLIES_H

#include "http_reader.h"
#include "support.h"

enum { REPLY_CAPACITY = 4096 };

struct bytes {
    char data[REPLY_CAPACITY];
    size_t size;
};

struct reply {
    struct bytes wire, body;
    size_t head_size;
    int status;
    bool until_close, keep_alive;
};

void reply_generate(struct reply *reply, struct rng *rng);

/* An http_body_fn that appends to a struct bytes. */
int bytes_append(void *bytes, const char *data, size_t size);
bool bytes_equal(const struct bytes *first, const struct bytes *second);

struct reading {
    int error, status;
    bool keep_alive; /* before the close */
    const char *problem;
    struct bytes body;
};

/* Feeds a reply and then a close: in random pieces, or whole if `rng` is NULL. */
struct reading read_reply(const char *data, size_t size, struct rng *rng);

#endif

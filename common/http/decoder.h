/* Decompression, a bounded step at a time. libcurl can decode, but it takes a gzip stream that is
 * cut short for a whole one, refuses one of two members, and cannot be interrupted while a few
 * kilobytes turn into gigabytes. */
#ifndef DECODER_H
#define DECODER_H

#include <stdbool.h>

#include "buffer.h"

enum coding {
    CODING_IDENTITY,
    CODING_GZIP,
    CODING_DEFLATE,
    CODING_BROTLI,
    CODING_ZSTD,
    CODING_GZIP_FILE /* meant to stay a gzip file: decoded only if it is packed twice */
};

struct decoder;

/* Puts a decoder for `coding` in front of the chain at *decoder, which may be NULL. Returns 0 or
 * -ENOMEM. The caller destroys the chain. */
int decoder_push(struct decoder **decoder, enum coding coding);
void decoder_destroy(struct decoder *decoder);

/* Where the caller adds the bytes to decode. */
struct buffer *decoder_input(struct decoder *decoder);

/* Returns 1 after a step, which need not give any bytes; 0 if it needs more input; or -EBADMSG or
 * -ENOMEM. `ended` says that no more input will come. */
int decoder_step(struct decoder *decoder, bool ended, void *buffer, size_t capacity, size_t *size);

/* After the last step: whether the input ended where a stream does. */
bool decoder_is_whole(const struct decoder *decoder);

#endif

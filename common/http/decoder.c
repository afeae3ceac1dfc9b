#include "decoder.h"

#include <brotli/decode.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>
#include <zstd.h>

enum {
    STEP_SIZE = 65536,
    SNIFF_SIZE = 1024,   /* enough gzip to decode its first two bytes */
    ZSTD_WINDOW_LOG = 23 /* 8 MB, the limit for HTTP (RFC 9659) */
};

struct decoder {
    struct decoder *next; /* takes this one's output */
    enum coding coding;
    struct buffer input;
    enum { BETWEEN_STREAMS, IN_STREAM, IN_TRAILER } state;
    bool inflating; /* zlib holds memory */
    z_stream zlib;
    BrotliDecoderState *brotli;
    ZSTD_DStream *zstd;
};

/* The bytes that one step may read and write. It moves each past those that it has used. */
struct window {
    const unsigned char *in;
    size_t in_size;
    unsigned char *out;
    size_t out_size;
};

int decoder_push(struct decoder **decoder, enum coding coding) {
    struct decoder *made = calloc(1, sizeof *made);
    if (!made)
        return -ENOMEM;
    made->coding = coding;
    made->next = *decoder;
    *decoder = made;
    return 0;
}

void decoder_destroy(struct decoder *decoder) {
    for (struct decoder *next; decoder; decoder = next) {
        next = decoder->next;
        if (decoder->inflating)
            inflateEnd(&decoder->zlib);
        BrotliDecoderDestroyInstance(decoder->brotli);
        ZSTD_freeDStream(decoder->zstd);
        free(decoder->input.data);
        free(decoder);
    }
}

struct buffer *decoder_input(struct decoder *decoder) {
    return &decoder->input;
}

static void advance(struct window *bytes, size_t read, size_t written) {
    *bytes = (struct window){bytes->in + read, bytes->in_size - read, bytes->out + written,
                             bytes->out_size - written};
}

static int run_zlib(z_stream *zlib, struct window *bytes) {
    zlib->next_in = (unsigned char *)bytes->in;
    zlib->avail_in = (unsigned)bytes->in_size;
    zlib->next_out = bytes->out;
    zlib->avail_out = (unsigned)bytes->out_size;
    int state = inflate(zlib, Z_NO_FLUSH);
    advance(bytes, bytes->in_size - zlib->avail_in, bytes->out_size - zlib->avail_out);
    return state;
}

static bool starts_gzip(const unsigned char *bytes, size_t size) {
    return size > 0 && bytes[0] == 0x1f && (size == 1 || bytes[1] == 0x8b);
}

/* After a stream may come another gzip member. Anything else is ignored, as gzip(1) does. */
static int start_zlib(struct decoder *decoder, const struct window *bytes) {
    const unsigned char *in = bytes->in;
    bool gzip = starts_gzip(in, bytes->in_size);
    if (decoder->inflating && !gzip) {
        decoder->state = IN_TRAILER;
        return 0;
    }
    if (bytes->in_size < 2)
        return 0;
    decoder->state = IN_STREAM;
    if (decoder->inflating)
        return inflateReset2(&decoder->zlib, MAX_WBITS + 16) == Z_OK ? 0 : -EBADMSG;
    /* "deflate" should have zlib's header (RFC 1950), and many servers leave it out. Negative
     * window bits ask for no header, and 32 more for either kind. */
    bool header = gzip || ((in[0] & 15) == Z_DEFLATED && (in[0] << 8 | in[1]) % 31 == 0);
    int bits = decoder->coding == CODING_DEFLATE && !header ? -MAX_WBITS : MAX_WBITS + 32;
    decoder->inflating = inflateInit2(&decoder->zlib, bits) == Z_OK;
    return decoder->inflating ? 0 : -ENOMEM;
}

static int decode_zlib(struct decoder *decoder, struct window *bytes) {
    int error = decoder->state == BETWEEN_STREAMS ? start_zlib(decoder, bytes) : 0;
    if (decoder->state == IN_TRAILER)
        advance(bytes, bytes->in_size, 0);
    if (error || decoder->state != IN_STREAM)
        return error;
    int state = run_zlib(&decoder->zlib, bytes);
    if (state == Z_STREAM_END)
        decoder->state = BETWEEN_STREAMS;
    else if (state != Z_OK && state != Z_BUF_ERROR)
        return state == Z_MEM_ERROR ? -ENOMEM : -EBADMSG;
    return 0;
}

static int decode_brotli(struct decoder *decoder, struct window *bytes) {
    if (!decoder->brotli && !(decoder->brotli = BrotliDecoderCreateInstance(NULL, NULL, NULL)))
        return -ENOMEM;
    BrotliDecoderResult result = BrotliDecoderDecompressStream(
        decoder->brotli, &bytes->in_size, &bytes->in, &bytes->out_size, &bytes->out, NULL);
    decoder->state = result == BROTLI_DECODER_RESULT_SUCCESS ? IN_TRAILER : IN_STREAM;
    return result == BROTLI_DECODER_RESULT_ERROR ? -EBADMSG : 0;
}

static int decode_zstd(struct decoder *decoder, struct window *bytes) {
    if (!decoder->zstd) {
        if (!(decoder->zstd = ZSTD_createDStream()))
            return -ENOMEM;
        ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_LOG);
    }
    ZSTD_inBuffer in = {bytes->in, bytes->in_size, 0};
    ZSTD_outBuffer out = {bytes->out, bytes->out_size, 0};
    size_t result = ZSTD_decompressStream(decoder->zstd, &out, &in);
    advance(bytes, in.pos, out.pos);
    decoder->state = result == 0 ? BETWEEN_STREAMS : IN_STREAM;
    return ZSTD_isError(result) ? -EBADMSG : 0;
}

static int sniff_gzip_file(struct decoder *decoder, struct window bytes) {
    unsigned char first[2];
    z_stream zlib = {0};
    if (inflateInit2(&zlib, MAX_WBITS + 16) != Z_OK)
        return -ENOMEM;
    bytes.out = first;
    bytes.out_size = sizeof first;
    run_zlib(&zlib, &bytes);
    inflateEnd(&zlib);
    decoder->coding = bytes.out_size == 0 && starts_gzip(first, 2) ? CODING_GZIP : CODING_IDENTITY;
    return 0;
}

static int decode(struct decoder *decoder, bool ended, struct window *bytes) {
    if (decoder->coding == CODING_GZIP_FILE && (ended || bytes->in_size >= SNIFF_SIZE) &&
        sniff_gzip_file(decoder, *bytes))
        return -ENOMEM;
    if (decoder->state == IN_TRAILER) {
        advance(bytes, bytes->in_size, 0);
        return 0;
    }
    size_t size = MIN(bytes->in_size, bytes->out_size);
    switch (decoder->coding) {
    case CODING_IDENTITY:
        memcpy(bytes->out, bytes->in, size);
        advance(bytes, size, size);
        return 0;
    case CODING_GZIP:
    case CODING_DEFLATE:
        return decode_zlib(decoder, bytes);
    case CODING_BROTLI:
        return decode_brotli(decoder, bytes);
    case CODING_ZSTD:
        return decode_zstd(decoder, bytes);
    default:
        return 0;
    }
}

static int step_one(struct decoder *decoder, bool ended, void *buffer, size_t capacity,
                    size_t *size) {
    struct buffer *input = &decoder->input;
    size_t in_size = MIN(input->end - input->start, STEP_SIZE);
    size_t out_size = MIN(capacity, STEP_SIZE);
    if (in_size == 0 && decoder->state != IN_STREAM)
        return 0;
    struct window bytes = {(unsigned char *)input->data + input->start, in_size, buffer, out_size};
    int error = decode(decoder, ended, &bytes);
    input->start += in_size - bytes.in_size;
    *size += out_size - bytes.out_size;
    return error ? error : bytes.in_size < in_size || bytes.out_size < out_size;
}

/* The last decoder that can move goes first, so that little waits between two of them. */
// NOLINTNEXTLINE(misc-no-recursion): a chain is a few decoders long.
int decoder_step(struct decoder *decoder, bool ended, void *buffer, size_t capacity, size_t *size) {
    *size = 0;
    if (!decoder->next)
        return step_one(decoder, ended, buffer, capacity, size);
    int result = decoder_step(decoder->next, false, buffer, capacity, size);
    struct buffer *output = &decoder->next->input;
    if (result || (result = buffer_reserve(output, STEP_SIZE)))
        return result;
    return step_one(decoder, ended, output->data + output->end, STEP_SIZE, &output->end);
}

bool decoder_is_whole(const struct decoder *decoder) {
    for (; decoder; decoder = decoder->next)
        if (decoder->state == IN_STREAM || decoder->input.start < decoder->input.end)
            return false;
    return true;
}

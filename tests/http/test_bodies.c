/* Bodies: their encodings, their size, and those that nobody wants. */
#include <brotli/encode.h>
#include <math.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "mock.h"
#include "support.h"

typedef struct {
    char *data;
    size_t size;
} bytes;

enum { GZIP = MAX_WBITS + 16, ZLIB = MAX_WBITS, RAW = -MAX_WBITS, BROTLI = 100, ZSTD };

static bytes pack(int format, bytes plain) {
    size_t capacity = plain.size + plain.size / 8 + 1000;
    bytes packed = {test_alloc(capacity), capacity};
    if (format == ZSTD) {
        packed.size = ZSTD_compress(packed.data, capacity, plain.data, plain.size, 1);
    } else if (format == BROTLI) {
        cr_assert(BrotliEncoderCompress(2, 22, BROTLI_MODE_GENERIC, plain.size,
                                        (uint8_t *)plain.data, &packed.size,
                                        (uint8_t *)packed.data));
    } else {
        z_stream zlib = {.next_in = (Bytef *)plain.data,
                         .avail_in = plain.size,
                         .next_out = (Bytef *)packed.data,
                         .avail_out = capacity};
        deflateInit2(&zlib, 1, Z_DEFLATED, format, 8, Z_DEFAULT_STRATEGY);
        cr_assert_eq(deflate(&zlib, Z_FINISH), Z_STREAM_END);
        deflateEnd(&zlib);
        packed.size = zlib.total_out;
    }
    return packed;
}

static bytes text(const char *words) {
    return (bytes){(char *)words, strlen(words)};
}

static bytes join(bytes first, bytes second) {
    bytes both = {test_alloc(first.size + second.size + 1), first.size + second.size};
    memcpy(mempcpy(both.data, first.data, first.size), second.data, second.size);
    return both;
}

static bytes zeros(size_t size) {
    return (bytes){test_alloc(size + 1), size};
}

static bytes noise(struct rng *rng, size_t size, size_t alphabet) {
    bytes made = zeros(size);
    for (size_t i = 0; i < size; i++)
        made.data[i] = (char)rng_below(rng, alphabet);
    return made;
}

static step reply_of(int status, const char *headers, bytes body) {
    bytes whole = join(text(textf("HTTP/1.1 %d x\r\n%s\r\nContent-Length: %zu\r\n\r\n", status,
                                  headers, body.size)),
                       body);
    return (step){.data = whole.data, .size = whole.size};
}

static int get_encoded(mock *server, const char *encoding, bytes body) {
    server->steps[0] = reply_of(200, textf("Content-Encoding: %s", encoding), body);
    return get(server->url);
}

static bool got(bytes expected) {
    return response.size == expected.size &&
           memcmp(response.body, expected.data, expected.size) == 0;
}

static const struct {
    const char *label;
    int format;
} codings[] = {{"gzip", GZIP},   {"X-GZIP", GZIP}, {"deflate", ZLIB},
               {"deflate", RAW}, {"br", BROTLI},   {"zstd", ZSTD}};
enum { CODINGS = sizeof codings / sizeof *codings };

HTTP_TEST(encodings, random_bodies_decode_to_themselves) {
    mock *server = SERVE({.data = ""});
    struct rng rng = {7};
    for (size_t round = 0; round < 36; round++) {
        size_t size = round < 18 ? round / CODINGS * 65536 : rng_below(&rng, 700000);
        bytes plain = noise(&rng, size, 1 + round * 7);
        int format = codings[round % CODINGS].format;
        size_t split = format == GZIP || format == ZSTD ? rng_below(&rng, size + 1) : size;
        bytes packed = pack(format, (bytes){plain.data, split});
        if (split < size) /* a second member, or frame */
            packed = join(packed, pack(format, (bytes){plain.data + split, size - split}));
        expect_error(get_encoded(server, codings[round % CODINGS].label, packed), 0);
        cr_assert(got(plain), "round %zu", round);
    }
    cr_assert(strstr(server->requests[0], "Accept-Encoding: gzip\r\n"));
}

HTTP_TEST(encodings, a_stream_that_is_cut_or_corrupt_inside_intact_framing_is_a_failure) {
    mock *server = SERVE({.data = ""});
    for (size_t i = 0; i < CODINGS; i++) {
        bytes packed = pack(codings[i].format, zeros(1000));
        for (size_t cut = 1; cut < packed.size; cut++)
            expect_error(get_encoded(server, codings[i].label, (bytes){packed.data, cut}),
                         -EBADMSG);
    }
    bytes packed = pack(GZIP, zeros(1000));
    expect_error(get_encoded(server, "compress", packed), -EBADMSG);
    packed.data[packed.size - 5] ^= 1; /* in the checksum */
    expect_error(get_encoded(server, "gzip", packed), -EBADMSG);
}

HTTP_TEST(encodings, odd_labels_lists_and_trailing_bytes_give_the_right_body) {
    mock *server = SERVE({.data = ""});
    bytes plain = text("hello");
    const struct {
        const char *label;
        bytes body;
    } cases[] = {{"UTF-8", plain},
                 {"identity, gzip", pack(GZIP, plain)},
                 {"gzip, br", pack(BROTLI, pack(GZIP, plain))},
                 {"zstd\r\nContent-Encoding: gzip", pack(GZIP, pack(ZSTD, plain))},
                 {"gzip", join(pack(GZIP, plain), text("<!-- cached -->"))},
                 {"gzip", join(pack(GZIP, plain), text("\n"))}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        expect_error(get_encoded(server, cases[i].label, cases[i].body), 0);
        cr_assert(got(plain), "case %zu", i);
    }
}

HTTP_TEST(encodings, a_gzip_file_keeps_its_published_bytes) {
    mock *server = SERVE({.data = ""});
    struct rng rng = {1};
    for (size_t size = 10; size < 2000000; size *= 300) {
        bytes plain = noise(&rng, size, 256), file = pack(GZIP, plain);
        const struct {
            const char *path, *type;
            bytes sent, expected;
        } cases[] = {
            {"f", "application/x-gzip", file, file},
            {"f.tar.gz?v=1", "application/x-tar", file, file},
            {"f", "text/plain\r\nContent-Disposition: attachment; filename=\"f.tgz\"", file, file},
            {"f.tar.gz", "application/gzip", pack(GZIP, file), file},
            {"f.tar.gz", "text/html", file, plain}};
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
            server->steps[0] =
                reply_of(200, textf("Content-Encoding: gzip\r\nContent-Type: %s", cases[i].type),
                         cases[i].sent);
            expect_error(get(textf("%s%s", server->url, cases[i].path)), 0);
            cr_assert(got(cases[i].expected), "case %zu of %zu bytes", i, size);
        }
    }
    const char *headers[] = {"Accept-Encoding: gzip", NULL};
    server->steps[0] = reply_of(200, "Content-Encoding: gzip", pack(GZIP, text("hello")));
    expect_error(
        send_request((aw_request){.url = textf("%sf.gz", server->url), .headers = headers}), 0);
    cr_assert(got(text("hello")));
}

HTTP_TEST(encodings, a_body_that_nobody_wants_cannot_change_the_status) {
    mock *server = SERVE(reply_of(302, "Content-Encoding: gzip\r\nLocation: /b", text("plain")),
                         {.data = "HTTP/1.1 302 x\r\nLocation: /c\r\n\r\nthis body never ends"},
                         reply_of(503, "Content-Encoding: gzip", text("plain")),
                         reply_of(404, "Content-Encoding: gzip", pack(GZIP, zeros(5000000))),
                         reply_of(404, "Content-Encoding: gzip", pack(GZIP, text("gone"))));
    expect_error(get(server->url), -EREMOTEIO);
    cr_assert(response.status == 503 && response.redirects == 2);
    expect_error(get(server->url), -EREMOTEIO);
    cr_assert(response.status == 404 && response.size <= 1000000);
    expect_error(get(server->url), -EREMOTEIO);
    cr_assert_str_eq(response.body, "gone");
}

static size_t since_a_turn, most_in_a_turn;

static int count_bytes(void *arg, const void *data, size_t size) {
    (void)arg, (void)data;
    since_a_turn += size;
    most_in_a_turn = since_a_turn > most_in_a_turn ? since_a_turn : most_in_a_turn;
    return 0;
}

static int count_turns(void *unused) {
    (void)unused;
    while (aw_sleep(1e-9) == 0)
        since_a_turn = 0;
    return 0;
}

HTTP_TEST(encodings, a_small_response_that_decodes_to_a_huge_one_does_not_hold_the_loop) {
    mock *server = SERVE(reply_of(200, "Content-Encoding: zstd", pack(ZSTD, zeros(30000000))));
    aw_group group;
    aw_group_open(&group);
    aw_spawn(&group, count_turns, NULL);
    expect_error(send_request((aw_request){.url = server->url, .sink = count_bytes}), 0);
    cr_assert(response.size == 30000000 && most_in_a_turn < 1000000, "%zu", most_in_a_turn);
    aw_group_cancel(&group);
    aw_group_close(&group);
}

HTTP_TEST(sizes, the_cap_counts_decoded_bytes_declared_or_not) {
    reopen((aw_http_options){.max_size = 100000});
    mock *server = SERVE({.data = ""});
    expect_error(get_encoded(server, "gzip", pack(GZIP, zeros(100000))), 0);
    expect_error(get_encoded(server, "gzip", pack(GZIP, zeros(100001))), -EFBIG);
    cr_assert_leq(response.size, 100000);
    expect_error(get_encoded(server, "gzip", join(pack(GZIP, zeros(1)), zeros(300000))), -EFBIG);

    reopen((aw_http_options){.max_size = 3});
    expect_error(get(SERVE({.data = "HTTP/1.1 200 OK\r\n\r\nfour"})->url), -EFBIG);
    mock *large = SERVE({.data = "HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n"});
    expect_error(get(large->url), -EFBIG); /* with no byte of the body sent */
    cr_assert_str_eq(response.cause, "the body is larger than 3 bytes");
    expect_error(send_request((aw_request){.url = large->url, .method = "HEAD"}), 0);
    const char *url = SERVE({.data = OK_REPLY})->url;
    expect_error(send_request((aw_request){.url = url, .max_size = 1}), -EFBIG);
}

HTTP_TEST(sizes, by_default_a_sink_takes_more_than_memory_does) {
    const char *url = textf("%s/bytes/101000000", practice_start(NULL).url);
    expect_error(get(url), -EFBIG);
    expect_error(send_request((aw_request){.url = url, .sink = count_bytes}), 0);
    cr_assert_eq(response.size, 101000000);
}

static int skip_body(void *arg, aw_response *head) {
    (void)arg;
    cr_assert(aw_response_header(head, "Content-Length"));
    return AW_SKIP_BODY;
}

HTTP_TEST(sizes, a_skipped_body_is_a_success_and_a_small_one_keeps_its_connection) {
    struct test_server server = practice_start(NULL);
    aw_request request = {.max_size = 10, .hooks = &(aw_hooks){.on_headers = skip_body}};
    for (size_t i = 0; i < 3; i++) {
        request.url = textf("%s/bytes/%s", server.url, i < 2 ? "5000" : "900000000000");
        expect_error(send_request(request), 0);
        cr_assert(response.status == 200 && response.size == 0);
    }
    cr_assert_eq(practice_stats(server).connections, 1);
}

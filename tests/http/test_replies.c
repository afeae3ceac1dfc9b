/* What comes back: statuses, broken replies, gzip, size caps and sinks. */
#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <zlib.h>

#include "mock.h"

HTTP_TEST(replies, a_bad_status_is_an_error_that_keeps_its_body) {
    expect_error(get(SERVE({.data = "HTTP/1.1 404 No\r\nContent-Length: 4\r\n\r\ngone"})->url),
                 -EREMOTEIO);
    cr_assert(response.status == 404 && strstr(response.cause, "404"));
    cr_assert_str_eq(response.body, "gone");
    aw_response_free(&response); /* and once more when the test ends */
}

HTTP_TEST(replies, one_that_is_cut_at_any_byte_is_a_failure) {
    const char *wholes[] = {OK_REPLY, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
                                      "2\r\nok\r\n0\r\n\r\n"};
    mock *server = SERVE({.data = "", .close = true});
    expect_error(get(server->url), -ECONNRESET);
    for (size_t i = 0; i < 2; i++) {
        for (size_t size = 1; size <= strlen(wholes[i]); size++) {
            server->steps[0] = (step){wholes[i], size, true};
            if (i == 1 && size == strlen(wholes[i]) - 1)
                continue; /* the last chunk has ended, and some libcurls forgive the lost LF */
            int expected = size < strlen(wholes[i]) ? -ECONNRESET : 0;
            cr_expect_eq(get(server->url), expected, "reply %zu cut at %zu: %s", i, size,
                         response.cause);
        }
    }
}

HTTP_TEST(replies, another_protocol_is_a_failure) {
    expect_error(get(SERVE({.data = "220 mail ready\r\n", .close = true})->url), -EPROTO);
}

static double retry_after(mock *server, const char *value) {
    char reply[256];
    snprintf(reply, sizeof reply, EMPTY_REPLY(429, "Retry-After: %s\r\n"), value);
    server->steps[0].data = reply;
    expect_error(get(server->url), -EREMOTEIO);
    server->steps[0].data = OK_REPLY;
    return response.retry_after;
}

HTTP_TEST(replies, retry_after_may_be_seconds_a_date_junk_or_huge) {
    mock *server = SERVE({.data = OK_REPLY});
    cr_assert_eq(retry_after(server, "120"), 120);
    cr_assert_eq(retry_after(server, "0"), 0);
    cr_assert_eq(retry_after(server, "9999999999"), 9999999999);
    cr_assert_gt(retry_after(server, "99999999999999999999999999999999"), 1e30);
    cr_assert_eq(retry_after(server, "Sun, 06 Nov 1994 08:49:37 GMT"), 0);
    char date[64];
    time_t later = time(NULL) + 1000;
    strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S GMT", gmtime(&later));
    cr_assert_float_eq(retry_after(server, date), 970, 30);
    const char *junk[] = {"soon", "", "-5", "nan", "5 5"};
    for (size_t i = 0; i < 5; i++)
        cr_assert_eq(retry_after(server, junk[i]), -1, "%s", junk[i]);
}

static unsigned char plain[200000];
static unsigned char packed[300000];

/* Appends a gzip member to `packed`, and returns the new size. */
static size_t pack(size_t used, const unsigned char *data, size_t size) {
    z_stream zlib = {.next_in = (unsigned char *)data,
                     .avail_in = size,
                     .next_out = packed + used,
                     .avail_out = sizeof packed - used};
    deflateInit2(&zlib, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
    cr_assert_eq(deflate(&zlib, Z_FINISH), Z_STREAM_END);
    deflateEnd(&zlib);
    return used + zlib.total_out;
}

static int get_packed(mock *server, const char *encoding, size_t size) {
    static char reply[sizeof packed + 128];
    int head = snprintf(reply, 128,
                        "HTTP/1.1 200 OK\r\nContent-Encoding: %s\r\nContent-Length: %zu\r\n\r\n",
                        encoding, size);
    memcpy(reply + head, packed, size);
    server->steps[0] = (step){.data = reply, .size = head + size};
    return get(server->url);
}

HTTP_TEST(gzip, random_bodies_in_random_members_decode_to_themselves) {
    mock *server = SERVE({.data = ""});
    unsigned seed = 7;
    for (unsigned round = 0; round < 30; round++) {
        size_t size = round < 4 ? round * 16384 : rand_r(&seed) % sizeof plain;
        for (size_t i = 0; i < size; i++)
            plain[i] = rand_r(&seed) % (1 + round * 8);
        size_t split = round % 2 ? rand_r(&seed) % (size + 1) : size;
        size_t used = pack(0, plain, split);
        used = split < size ? pack(used, plain + split, size - split) : used;
        expect_error(get_packed(server, "gzip", used), 0);
        cr_assert(response.size == size && memcmp(response.body, plain, size) == 0, "%u", round);
    }
    cr_assert(strstr(server->requests[0], "Accept-Encoding: gzip\r\n"));
}

HTTP_TEST(gzip, a_stream_that_is_cut_or_corrupt_inside_intact_framing_is_a_failure) {
    mock *server = SERVE({.data = ""});
    size_t size = pack(0, plain, 1000);
    for (size_t cut = 1; cut < size; cut++)
        expect_error(get_packed(server, "gzip", cut), -EBADMSG);
    expect_error(get_packed(server, "br", size), -EBADMSG);
    expect_error(get_packed(server, "X-GZIP", size), 0);
    packed[size - 5] ^= 1; /* in the checksum */
    expect_error(get_packed(server, "gzip", size), -EBADMSG);
}

HTTP_TEST(sizes, the_cap_counts_decoded_bytes_declared_or_not) {
    reopen((aw_http_options){.max_size = 100000});
    mock *server = SERVE({.data = ""});
    expect_error(get_packed(server, "gzip", pack(0, plain, 100000)), 0);
    expect_error(get_packed(server, "gzip", pack(0, plain, 100001)), -EFBIG);
    cr_assert_leq(response.size, 100000);

    reopen((aw_http_options){.max_size = 3});
    expect_error(get(SERVE({.data = "HTTP/1.1 200 OK\r\n\r\nfour"})->url), -EFBIG);
    expect_error(get(SERVE({.data = "HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nf"})->url),
                 -EFBIG);
    mock *large = SERVE({.data = "HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n"});
    expect_error(send_request((aw_request){.url = large->url, .method = "HEAD"}), 0);
}

static int collect(void *text, const void *data, size_t size) {
    cr_assert_eq(response.status, 200);
    strncat(text, data, size);
    return strlen(text) > 2 ? -ENOSPC : 0;
}

HTTP_TEST(sinks, one_gets_only_a_good_reply_and_can_end_it) {
    mock *server =
        SERVE({.data = "HTTP/1.1 500 x\r\nContent-Length: 3\r\n\r\nbad"},
              {.data = "HTTP/1.1 302 x\r\nLocation: /\r\nContent-Length: 5\r\n\r\nmoved"},
              {.data = OK_REPLY});
    char text[32] = "";
    aw_request request = {.url = server->url, .sink = collect, .sink_arg = text};
    expect_error(send_request(request), -EREMOTEIO);
    expect_error(send_request(request), 0);
    cr_assert_str_eq(text, "ok");
    cr_assert(response.size == 2 && response.body[0] == '\0');
    expect_error(send_request(request), -ENOSPC);
}

HTTP_TEST(timeouts, a_reply_that_never_starts_or_never_ends_times_out) {
    mock *server = SERVE({.data = ""}, {.data = "HTTP/1.1 200 OK\r\n\r\nmore to come"});
    reopen((aw_http_options){.timeout = 0.05});
    expect_error(get(server->url), -ETIMEDOUT);
    cr_assert(isnan(response.answered) && response.finished - response.started >= 0.049);
    expect_error(send_request((aw_request){.url = server->url, .timeout = 0.1}), -ETIMEDOUT);
    cr_assert_str_eq(response.cause, "timed out after 0.1 s");
    wait_for_count(&server->open_connections, 0);
}

#include <criterion/criterion.h>
#include <curl/curl.h>
#include <errno.h>
#include <string.h>

#include "replies.h"

TestSuite(http_reader, .timeout = 60);

#define OK "HTTP/1.1 200 OK\r\n"
#define CHUNKED OK "Transfer-Encoding: chunked\r\n\r\n"

static struct reading read_text(const char *text) {
    return read_reply(text, strlen(text), NULL);
}

Test(http_reader, reads_any_reply_however_it_is_split) {
    struct rng rng = {1};
    for (int round = 0; round < 2000; round++) {
        struct reply reply;
        reply_generate(&reply, &rng);
        struct reading got = read_reply(reply.wire.data, reply.wire.size, &rng);
        cr_assert(!got.error && got.status == reply.status && bytes_equal(&got.body, &reply.body) &&
                      got.keep_alive == reply.keep_alive,
                  "round %d: %.*s", round, (int)reply.head_size, reply.wire.data);
    }
}

Test(http_reader, never_takes_part_of_a_reply_for_the_whole) {
    struct rng rng = {2};
    for (int round = 0; round < 100; round++) {
        struct reply reply;
        reply_generate(&reply, &rng);
        size_t needed = reply.until_close ? reply.head_size : reply.wire.size, size = 0;
        while (read_reply(reply.wire.data, size, NULL).error == -EPROTO && size < needed)
            size++;
        cr_assert_eq(size, needed, "round %d", round);
    }
}

Test(http_reader, says_what_is_wrong_with_a_malformed_reply) {
    const char *cases[][2] = {
        {"", "without a response"},
        {"SSH-2.0-OpenSSH\r\n", "not HTTP"},
        {"HTTP/1.1 20 OK\r\n\r\n", "not HTTP"},
        {"HTTP/1.1 2000 OK\r\n\r\n", "not HTTP"},
        {"HTTP/1.1 099 Low\r\n\r\n", "not HTTP"},
        {OK "no colon\r\n\r\n", "colon"},
        {OK "Content-Length: 9\r\n\r\nfour", "cut short"},
        {OK "Content-Length: -1\r\n\r\n", "Content-Length"},
        {OK "Content-Length:\r\n\r\n", "Content-Length"},
        {OK "Content-Length: 1a\r\n\r\n", "Content-Length"},
        {OK "Content-Length: 18446744073709551617\r\n\r\nx", "Content-Length"},
        {OK "Content-Length: 1\r\nContent-Length: 2\r\n\r\nxy", "Content-Length"},
        {"HTTP/1.1 206 Part\r\nContent-Length: 0\r\n\r\n", "206"},
        {OK "Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n", "Transfer-Encoding"},
        {CHUNKED "0x1\r\na\r\n0\r\n\r\n", "chunk size"},
        {CHUNKED "10000000000000001\r\na\r\n0\r\n\r\n", "chunk size"},
        {CHUNKED "1\r\nab\r\n0\r\n\r\n", "longer than its size"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct reading got = read_text(cases[i][0]);
        cr_assert(got.error == -EPROTO && strstr(got.problem, cases[i][1]), "%s", cases[i][0]);
    }
}

Test(http_reader, unfolds_the_headers_that_frame_a_body) {
    const char *cases[] = {
        OK "Content-Length:\r\n 2\r\n\r\nxy",
        OK "Content-Length: 2,\r\n\t2\r\nX: a\r\n 3\r\n\r\nxy",
        OK "Transfer-Encoding:\r\n chunked\r\n\r\n2\r\nxy\r\n0\r\n\r\n",
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct reading got = read_text(cases[i]);
        cr_assert(!got.error && got.body.size == 2 && got.keep_alive, "%s", cases[i]);
    }
    cr_assert_eq(read_text(OK "Content-Length: 1\r\n 2\r\n\r\nxy").error, -EPROTO);
}

Test(http_reader, does_not_trust_a_connection_after_a_doubtful_reply) {
    const char *cases[] = {
        OK "Content-Length: 1\r\n\r\nxHTTP/1.1 200 OK",
        OK "Content-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\n",
        OK "Connection: close, keep-alive\r\nContent-Length: 1\r\n\r\nx",
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct reading got = read_text(cases[i]);
        cr_assert(!got.error && got.body.size == 1 && !got.keep_alive, "%s", cases[i]);
    }
}

static int discard(void *result, const char *data, size_t size) {
    (void)data, (void)size;
    return *(int *)result;
}

/* Returns the first error, or 0 if there is none within twice the limit. */
static int feed_for_ever(const char *start, const char *again, int body_result) {
    struct http_reader reader;
    http_reader_init(&reader, discard, &body_result);
    int error = http_reader_feed(&reader, start, strlen(start));
    for (size_t fed = 0; !error && fed < 2UL * HTTP_HEAD_LIMIT; fed += strlen(again))
        error = http_reader_feed(&reader, again, strlen(again));
    http_reader_free(&reader);
    return error;
}

Test(http_reader, limits_everything_but_the_body) {
    cr_assert_eq(feed_for_ever(OK, "a", 0), -EPROTO);
    cr_assert_eq(feed_for_ever(OK, "A: b\r\n", 0), -EPROTO);
    cr_assert_eq(feed_for_ever("H", "TTP/1.1 100 Continue\r\n\r\nH", 0), -EPROTO);
    cr_assert_eq(feed_for_ever(CHUNKED "1;", "a", 0), -EPROTO);
    cr_assert_eq(feed_for_ever(CHUNKED "0\r\n", "A: b\r\n", 0), -EPROTO);
    cr_assert_eq(feed_for_ever(CHUNKED, "1\r\nx\r\n", 0), 0);
}

Test(http_reader, stops_when_the_body_cannot_be_taken) {
    cr_assert_eq(feed_for_ever(OK "\r\n", "x", -ENOSPC), -ENOSPC);
}

static size_t curl_body(char *data, size_t one, size_t size, void *body) {
    bytes_append(body, data, one * size);
    return size;
}

static struct reading read_with_libcurl(CURL *easy, const char *url) {
    struct reading reading = {0};
    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, curl_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &reading.body);
    reading.error = curl_easy_perform(easy);
    long status = 0;
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    reading.status = (int)status;
    return reading;
}

/* Every third reply is cut, but not among its headers or by one byte, which libcurl can miss. */
Test(http_reader, agrees_with_libcurl_on_generated_replies) {
    enum { COUNT = 300 };
    struct rng rng = {3};
    struct reply *replies = test_alloc(COUNT * sizeof *replies);
    struct script *scripts = test_alloc(COUNT * sizeof *scripts);
    for (int i = 0; i < COUNT; i++) {
        struct reply *reply = &replies[i];
        reply_generate(reply, &rng);
        size_t cut = rng_below(&rng, reply->wire.size - reply->head_size + 1);
        if (i % 3 == 0 && cut > 1)
            reply->wire.size -= cut;
        scripts[i] = (struct script){textf("/%d/", i), reply->wire.data, reply->wire.size, false};
    }
    struct test_server server = script_start(scripts, COUNT);

    CURL *easy = curl_easy_init();
    int failures = 0;
    for (int i = 0; i < COUNT; i++) {
        struct reading theirs = read_with_libcurl(easy, textf("%s/%d/", server.url, i));
        struct reading ours = read_reply(scripts[i].reply, scripts[i].size, &rng);
        cr_assert(!ours.error == !theirs.error && ours.status == theirs.status &&
                      bytes_equal(&ours.body, &theirs.body),
                  "reply %d: we say %d, libcurl %d: %.*s", i, ours.error, theirs.error,
                  (int)replies[i].head_size, scripts[i].reply);
        failures += ours.error != 0;
    }
    curl_easy_cleanup(easy);
    cr_assert(failures > COUNT / 10 && failures <= COUNT / 3, "%d failures", failures);
}

/* Continuing a body that broke off, and never joining parts of two. */
#include "mock.h"
#include "support.h"

#define TAG "ETag: \"v1\"\r\n"
#define MODIFIED "Last-Modified: Mon, 01 Jan 2024 00:00:00 GMT\r\n"
#define SAME_SECOND "Date: Mon, 01 Jan 2024 00:00:00 GMT\r\n"
#define LATER "Date: Tue, 02 Jan 2024 00:00:00 GMT\r\n"

static char text[32];

static int add_text(void *unused, const void *data, size_t size) {
    (void)unused;
    strncat(text, data, size);
    return 0;
}

static int forget_text(void *unused) {
    (void)unused;
    text[0] = '\0';
    return 0;
}

/* Returns the body, whether it was kept or went to a sink. */
static const char *download(const char *url, bool sink) {
    aw_request request = {.url = url, .sink = sink ? add_text : NULL};
    aw_retry policy = {.retries = 3, .rewind = forget_text};
    forget_text(NULL);
    aw_response_free(&response);
    expect_error(aw_http_retry(client, &policy, &request, &response), 0);
    return sink ? text : response.body;
}

static step first_part(const char *headers) {
    return (step){textf("HTTP/1.1 200 OK\r\n%sContent-Length: 9\r\n\r\n123", headers),
                  .close = true};
}

static step part(const char *headers, const char *range, int length, const char *body) {
    return (step){
        textf("HTTP/1.1 206 x\r\n%sContent-Range: bytes %s\r\nContent-Length: %d\r\n\r\n%s",
              headers, range, length, body),
        .close = true};
}

VIRTUAL_TEST(ranges, a_body_that_broke_off_is_continued_for_a_sink_or_in_memory) {
    for (int i = 0; i < 4; i++) {
        const char *validator = i < 2 ? TAG : MODIFIED LATER;
        mock *server = SERVE(first_part(textf("%sContent-Type: text/x\r\n", validator)),
                             part(validator, "3-8/9", 6, "45"), {.data = EMPTY_REPLY(503, "")},
                             part(validator, "5-8/9", 4, "6789"));
        cr_assert_str_eq(download(server->url, i % 2), "123456789");
        cr_assert(response.status == 200 && response.size == 9);
        cr_assert_str_eq(response.content_type, "text/x");
        cr_assert(strstr(server->requests[3], i < 2 ? "Range: bytes=5-\r\nIf-Range: \"v1\"\r\n"
                                                    : "Range: bytes=5-\r\nIf-Range: Mon, 01"));
        expect_error(get(server->url), -EPROTO);
        cr_assert_not(strstr(server->requests[4], "Range"));
    }
}

VIRTUAL_TEST(ranges, anything_but_the_rest_of_the_same_file_starts_the_body_again) {
    const step wrong[] = {{.data = OK_REPLY},
                          {.data = EMPTY_REPLY(400, "")},
                          {.data = EMPTY_REPLY(412, "")},
                          {.data = EMPTY_REPLY(416, "")},
                          {.data = EMPTY_REPLY(501, "")},
                          part(TAG, "2-8/9", 7, "3456789"),
                          part(TAG, "3-4/9", 2, "45"),
                          part(TAG, "3-4/5", 2, "45"),
                          part("", "3-8/9", 6, "456789"),
                          part("ETag: \"v2\"\r\n", "3-8/9", 6, "456789"),
                          part("ETag: W/\"v1\"\r\n", "3-8/9", 6, "456789"),
                          part(TAG "Content-Encoding: gzip\r\n", "3-8/9", 6, "456789")};
    for (size_t i = 0; i < 2 * sizeof wrong / sizeof *wrong; i++) {
        mock *server = SERVE(first_part(TAG), wrong[i / 2], {.data = OK_REPLY});
        cr_assert_str_eq(download(server->url, i % 2), "ok", "case %zu", i);
        cr_assert(strstr(server->requests[1], "Range") && !strstr(server->requests[2], "Range"));
    }
}

VIRTUAL_TEST(ranges, only_a_strong_validator_is_relied_on) {
    const char *weak[] = {"",       "ETag: W/\"v1\"\r\n",   "ETag: W/\"v1\"\r\n" MODIFIED LATER,
                          MODIFIED, (MODIFIED SAME_SECOND), ("Last-Modified: then\r\n" LATER)};
    for (size_t i = 0; i < sizeof weak / sizeof *weak; i++) {
        mock *server = SERVE(first_part(weak[i]), {.data = OK_REPLY});
        cr_assert_str_eq(download(server->url, true), "ok");
        cr_assert_not(strstr(server->requests[1], "Range"), "case %zu", i);
    }
}

VIRTUAL_TEST(ranges, only_the_url_that_sent_the_start_is_asked_for_the_rest) {
    step to_first = {.data = EMPTY_REPLY(302, "Location: /first\r\n")};
    step to_second = {.data = EMPTY_REPLY(302, "Location: /second\r\n")};
    for (int sink = 0; sink < 2; sink++) {
        mock *same = SERVE(to_first, first_part(TAG), to_first, part(TAG, "3-8/9", 6, "456789"));
        cr_assert_str_eq(download(same->url, sink), "123456789");
        cr_assert_not(strstr(same->requests[2], "Range"));

        mock *moved = SERVE(to_first, first_part(TAG), to_second, part(TAG, "3-8/9", 6, "456789"),
                            to_second, {.data = OK_REPLY});
        cr_assert_str_eq(download(moved->url, sink), "ok");
        cr_assert_not(strstr(moved->requests[3], "Range"));
    }
}

HTTP_TEST(ranges, an_attempt_has_advanced_only_if_it_added_to_a_body) {
    mock *server =
        SERVE(first_part(TAG), part(TAG, "3-8/9", 6, ""), part(TAG, "3-8/9", 6, "4"),
              {"HTTP/1.1 200 OK\r\n" TAG "Content-Length: 9\r\n\r\n12345", .close = true});
    aw_response first;
    cr_assert_eq(aw_http_get(client, server->url, &first), -ECONNRESET);
    cr_assert(first.resumable && !first.advanced);
    for (int i = 0; i < 3; i++) {
        expect_error(send_request((aw_request){.url = server->url, .resume = &first}), -ECONNRESET);
        cr_assert(response.resumable && response.advanced == (i == 1), "attempt %d", i);
    }
    aw_response_free(&first);
}

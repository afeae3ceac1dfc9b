/* What comes back: statuses, headers, broken responses, sinks and timeouts. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "mock.h"
#include "support.h"

HTTP_TEST(responses, a_bad_status_is_an_error_that_keeps_its_body) {
    expect_error(get(SERVE({.data = "HTTP/1.1 404 No\r\nContent-Length: 4\r\n\r\ngone"})->url),
                 -EREMOTEIO);
    cr_assert(response.status == 404 && strstr(response.cause, "404"));
    cr_assert_str_eq(response.body, "gone");
    aw_response_free(&response); /* and once more when the test ends */
}

HTTP_TEST(responses, one_that_is_cut_at_any_byte_is_a_failure) {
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

HTTP_TEST(responses, another_protocol_is_a_failure) {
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

HTTP_TEST(responses, retry_after_may_be_seconds_a_date_junk_or_huge) {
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

static int collect(void *text, const void *data, size_t size) {
    cr_assert_eq(response.status, 200);
    strncat(text, data, size);
    return strlen(text) > 2 ? -ENOSPC : 0;
}

HTTP_TEST(sinks, one_gets_only_a_good_response_and_can_end_it) {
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

HTTP_TEST(timeouts, a_response_that_never_starts_or_never_ends_times_out) {
    mock *server = SERVE({.data = ""}, {.data = "HTTP/1.1 200 OK\r\n\r\nmore to come"});
    reopen((aw_http_options){.timeout = 0.05});
    expect_error(get(server->url), -ETIMEDOUT);
    cr_assert(isnan(response.answered) && response.finished - response.started >= 0.049);
    expect_error(send_request((aw_request){.url = server->url, .timeout = 0.1}), -ETIMEDOUT);
    cr_assert_str_eq(response.cause, "timed out after 0.1 s");
    wait_for_count(&server->open_connections, 0);
}

HTTP_TEST(timeouts, a_stall_or_a_crawling_pace_ends_a_response_and_a_steady_one_outlasts_both) {
    const char *site = practice_start(NULL).url;
    reopen((aw_http_options){.stall_timeout = 0.5});
    expect_error(get(textf("%s/bytes/1?fault=hang", site)), -ETIMEDOUT);
    cr_assert_str_eq(response.cause, "timed out after 0.5 s with no data");
    expect_error(get(textf("%s/bytes/80?fault=drip&pause=10", site)), 0);
    cr_assert_gt(response.finished - response.started, 0.5);
    reopen((aw_http_options){.stall_timeout = 0.3, .min_speed = 1000});
    expect_error(get(textf("%s/bytes/1?fault=endless&pause=10", site)), -ETIMEDOUT);
}

HTTP_TEST(headers, each_can_be_read_repeated_or_folded_and_only_the_last_responses_count) {
    mock *server = SERVE({.data = EMPTY_REPLY(302, "Location: /\r\nOld: 1\r\n")},
                         {.data = "HTTP/1.1 103 Early\r\nLink: <early>\r\n\r\nHTTP/1.1 200 OK\r\n"
                                  "Link: <a>\r\nEmpty:\r\nlink:  <b>,\r\n\t<c> \r\n"
                                  "Transfer-Encoding: chunked\r\n\r\n0\r\nLink: <late>\r\n\r\n"});
    expect_error(get(server->url), 0);
    cr_assert_str_eq(aw_response_header(&response, "LINK"), "<a>");
    cr_assert_str_eq(aw_response_header_at(&response, "Link", 1), "<b>, <c>");
    cr_assert_str_eq(aw_response_header(&response, "Empty"), "");
    cr_assert_str_eq(aw_response_header_at(&response, NULL, 0), "Link: <a>");
    cr_assert_null(aw_response_header_at(&response, "Link", 2));
    cr_assert(!aw_response_header(&response, "Old") && !aw_response_header(&response, "Lin"));
    aw_response_free(&response);
    cr_assert_null(aw_response_header(&response, "Link"));
}

HTTP_TEST(responses, framing_that_could_lose_part_of_a_body_is_a_failure) {
    const char *bad[] = {"206 x\r\nContent-Range: bytes 0-1/9\r\nContent-Length: 2\r\n\r\nok",
                         "200 x\r\nContent-Length: 4\r\nContent-Length: 2\r\n\r\nokay",
                         "200 x\r\nContent-Length: 2, 4\r\n\r\nokay",
                         "200 x\r\nTransfer-Encoding: gzip, chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        int error = get(SERVE({.data = textf("HTTP/1.1 %s", bad[i])})->url);
        cr_assert(error == -EPROTO || error == -EBADMSG, "%zu: %s", i, response.cause);
    }
    const char *headers[] = {"Range: bytes=0-1", NULL};
    const char *url = SERVE({.data = textf("HTTP/1.1 %s", bad[0])})->url;
    expect_error(send_request((aw_request){.url = url, .headers = headers}), 0);
    url =
        SERVE({.data = "HTTP/1.1 200 x\r\nContent-Length: 2\r\nContent-Length: 2\r\n\r\nok"})->url;
    expect_error(get(url), 0);
}

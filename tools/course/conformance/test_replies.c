/* Replies, whole and broken. */
#include "conformance.h"

CASE(bodies_arrive_byte_for_byte_in_every_framing, ANY, ANY) {
    static const long sizes[] = {0, 1, 251, 4096, 16384, 65535, 65536, 65537, 1000003};
    expect_bodies(ARGS("framing=length", "framing=chunked", "framing=close&interim=2"), sizes,
                  sizeof sizes / sizeof *sizes);
}

CASE(a_body_of_50_megabytes_arrives_whole, ANY, ANY) {
    expect_bodies(ARGS("framing=chunked"), (long[]){50000000}, 1);
}

CASE(a_reply_may_be_split_at_every_byte, ANY, ANY) {
    expect_bodies(
        ARGS("fault=split", "fault=split&framing=chunked&interim=1", "fault=split&framing=close"),
        (long[]){30}, 1);
}

CASE(a_dripped_body_arrives_whole, ANY, ANY) {
    expect_bodies(ARGS("fault=drip&pause=10&framing=chunked"), (long[]){10}, 1);
}

/* Fetches each script's path from a server that plays them. */
static const struct result *fetch_scripts(const struct script *scripts, size_t count) {
    server = script_start(scripts, count);
    const char *list = "";
    for (size_t i = 0; i < count; i++)
        list = textf("%s%s\n", list, at(scripts[i].path));
    run_with((struct launch){.argv = ARGS("--json", "-i", "-"), .input = list});
    return results(count);
}

#define OK "HTTP/1.1 200 OK\r\n"
#define CHUNKED OK "Transfer-Encoding: chunked\r\n\r\n"
#define FIVE "Content-Length: 5\r\n\r\nhello"

/* The server keeps each connection open, so a program that waits for a close times out. */
CASE(a_reply_ends_where_its_framing_says, ANY, ANY) {
    const struct script scripts[] = {
        {"/plain", OK FIVE, 0, true},
        {"/any-case", OK "cOnTeNt-LeNgTh:\t5 \r\n\r\nhello", 0, true},
        {"/no-reason", "HTTP/1.1 200 \r\n" FIVE, 0, true},
        {"/continue", "HTTP/1.1 100 Continue\r\n\r\n" OK FIVE, 0, true},
        {"/extension-and-trailer", CHUNKED "2;a=b\r\nhe\r\n003\r\nllo\r\n0\r\nX: y\r\n\r\n", 0,
         true},
        {"/long-header", textf(OK "Set-Cookie: %020000d\r\n" FIVE, 0), 0, true},
        {"/old-server", "HTTP/1.0 200 OK\r\n\r\nhello", 0, false},
        {"/no-content", "HTTP/1.1 204 No Content\r\n\r\n", 0, true},
    };
    const struct result *result = fetch_scripts(scripts, 8);
    for (int i = 0; i < 8; i++)
        expect_ok(&result[i], i < 7 ? 5 : 0);
}

CASE(a_malformed_reply_is_a_failure, ANY, ANY) {
    const struct script scripts[] = {
        {.path = "/not-http", .reply = "SSH-2.0-practice\r\n\r\n"},
        {.path = "/half-a-status-line", .reply = "HTTP/1.1 2"},
        {.path = "/only-an-interim-reply", .reply = "HTTP/1.1 100 Continue\r\n\r\n"},
        {.path = "/half-the-headers", .reply = OK "Content-Length: 5\r\nServer: pra"},
        {.path = "/negative-length", .reply = OK "Content-Length: -5\r\n\r\nhello"},
        {.path = "/chunk-size-is-no-number", .reply = CHUNKED "zz\r\nhello\r\n0\r\n\r\n"},
        {.path = "/chunk-size-overflows",
         .reply = CHUNKED "10000000000000005\r\nhello\r\n0\r\n\r\n"},
        {.path = "/no-last-chunk", .reply = CHUNKED "5\r\nhello\r\n"},
        {.path = "/header-of-two-megabytes", .reply = textf(OK "X: %02000000d\r\n" FIVE, 0)},
    };
    const struct result *result = fetch_scripts(scripts, 9);
    for (int i = 0; i < 9; i++)
        expect_failed(&result[i], "the reply is not valid HTTP, or has no end", NULL);
}

CASE(a_cut_or_reset_reply_fails_alone, ANY, ANY) {
    RUN("--json", at("/bytes/9?fault=cut"), at("/bytes/9?fault=cut&framing=chunked"),
        at("/bytes/9?fault=reset"), at("/bytes/9?fault=reset&framing=close"),
        at("/bytes/9?fault=drop"), at("/bytes/9?delay=50"));
    const struct result *result = results(6);
    for (int i = 0; i < 5; i++)
        expect_failed(&result[i], "the connection ended before the reply did", NULL);
    EXPECT(result[0].status == 200, "a cut reply to keep its status of 200");
    EXPECT(result[4].status == 0, "status 0 when no reply came");
    expect_ok(&result[5], 9);
}

CASE(a_reply_that_never_ends_times_out, ANY, ANY) {
    RUN("--json", "--timeout", "0.15", at("/bytes/1?fault=hang"),
        at("/bytes/99999?fault=drip&pause=20"), at("/bytes/1?fault=endless"));
    const struct result *result = results(3);
    for (int i = 0; i < 3; i++) {
        expect_failed(&result[i], "--timeout covers a URL up to its last byte",
                      ARGS("timed out", "timeout"));
        EXPECT(result[i].seconds >= 0.14, "%s to get its whole 0.15 s", result[i].url);
    }
    EXPECT(result[0].status == 0, "status 0 when no reply came");
}

CASE(one_timeout_does_not_end_the_others, ANY, ANY) {
    const struct result *result = NULL;
    FOR_EACH_SCALE {
        RUN("--json", "--timeout", textf("%g", 0.25 * scale), at("/bytes/1?fault=hang"),
            at("/bytes/2"));
        result = results(2);
        if (result[1].ok)
            break;
    }
    expect_failed(&result[0], "the server never answers", NULL);
    expect_ok(&result[1], 2);
}

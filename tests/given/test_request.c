#include <criterion/criterion.h>
#include <string.h>
#include <sys/param.h>

#include "request.h"
#include "support.h"

/* Feeds a stream in pieces, as a server would. Returns each status, and each event in brackets. */
static const char *served(const char *stream, size_t size, size_t piece) {
    struct request request;
    request_init(&request);
    const char *log = "";
    do {
        while (!request_parse(&request)) {
            cr_assert_lt(request.size, sizeof request.data);
            size_t count = MIN(MIN(piece, size), sizeof request.data - request.size);
            if (count == 0)
                return log;
            memcpy(request.data + request.size, stream, count);
            request.size += count, stream += count, size -= count;
        }
        char *event = request.kind == REQUEST_MESSAGE ? request_event(&request) : NULL;
        log = textf("%s%.3s[%s]", log, request.response + strlen("HTTP/1.1 "), event ? event : "");
        free(event);
    } while (request.keep_alive);
    return textf("%s closed", log);
}

static void expect_served(const char *stream, const char *expected) {
    cr_expect_str_eq(served(stream, strlen(stream), SIZE_MAX), expected, "%.80s", stream);
    cr_expect_str_eq(served(stream, strlen(stream), 1), expected, "%.80s", stream);
}

static const char *posting(const char *headers, const char *body) {
    return textf(
        "POST /messages HTTP/1.1\r\nHost: localhost:8000\r\n%sContent-Length: %zu\r\n\r\n%s",
        headers, strlen(body), body);
}

Test(request, a_connection_is_kept_unless_either_side_says_otherwise) {
    expect_served("GET /hello?a HTTP/1.1\r\n\r\nGET /hello HTTP/1.1\n\n", "200[]200[]");
    expect_served("GET /hello HTTP/1.0\r\n\r\n", "200[] closed");
    expect_served("GET /hello HTTP/1.1\r\nconnection:  Close\r\n\r\n", "200[] closed");
    expect_served("GET /events HTTP/1.1\r\n\r\n", "200[] closed");
    expect_served("GET /messages HTTP/1.1\r\n\r\n", "404[] closed");
}

Test(request, no_message_can_end_its_event_or_forge_another) {
    expect_served(posting("", "a\r\n\revent: b\n"),
                  "204[data: a\ndata: \ndata: event: b\ndata: \n\n]");
    static const char nul[] = "POST /messages HTTP/1.1\nContent-Length: 3\n\na\0b";
    cr_expect_str_eq(served(nul, sizeof nul - 1, 1), "204[data: a\uFFFDb\n\n]");
}

Test(request, only_the_rooms_own_page_may_post_from_a_browser) {
    expect_served(posting("Origin: http://localhost:8000\r\n", "a"), "204[data: a\n\n]");
    expect_served(posting("Origin: http://localhost:8001\r\n", "a"), "403[] closed");
    expect_served(posting("Origin: null\r\n", "a"), "403[] closed");
}

Test(request, what_is_malformed_or_too_large_is_refused) {
    const char *longest = textf("%0*d", MAX_MESSAGE_SIZE, 0);
    expect_served(posting("", longest), textf("204[data: %s\n\n]", longest));
    expect_served(posting("", textf("%s0", longest)), "413[] closed");
    expect_served(posting("Transfer-Encoding: chunked\r\n", ""), "411[] closed");
    expect_served("POST /messages HTTP/1.1\nContent-Length: -1\n\n", "400[] closed");
    expect_served("GET /\n\n", "400[] closed");
    expect_served(textf("GET /%020000d", 0), "431[] closed");
}

Test(request, random_damage_is_read_the_same_however_it_is_split) {
    struct rng rng = {13};
    for (int round = 0; round < 2000; round++) {
        char *stream = textf("%sGET /hello HTTP/1.1\n\n%s", posting("", "one"),
                             posting("Origin: http://localhost:8000\n", "two\r\n"));
        size_t size = strlen(stream);
        for (size_t damage = rng_below(&rng, 4); damage > 0; damage--)
            stream[rng_below(&rng, size)] = "\r\n :/9x"[rng_below(&rng, 8)];
        cr_assert_str_eq(served(stream, size, 1 + rng_below(&rng, 9)), served(stream, size, size));
    }
}

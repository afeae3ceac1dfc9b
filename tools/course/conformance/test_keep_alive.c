/* Reusing connections, and what can go wrong with one that has been used. */
#include "conformance.h"

#define ONE_AT_A_TIME "--json", "-c", "1"

static void expect_traffic(long requests, long connections, const char *why) {
    struct practice_stats seen = practice_stats(server);
    EXPECT(seen.requests == requests && seen.connections == connections,
           "%ld requests on %ld connections, not %ld on %ld: %s", requests, connections,
           seen.requests, seen.connections, why);
}

CASE(connections_are_reused, KEEP_ALIVE | LIMIT, ANY) {
    const char *mixed = textf("%s\n%s\n%s\n%s", at("/bytes/70000"), at("/bytes/9?framing=chunked"),
                              at("/status/204"), at("/status/404"));
    run_with((struct launch){.argv = ARGS("--json", "-c", "3", "-i", "-"),
                             .input = repeated(mixed, 25)});
    EXPECT(count_ok(results(100), 100) == 75, "all but the 404s to be ok");
    long connections = practice_stats(server).connections;
    EXPECT(connections <= 3, "at most 3 connections with -c 3, not %ld", connections);
}

CASE(a_request_on_a_stale_connection_is_sent_again, KEEP_ALIVE | LIMIT, ANY) {
    RUN(ONE_AT_A_TIME, at("/bytes/1"), at("/bytes/2?fault=stale"));
    expect_ok(&results(2)[1], 2);
    expect_traffic(3, 2, "the server closed the old connection as the second request arrived");
}

CASE(a_request_is_sent_again_only_once, KEEP_ALIVE | LIMIT, ANY) {
    RUN(ONE_AT_A_TIME, at("/bytes/1"), at("/bytes/2?fault=drop"));
    expect_failed(&results(2)[1], "the server closes without a reply every time", NULL);
    expect_traffic(3, 2, "a new connection that closes is a real failure");
}

CASE(a_request_is_not_sent_again_once_its_reply_began, KEEP_ALIVE | LIMIT, ANY) {
    RUN(ONE_AT_A_TIME, at("/bytes/1"), at("/bytes/8?fault=cut"), at("/bytes/3?framing=close"),
        at("/bytes/4"));
    const struct result *result = results(4);
    expect_failed(&result[1], "its body was cut", NULL);
    expect_ok(&result[3], 4);
    expect_traffic(4, 3, "a cut reply is not retried, and a closed connection is not reused");
}

CASE(a_late_reply_is_never_taken_for_the_next, KEEP_ALIVE | LIMIT, ANY) {
    const struct result *result = NULL;
    FOR_EACH_SCALE {
        RUN(ONE_AT_A_TIME, "--timeout", textf("%g", 0.3 * scale),
            at(textf("/bytes/1?delay=%d", 400 * scale)), at("/bytes/2"));
        result = results(2);
        if (result[1].ok)
            break;
    }
    expect_ok(&result[1], 2);
}

CASE(bytes_after_a_reply_are_never_taken_for_the_next, KEEP_ALIVE | LIMIT, HTTPS) {
    static const struct script scripts[] = {
        {"/twice", "HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\naHTTP/1.1 200 OK\r\nContent-Le", 0,
         true},
        {"/next", "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nccc", 0, true},
    };
    server = script_start(scripts, 2);
    RUN(ONE_AT_A_TIME, at("/twice"), at("/next"));
    expect_ok(&results(2)[1], 3);
}

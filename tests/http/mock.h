/* A server that sends exactly the bytes a test gives it, and keeps what it was sent. It runs as
 * tasks beside the test's own, on real loopback sockets. */
#ifndef MOCK_H
#define MOCK_H

#include <criterion/criterion.h>
#include <string.h>

#include "await.h"

typedef struct {
    const char *data;
    size_t size; /* 0 for a string */
    bool close;  /* afterwards; otherwise the connection waits for another request */
} step;

#define OK_REPLY "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
#define EMPTY_REPLY(status, headers)                                                               \
    "HTTP/1.1 " #status " x\r\n" headers "Content-Length: 0\r\n\r\n"

enum { MOCK_STEPS = 8 };

typedef struct {
    step steps[MOCK_STEPS]; /* for the first request, the second, ...; the last repeats */
    size_t hold_until;      /* answer nothing until this many requests have come */
    char requests[MOCK_STEPS][1024];
    size_t request_count, connections, open_connections;
    char url[32];
    int listener;
    aw_link held;
} mock;

/* Starts a server, which runs to the end of the test. The steps end with an empty one. */
mock *mock_start(const step *steps);
#define SERVE(...) mock_start((const step[]){__VA_ARGS__, {0}})

/* Yields until *counter has this value. */
void wait_for_count(const size_t *counter, size_t value);

/* The test's client and response. `reopen` replaces the client. */
extern aw_http *client;
extern aw_response response;
void reopen(aw_http_options options);

/* For `configure`: every host's name leads to 127.0.0.1, with no DNS lookup. */
int connect_to_loopback(void *unused, void *easy);

/* A URL of a mock under another name. */
const char *url_at(const char *host, const mock *server);

/* Each frees the last response first. */
int get(const char *url);
int send_request(aw_request request);

#define expect_error(call, error)                                                                  \
    do {                                                                                           \
        int got = (call);                                                                          \
        cr_assert_eq(got, error, "got %d: %s", got, response.cause);                               \
    } while (0)

/* A test whose body is a task with a client. */
void run_http_test(void (*body)(void), bool virtual_clock);

#define CLOCKED_TEST(suite, name, virtual_clock)                                                   \
    static void name(void);                                                                        \
    Test(suite, name, .timeout = 60) {                                                             \
        run_http_test(name, virtual_clock);                                                        \
    }                                                                                              \
    static void name(void)
#define HTTP_TEST(suite, name) CLOCKED_TEST(suite, name, false)
#define VIRTUAL_TEST(suite, name) CLOCKED_TEST(suite, name, true)

#endif

#include "fixtures.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"
#include "json_value.h"

enum { MAX_OPTIONS = 8, TLS_TRIES = 5 };

struct test_server practice_start(const char *const *options) {
    const char *argv[3 + MAX_OPTIONS + 1] = {BUILD_DIR "/practice-server", "--port", "0"};
    for (int i = 0; options && options[i] && i < MAX_OPTIONS; i++)
        argv[3 + i] = options[i];
    struct process *process = process_start((struct launch){.argv = argv});
    process_expect(process, "\n");
    const char *url = textf("%.*s", (int)strcspn(process->out, "\n"), process->out);
    return (struct test_server){
        .url = url, .port = (int)strtol(strrchr(url, ':') + 1, NULL, 10), .process = process};
}

void practice_stop(struct test_server server) {
    process_signal(server.process, SIGTERM);
    process_wait(server.process);
    REQUIRE(server.process->status == 0, "the practice server failed: %s", server.process->err);
}

static const struct value *ask(struct test_server server, const char *target) {
    char *reply = loopback_exchange(server.port, textf("GET %s HTTP/1.0\r\n\r\n", target), NULL);
    char *body = strstr(reply, "\r\n\r\n");
    REQUIRE(body, "the practice server did not answer %s", target);
    return value_parse_line(body + 4);
}

static struct practice_stats read_counts(const struct value *counts) {
    return (struct practice_stats){
        .requests = (long)value_member(counts, "requests")->number,
        .connections = (long)value_member(counts, "connections")->number,
        .in_flight = (long)value_member(counts, "in_flight")->number,
        .peak_in_flight = (long)value_member(counts, "peak_in_flight")->number,
        .rejected = (long)value_member(counts, "rejected")->number,
    };
}

struct practice_stats practice_stats(struct test_server server) {
    return read_counts(ask(server, "/stats"));
}

struct practice_stats practice_host_stats(struct test_server server, const char *address) {
    return read_counts(value_member(value_member(ask(server, "/stats"), "hosts"), address));
}

void practice_reset(struct test_server server) {
    ask(server, "/stats?reset=1");
}

struct test_server tls_start(const char *folder) {
    const char *keys = temp_folder(), *key = textf("%s/key.pem", keys);
    struct test_server server = {.certificate = textf("%s/certificate.pem", keys)};
    struct process *openssl = process_run((struct launch){
        .argv = ARGS("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                     "ec_paramgen_curve:prime256v1", "-nodes", "-days", "2", "-subj",
                     "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1",
                     "-keyout", key, "-out", server.certificate)});
    REQUIRE(openssl->status == 0, "cannot make a certificate: %s", openssl->err);

    /* nghttpd cannot pick a port, and another test may take ours before it starts. Debian puts it
     * in /usr/sbin, which is not on every user's PATH. */
    const char *path = textf("PATH=%s:/usr/sbin", getenv("PATH"));
    for (int tries = 0; tries < TLS_TRIES; tries++) {
        close(loopback_bind(&server.port));
        server.url = textf("https://127.0.0.1:%d", server.port);
        server.process = process_start((struct launch){
            .argv = ARGS("nghttpd", "--verbose", "--address", "127.0.0.1", "--htdocs", folder,
                         textf("%d", server.port), key, server.certificate),
            .env = ARGS(path)});
        WAIT_UNTIL(!process_poll(server.process) || strstr(server.process->out, "listen"));
        if (process_poll(server.process))
            return server;
    }
    check_fail("cannot start nghttpd: %s", server.process->err);
}

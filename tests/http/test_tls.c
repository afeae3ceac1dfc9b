/* HTTPS and HTTP/2, against nghttpd and tls_server.py. */
#include <stdlib.h>
#include <unistd.h>

#include "mock.h"
#include "support.h"

static struct test_server serve_page(void) {
    const char *directory = temp_folder();
    file_write(directory, "page", "hello", 5);
    return tls_start(directory);
}

static int get_page(void *url, size_t index) {
    (void)index;
    aw_response mine;
    int error = aw_http_get(client, url, &mine);
    cr_assert_eq(error, 0, "%s", mine.cause);
    cr_assert(mine.version == 2 && strcmp(mine.body, "hello") == 0);
    aw_response_free(&mine);
    return error;
}

static bool made_connection(struct test_server server, int number) {
    process_poll(server.process);
    const char *first = strstr(server.process->out, "recv HEADERS frame");
    cr_assert_not_null(first);
    while (strncmp(first, "[id=", 4) != 0)
        first--;
    return strstr(server.process->out, textf("[id=%ld]", strtol(first + 4, NULL, 10) + number - 1));
}

HTTP_TEST(tls, requests_at_once_share_a_connection_for_each_64) {
    struct test_server server = serve_page();
    char *url = textf("%s/page", server.url);
    reopen((aw_http_options){.cacert = server.certificate});
    cr_assert_eq(aw_map(64, 200, get_page, url), 0);
    cr_assert_not(made_connection(server, 2));
    cr_assert_eq(aw_map(100, 200, get_page, url), 0);
    cr_assert(made_connection(server, 2) && !made_connection(server, 3));
}

static int get_after_a_while(void *url, size_t index) {
    aw_response mine;
    aw_sleep((double)(index % 7) * 0.0003);
    int error = aw_http_get(client, url, &mine);
    cr_assert(!error && mine.size == 100000, "%s after %zu bytes", mine.cause, mine.size);
    aw_response_free(&mine);
    return error;
}

/* In a steady flow the next request hides a stall, so each round ends with the line gone quiet. */
HTTP_TEST(tls, the_last_streams_of_a_connection_do_not_stall) {
    const char *directory = temp_folder();
    file_write(directory, "page", test_alloc(100000), 100000);
    struct test_server server = tls_start(directory);
    reopen((aw_http_options){.cacert = server.certificate});
    for (size_t round = 0; round < 150; round++)
        cr_assert_eq(aw_map(7, 2 + round % 6, get_after_a_while, textf("%s/page", server.url)), 0);
}

HTTP_TEST(tls, an_untrusted_certificate_is_refused) {
    struct test_server server = serve_page();
    char *url = textf("%s/page", server.url);
    expect_error(get(url), -EKEYREJECTED);
    cr_assert(strstr(response.cause, "certificate") && response.status == 0);
    reopen((aw_http_options){.cacert = serve_page().certificate});
    expect_error(get(url), -EKEYREJECTED);
    reopen((aw_http_options){.cacert = file_write(temp_folder(), "junk", "junk", 4)});
    expect_error(get(url), -EKEYREJECTED);
}

HTTP_TEST(tls, a_trusted_certificate_for_another_name_is_refused) {
    struct test_server server = serve_page();
    reopen((aw_http_options){.cacert = server.certificate, .configure = connect_to_loopback});
    expect_error(get(textf("https://localhost:%d/page", server.port)), 0);
    expect_error(get(textf("https://other.invalid:%d/page", server.port)), -EKEYREJECTED);
}

#if LIBCURL_VERSION_NUM >= 0x075700
HTTP_TEST(tls, the_ca_certificates_are_read_once_for_many_connections) {
    struct test_server server = serve_page();
    reopen((aw_http_options){.cacert = server.certificate});
    expect_error(get(textf("%s/page", server.url)), 0);
    cr_assert_eq(truncate(server.certificate, 0), 0);
    expect_error(get(textf("https://localhost:%d/page", server.port)), 0);
    cr_assert(made_connection(server, 2));
}
#endif

static int get_one_page(void *url) {
    return get_page(url, 0);
}

static int fetch_page(void *url) {
    return get(url);
}

HTTP_TEST(tls, cancelling_during_a_handshake_or_a_stream_breaks_no_other) {
    struct test_server server = serve_page();
    char *url = textf("%s/page", server.url);
    for (int turns = 0; turns < 8; turns++) {
        reopen((aw_http_options){.cacert = server.certificate});
        aw_group group;
        aw_task leader;
        aw_group_open(&group);
        aw_start(&group, &leader, fetch_page, url);
        aw_yield();
        aw_spawn(&group, get_one_page, url);
        for (int i = 0; i < turns; i++)
            aw_sleep(0.0005);
        aw_cancel(&leader);
        int result = aw_join(&leader);
        cr_assert(result == 0 || result == -ECANCELED);
        cr_assert_eq(aw_group_close(&group), 0);
    }
}

static int fetch_on_small_stack(void *arg) {
    struct test_server *server = arg;
    aw_http *own;
    aw_response mine = {0};
    int error = aw_http_open(&(aw_http_options){.cacert = server->certificate}, &own);
    if (!error)
        error = aw_http_get(own, server->url, &mine);
    aw_response_free(&mine);
    aw_http_close(own);
    return error;
}

Test(tls, https_works_from_the_smallest_stack, .timeout = 60) {
    struct test_server server = serve_page();
    server.url = textf("https://localhost:%d/page", server.port);
    cr_assert_eq(aw_run_with(&(aw_options){.stack_size = 16384}, fetch_on_small_stack, &server), 0);
}

HTTP_TEST(tls, the_environment_names_certificates_as_it_does_for_curl) {
    struct test_server server = serve_page();
    const char *url = textf("%s/page", server.url);
    clearenv();
    setenv("SSL_CERT_FILE", server.certificate, 1);
    reopen((aw_http_options){0});
    expect_error(get(url), 0);
    setenv("CURL_CA_BUNDLE", file_write(temp_folder(), "junk", "junk", 4), 1);
    reopen((aw_http_options){0});
    expect_error(get(url), -EKEYREJECTED);
    reopen((aw_http_options){.cacert = server.certificate});
    expect_error(get(url), 0);
}

/* Starts tls_server.py, and a client that trusts it. Returns its URL. */
static char *serve_kind(const char *kind) {
    const char *certificate = serve_page().certificate;
    const char *key =
        textf("%.*s/key.pem", (int)(strrchr(certificate, '/') - certificate), certificate);
    struct process *server = process_start((struct launch){
        .argv = ARGS("python3", "tests/http/tls_server.py", certificate, key, kind)});
    process_expect(server, "\n");
    reopen((aw_http_options){.cacert = certificate, .timeout = 20});
    return textf("https://127.0.0.1:%ld/", strtol(server->out, NULL, 10));
}

static int get_over_http1(void *url, size_t index) {
    (void)index;
    aw_response mine;
    int error = aw_http_get(client, url, &mine);
    cr_assert(!error && mine.version == 1, "%s", mine.cause);
    aw_response_free(&mine);
    return error;
}

HTTP_TEST(tls, without_http2_requests_still_run_at_once) {
    char *url = serve_kind("together"); /* answers when eight are waiting */
    cr_assert_eq(aw_map(8, 24, get_over_http1, url), 0);
}

HTTP_TEST(tls, a_handshake_that_breaks_is_retried_and_a_server_without_tls_is_not) {
    for (int i = 0; i < 2; i++) {
        aw_request request = {.url = serve_kind(i ? "reset" : "close")};
        aw_response_free(&response);
        aw_retry policy = {.retries = 1, .first_delay = 0.01};
        expect_error(aw_http_retry(client, &policy, &request, &response), 0);
        cr_assert_eq(response.attempts, 2);
    }
    expect_error(get(textf("https%s/", practice_start(NULL).url + strlen("http"))), -EPROTO);
}

HTTP_TEST(tls, a_post_beyond_the_last_stream_of_a_goaway_is_sent_again) {
    if (curl_version_info(CURLVERSION_NOW)->version_num < 0x075800)
        SKIP("this libcurl does not tell that a connection's only stream was refused");
    aw_request post = {.url = serve_kind("h2-goaway"), .body = "pay", .body_size = 3};
    expect_error(send_request(post), 0);
    cr_assert_str_eq(response.body, "ok");
}

HTTP_TEST(tls, when_a_reused_http2_connection_fails_a_get_is_sent_again_and_a_post_is_not) {
    char *url = serve_kind("h2-once"); /* breaks the protocol at a connection's second request */
    for (int i = 0; i < 3; i++)
        expect_error(get(url), 0);
    expect_error(send_request((aw_request){.url = url, .body = "pay", .body_size = 3}),
                 -ECONNRESET);
}

HTTP_TEST(tls, a_stream_that_is_reset_in_its_body_is_a_failure) {
    const char *codes[] = {"2", "7", "8"};
    for (size_t i = 0; i < 3; i++)
        cr_expect_eq(get(serve_kind(textf("h2-reset-%s", codes[i]))), -ECONNRESET, "%s: %s",
                     codes[i], response.cause);
}

/* libcurl takes NO_ERROR for the end of the stream, so only the body itself can tell. */
HTTP_TEST(tls, a_reset_with_no_error_fails_a_body_that_is_sized_or_compressed) {
    expect_error(get(serve_kind("h2-reset-0-sized")), -ECONNRESET);
    int error = get(serve_kind("h2-reset-0-gzip"));
    cr_assert(error == -EBADMSG || error == -ECONNRESET, "%s", response.cause);
}

/* From a URL to a request: parsing, DNS lookups, redirects, HTTPS and proxies. */
#include <sys/socket.h>

#include "conformance.h"

CASE(the_request_names_its_host_its_sender_and_its_target, ANY, ANY) {
    const char *folder = temp_folder(), *long_query = textf("/echo?q=%08000d", 0);
    RUN("--json", "--output", folder, at("/echo?a=%2F&b#fragment"), at(long_query), at(""),
        at("?a=b"));
    expect_all_ok(4);
    const char *const targets[] = {"/echo?a=%2F&b", long_query};
    for (int i = 0; i < 2; i++) {
        const char *echo = file_read(textf("%s/%d", folder, i), NULL);
        EXPECT(echo, "--output to save DIR/%d", i);
        const struct value *seen = value_parse_line(echo), *headers = value_member(seen, "headers");
        const char *target = value_member(seen, "target")->text;
        const char *host = value_member(headers, "host")->text;
        EXPECT(*host && *value_member(headers, "user-agent")->text,
               "Host and User-Agent headers, but the server saw %.300s", echo);
        EXPECT(strcmp(target, targets[i]) == 0, "a request for %.99s, not %.99s", targets[i],
               target);
        EXPECT(strcmp(host, textf("127.0.0.1:%d", server.port)) == 0, "the port in Host, not %s",
               host);
    }
}

CASE(a_space_or_an_accent_in_a_path_is_encoded, ANY, ANY) {
    const char *folder = temp_folder();
    file_write(folder, "caf\xC3\xA9 menu", "soup", 4);
    server = practice_start(ARGS("--root", folder));
    RUN("--json", at("/caf\xC3\xA9 menu"), at("/caf%C3%A9%20menu"));
    expect_all_ok(2);
}

CASE(a_bad_url_fails_alone, ANY, ANY) {
    const char *file = file_write(temp_folder(), "local", "not for fetching", 16);
    RUN("--json", "http://", "not a url", "http://[oops/", "http://127.0.0.1:port/",
        textf("http://127.0.0.1:%d/", server.port + 65536),
        textf("ftp://127.0.0.1:%d/", server.port), textf("file://%s", file),
        at("/echo HTTP/1.1\r\nInjected: yes\r\n\r\n"), at("/bytes/3"));
    const struct result *result = results(9);
    for (int i = 0; i < 8; i++) {
        expect_failed(&result[i], "it is no valid http URL", NULL);
        EXPECT(result[i].status == 0, "status 0 for %s, which has no reply", result[i].url);
    }
    expect_ok(&result[8], 3);
    EXPECT(practice_stats(server).requests == 1, "only the good URL to reach the server");
}

CASE(a_refused_connection_or_an_unknown_host_fails_alone, ANY, ANY) {
    int port;
    loopback_bind(&port);
    RUN("--json", textf("http://127.0.0.1:%d/", port), textf("http://nowhere.invalid:%d/", port),
        at("/bytes/3"));
    const struct result *result = results(3);
    expect_failed(&result[0], "nothing listens there", ARGS("refused", "connect"));
    expect_failed(&result[1], "no such host exists", ARGS("resolve", "look", "not known"));
    EXPECT(result[0].status == 0 && result[1].status == 0, "status 0 when no reply came");
    expect_ok(&result[2], 3);
}

CASE(a_connect_that_never_completes_times_out, ANY, ANY) {
    /* Once a listener's backlog is full, the kernel ignores further attempts. */
    int port, listener = loopback_bind(&port);
    listen(listener, 0);
    loopback_connect(port);
    RUN("--json", "--timeout", "0.1", textf("http://127.0.0.1:%d/", port));
    expect_failed(results(1), "--timeout covers the connect too", ARGS("timed out", "timeout"));
}

CASE(each_host_is_looked_up_once_preferring_ipv4, ANY, HTTPS) {
    const char *near = repeated(textf("http://near.test:%d/bytes/1", server.port), 6);
    const char *absent = repeated(textf("http://nowhere.invalid:%d/", server.port), 6);
    run_with((struct launch){.argv = ARGS("--json", "-i", "-"),
                             .input = textf("%s%s%s", near, absent, near)});
    EXPECT(count_ok(results(18), 18) == 12,
           "the 12 URLs of near.test (::1 and 127.0.0.1) to be ok");
    EXPECT(fence_count("lookup") == 2, "2 DNS lookups for 2 hosts, not %zu", fence_count("lookup"));
    EXPECT(fence_count("refused") == 0, "IPv4 to be tried first");
}

static void fetch_from(const char *host, size_t count) {
    run_with((struct launch){
        .argv = ARGS("--json", "-i", "-"),
        .input = repeated(textf("http://%s:%d/bytes/1", host, server.port), count)});
}

CASE(more_than_20_urls_at_once_for_a_remote_host_are_refused, ALL_AT_ONCE, ANY) {
    for (const char *const *host = ARGS("near.test", "127.0.0.1.invalid", "localhost.invalid");
         *host; host++) {
        fetch_from(*host, 21);
        expect_status(2, "21 URLs at once would swamp a host that is not loopback");
        EXPECT(strstr(process->err, *host) && strstr(process->err, "06"),
               "a message that names the host and points to stage 06");
        EXPECT(fence_count("lookup") == 0 && practice_stats(server).requests == 0,
               "the host to be judged by its text, with no DNS lookup or request");
    }
    fetch_from("near.test", 20);
    expect_all_ok(20);
    fetch_from("localhost", 21);
    expect_all_ok(21);
}

CASE(a_bounded_program_takes_any_number_of_urls_for_a_host, LIMIT, ANY) {
    fetch_from("near.test", 21);
    expect_all_ok(21);
}

CASE(a_redirect_or_https_fails_and_points_to_fetch_curl, ANY, HTTPS) {
    const char *target = at("/bytes/77");
    RUN("--json", at(textf("/redirect?to=%s", target)),
        textf("https://127.0.0.1:%d/", server.port));
    const struct result *result = results(2);
    expect_failed(&result[0], "a redirect names its target", ARGS(target));
    EXPECT(result[0].status == 302, "the redirect's own status");
    for (int i = 0; i < 2; i++)
        expect_failed(&result[i], "this needs the libcurl program", ARGS("fetch_curl"));
    EXPECT(practice_stats(server).requests == 1,
           "no request for the target, and none in clear for https");
}

CASE(ten_redirects_are_followed_and_only_to_the_web, HTTPS, ANY) {
    const char *folder = temp_folder();
    RUN("--json", "--output", folder, at("/status/308?to=/bytes/300"), at("/redirect/10"),
        at("/redirect/11"), at(textf("/redirect?to=ftp://127.0.0.1:%d/", server.port)),
        at("/redirect?to=file:///dev/null"));
    const struct result *result = results(5);
    expect_ok(&result[0], 300);
    size_t size;
    const char *body = file_read(textf("%s/0", folder), &size);
    EXPECT(body && size == 300 && is_pattern(body, size), "only the last reply's body to be saved");
    expect_ok(&result[1], -1);
    expect_failed(&result[2], "eleven redirects are too many", ARGS("redirect"));
    for (int i = 3; i < 5; i++)
        expect_failed(&result[i], "a redirect may lead only to http or https",
                      ARGS("protocol", "scheme", "http"));
}

CASE(https_works_with_a_trusted_certificate_and_no_other, HTTPS, ANY) {
    const char *site = temp_folder(), *folder = temp_folder(), *text = textf("%0100000d", 7);
    file_write(site, "page", text, strlen(text));
    struct test_server secure = tls_start(site);
    const char *page = textf("%s/page", secure.url);

    RUN("--json", "--cacert", secure.certificate, "--output", folder, page,
        at(textf("/redirect?to=%s", page)), textf("https://near.test:%d/page", secure.port));
    const struct result *result = results(3);
    expect_ok(&result[0], 100000);
    expect_ok(&result[1], 100000);
    const char *body = file_read(textf("%s/0", folder), NULL);
    EXPECT(body && strcmp(body, text) == 0, "the body to arrive over TLS byte for byte");
    expect_failed(&result[2], "the certificate is for another name", ARGS("certificate"));

    RUN("--json", page);
    expect_failed(results(1), "no trusted CA signed the certificate", ARGS("certificate"));
}

/* libcurl 7.88 can stall for good when a body on a shared connection is a little over a multiple of
 * its buffer. URLs that arrive by a redirect find a connection to share. */
CASE(bodies_that_share_an_http2_connection_all_finish, HTTPS, ANY) {
    const char *site = temp_folder();
    file_write(site, "page", test_alloc(33000), 33000);
    struct test_server secure = tls_start(site);
    const char *page = textf("%s/page", secure.url);
    const char *redirect =
        at(textf("/redirect?delay=%d&to=%s", program.traits & ONE_BY_ONE ? 0 : 100, page));
    run_with((struct launch){.argv = ARGS("--json", "--cacert", secure.certificate, "-i", "-"),
                             .input = textf("%s\n%s", page, repeated(redirect, 12))});
    const struct result *result = results(13);
    for (int i = 0; i < 13; i++)
        expect_ok(&result[i], 33000);
}

CASE(a_proxy_never_captures_loopback, ANY, ANY) {
    struct test_server proxy = practice_start(NULL);
    run_with((struct launch){
        .argv = ARGS("--json", at("/bytes/1"), textf("http://localhost:%d/bytes/1", server.port)),
        .env = ARGS(textf("http_proxy=%s", proxy.url), textf("ALL_PROXY=%s", proxy.url),
                    "no_proxy=intranet.invalid")});
    expect_all_ok(2);
    EXPECT(practice_stats(proxy).requests == 0,
           "loopback URLs to go direct, though http_proxy is set");
}

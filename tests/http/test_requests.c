/* What goes out: methods, headers, redirects and proxies. */
#include <math.h>
#include <stdlib.h>

#include "mock.h"
#include "support.h"

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

HTTP_TEST(requests, a_get_fills_the_response) {
    mock *server = SERVE({.data = "HTTP/1.1 103 Early\r\nLink: </a>\r\n\r\nHTTP/1.1 200 OK\r\n"
                                  "content-TYPE:  text/plain \r\nContent-Length: 2\r\n\r\nhi"});
    expect_error(aw_http_get(client, server->url, &response), 0);
    cr_assert(response.status == 200 && response.size == 2 && response.version == 1);
    cr_assert_str_eq(response.body, "hi");
    cr_assert_str_eq(response.content_type, "text/plain");
    cr_assert_str_eq(response.url, server->url);
    cr_assert(response.started <= response.connected && response.connected <= response.sent &&
              response.sent <= response.answered && response.answered <= response.finished);
    cr_assert(strstr(server->requests[0], "\r\nUser-Agent: libawait/"));
}

HTTP_TEST(requests, a_reused_handle_keeps_nothing_of_the_request_before) {
    mock *server = SERVE({.data = EMPTY_REPLY(200, "")});
    const char *headers[] = {"X-One: 1", "X-Two: 2", NULL};
    const struct {
        aw_request request;
        const char *start, *holds;
    } cases[] = {
        {{.body = "a=1", .body_size = 3, .headers = headers}, "POST /", "X-One: 1\r\nX-Two: 2\r\n"},
        {{.method = "HEAD"}, "HEAD /", ""},
        {{.method = "PUT", .body = "xyz", .body_size = 2}, "PUT /", "\r\n\r\nxy"},
        {{.method = "DELETE"}, "DELETE /", ""},
        {{.method = "POST"}, "POST /", "Content-Length: 0"},
        {{.body = ""}, "POST /", "Content-Length: 0"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        aw_request request = cases[i].request;
        request.url = server->url;
        server->request_count = 0;
        expect_error(get(server->url), 0);
        expect_error(send_request(request), 0);
        expect_error(get(server->url), 0);
        cr_assert(starts_with(server->requests[1], cases[i].start), "%s", server->requests[1]);
        cr_assert(strstr(server->requests[1], cases[i].holds), "%s", server->requests[1]);
        cr_assert(starts_with(server->requests[2], "GET /"));
        cr_assert_str_eq(server->requests[2], server->requests[0]);
    }
    cr_assert_eq(server->connections, 1);
}

HTTP_TEST(requests, bad_input_is_refused_before_anything_is_sent) {
    mock *server = SERVE({.data = OK_REPLY});
    const char *bad_headers[] = {"A: 1\r\nB: 2", "A: 1\n", "A: \r", "no colon",
                                 ": x",          "A B: 1", ""};
    for (size_t i = 0; i < sizeof bad_headers / sizeof *bad_headers; i++) {
        const char *headers[] = {"Good: 1", bad_headers[i], NULL};
        expect_error(send_request((aw_request){.url = server->url, .headers = headers}), -EINVAL);
        cr_assert(strstr(response.cause, "header 2"));
    }
    expect_error(send_request((aw_request){.url = server->url, .method = "GET /x"}), -EINVAL);
    expect_error(send_request((aw_request){.url = server->url, .timeout = NAN}), -EINVAL);
    expect_error(send_request((aw_request){.url = server->url, .body_size = 1}), -EINVAL);
    expect_error(send_request((aw_request){.url = server->url, .body = "lost"}), -EINVAL);
    char broken[64];
    snprintf(broken, sizeof broken, "%sa\r\nB: 2", server->url);
    const char *bad_urls[] = {NULL, "", "http://", "file:///dev/null", server->url + 7, broken};
    for (size_t i = 0; i < sizeof bad_urls / sizeof *bad_urls; i++)
        expect_error(get(bad_urls[i]), -EINVAL);
    cr_assert_eq(server->connections, 0);

    aw_http *other;
    cr_assert_eq(aw_http_open(&(aw_http_options){.user_agent = "a\nb"}, &other), -EINVAL);
    cr_assert_eq(aw_http_open(&(aw_http_options){.cacert = "no such file"}, &other), -ENOENT);
}

static const char *redirect_to(char *reply, int status, const char *target) {
    snprintf(reply, 128, "HTTP/1.1 %d x\r\nLocation: %s\r\nContent-Length: 5\r\n\r\nmoved", status,
             target);
    return reply;
}

HTTP_TEST(redirects, headers_follow_within_an_origin_and_never_after_leaving_it) {
    char replies[3][128];
    mock *home = SERVE({.data = redirect_to(replies[0], 302, "/second")});
    mock *away = SERVE({.data = redirect_to(replies[2], 307, home->url)});
    home->steps[1].data = redirect_to(replies[1], 301, away->url);
    home->steps[2].data = OK_REPLY;
    const char *headers[] = {"X-Key: secret", NULL};
    expect_error(send_request((aw_request){.url = home->url, .headers = headers}), 0);
    cr_assert_str_eq(response.body, "ok");
    cr_assert_eq(response.redirects, 3);
    cr_assert(starts_with(home->requests[1], "GET /second") && strstr(home->requests[1], "secret"));
    cr_assert_not(strstr(away->requests[0], "secret") || strstr(home->requests[2], "secret"));
}

HTTP_TEST(redirects, a_post_becomes_a_get_except_after_307_and_308) {
    const int statuses[] = {301, 302, 303, 307, 308};
    const char *headers[] = {"Content-Type: text/x-mine", "X-Key: 1", NULL};
    for (size_t i = 0; i < 5; i++) {
        char reply[128];
        mock *server = SERVE({.data = redirect_to(reply, statuses[i], "b")}, {.data = OK_REPLY});
        aw_request post = {.url = server->url, .body = "data", .body_size = 4, .headers = headers};
        expect_error(send_request(post), 0);
        const char *second = server->requests[1];
        bool kept = statuses[i] >= 307;
        cr_assert(starts_with(second, kept ? "POST /b" : "GET /b") && strstr(second, "X-Key"));
        cr_assert_eq(strstr(second, "\r\n\r\ndata") != NULL, kept);
        cr_assert_eq(strstr(second, "x-mine") != NULL, kept);
        cr_assert_str_eq(response.url + strlen(server->url), "b");
    }
}

HTTP_TEST(redirects, a_loop_ends_at_the_hop_limit) {
    mock *server = SERVE({.data = EMPTY_REPLY(302, "Location: /\r\n")});
    expect_error(get(server->url), -ELOOP);
    cr_assert_eq(server->request_count, 11);
}

HTTP_TEST(redirects, only_http_and_https_are_followed) {
    mock *other = SERVE({.data = OK_REPLY});
    char ftp[64];
    char reply[128];
    snprintf(ftp, sizeof ftp, "ftp%s", other->url + 4);
    expect_error(get(SERVE({.data = redirect_to(reply, 302, ftp)})->url), -EINVAL);
    expect_error(get(SERVE({.data = redirect_to(reply, 302, "file:///dev/null")})->url), -EINVAL);
    cr_assert_eq(other->connections, 0);
}

HTTP_TEST(redirects, one_that_is_not_followed_reports_its_absolute_target) {
    mock *server =
        SERVE({.data = EMPTY_REPLY(301, "Location: x/../a b\r\n")}, {.data = EMPTY_REPLY(302, "")});
    expect_error(send_request((aw_request){.url = server->url, .keep_redirect = true}), -EREMOTEIO);
    cr_assert(response.status == 301 && starts_with(response.location, server->url));
    cr_assert_str_eq(response.location + strlen(server->url), "a%20b");
    expect_error(get(server->url), -EREMOTEIO);
    cr_assert(response.status == 302 && !response.location);
}

HTTP_TEST(proxies, other_hosts_use_the_proxy_and_loopback_does_not) {
    mock *proxy = SERVE({.data = OK_REPLY});
    mock *server = SERVE({.data = OK_REPLY});
    clearenv();
    setenv("http_proxy", proxy->url, 1);
    reopen((aw_http_options){0});
    const char *hosts[] = {"127.0.0.1", "LocalHost", "user:word@127.0.0.1", "127.1"};
    for (size_t i = 0; i < 4; i++) {
        char url[64];
        snprintf(url, sizeof url, "http://%s%s", hosts[i], strrchr(server->url, ':'));
        expect_error(get(url), 0);
    }
    cr_assert(server->request_count == 4 && proxy->connections == 0);

    /* The name is only handed to our proxy, which answers for it. Nobody looks it up. */
    expect_error(get("http://127.0.0.1.invalid/"), 0);
    cr_assert(starts_with(proxy->requests[0], "GET http://127.0.0.1.invalid/"));
    cr_assert(starts_with(server->requests[3], "GET / "));
}

HTTP_TEST(proxies, a_refused_tunnel_is_named_and_only_a_busy_proxy_is_worth_a_retry) {
    mock *proxy = SERVE({.data = EMPTY_REPLY(407, ""), .close = true},
                        {.data = EMPTY_REPLY(503, ""), .close = true});
    clearenv();
    setenv("https_proxy", proxy->url, 1);
    reopen((aw_http_options){0});
    expect_error(get("https://site.invalid/"), -EACCES); /* only our proxy hears the name */
    cr_assert(strstr(response.cause, "proxy") && strstr(response.cause, "407"));
    expect_error(get("https://site.invalid/"), -ECONNREFUSED);
    cr_assert(strstr(response.cause, "503"));
}

HTTP_TEST(redirects, a_location_is_resolved_as_a_link_is) {
    const char *cases[][2] = {{"./?x", "d/e/?x"},
                              {"#f", "d/e/p?q=1"},
                              {"?x", "d/e/p?x"},
                              {"g#f", "d/e/g"},
                              {"..", "d/"},
                              {"../../../g", "g"},
                              {".", "d/e/"},
                              {"/a/./b/../c", "a/c"},
                              {"..\\g?a\\b", "d/g?a\\b"},
                              {"g?a=../b c", "d/e/g?a=../b%20c"},
                              {"\xc3\xa9", "d/e/%C3%A9"},
                              {"g/h:i", "d/e/g/h:i"},
                              {"../?x", "d/?x"},
                              {"/private/%2e%2E/public", "public"},
                              {"http:page", "d/e/page"}};
    mock *server = SERVE({.data = ""});
    aw_request request = {.url = textf("%sd/e/p?q=1", server->url), .keep_redirect = true};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        server->steps[0].data = textf(EMPTY_REPLY(302, "Location: %s\r\n"), cases[i][0]);
        expect_error(send_request(request), -EREMOTEIO);
        cr_expect_str_eq(response.location, textf("%s%s", server->url, cases[i][1]), "%s gave %s",
                         cases[i][0], response.location);
    }
    server->steps[0].data = textf(EMPTY_REPLY(302, "Location: %sg\r\n"), strchr(server->url, '/'));
    request.url = textf("%.*s", (int)strlen(server->url) - 1, server->url);
    expect_error(send_request(request), -EREMOTEIO);
    cr_assert_str_eq(response.location, textf("%sg", server->url));
    server->steps[0].data = EMPTY_REPLY(302, "Location: g\r\n");
    expect_error(send_request(request), -EREMOTEIO);
    cr_assert_str_eq(response.location, textf("%sg", server->url));
}

HTTP_TEST(redirects, the_url_that_is_reported_is_the_one_that_was_sent) {
    const char *pieces[] = {"/",  "/", ".",  "..", "%2e",      "%2E", "%2f", "%7e", "a", "b c",
                            "?q", "#", "\\", "\"", "\xc3\xa9", ";",   "%",   "{",   "@", "?"};
    mock *server = SERVE({.data = ""}, {.data = OK_REPLY});
    struct rng rng = {9};
    for (int round = 0; round < 400; round++) {
        const char *path = "/x";
        for (size_t count = rng_below(&rng, 8); count > 0; count--)
            path = textf("%s%s", path, pieces[rng_below(&rng, sizeof pieces / sizeof *pieces)]);
        bool redirected = round % 2;
        server->steps[0].data = textf(EMPTY_REPLY(302, "Location: %s\r\n"), path);
        server->request_count = !redirected;
        expect_error(get(redirected ? server->url : textf("%s%s", server->url, path + 1)), 0);
        const char *line = textf("GET /%s HTTP", response.url + strlen(server->url));
        cr_assert(starts_with(server->requests[1], line), "%s: %s", line, server->requests[1]);
    }
}

static int note_before(void *log, const char *url, aw_response *so_far) {
    fprintf(log, "%d%s ", so_far->status, strrchr(url, '/'));
    if (strstr(url, "private"))
        strcpy(so_far->cause, "out of bounds");
    return so_far->cause[0] ? -EPERM : aw_sleep(0.6);
}

static void note_after(void *log, const aw_response *hop) {
    fprintf(log, "=%d ", hop->status);
}

HTTP_TEST(hooks, they_surround_each_hop_may_wait_and_may_refuse_one) {
    mock *server = SERVE({.data = EMPTY_REPLY(302, "Location: /a\r\n")},
                         {.data = EMPTY_REPLY(301, "Location: /private\r\n")});
    char log[100] = "";
    FILE *stream = fmemopen(log, sizeof log, "w");
    aw_hooks hooks = {.before = note_before, .after = note_after};
    aw_request request = {.url = server->url, .timeout = 1, .hooks = &hooks, .hooks_arg = stream};
    expect_error(send_request(request), -EPERM);
    fclose(stream);
    cr_assert_str_eq(log, "0/ =302 302/a =301 301/private ");
    cr_assert_str_eq(response.cause, "out of bounds");
    cr_assert(response.status == 301 && response.redirects == 1 &&
              strstr(response.location, "priv"));
}

static int set_referrer(void *referrer, void *easy) {
    return referrer && !curl_easy_setopt(easy, CURLOPT_REFERER, referrer) ? 0 : -ENOTSUP;
}

HTTP_TEST(hooks, configure_sets_any_option_of_libcurl) {
    mock *server = SERVE({.data = OK_REPLY});
    reopen((aw_http_options){.configure = set_referrer, .configure_arg = "there"});
    expect_error(get(server->url), 0);
    cr_assert(strstr(server->requests[0], "Referer: there\r\n"));
    reopen((aw_http_options){.configure = set_referrer});
    expect_error(get(server->url), -ENOTSUP);
}

static void free_form(void *form) {
    curl_mime_free(form);
}

static int set_form(void *unused, void *easy) {
    (void)unused;
    curl_mime *form = curl_mime_init(easy);
    at_test_end(free_form, form);
    curl_mimepart *field = curl_mime_addpart(form);
    curl_mime_name(field, "field");
    curl_mime_data(field, "in the form", CURL_ZERO_TERMINATED);
    return curl_easy_setopt(easy, CURLOPT_MIMEPOST, form) ? -EINVAL : 0;
}

HTTP_TEST(hooks, a_form_from_configure_is_the_body_of_each_post_that_has_none) {
    mock *server = SERVE({.data = OK_REPLY});
    reopen((aw_http_options){.configure = set_form});
    const char *methods[] = {"GET", "POST", "GET", "PUT", "POST"};
    for (size_t i = 0; i < 5; i++) {
        expect_error(send_request((aw_request){.url = server->url, .method = methods[i]}), 0);
        cr_assert(starts_with(server->requests[i], methods[i]));
        cr_assert_eq(strstr(server->requests[i], "in the form") != NULL, methods[i][0] == 'P');
    }
    expect_error(send_request((aw_request){.url = server->url, .body = "own", .body_size = 3}), 0);
    cr_assert(strstr(server->requests[5], "\r\n\r\nown"));
}

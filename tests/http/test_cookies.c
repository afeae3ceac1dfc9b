/* Cookies: whose they are, and which are kept. */
#include "mock.h"
#include "support.h"

static int get_with_a_cookie(void *url, size_t index) {
    (void)index;
    const char *headers[] = {"Cookie: mine=1", NULL};
    aw_response mine;
    int error = aw_http_send(client, &(aw_request){.url = url, .headers = headers}, &mine);
    aw_response_free(&mine);
    return error;
}

HTTP_TEST(cookies, they_follow_a_redirect_reach_every_handle_and_stay_with_their_host) {
    step set = {.data = EMPTY_REPLY(302, "Set-Cookie: seen=yes\r\nLocation: /\r\n")};
    mock *server = SERVE(set, {.data = OK_REPLY});
    expect_error(get(server->url), 0);
    cr_assert(strstr(server->requests[1], "Cookie: seen=yes\r\n"));
    server->hold_until = 5;
    cr_assert_eq(aw_map(3, 3, get_with_a_cookie, server->url), 0);
    for (size_t i = 2; i < 5; i++)
        cr_assert(strstr(server->requests[i], "Cookie: seen=yes; mine=1\r\n"), "%s",
                  server->requests[i]);
    expect_error(get(url_at("localhost", server)), 0);
    cr_assert_not(strstr(server->requests[5], "Cookie"));

    reopen((aw_http_options){.no_cookies = true});
    server = SERVE(set, {.data = OK_REPLY});
    expect_error(get(server->url), 0);
    cr_assert_not(strstr(server->requests[1], "Cookie"));
}

/* Returns the request as the server got it, after answering with this Set-Cookie line. */
static const char *visit(mock *server, aw_request request, const char *cookie) {
    server->steps[0].data = textf(EMPTY_REPLY(200, "Set-Cookie: %s\r\n"), cookie);
    server->request_count = 0;
    expect_error(send_request(request), 0);
    return server->requests[0];
}

HTTP_TEST(cookies, each_goes_only_with_the_credentials_that_earned_it) {
    mock *server = SERVE({.data = ""});
    struct rng rng = {3};
    bool seen[21] = {0};
    for (int round = 0; round < 200; round++) {
        size_t user = rng_below(&rng, 21); /* the last has no credentials */
        const char *headers[] = {textf("Authorization: Bearer %zu", user), NULL};
        aw_request request = {.url = server->url, .headers = user < 10 ? headers : NULL};
        if (user >= 10 && user < 20)
            request.url = url_at(textf("u%zu:%zu@127.0.0.1", user / 2, user % 2), server);
        const char *sent = strstr(visit(server, request, textf("user=%zu", user)), "Cookie: ");
        cr_assert_eq(sent != NULL, seen[user]);
        cr_assert(!sent || strstr(sent, textf(": user=%zu\r\n", user)), "%zu: %s", user, sent);
        seen[user] = true;
    }
}

HTTP_TEST(cookies, one_from_another_origin_stays_with_the_credentials_that_led_there) {
    mock *away = SERVE({.data = EMPTY_REPLY(200, "Set-Cookie: user=kim\r\n")});
    mock *home = SERVE({.data = textf(EMPTY_REPLY(302, "Location: %s\r\n"), away->url)});
    const char *hosts[] = {"kim:a@localhost", "lee:b@localhost", "kim:a@localhost"};
    for (size_t i = 0; i < 3; i++) {
        expect_error(get(url_at(hosts[i], home)), 0);
        cr_assert_eq(strstr(away->requests[i], "user=kim") != NULL, i == 2);
    }
}

HTTP_TEST(cookies, those_of_a_user_in_use_outlast_a_long_list_of_users_and_the_rest_do_not) {
    mock *server = SERVE({.data = ""});
    for (int user = 0; user <= 300; user++) {
        aw_request request = {.url =
                                  url_at(textf("u%d:p@127.0.0.1", user % 100 ? user : 0), server)};
        cr_assert_eq(strstr(visit(server, request, "a=1"), "a=1") != NULL, user && user % 100 == 0);
    }
    cr_assert_not(
        strstr(visit(server, (aw_request){.url = url_at("u1:p@127.0.0.1", server)}, "a=1"), "a=1"));
}

HTTP_TEST(cookies, a_cookie_for_each_directory_pushes_out_neither_the_session_nor_the_latest) {
    mock *server = SERVE({.data = ""});
    aw_request request = {.url = server->url};
    visit(server, request, "session=1; HttpOnly");
    for (int item = 0; item < 600; item++) {
        request.url = textf("%sitem/%d/photo", server->url, item);
        cr_assert(strstr(visit(server, request, "visitor=1"), "Cookie: session=1\r\n"), "%d", item);
        cr_assert(strstr(visit(server, request, "visitor=1"), "visitor=1"), "%d", item);
    }
    request.url = textf("%sitem/0/photo", server->url);
    cr_assert_not(strstr(visit(server, request, "visitor=1"), "visitor=1"));
}

static bool has_cookie(mock *server, int site) {
    aw_request request = {.url = url_at(textf("www.s%d.invalid", site), server)};
    return strstr(visit(server, request, "seen=yes"), "Cookie: seen=yes") != NULL;
}

HTTP_TEST(cookies, those_of_a_site_in_use_outlast_a_long_list_and_the_rest_do_not) {
    mock *server = SERVE({.data = ""});
    reopen((aw_http_options){.connections = 8, .configure = connect_to_loopback});
    for (int site = 0; site < 4000; site++) {
        cr_assert_not(has_cookie(server, site));
        if (site % 200 == 0)
            cr_assert(has_cookie(server, 0), "after %d", site);
    }
    int kept = 0; /* some share their hash with a site in use */
    for (int site = 1; site <= 100; site++)
        kept += has_cookie(server, site);
    cr_assert_lt(kept, 75);
}

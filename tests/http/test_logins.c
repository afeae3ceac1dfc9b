/* Logins and cookies: where they go, and where they never do. */
#include <stdlib.h>

#include "http_url.h"
#include "mock.h"
#include "support.h"

#define KIM "Authorization: Basic a2ltOm1hZGVAdXA=" /* kim:made@up */

static const char *with_login(const char *url) {
    return textf("http://kim:made%%40up@%s", url + strlen("http://"));
}

static step redirect_to(const char *url) {
    return (step){.data = textf(EMPTY_REPLY(302, "Location: %s\r\n"), url)};
}

HTTP_TEST(logins, one_in_a_url_holds_throughout_its_origin_and_goes_nowhere_else) {
    mock *home = SERVE({.data = ""});
    mock *away = SERVE(redirect_to(home->url));
    home->steps[0] = redirect_to(textf("%sabsolute", home->url));
    home->steps[1] = redirect_to(away->url);
    home->steps[2].data = OK_REPLY;
    expect_error(get(with_login(home->url)), 0);
    expect_error(get(home->url), 0);
    for (size_t i = 0; i < 4; i++)
        cr_assert_eq(strstr(home->requests[i], KIM) != NULL, i < 3, "%s", home->requests[i]);
    cr_assert_not(strstr(away->requests[0], "Authorization"));
}

HTTP_TEST(logins, no_response_shows_one) {
    mock *other = SERVE({.data = OK_REPLY});
    mock *server = SERVE(redirect_to("relative"), redirect_to(with_login(other->url)));
    for (int i = 0; i < 2; i++) {
        expect_error(
            send_request((aw_request){.url = with_login(server->url), .keep_redirect = true}),
            -EREMOTEIO);
        cr_assert_str_eq(response.url, server->url);
        cr_assert_not(strchr(response.location, '@'), "%s", response.location);
    }
    expect_error(get(server->url), 0);
    cr_assert(strcmp(response.url, other->url) == 0 && strstr(other->requests[0], KIM));
    const char *bad[] = {"ftp://kim:madeup@127.0.0.1/", "http://kim:madeup@127.0.0.1:x/"};
    for (size_t i = 0; i < 2; i++) {
        expect_error(get(bad[i]), -EINVAL);
        cr_assert_not(strstr(response.url, "madeup") || strstr(response.cause, "madeup"));
    }
}

Test(logins, an_origin_shares_them_only_with_its_https_twin) {
    cr_assert(aw_link_shares_credentials("http://a.invalid/", "https://A.invalid/x"));
    cr_assert(aw_link_shares_credentials("https://a.invalid/", "https://a.invalid:443/"));
    cr_assert_not(aw_link_shares_credentials("https://a.invalid/", "http://a.invalid/"));
    cr_assert_not(aw_link_shares_credentials("http://a.invalid/", "https://a.invalid:8443/"));
    cr_assert_not(aw_link_shares_credentials("http://a.invalid/", "http://www.a.invalid/"));
}

HTTP_TEST(logins, netrc_serves_only_the_hosts_that_it_names) {
    const char *home = temp_folder();
    const char *netrc =
        "machine 127.0.0.1 login kim password made@up\ndefault login a password b\n";
    file_write(home, ".netrc", netrc, strlen(netrc));
    unsetenv("NETRC");
    setenv("HOME", home, 1);
    reopen((aw_http_options){0});
    mock *server = SERVE({.data = OK_REPLY});
    expect_error(get(server->url), 0);
    expect_error(get(textf("http://localhost%s", strrchr(server->url, ':'))), 0);
    expect_error(get(textf("http://u:p@%s", server->url + strlen("http://"))), 0);
    reopen((aw_http_options){.no_netrc = true});
    expect_error(get(server->url), 0);
    cr_assert(strstr(server->requests[0], KIM), "%s", server->requests[0]);
    cr_assert_not(strstr(server->requests[1], "Authorization"), "%s", server->requests[1]);
    cr_assert(strstr(server->requests[2], "Basic dTpw"), "%s", server->requests[2]);
    cr_assert_not(strstr(server->requests[3], "Authorization"));
}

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
    expect_error(get(textf("http://localhost%s", strrchr(server->url, ':'))), 0);
    cr_assert_not(strstr(server->requests[5], "Cookie"));

    reopen((aw_http_options){.no_cookies = true});
    server = SERVE(set, {.data = OK_REPLY});
    expect_error(get(server->url), 0);
    cr_assert_not(strstr(server->requests[1], "Cookie"));
}

static const char *site_url(const mock *server, int number) {
    return textf("http://s%d.localhost%s", number, strrchr(server->url, ':')); /* no DNS lookup */
}

static bool has_cookie(mock *server, int site) {
    server->request_count = 0;
    expect_error(get(site_url(server, site)), 0);
    return strstr(server->requests[0], "Cookie: seen=yes") != NULL;
}

HTTP_TEST(cookies, those_of_a_site_in_use_outlast_a_long_list_and_the_rest_do_not) {
    mock *server = SERVE({.data = EMPTY_REPLY(200, "Set-Cookie: seen=yes; HttpOnly\r\n")});
    reopen((aw_http_options){.connections = 8});
    for (int site = 0; site < 4000; site++) {
        cr_assert_not(has_cookie(server, site));
        if (site % 200 == 0)
            cr_assert(has_cookie(server, 0), "after %d", site);
    }
    int kept = 0; /* a few share their hash with a site in use */
    for (int site = 1; site <= 100; site++)
        kept += has_cookie(server, site);
    cr_assert_lt(kept, 30);
}

/* Credentials: where they go, and where they never do. */
#include <stdlib.h>

#include "http_netrc.h"
#include "mock.h"
#include "support.h"
#include "url.h"

#define KIM "Authorization: Basic a2ltOm1hZGVAdXA=" /* kim:made@up */

static const char *with_credentials(const char *url) {
    return textf("http://kim:made%%40up@%s", url + strlen("http://"));
}

static step redirect_to(const char *url) {
    return (step){.data = textf(EMPTY_REPLY(302, "Location: %s\r\n"), url)};
}

HTTP_TEST(credentials, those_in_a_url_hold_throughout_its_origin_and_go_nowhere_else) {
    mock *home = SERVE({.data = ""});
    mock *away = SERVE(redirect_to(home->url));
    home->steps[0] = redirect_to(textf("%sabsolute", home->url));
    home->steps[1] = redirect_to(away->url);
    home->steps[2].data = OK_REPLY;
    expect_error(get(with_credentials(home->url)), 0);
    expect_error(get(home->url), 0);
    for (size_t i = 0; i < 4; i++)
        cr_assert_eq(strstr(home->requests[i], KIM) != NULL, i < 3, "%s", home->requests[i]);
    cr_assert_not(strstr(away->requests[0], "Authorization"));
}

HTTP_TEST(credentials, either_half_may_be_missing_or_escaped_and_none_outlasts_its_request) {
    const char *cases[][2] = {{"u:p", "dTpw"}, {"u", "dTo="},         {"u:", "dTo="},
                              {":p", "OnA="},  {"u:a:b", "dTphOmI="}, {"%75:%3A;", "dTo6Ow=="}};
    mock *server = SERVE({.data = OK_REPLY});
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        server->request_count = 0;
        expect_error(get(url_at(textf("%s@127.0.0.1", cases[i][0]), server)), 0);
        cr_assert(strstr(server->requests[0], textf("Basic %s\r\n", cases[i][1])), "%s",
                  server->requests[0]);
    }
    expect_error(get(server->url), 0);
    cr_assert_not(strstr(server->requests[1], "Authorization"));
}

HTTP_TEST(credentials, no_response_shows_them) {
    mock *other = SERVE({.data = OK_REPLY});
    mock *server = SERVE(redirect_to("relative"), redirect_to(with_credentials(other->url)));
    for (int i = 0; i < 2; i++) {
        expect_error(
            send_request((aw_request){.url = with_credentials(server->url), .keep_redirect = true}),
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

Test(credentials, an_origin_shares_them_only_with_its_https_twin) {
    cr_assert(url_shares_credentials("http://a.invalid/", "https://a.invalid/x"));
    cr_assert(url_shares_credentials("https://a.invalid/", "https://a.invalid/x"));
    cr_assert_not(url_shares_credentials("https://a.invalid/", "http://a.invalid/"));
    cr_assert_not(url_shares_credentials("http://a.invalid/", "https://a.invalid:8443/"));
    cr_assert_not(url_shares_credentials("http://a.invalid/", "http://www.a.invalid/"));
}

static void use_netrc(const char *text) {
    const char *home = temp_folder();
    file_write(home, ".netrc", text, strlen(text));
    unsetenv("NETRC");
    setenv("HOME", home, 1);
    reopen((aw_http_options){0});
}

HTTP_TEST(credentials, netrc_serves_only_the_hosts_that_it_names) {
    use_netrc("machine 127.0.0.1 login kim password made@up\ndefault login a password b\n");
    mock *server = SERVE({.data = OK_REPLY});
    expect_error(get(server->url), 0);
    expect_error(get(url_at("localhost", server)), 0);
    expect_error(get(textf("http://u:p@%s", server->url + strlen("http://"))), 0);
    reopen((aw_http_options){.no_netrc = true});
    expect_error(get(server->url), 0);
    cr_assert(strstr(server->requests[0], KIM), "%s", server->requests[0]);
    cr_assert_not(strstr(server->requests[1], "Authorization"), "%s", server->requests[1]);
    cr_assert(strstr(server->requests[2], "Basic dTpw"), "%s", server->requests[2]);
    cr_assert_not(strstr(server->requests[3], "Authorization"));
}

HTTP_TEST(credentials, netrc_is_read_as_people_write_it) {
    const char *files[] = {
        "\xef\xbb\xbfmachine 127.0.0.1\r\n\tlogin kim\r\n\tpassword made@up\r\n",
        "machine \"127.0.0.1\" password \"made\\@up\" account login login kim # password no",
        "default login a password b\nMACHINE\n127.0.0.1 port 80 login kim password\n made@up",
        "machine 127.0.0.10 login machine password 127.0.0.1\nmacdef init\n"
        "machine 127.0.0.1 login a password b\n\nmachine 127.0.0.1 login kim password made@up\n"
        "machine 127.0.0.1 login a password b"};
    mock *server = SERVE({.data = OK_REPLY});
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        use_netrc(files[i]);
        expect_error(get(server->url), 0);
        cr_assert(strstr(server->requests[i], KIM), "%s", server->requests[i]);
    }
}

Test(credentials, nothing_before_netrcs_default_entry_makes_it_a_hosts_own) {
    const char *words[] = {"machine", "h",  "machine h", "login",  "password", "account", "anon",
                           "#",       "\n", "\n\n",      "macdef", "\"",       "default"};
    const char *directory = temp_folder();
    struct rng rng = {11};
    size_t found = 0;
    for (int round = 0; round < 3000; round++) {
        const char *text = "";
        for (size_t count = rng_below(&rng, 8); count > 0; count--)
            text = textf("%s %s", text, words[rng_below(&rng, sizeof words / sizeof *words)]);
        text = textf("%s\ndefault%s password SECRET\n", text, round % 2 ? " login me" : "");
        setenv("NETRC", file_write(directory, "netrc", text, strlen(text)), 1);
        aw_netrc netrc = {0};
        cr_assert_eq(aw_netrc_read(&netrc), 0);
        aw_netrc_entry entry = aw_netrc_find(&netrc, "http://h/");
        cr_assert_not(entry.password && strcmp(entry.password, "SECRET") == 0, "%s", text);
        found += entry.machine != NULL;
        aw_netrc_free(&netrc);
    }
    cr_assert_gt(found, 20);
}

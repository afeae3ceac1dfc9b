#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "origin.h"
#include "support.h"
#include "url.h"

static struct origins origins;

static void free_origins(void) {
    origins_free(&origins);
}

TestSuite(origin, .timeout = 60, .fini = free_origins);

static const char *resolved;

static struct origin *find(const char *url) {
    char *given = (char *)textf("%s", url), *result;
    const char *problem = NULL;
    struct origin *origin = origins_find(&origins, given, &result, &problem);
    cr_assert(origin ? result != NULL : problem != NULL, "%s", url);
    resolved = origin ? textf("%s", result) : NULL;
    if (result != given)
        free(result);
    return origin;
}

static const char *target_of(const char *url) {
    return find(url) ? url_path(resolved) : "refused";
}

Test(origin, every_spelling_of_an_origin_is_one_object) {
    const struct origin *origin = find("http://a.test/x");
    for (const char *const *url = ARGS("a.test", "HTTP://A.Test:80?q", "a.test:80#x"); *url; url++)
        cr_assert_eq(find(*url), origin, "%s", *url);
    cr_assert_str_eq(origin->base, "http://a.test");
    cr_assert_eq(origins.count, 1);
}

Test(origin, schemes_and_ports_make_new_origins_of_one_host) {
    const struct origin *plain = find("a.test:8080"), *secure = find("https://a.test:443");
    cr_assert_str_eq(plain->authority, "a.test:8080");
    cr_assert_str_eq(secure->base, "https://a.test");
    cr_assert(secure->secure && !plain->secure && plain->id == 0 && secure->id == 1);
    cr_assert(plain->host == secure->host && plain->host->urls == 2);
}

Test(origin, a_login_is_kept_for_libcurl_and_out_of_the_host_header) {
    const struct origin *origin = find("http://ann:secret@a.test/");
    cr_assert(origin->has_credentials && origin != find("a.test"));
    cr_assert_str_eq(origin->base, "http://ann:secret@a.test");
    cr_assert_str_eq(origin->authority, "a.test");
}

Test(origin, refuses_what_is_not_an_http_url) {
    const char *const *url =
        ARGS("", "/path", "http://", "ann@a.test", "ftp://a.test", "file:///x", "mailto:ann@a.test",
             "not a url", "http://a.test:65536", "http://a.test:x", "[::1",
             "http://a.test\r\nX: y/", "http://a%0d%0a.test/", "http://a%01.test/");
    for (; *url; url++)
        cr_assert_null(find(*url), "%s", *url);
}

Test(origin, loopback_is_judged_from_the_text) {
    const char *const *url = ARGS("localhost", "a.LOCALHOST:1", "127.9.8.7", "[::1]:80", "127.1",
                                  "localhost.", "[::ffff:7f00:1]");
    for (; *url; url++)
        cr_assert(find(*url)->host->loopback, "%s", *url);
    url = ARGS("localhost.test", "notlocalhost", "127.0.0.1.test", "192.0.2.1", "[2001:db8::1]",
               "http://localhost@a.test");
    for (; *url; url++)
        cr_assert_not(find(*url)->host->loopback, "%s", *url);
}

Test(origin, each_origin_gets_its_hosts_address_and_its_own_port) {
    struct origin *first = find("localhost:81"), *second = find("localhost:82");
    origin_look_up(first);
    origin_look_up(second);
    cr_assert_eq(first->address_length, sizeof(struct sockaddr_in));
    cr_assert_eq(first->address.v4.sin_addr.s_addr, htonl(INADDR_LOOPBACK));
    cr_assert(ntohs(first->address.v4.sin_port) == 81 && ntohs(second->address.v4.sin_port) == 82);
}

Test(origin, a_target_is_fit_for_a_request_line) {
    const char *cases[][2] = {
        {"a.test", "/"},
        {"a.test?q=1", "/?q=1"},
        {"a.test#top", "/"},
        {"a.test/a?#top", "/a?"},
        {"a.test/a#top?", "/a"},
        {"a.test/a b?c d#e", "/a%20b?c%20d"},
        {"a.test/\xC3\xA9%20", "/%C3%A9%20"},
        {"a.test/a/../b/./.c", "/b/.c"},
        {"a.test/?to=http://b.test/../x", "/?to=http://b.test/../x"},
        {"a.test/x\r\nEvil: 1", "refused"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_assert_str_eq(target_of(cases[i][0]), cases[i][1], "%s", target_of(cases[i][0]));
}

/* A fragment changes no target, but sends the URL through the parser. */
Test(origin, the_shortcut_for_plain_targets_agrees_with_the_parser) {
    static const char alphabet[] = "ab1///..??a=&:@;,+~-_%2e\\<";
    struct rng rng = {1};
    for (int round = 0; round < 3000; round++) {
        char url[32] = "http://a.test/";
        for (size_t at = strlen(url), end = at + rng_below(&rng, 16); at < end; at++)
            url[at] = alphabet[rng_below(&rng, sizeof alphabet - 1)];
        cr_assert_str_eq(target_of(url), target_of(textf("%s#", url)), "%s", url);
    }
}

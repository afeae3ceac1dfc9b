/* What a crawl takes for part of a site, and what it only counts. */
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "scripted.h"
#include "site.h"

TestSuite(crawl_scope, .timeout = 90);

#define REPLY(headers) "HTTP/1.1 200 OK\r\nConnection: close\r\n" headers "\r\n"

Test(crawl_scope, the_crawl_goes_on_where_the_start_leads_under_that_robots_txt) {
    const char *new =
        SITE(AT("/robots.txt", HTML "User-agent: *\nDisallow: /d/no"), AT("/d/", MOVED("/d/en/")),
             AT("/d/en/", HTML "<a href=../a><a href=../no><a href=/e>"), AT("/d/a", HTML));
    const char *old =
        SITE(AT("/d/", textf(MOVED("%s/d/"), new)), AT("/x", textf(MOVED("%s/d/no"), new)));
    struct process *run = RUN(0, NULL, "--crawl", textf("%s/d/", old));
    json_t *start = records_of(run->out, 2)[0];
    cr_assert_str_eq(text_of(start, "url"), textf("%s/d/", old));
    cr_assert_str_eq(text_of(start, "final_url"), textf("%s/d/en/", new));
    cr_assert_eq(number_of(start, "status"), 200);
    assert_holds(run->err, "1  forbidden");
    assert_holds(run->err, textf("led to %s/", new));
    assert_holds(RUN(1, NULL, "--crawl", textf("%s/x", old))->out, "forbidden by robots.txt");
}

Test(crawl_scope, a_start_that_leads_to_another_host_takes_only_the_directory_there) {
    const char *new = SITE(AT("/user/", HTML "<a href=a><a href=/other/>"), AT("/user/a", HTML));
    const char *old = SITE(AT("/", textf(MOVED("http://localhost%s/user/"), strrchr(new, ':'))));
    records_of(RUN(0, NULL, "--crawl", old)->out, 2);
}

Test(crawl_scope, a_start_that_loses_its_slash_keeps_its_directory) {
    const char *site =
        SITE(AT("/d/", MOVED("/d")), AT("/d", HTML "<a href=/d/a><a href=/e>"), AT("/d/a", HTML));
    records_of(RUN(0, NULL, "--crawl", textf("%s/d/", site))->out, 2);
}

Test(crawl_scope, a_detour_on_the_way_from_the_start_does_not_widen_the_scope) {
    const char *site = SITE(AT("/d/", MOVED("/login")), AT("/login", MOVED("/d/home")),
                            AT("/d/home", HTML "<a href=a><a href=/e>"), AT("/d/a", HTML));
    records_of(RUN(0, NULL, "--crawl", textf("%s/d/", site))->out, 2);
}

/* How many requests for a robots.txt and two pages bring the header, and how many the login. */
static void expect_trust(bool through_redirect, size_t count) {
    const char *root = temp_folder();
    struct test_server home = tls_start(root);
    write_text(root, "p.html", textf("<a href=%s/q.html>", home.url));
    write_text(root, "q.html", "");
    const char *start = textf("%s/p.html", home.url);
    if (through_redirect)
        start = SITE(AT("/", textf(MOVED("%s"), start)));
    start = textf("%.*s//user:madeup@%s", (int)strcspn(start, "/"), start, strchr(start, '/') + 2);
    struct process *run =
        RUN(0, NULL, "--crawl", start, "-H", "X-Token: t", "--cacert", home.certificate);
    records_of(run->out, 2);
    cr_assert_not(strstr(run->out, "madeup") || strstr(run->err, "madeup"), "%s", run->out);
    WAIT_UNTIL(process_poll(home.process) &&
               count_occurrences(home.process->out, "recv HEADERS frame") == 3);
    cr_assert_eq(count_occurrences(home.process->out, "x-token: t"), count);
    cr_assert_eq(count_occurrences(home.process->out, "Basic dXNlcjptYWRldXA="), count);
}

Test(crawl_scope, logins_and_headers_stay_with_the_origin_that_was_given) {
    expect_trust(false, 3);
    expect_trust(true, 0);
}

Test(crawl_scope, logins_and_headers_go_on_to_the_https_twin_of_the_start) {
    const char *certificate = tls_start(temp_folder()).certificate;
    const char *key =
        textf("%.*s/key.pem", (int)(strrchr(certificate, '/') - certificate), certificate);
    struct process *server = process_start((struct launch){
        .argv = ARGS("python3", "tests/http/tls_server.py", certificate, key, "twin")});
    process_expect(server, "\n");
    const char *start = textf("http://user:madeup@127.0.0.1:%ld/", strtol(server->out, NULL, 10));
    records_of(RUN(0, NULL, "--crawl", start, "-H", "X-Token: t", "--cacert", certificate)->out, 2);
    WAIT_UNTIL(process_poll(server) && strstr(server->out, "GET /next"));
    size_t requests = count_occurrences(server->out, "GET /");
    cr_assert_eq(count_occurrences(server->out, "X-Token: t"), requests);
    cr_assert_eq(count_occurrences(server->out, "Basic dXNlcjptYWRldXA="), requests);
}

Test(crawl_scope, http_links_of_an_https_site_are_followed_without_its_headers) {
    const char *root = temp_folder(), *folder = temp_folder();
    struct test_server plain = practice_start(NULL), secure = tls_start(root);
    write_text(root, "p.html",
               textf("<a href=%s/echo><a href=%s/status/404>", plain.url, plain.url));
    struct process *run = RUN(1, NULL, "--crawl", textf("%s/p.html", secure.url), "--cacert",
                              secure.certificate, "-H", "X-Token: t", "--output", folder);
    records_of(run->out, 3);
    assert_holds(run->err, "1  HTTP 404");
    const char *file = text_of(record_for(run->out, "/echo"), "file");
    cr_assert_not(strstr(file_read(textf("%s/%s", folder, file), NULL), "x-token"));
}

Test(crawl_scope, trust_passes_from_http_to_https_on_the_same_host_alone) {
    struct site *sites = NULL, *start = site_add(&sites, "http://h/", NULL);
    site_trust(start, "http://user:madeup@h/");
    site_add_start(start, "http://h/", "http://h/");
    char *url = site_with_credentials(site_of_link(&sites, start, "https://h/a"), "https://h/a");
    cr_assert_str_eq(url, "https://user:madeup@h/a");
    cr_assert_null(site_add(&sites, "https://www.h/", start)->credentials);
    cr_assert_null(site_of_link(&sites, start, "https://h:8443/"));
    free(url);
    sites_free(&sites);
}

Test(crawl_scope, a_front_page_may_be_a_refresh_or_have_no_type) {
    const char *site =
        SITE(AT("/meta/", HTML "<meta http-equiv=refresh content='0; url=/en/'>"),
             AT("/header/", REPLY("Content-Type: text/html\r\nRefresh: 0; /en/\r\n")),
             AT("/en/", REPLY("") "<html><a href=gone>"));
    for (const char *const *start = ARGS("meta", "header", "en"); *start; start++)
        assert_holds(RUN(1, NULL, "--crawl", textf("%s/%s/", site, *start))->err, "/en/gone");
}

Test(crawl_scope, a_sitemap_index_leads_through_packed_sitemaps_to_pages) {
    const char *root = temp_folder(), *site = practice_start(ARGS("--root", root)).url;
    write_text(
        root, "sitemap.xml",
        textf("<sitemapindex><sitemap><loc>%s/1.xml.gz</loc></sitemap></sitemapindex>", site));
    gzFile packed = gzopen(textf("%s/1.xml.gz", root), "w");
    gzprintf(packed, "<urlset>%5000s<url><loc>%s/a.html</loc></url></urlset>", "", site);
    gzclose(packed);
    write_text(root, "a.html", "<a href=gone>");
    struct process *run = RUN(1, NULL, "--crawl", textf("%s/sitemap.xml", site));
    cr_assert_str_eq(text_of(records_of(run->out, 4)[3], "url"), textf("%s/gone", site));
}

Test(crawl_scope, embeds_are_checked_anywhere_on_the_origin_and_searched_only_in_scope) {
    const char *site = SITE(
        AT("/d/", HTML "<a href=/frame><img src=/i><script src=s></script><link rel=stylesheet "
                       "href=/c><iframe src=/frame></iframe><iframe src=inner></iframe>"),
        AT("/frame", HTML "<a href=/d/no>"), AT("/d/inner", HTML "<a href=a>"), AT("/d/a", HTML));
    struct process *run = RUN(1, NULL, "--crawl", textf("%s/d/", site));
    assert_holds(run->err, "4 ok, 3 failed");
    cr_assert_not(strstr(run->err, "unchecked"), "%s", run->err);
    records_of(RUN(0, NULL, "--crawl", textf("%s/d/", site), "--no-embeds")->out, 1);
}

Test(crawl_scope, what_a_style_sheet_embeds_is_checked_too) {
    const char *site =
        SITE(AT("/d/", HTML "<link rel=stylesheet href=/s/c>"),
             AT("/s/c", REPLY("Content-Type: text/css\r\n") "a{background:url(gone)}"));
    assert_holds(RUN(1, NULL, "--crawl", textf("%s/d/", site))->err, "/s/gone");
}

Test(crawl_scope, a_large_file_is_checked_without_its_body_unless_it_is_to_be_saved) {
    const char *root = temp_folder(), *site = practice_start(ARGS("--root", root)).url;
    write_text(root, "p.html", "<a href=150000000><a href=1000>");
    for (const char *const *size = ARGS("150000000", "2000000", "1000"); *size; size++)
        cr_assert_eq(truncate(write_text(root, *size, ""), strtol(*size, NULL, 10)), 0);
    write_text(root, "q.html", "<a href=2000000>");
    const char *out = RUN(0, NULL, "--crawl", textf("%s/p.html", site))->out;
    cr_assert_eq(number_of(record_for(out, "/150000000"), "bytes"), 0);
    cr_assert_eq(number_of(record_for(out, "/1000"), "bytes"), 1000);
    out = RUN(0, NULL, "--crawl", textf("%s/q.html", site), "--output", temp_folder())->out;
    cr_assert_eq(number_of(record_for(out, "/2000000"), "bytes"), 2000000);

    site = SITE(AT("/", HTML "<a href=f>"), AT("/f", textf(REPLY("") "%05000000d", 0)));
    cr_assert_lt(number_of(record_for(RUN(0, NULL, "--crawl", site)->out, "/f"), "bytes"), 2000000);
}

Test(crawl_scope, nofollow_is_obeyed_and_counted) {
    const char *site =
        SITE(AT("/", HTML "<a href=meta><a href=header><a href=other>"),
             AT("/meta", HTML "<meta name=robots content=nofollow><a href=no1><a href=a>"),
             AT("/header", REPLY("Content-Type: text/html\r\nX-Robots-Tag: noindex\r\n"
                                 "X-Robots-Tag: awfetch: nofollow\r\n") "<a href=no2>"),
             AT("/other",
                REPLY("Content-Type: text/html\r\nX-Robots-Tag: bot: nofollow\r\n") "<a href=a>"),
             AT("/a", HTML));
    struct process *run = RUN(0, NULL, "--crawl", site);
    records_of(run->out, 5);
    assert_holds(run->err, "2  unchecked: only on pages that say nofollow");
    assert_holds(RUN(1, NULL, "--crawl", site, "--ignore-nofollow")->err, "5 ok, 2 failed");
}

Test(crawl_scope, exclude_skips_links_embeds_and_redirects_and_counts_them) {
    const char *site =
        SITE(AT("/", HTML "<a href=a.pdf><img src=trap/1><a href=moved><a href=pdf>"),
             AT("/moved", MOVED("/trap/2")), AT("/pdf", HTML));
    struct process *run =
        RUN(0, NULL, "--crawl", site, "--exclude", "\\.pdf$", "--exclude", "/trap/");
    records_of(run->out, 3);
    assert_holds(run->err, "3  unchecked: matched by --exclude");
    assert_holds(RUN(1, NULL, "--crawl", textf("%s/moved", site), "--exclude", "trap")->out,
                 "that --exclude matches");
    assert_holds(RUN(2, NULL, "--crawl", site, "--exclude", "*.pdf")->err, "regular expression");
}

Test(crawl_scope, a_page_larger_than_the_budget_is_searched_to_its_end) {
    const char *site =
        SITE(AT("/", textf(HTML "<!--%040000000d--><a href=last>", 0)), AT("/last", HTML));
    records_of(RUN(0, NULL, "--crawl", site)->out, 2);
}

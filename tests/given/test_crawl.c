#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <string.h>

#include "page.h"
#include "support.h"

TestSuite(crawl, .init = cr_redirect_stdout);

static const char *links_in(const char *html) {
    struct links links;
    links_open(&links, "http://127.0.0.1/a/", html);
    const char *all = "";
    for (char *link; (link = links_next(&links)); free(link))
        all = textf("%s%s ", all, link + strlen("http://127.0.0.1"));
    links_close(&links);
    return all;
}

Test(crawl, links_are_found_however_they_are_quoted) {
    cr_expect_str_eq(links_in("<a href=b><A title='>' HREF = \"c d#e\"><a\nhref='../?f&amp;g'/>"),
                     "/a/b /a/c%20d /?f&g ");
    cr_expect_str_eq(links_in("<base href=/b/><a hreflang=en href=c href=d>"), "/b/c ");
}

Test(crawl, what_only_looks_like_a_link_is_none) {
    cr_expect_str_eq(links_in("<!-- <a href=b> --><script>'<a href=c>'</SCRIPT><abbr href=d>"
                              "<p title='<a href=e>'>1 < 2<a href=mailto:f><a name=g><a href=h>"),
                     "/a/h ");
}

Test(crawl, a_link_is_found_whatever_text_follows_it) {
    const char *const pieces[] = {"<a", "<base", "<script", "<!--", "-->", " href", "=", "'",
                                  "\"", ">",     "<",       "/",    " ",   "&amp",  "x"};
    struct rng rng = {14};
    for (int round = 0; round < 3000; round++) {
        const char *html = "<a href=b>";
        for (size_t count = rng_below(&rng, 12); count > 0; count--)
            html = textf("%s%s", html, pieces[rng_below(&rng, sizeof pieces / sizeof *pieces)]);
        struct links links;
        links_open(&links, "http://127.0.0.1/", html);
        char *link = links_next(&links);
        cr_assert_str_eq(link, "http://127.0.0.1/b");
        for (; link; link = links_next(&links))
            free(link);
        links_close(&links);
    }
}

static struct site site;

static void open_site(struct test_server server, const char *path) {
    cr_redirect_stderr();
    site_open(&site, 2, (char *[]){"crawl", textf("%s%s", server.url, path), NULL});
}

Test(crawl, it_stays_below_its_first_url_and_obeys_robots_txt) {
    struct test_server server = practice_start(NULL);
    open_site(server, "/site/about?from=/a/b");
    cr_expect(site_allows(&site, textf("%s/site/page/1", server.url)));
    cr_expect_not(site_allows(&site, textf("%s/site/private/notes", server.url)));
    cr_expect_not(site_allows(&site, textf("%s/sitemap", server.url)));
    cr_expect_not(site_allows(&site, textf("%s0/site/", server.url)));
    site_close(&site, 0);
}

Test(crawl, a_download_that_is_not_html_is_cut_short_and_counts_as_good) {
    struct test_server server = practice_start(NULL);
    open_site(server, "/");
    struct page page;
    page_open(&page, &site, textf("%s/bytes/1?fault=endless", server.url));
    page_report(&page, 0, curl_easy_perform(page.easy));
    cr_expect_null(page_next_link(&page));
    page_close(&page);
    cr_expect_eq(site_close(&site, 0), 0);
}

Test(crawl, a_site_whose_robots_txt_fails_is_left_alone, .exit_code = 1) {
    open_site(script_start(&(struct script){.reply = "HTTP/1.0 503 Busy\r\n\r\n"}, 1), "/");
}

Test(crawl, an_unknown_certificate_is_refused, .exit_code = 1) {
    open_site(tls_start(temp_folder()), "/");
}

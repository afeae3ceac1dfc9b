#include <stdio.h>
#include <stdlib.h>

#include "links.h"
#include "runs.h"
#include "sieve.h"

TestSuite(links, .init = links_init, .timeout = 60);

/* The sieve leaves this, and so all that follows, to libxml2. */
#define PAST_THE_SIEVE "<?x>"

/* The links with a space after each, less the page's own origin. */
static char *find(const char *content_type, const char *html, size_t size) {
    struct bytes page = {.data = (char *)html, .size = size ? size : strlen(html)};
    struct links links = {.url = "http://h/d/p", .content_type = content_type, .html = &page};
    links_find(&links);
    char *text = test_alloc(links.found.size + 1), *end = text;
    for (size_t at = 0; at < links.found.size; at += strlen(links.found.data + at) + 1) {
        const char *url = links.found.data + at;
        end = stpcpy(stpcpy(end, url + (strncmp(url, "http://h/", 9) ? 0 : 8)), " ");
    }
    free(links.found.data);
    return text;
}

static void expect(const char *content_type, const char *html, const char *links) {
    const char *found = find(content_type, html, 0);
    cr_expect_str_eq(found, links, "%s gave %s", html, found);
    found = find(content_type, textf("%s%s", html[0] == '<' ? PAST_THE_SIEVE : "", html), 0);
    cr_expect_str_eq(found, links, "%s gave %s without the sieve", html, found);
}

Test(links, come_from_a_and_area_alone) {
    expect("text/html",
           "<A HREF=a>x</A><img src=i><link href=l><area href='/b?x=1&amp;y=2&copy=3'><a name=n>"
           "<a href='mailto:m'><a href=\"https://o/\"></html><a href=late>",
           "/d/a /b?x=1&y=2&copy=3 https://o/ /d/late ");
}

Test(links, a_target_under_many_fragments_is_given_once) {
    expect("text/html", "<a href=a#1><a href=a#2><a href=#3>", "/d/a /d/p ");
}

Test(links, the_first_base_applies_to_all) {
    expect("text/html", "<a href=a><base target=t><base href=../e/><base href=/f/><a href=b>",
           "/e/a /e/b ");
}

Test(links, text_that_only_looks_like_a_link_is_none) {
    expect("text/html",
           "<script>s = '</b><a href=s>'</script><!-- <a href=c> --><style>/*<a href=y>*/</style>"
           "<textarea><a href=t></textarea><template><a href=u></a></template><a href=real>",
           "/d/real ");
}

Test(links, the_charset_is_the_marks_then_the_headers_then_the_metas_then_utf8) {
    const char *cafe = "/d/caf%C3%A9 ";
    expect("text/html", "<a href=caf\xC3\xA9>", cafe);
    expect("text/html; charset=\"ISO-8859-1\"", "<meta charset=utf-8><a href=caf\xE9>", cafe);
    expect("text/html;charset=utf-8", "<meta charset=iso-8859-1><a href=caf\xC3\xA9>", cafe);
    expect("text/html; charset=iso-8859-1", "\xEF\xBB\xBF<a href=caf\xC3\xA9>", cafe);
    expect("text/html", "<meta charset=koi8-r><a href=\xC1>", "/d/%D0%B0 ");
    expect("text/html", "<meta charset=utf-8><a href=caf\xC3\xA9>", cafe);
    expect("text/html", "<script charset=utf-8></script><a href=caf\xC3\xA9>", cafe);
    expect("text/html",
           "<meta http-equiv=Content-Type content='text/html; charset=latin1'><a href=caf\xE9>",
           cafe);
    expect("text/html", "<meta charset=utf-16><a href=caf\xC3\xA9>", cafe);
    expect("text/html", "<meta content='text/html; charset=unicode'><a href=caf\xC3\xA9>", cafe);
    expect("text/html; charset=nonsense", "<a href=caf\xC3\xA9>", cafe);
    cr_expect_str_eq(find("text/html", "\xFF\xFE<\0a\0 \0h\0r\0e\0f\0=\0x\0>\0", 22), "/d/x ");
}

Test(links, a_bad_byte_hides_no_later_link) {
    expect("text/html; charset=utf-8", "<p>\xFF\xC3</p><a href=caf\xC3\xA9>", "/d/caf%C3%A9 ");
    expect("text/html; charset=windows-1252", "<p>\x81</p><a href=a>", "/d/a ");
    expect("text/html; charset=us-ascii", "<p>\xE9</p><a href=a>", "/d/a ");
    expect("text/html", "<meta charset=shift_jis><p>\xFF\xFF</p><a href=a>", "/d/a ");
    cr_expect_str_eq(find("text/html", "<p>\0</p>\0<a href=a>", 19), "/d/a ");
}

Test(links, are_found_wherever_the_parsers_buffer_ends) {
    static const char *const noise[] = {"<p class='x'>\xE2\x82\xAC &amp; text</p>",
                                        "<!-- <a href=no> -->",
                                        "<script>if (a<b) f('<a href=no>', '</p>')</script>",
                                        "<style>a>b{}</style>",
                                        "\n  ",
                                        "<br>"};
    struct rng rng = {3};
    struct bytes html = {0}, expected = {0};
    bytes_add_text(&html, PAST_THE_SIEVE);
    for (int i = 0; i < 20000; i++) {
        for (size_t n = rng_below(&rng, 4); n > 0; n--)
            bytes_add_text(&html, noise[rng_below(&rng, sizeof noise / sizeof *noise)]);
        bytes_printf(&html, "<a href=\"\xC3\xA9%d\">x</a>", i);
        bytes_printf(&expected, "/d/%%C3%%A9%d ", i);
    }
    const char *found = find("text/html", html.data, 0);
    cr_assert(strcmp(found, expected.data) == 0, "%zu links of 20000",
              count_occurrences(found, " "));
    free(html.data);
    free(expected.data);
}

Test(links, the_sieve_lets_through_a_link_and_all_after_a_doubt) {
    const char *html = "<!DOCTYPE html><p id=x hidden>1 < 2<!-- c --><style>a</b></style><A "
                       "href='>'></a><b ='x'><i>";
    const char *at = html, *end = strchr(html, '\0');
    cr_assert_eq(sieve(&at, end), strstr(html, "</a>"));
    cr_assert_eq(at, strstr(html, "<A"));
    at = strstr(html, "</a>");
    cr_assert_eq(sieve(&at, end), end);
    cr_assert_eq(at, strstr(html, "<b "));
}

/* Scripts and the like come whole: libxml2 ends one early at some stray end tags, as a browser and
 * the sieve do not. */
Test(links, the_sieve_changes_no_pages_links) {
    static const char *const pieces[] = {"<a href=",
                                         "<A class='c' HREF=\"",
                                         "<area href='",
                                         "<base href=/b/>",
                                         "<p title=",
                                         "<br/>",
                                         "<div>",
                                         "</div>",
                                         "</a>",
                                         "<table>",
                                         "<title>",
                                         "</p",
                                         "<script>;<a href=s></b></script>",
                                         "<style> <!--</STYLE>",
                                         "<script/>",
                                         "<textarea><a href=t></textarea>",
                                         "<!--",
                                         "-->",
                                         "--!>",
                                         "<",
                                         "< ",
                                         "</",
                                         ">",
                                         ">",
                                         "\">",
                                         "'>",
                                         "\"",
                                         "'",
                                         " ",
                                         "=",
                                         "/",
                                         "-",
                                         "x",
                                         "&lt;",
                                         "&",
                                         "</html>"};
    struct rng rng = {13};
    size_t links = 0;
    for (int round = 0; round < 20000; round++) {
        char html[1024] = PAST_THE_SIEVE "<body>", *end = strchr(html, '\0');
        for (size_t n = rng_below(&rng, 14); n > 0; n--) {
            end = stpcpy(end, pieces[rng_below(&rng, sizeof pieces / sizeof *pieces)]);
            if (rng_below(&rng, 4) == 0)
                end += sprintf(end, "<a href=%zu>", n);
        }
        const char *whole = find("text/html", html, 0);
        const char *sifted = find("text/html", html + strlen(PAST_THE_SIEVE), 0);
        if (strcmp(whole, sifted) != 0)
            cr_expect_fail("%s gave '%s', not '%s'", html, sifted, whole);
        links += count_occurrences(whole, " ");
    }
    cr_assert_gt(links, 5000);
}

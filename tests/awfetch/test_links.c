#include <stdio.h>
#include <stdlib.h>

#include "links.h"
#include "runs.h"

TestSuite(links, .init = links_init, .timeout = 60);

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

Test(links, a_tag_is_read_as_a_browser_reads_it) {
    const char *const *tags =
        ARGS("<a/href=x>", "<a\fhref = 'x'>", "<a @click=\"a => b\" href=x>", "<a b='c'href=x>",
             "<a :href=no x.y='1 href=no' href=x href=no>", "<a title=\"5\" disk\" href=x>",
             "<a hidden href=\"x\"/>", "<a href=x><a href='cut");
    for (; *tags; tags++)
        expect("text/html", *tags, "/d/x ");
}

/* Each piece is whole, so no order of them may hide a link or make one. */
Test(links, no_markup_between_links_changes_them) {
    const char *const *pieces = ARGS(
        "<div>", "</div>", "<table><tr><td>", "</html>", "1 < 2 <3 ", "<!-->", "<!--->", "<!---->",
        "<!-- -- > <a href=no> --!>", "<!--!> <a href=no> -->", "<![if !IE]>", "<?xml v='1'?>",
        "</ <a href=no>", "<a-b href=no>", "</a href=no>", "<p [x]=\"a > b\" (c)='<script>'>",
        "<img alt='it's'>", "<script></div><a href=no></scripts></SCRIPT >", "<script/>",
        "<style> <!--</style\n>", "<title>The <textarea> tag</title>", "</template>",
        "<textarea><div><a href=no></textarea>", "<xmp><a href=no></xmp>",
        "<template><td><template></template><a href=no></template>");
    size_t count = 0;
    while (pieces[count])
        count++;
    struct rng rng = {13};
    for (int round = 0; round < 1000; round++) {
        const char *html = "";
        for (int link = 0; link < 3; link++) {
            for (size_t n = rng_below(&rng, 4); n > 0; n--)
                html = textf("%s%s", html, pieces[rng_below(&rng, count)]);
            html = textf("%s<a href=%d>", html, link);
        }
        expect(round % 2 ? "text/html" : "text/html; charset=latin1", html, "/d/0 /d/1 /d/2 ");
    }
}

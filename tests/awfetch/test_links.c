#include <stdio.h>
#include <stdlib.h>

#include "bytes.h"
#include "links.h"
#include "runs.h"

TestSuite(links, .timeout = 60);

static void note(void *found, const char *url, enum link_kind kind) {
    static const char *const marks[] = {"", "nofollow:", "embed:", "redirect:", "sitemap:"};
    bytes_printf(found, "%s%s ", marks[kind], url + (strncmp(url, "http://h/", 9) ? 0 : 8));
}

static struct links *open_page(const char *content_type, size_t max_pending, struct bytes *found) {
    bytes_add(found, "", 0);
    return links_open(&(struct links_options){"http://h/d/p", content_type, "awfetch", max_pending,
                                              note, .arg = found});
}

/* The links with a space after each, less the page's own origin. The page comes in small pieces. */
static char *find(const char *content_type, const char *html, size_t size) {
    struct bytes found = {0};
    struct links *links = open_page(content_type, 0, &found);
    size = size ? size : strlen(html);
    for (size_t at = 0; links && at < size; at += 7)
        links_feed(links, html + at, size - at < 7 ? size - at : 7);
    if (links)
        links_finish(links);
    links_close(links);
    at_test_end(free, found.data);
    return found.data;
}

static void expect(const char *content_type, const char *html, const char *links) {
    const char *found = find(content_type, html, 0);
    cr_expect_str_eq(found, links, "%s gave %s", html, found);
}

Test(links, anchors_are_a_and_area) {
    expect("text/html",
           "<A HREF=a>x</A><link href=l><area href='/b?x=1&amp;y=2&copy=3'><a name=n>"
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

Test(links, are_found_wherever_a_piece_ends) {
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

Test(links, a_page_embeds_images_scripts_style_sheets_frames_and_media) {
    expect("text/html",
           "<link rel='Alternate StyleSheet' href=/1><link rel=preconnect href=/no><link rel=icon "
           "href=/2><script src=/3></script><img src=/4 srcset='/5,a 1x,/6 (b, c) 2x, /7, /8'>"
           "<iframe src=/9></iframe><video src=/10 poster=/11><track src=/12></video><object "
           "data=/13><input type=image src=/14><input src=/no><svg><use xlink:href=/15#i /><use "
           "href=#j /></svg><img src=''><img src=data:,x><form action=/no><div src=/no>",
           "embed:/1 embed:/2 embed:/3 embed:/4 embed:/5,a embed:/6 embed:/7 embed:/8 embed:/9 "
           "embed:/10 embed:/11 embed:/12 embed:/13 embed:/14 embed:/15 ");
}

Test(links, css_embeds_what_it_imports_and_its_urls) {
    const char *css = "@IMPORT '/1'; @import url(/2); /* url(/no) */ .a\\'b{content:'url(/no)';"
                      "background:URL( \"/3?a&amp;\" ),url(/4\\)),url(data:,x),url(#no),url()}/*";
    const char *embeds = "embed:/1 embed:/2 embed:/3?a&amp; embed:/4) ";
    expect("text/css", css, embeds);
    expect("text/html",
           textf("%1024s<style>%s</style>url(/no)<style>a{b:url(/5)}</style>", "", css),
           textf("%sembed:/5 ", embeds));
    expect("text/html", "<p style='background: url(&quot;/a b&quot;)'>", "embed:/a%20b ");
}

Test(links, a_long_value_hides_no_other_and_makes_no_false_link) {
    const char *filler = textf("%0100000d", 0);
    expect("text/html",
           textf("<img src=data:,%s srcset='/a 1x, /%s 2x'><a href=/b#%s>", filler, filler, filler),
           textf("embed:/a embed:/%s /b ", filler));
}

Test(links, a_refresh_is_read_in_each_of_its_spellings) {
    for (const char *const *content =
             ARGS("0;url=/x", " 3 ; URL = '/x' ", "0.5, /x", "1 url=&#47;x");
         *content; content++)
        expect("text/html", textf("<meta content=\"%s\" http-equiv=Refresh>", *content),
               "redirect:/x ");
    expect("text/html", "<meta http-equiv=refresh content='600;url=/x'>", "/x ");
    expect("text/html", "<meta http-equiv=refresh content=5><meta http-equiv=refresh content=x>",
           "");
}

Test(links, nofollow_for_all_robots_or_for_us_marks_the_anchors) {
    const char *body = "<a href=/a><img src=/i>";
    for (const char *const *meta =
             ARGS("robots content=nofollow", "ROBOTS content='noindex,NoFollow'",
                  "robots content=none", "awfetch content=nofollow");
         *meta; meta++)
        expect("text/html", textf("%s<meta name=%s>", body, *meta), "nofollow:/a embed:/i ");
    for (const char *const *meta = ARGS("robots content=noindex", "otherbot content=nofollow",
                                        "robots", "robots content='max-image-preview: none'");
         *meta; meta++)
        expect("text/html", textf("%s<meta name=%s>", body, *meta), "/a embed:/i ");
}

Test(links, character_references_are_those_of_a_browser) {
    expect("text/html", "<a href='&sol;a&lowbar;b&period;html'>", "/a_b.html ");
    expect("text/html", "<a href='/&#146;&#x41&eacute'>", "/%E2%80%99A%C3%A9 ");
    expect("text/html", "<a href='/?a&amp;amp;b&reg=1&notin&quot;\"#&#35;'>",
           "/?a&amp;b&reg=1&notin%22%22 ");
}

Test(links, a_label_means_what_the_encoding_standard_says) {
    expect("text/html; charset=Shift_JIS", "<a href=/~taro/\x95\x5C\x87\x40>",
           "/~taro/%E8%A1%A8%E2%91%A0 ");
    expect("text/html; charset=iso-8859-1", "<a href=/\x92>", "/%E2%80%99 ");
    expect("text/html; charset=us-ascii", "<a href=/\xE9>", "/%C3%A9 ");
    expect("text/html; charset=gb2312", "<a href=/\x81\x40>", "/%E4%B8%82 ");
    expect("text/html; charset=ks_c_5601-1987", "<a href=/\x81\x41>", "/%EA%B0%82 ");
    expect("text/html; charset=windows-1255", "<a href=/\xE0>", "/%D7%90 ");
    expect("text/html; charset=utf-7", "<meta charset=x-cp1251><a href=/\xE0+AGE->",
           "/%D0%B0+AGE- ");
    expect("text/html", "<meta charset=iso-2022-jp>\x1B$B<a\x1B(B<a href=\"/\x1B$B$\"\x1B(B\">",
           "/%E3%81%82 ");
    expect("application/xhtml+xml",
           "<?xml version='1.0' encoding='latin1'?><script/><a href='/\xE9'/>", "/%C3%A9 ");
    expect("text/html", textf("<a href=/\xC1>%5000s<meta charset=koi8-r>", ""), "/%D0%B0 ");
}

Test(links, a_query_is_in_the_charset_of_its_page) {
    expect("text/html; charset=gbk", "<a href=/\xD6\xD0?q=\xD6\xD0&#20013;#\xD6\xD0>",
           "/%E4%B8%AD?q=%D6%D0%D6%D0 ");
    expect("text/html; charset=latin1", "<a href=/?q=\xE9&#20013;&#x1F600;z>",
           "/?q=%E9%26%2320013%3B%26%23128512%3Bz ");
    expect("text/html; charset=utf-8", "<a href=/?q=&#20013;>", "/?q=%E4%B8%AD ");
    /* Each of these bytes becomes a longer text, which may overwrite nothing. */
    expect("text/html; charset=latin1", "<img srcset='/?\x81\x81 1x, /\xE9 2x'>",
           "embed:/?%26%2365533%3B%26%2365533%3B embed:/%C3%A9 ");
}

Test(links, a_sitemap_gives_its_entries_whatever_its_type) {
    const char *sitemap = "<?xml version='1.0'?><!-- <loc>/no</loc> --><urlset "
                          "xmlns='x'><url><loc>\n http://h/a?b&amp;c "
                          "</loc><image:loc>/no</image:loc></url><url><loc><![CDATA[http://h/d]]></"
                          "loc></url></urlset>";
    for (const char *const *type =
             ARGS("application/xml", "text/xml; charset=utf-8", "text/html", "");
         *type; type++)
        expect(*type, sitemap, "sitemap:/a?b&c sitemap:/d ");
    expect("text/xml", "<feed><a href='/no'/><loc>/no</loc></feed>", "");
}

Test(links, a_body_without_a_type_is_a_page_if_it_starts_like_one) {
    expect("", " \n<!doctype html><a href=/a>", "/a ");
    expect("unknown/unknown", "\xEF\xBB\xBF<html><a href=/a>", "/a ");
    expect("", "\x89PNG <a href=/no>", "");
    expect("text/plain", "<a href=/no>", "");
}

Test(links, a_page_gives_up_its_links_rather_than_hold_too_many) {
    struct bytes found = {0};
    struct links *links = open_page("text/html", 100, &found);
    for (int i = 0; i < 1000; i++) {
        const char *tag = textf("<a href=%d>", i);
        links_feed(links, tag, strlen(tag));
    }
    cr_assert_geq(count_occurrences(found.data, " "), 1000 - 100 / 5);
    links_finish(links);
    cr_assert_eq(count_occurrences(found.data, " "), 1000);
    links_close(links);
    free(found.data);
}

Test(links, a_data_url_of_any_size_hides_no_other_candidate) {
    for (size_t size = 10; size < 30000000; size *= 11) {
        const char *data = textf("data:image/png;base64,%0*d", (int)size, 0);
        const char *page = textf("<img src=%s srcset='%s 1x, /a 2x'><p style='a:url(%s),url(/b)'>",
                                 data, data, data);
        struct bytes found = {0};
        struct links *links = open_page("text/html", 0, &found);
        links_feed(links, page, strlen(page));
        cr_assert_null(links_finish(links));
        cr_assert_str_eq(found.data, "embed:/a embed:/b ", "after %zu bytes", size);
        links_close(links);
        free(found.data);
    }
}

Test(links, a_url_in_the_prelude_of_an_at_rule_is_no_link_unless_it_is_imported) {
    expect("text/css",
           "@namespace s url(/no); @import /**/ url(/1) supports(a:url(/no));"
           "@supports (background: url('/no')) { a { background: url(/2) } }"
           "@-moz-document url(/no) { @font-face { src: url(/3) } } a[b='@']{c:url(/4)}",
           "embed:/1 embed:/2 embed:/3 embed:/4 ");
}

Test(links, css_escapes_are_decoded) {
    expect("text/css", "a{b:url(/\\61 b\\000063d\\2e);c:url('/\\'\\\\')}",
           "embed:/abcd. embed:/'/ ");
}

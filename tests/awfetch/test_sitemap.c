#include <stdlib.h>
#include <zlib.h>

#include "bytes.h"
#include "links.h"
#include "scripted.h"

TestSuite(sitemap, .timeout = 90);

static void note(void *found, const char *url, enum link_kind kind) {
    cr_assert_eq(kind, LINK_SITEMAP);
    bytes_printf(found, "%s ", url);
}

/* The entries, and then any problem. The body comes in random pieces. */
static const char *read_body(const char *name, const char *type, const char *body, size_t size) {
    static struct rng rng = {4};
    struct bytes found = {0};
    struct links *links = links_open(
        &(struct links_options){textf("http://h/%s", name), type, "a", 0, note, .arg = &found});
    for (size_t at = 0, piece; at < size; at += piece) {
        piece = 1 + rng_below(&rng, size - at);
        links_feed(links, body + at, piece);
    }
    const char *problem = links_finish(links);
    const char *read = textf("%s%s", found.data ? found.data : "", problem ? problem : "");
    links_close(links);
    free(found.data);
    return read;
}

static const char *read_xml(const char *text) {
    return read_body("s", "text/xml", text, strlen(text));
}

/* Gzips the text as two members. */
static const char *pack(const char *text, size_t *size) {
    const char *path = textf("%s/packed", temp_folder());
    size_t half = strlen(text) / 2;
    for (int member = 0; member < 2; member++) {
        gzFile file = gzopen(path, "a1");
        gzwrite(file, text + member * half, member ? strlen(text) - half : half);
        gzclose(file);
    }
    return file_read(path, size);
}

#define TWO "<urlset><url><loc>/a</loc></url><url><loc>/b</loc></url></urlset>"

Test(sitemap, is_read_as_xml) {
    const char *const *texts =
        ARGS("<n:urlset xmlns:n='x'><n:url><n:loc>/a?b&amp;copy</n:loc></n:url></n:urlset>",
             "\n<?xml version='1.0'?><urlset><url><loc><![CDATA[/a?b&copy]]></loc></url></urlset>",
             "<?xml version='1.0' encoding='windows-1252'?><!-- \x92 --><sitemapindex><sitemap>"
             "<loc> /a?<!-- -->b&#38;copy </loc></sitemap></sitemapindex>",
             "<urlset><url><loc>/a?b&amp;copy</loc><i xmlns='y'><loc>/no</loc></i></url></urlset>");
    for (; *texts; texts++)
        cr_assert_str_eq(read_xml(*texts), "http://h/a?b&copy ", "%s", *texts);
}

Test(sitemap, is_known_whatever_its_name_type_and_packing) {
    size_t size;
    const char *packed = pack(TWO, &size);
    for (const char *const *type =
             ARGS("application/gzip", "text/html", "text/plain", "", "text/xml");
         *type; type++) {
        cr_assert_str_eq(read_body("s1.gz", *type, packed, size), "http://h/a http://h/b ");
        cr_assert_str_eq(read_body("s", *type, TWO, strlen(TWO)), "http://h/a http://h/b ");
    }
}

Test(sitemap, of_50000_entries_is_read_whole) {
    char *text = test_alloc(50000 * 60), *end = stpcpy(text, "<urlset>");
    for (int i = 0; i < 50000; i++)
        end += sprintf(end, "<url><loc>http://h/%d</loc></url>", i);
    stpcpy(end, "</urlset>");
    cr_assert_eq(count_occurrences(read_xml(text), " "), 50000);
}

Test(sitemap, fails_wherever_it_is_cut) {
    size_t size;
    const char *packed = pack(TWO, &size);
    while (--size > 0)
        assert_holds(read_body("s.xml.gz", "", packed, size), "cannot be read to its end");
    for (size = 1; size < strlen(TWO); size++)
        assert_holds(read_body("s.xml", "", TWO, size), "cannot be read to its end");
}

Test(sitemap, fails_if_it_is_damaged_or_past_a_limit) {
    assert_holds(read_xml("<urlset><url><loc>/a?b&c</loc></url></urlset>"), "not well-formed");
    assert_holds(read_xml("Warning: a script has failed\n" TWO), "cannot be read");
    size_t size;
    const char *packed = pack(textf("<urlset>%53000000s</urlset>", ""), &size);
    assert_holds(read_body("s.gz", "", packed, size), "over 50 MiB");
}

Test(sitemap, other_files_are_not_judged) {
    size_t size;
    const char *packed = pack("a tar file", &size);
    cr_assert_str_empty(read_body("a.tar.gz", "application/gzip", packed, size - 1));
    cr_assert_str_empty(read_xml("<feed><loc>/no</loc>&"));
    cr_assert_str_empty(read_xml("no XML at all"));
    cr_assert_str_empty(read_body("p", "text/html", "<!doctype html>urlset", 21));
}

#define XML "HTTP/1.1 200 OK\r\nContent-Type: text/xml\r\nConnection: close\r\n\r\n"

Test(sitemap, one_in_another_directory_is_read_and_a_damaged_one_is_a_broken_link) {
    const char *site =
        SITE(AT("/a/index", XML "<sitemapindex><sitemap><loc>/b/s</loc></sitemap></sitemapindex>"),
             AT("/b/s", XML "<urlset><url><loc>/p</loc></url><url>"), AT("/p", HTML));
    const char *out = RUN(1, NULL, "--crawl", textf("%s/a/index", site))->out;
    assert_holds(text_of(record_for(out, "/b/s"), "error"), "cannot be read to its end");
    cr_assert(is_ok(record_for(out, "/p")));
}

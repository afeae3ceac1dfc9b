/* The tokenizer against Gumbo, a whole HTML5 parser. */
#include <gumbo.h>
#include <stdlib.h>

#include "attribute.h"
#include "html.h"
#include "runs.h"

TestSuite(html, .timeout = 60);

/* Those of each `q` element, which no rule of the standard moves or repeats. */
static void add_gumbos_hrefs(const GumboNode *root, struct bytes *hrefs) {
    const GumboNode *stack[256] = {root};
    for (size_t count = 1; count > 0;) {
        const GumboNode *node = stack[--count];
        if (node->type != GUMBO_NODE_ELEMENT)
            continue;
        const GumboElement *element = &node->v.element;
        const GumboAttribute *href = gumbo_get_attribute(&element->attributes, "href");
        if (href && element->tag == GUMBO_TAG_Q)
            bytes_printf(hrefs, "[%s]", href->value);
        for (size_t i = element->children.length; i > 0; i--)
            stack[count++] = element->children.data[i - 1];
    }
}

static void add_href(void *hrefs, const char *name, char *const values[HTML_ATTRIBUTE_COUNT]) {
    if (strcmp(name, "q") != 0 || !values[HTML_HREF])
        return;
    bytes_add_text(hrefs, "[");
    attribute_decode(values[HTML_HREF], hrefs);
    bytes_add_text(hrefs, "]");
}

static void ignore_style(void *arg, const char *text, size_t size, bool last) {
    (void)arg, (void)text, (void)size, (void)last;
}

static void add_our_hrefs(const struct bytes *page, struct rng *rng, struct bytes *hrefs) {
    struct html html = {add_href, ignore_style, .arg = hrefs};
    for (size_t at = 0, size = 1; size > 0; at += size) {
        size_t left = page->size - at;
        size = left ? 1 + rng_below(rng, left < 12 ? left : 12) : 0;
        html_feed(&html, page->data + at, size);
    }
    free(html.unread.data);
}

/* Pages of random pieces, with numbered links among them. */
static void compare(const char *const *pieces, uint64_t seed) {
    size_t count = 0, with_links = 0;
    while (pieces[count])
        count++;
    struct rng rng = {seed};
    for (int round = 0; round < 10000; round++) {
        struct bytes page = {0}, ours = {0}, theirs = {0};
        bytes_add_text(&page, "<body>");
        for (size_t n = 1 + rng_below(&rng, 24); n > 0; n--) {
            if (rng_below(&rng, 4))
                bytes_add_text(&page, pieces[rng_below(&rng, count)]);
            else
                bytes_printf(&page, "<q href=%zu></q>", n);
        }
        bytes_add(&ours, "", 0);
        bytes_add(&theirs, "", 0);
        GumboOutput *parsed = gumbo_parse_with_options(&kGumboDefaultOptions, page.data, page.size);
        add_gumbos_hrefs(parsed->root, &theirs);
        gumbo_destroy_output(&kGumboDefaultOptions, parsed);
        add_our_hrefs(&page, &rng, &ours);
        if (strcmp(ours.data, theirs.data) != 0)
            cr_assert_fail("%s gave %s, not %s", page.data, ours.data, theirs.data);
        with_links += ours.size > 0;
        free(page.data);
        free(ours.data);
        free(theirs.data);
    }
    cr_assert_gt(with_links, 3000);
}

Test(html, attributes_and_references_are_read_as_gumbo_reads_them) {
    compare(ARGS("<q ", "<Q/", "</q ", "<q href=", "href", "HREF=", "=", "\"", "'", " ", "\n", "\f",
                 "/", ">", ">", "<", "x", "@click", "&", "&amp;", "&amp", "&copy", "&sol;",
                 "&#146;", "&#x2F", "&notit;", ";"),
            1);
}

Test(html, comments_and_declarations_end_where_gumbo_ends_them) {
    compare(ARGS("<!--", "<!", "-", "--", "-->", "--!>", "!", ">", "<", "</", "<?", "<![CDATA[",
                 "]]>", "<!DOCTYPE ", "\"", " "),
            2);
}

Test(html, scripts_and_their_escapes_end_where_gumbo_ends_them) {
    compare(ARGS("<script>", "<SCRIPT/>", "<script", "</script>", "</script>", "</ScRiPt",
                 "</scripts>", "<!--", "<!-", "-", "-->", ">", "<", " ", "a='>'"),
            3);
}

Test(html, raw_text_and_templates_hide_what_gumbo_hides) {
    compare(ARGS("<style>", "</style>", "<title>", "</title >", "<textarea>", "</textarea/>",
                 "<xmp>", "</xmp>", "<iframe>", "</iframe>", "<noembed>", "</noembed>",
                 "<noframes>", "</noframes>", "<noscript>", "</noscript>", "<template>",
                 "</template>", "<!--", "-->", "</", "<div>", "</html>"),
            4);
}

Test(html, svg_and_mathml_have_no_raw_text) {
    compare(ARGS("<svg/>", "<svg><title/><script/><style/></svg>", "<svg><svg></svg><title/></svg>",
                 "<svg><title><q href=t></q></title></svg>",
                 "<math><style><q href=m></q></style></math>",
                 "<svg><![CDATA[ > <q href=no> ]]></svg>", "<![CDATA[ > <q href=c></q> ]]>",
                 "<svg><foreignObject><style><q href=no></style></foreignObject><style/></svg>",
                 "<math><mtext><svg><style/></svg><xmp><q href=no></xmp></mtext></math>",
                 "<svg><path><p></p>", "<div><svg><g></div>", "<title><q href=no></title>",
                 "<script/><q href=no></script>"),
            5);
}

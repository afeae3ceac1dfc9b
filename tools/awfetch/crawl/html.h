/* The HTML standard's tokenizer, for a page that arrives in pieces. It keeps only the attributes
 * that bear on links, and only until the next tag. It also reads XHTML and sitemaps.
 *
 * It works on bytes, so any charset will do in which bytes below 0x40 are always ASCII. */
#ifndef HTML_H
#define HTML_H

#include <stdbool.h>
#include <stdint.h>

#include "bytes.h"

enum { HTML_MAX_VALUE = 8192 }; /* a longer value is cut to this many bytes */

enum html_attribute {
    HTML_HREF,
    HTML_SRC,
    HTML_REL,
    HTML_NAME,
    HTML_TYPE,
    HTML_DATA,
    HTML_STYLE,
    HTML_SRCSET,
    HTML_POSTER,
    HTML_CONTENT,
    HTML_CHARSET,
    HTML_HTTP_EQUIV,
    HTML_XLINK_HREF,
    HTML_SHADOWROOTMODE,
    HTML_TEXT, /* of a sitemap's `loc` element */
    HTML_ATTRIBUTE_COUNT
};

/* In lower case. A longer name is cut short, and then equals none that matters. */
struct html_name {
    char text[16];
    unsigned size;
};

/* Starts zeroed, with `xml` set for XML. The owner frees values.data. */
struct html {
    bool xml;
    bool sitemap;         /* its root is that of a sitemap */
    bool in_style;        /* what follows is the text of a `style` element */
    struct html_name tag; /* the one that html_next stopped at */
    /* Private. */
    int state, script_escape;
    struct html_name word;
    uint64_t recent; /* the last bytes of a comment or the like */
    bool closing, self_closing, keeping, in_loc, has_root;
    char quote;
    unsigned present; /* a bit for each attribute */
    size_t starts[HTML_ATTRIBUTE_COUNT], value_start;
    struct bytes values;
    size_t templates;
    unsigned depth;     /* odd in SVG or MathML, and even in HTML, which they can hold in turn */
    unsigned nested[8]; /* at each depth, further svg and math elements that are open */
};

/* Reads from *at, and moves it on. Returns true after a start tag that has one of the attributes
 * and is not in a template, and after each change of `in_style`. Returns false at `end`. */
bool html_next(struct html *html, const char **at, const char *end);

/* An attribute of that tag, as it was written, or NULL. */
const char *html_value(const struct html *html, enum html_attribute attribute);

/* Whether `word` is in `list`, which has a space before and after each word. */
bool html_is_among(const char *word, const char *list);

#endif

/* The HTML standard's tokenizer, for a page that arrives in pieces. It reports the attributes that
 * bear on links, and keeps nothing but a tag that is still unfinished. It also reads XHTML.
 *
 * It works on bytes, so any charset will do in which bytes below 0x40 are always ASCII. */
#ifndef HTML_H
#define HTML_H

#include <stdbool.h>

#include "bytes.h"

/* A longer value loses its middle, as a data: URL can afford to. A longer tag ends the reading. */
enum { HTML_MAX_VALUE = 1 << 20, HTML_MAX_TAG = 8 << 20, HTML_NAME_SIZE = 16 };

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
    HTML_ATTRIBUTE_COUNT
};

/* Set the first four fields and zero the rest. The owner frees unread.data. */
struct html {
    /* Takes a start tag that has one of the attributes, and is not in a template. Its name is in
     * lower case, padded with NULs to HTML_NAME_SIZE. Each value is as it was written, or NULL. */
    void (*on_tag)(void *arg, const char *name, char *const values[HTML_ATTRIBUTE_COUNT]);
    /* Takes a piece of the text of a `style` element. */
    void (*on_style)(void *arg, const char *text, size_t size, bool last);
    void *arg;
    bool xml;

    bool failed; /* a tag was too long */
    /* Private. */
    char *values[HTML_ATTRIBUTE_COUNT];
    struct bytes unread;
    size_t unfinished;      /* how much of that the last attempt left */
    char *token;            /* where the last name or value that was met starts */
    const char *terminator; /* of the comment or the like that we are in, or NULL */
    const char *raw;        /* the element whose raw text we are in, or NULL */
    enum { UNESCAPED, ESCAPED, DOUBLE_ESCAPED } script;
    size_t templates;
    unsigned depth;     /* odd in SVG or MathML, and even in HTML, which they can hold in turn */
    unsigned nested[8]; /* at each depth, further svg and math elements that are open */
};

/* As from read, a size of 0 means the end. */
void html_feed(struct html *html, const char *data, size_t size);

#endif

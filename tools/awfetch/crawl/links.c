/* bytes -> gunzip, for a .xml.gz -> UTF-8, if the tokenizer cannot read the charset -> tokenizer
 *       -> the attributes that are links -> held.c -> the caller */
#include "links.h"

#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "attribute.h"
#include "css.h"
#include "held.h"
#include "html.h"

enum {
    SNIFF_SIZE = 1024,         /* of a page's start, in which its kind and charset show */
    MAX_XML_PROLOG = 64 << 10, /* other XML is given up after this many bytes */
    MAX_SITEMAP = 50 << 20,    /* once unpacked; the limit of sitemaps.org */
};

struct links {
    enum { PAGE, STYLE_SHEET, UNTYPED, MAYBE_SITEMAP, NO_PAGE } type;
    size_t size; /* that the tokenizer has read */
    z_stream *gzip;
    bool sniffed;
    struct bytes unread; /* until it is sniffed; then the first bytes of a character */
    struct html html;
    struct css css;
    struct held held;
};

void links_add_refresh(struct links *links, const char *value) {
    held_add(&links->held, REFRESH, value);
}

static bool is_for_us(const struct links *links, const char *name, size_t size) {
    const char *agent = links->held.options.agent;
    return agent && size == strlen(agent) && strncasecmp(name, agent, size) == 0;
}

static void obey(struct links *links, const char *directives) {
    links->held.nofollow |= attribute_has_word(directives, " nofollow ") ||
                            (attribute_has_word(directives, " none ") && !strchr(directives, ':'));
}

/* It may start with the name of the one robot that it is for, or with a directive's name. */
void links_add_directives(struct links *links, const char *value) {
    size_t size = strcspn(value, ":,");
    if (value[size] != ':' || !strncasecmp(value, "max-", 4) || !strncasecmp(value, "unavail", 7))
        obey(links, value);
    else if (is_for_us(links, value, size))
        obey(links, value + size + 1);
}

/* A byte order mark comes first, then the header, then the page's own word. */
static void set_charset(struct links *links, const char *name, bool declared_inside) {
    if (!name || links->held.charset.name)
        return;
    bool utf16 = strncmp(name, "UTF-16", 6) == 0;
    /* A declaration that could be read as ASCII is wrong to say that it is in UTF-16. */
    links->held.charset.name = utf16 && declared_inside ? "UTF-8" : name;
    links->held.transcoding = (utf16 && !declared_inside) || strcmp(name, "ISO-2022-JP") == 0;
}

static void take_meta(struct links *links) {
    const char *charset = html_value(&links->html, HTML_CHARSET);
    const char *content = html_value(&links->html, HTML_CONTENT);
    const char *header = html_value(&links->html, HTML_HTTP_EQUIV);
    const char *name = html_value(&links->html, HTML_NAME);
    if (charset)
        set_charset(links, charset_of_label(charset), true);
    if (content && attribute_has_word(header, " content-type "))
        set_charset(links, charset_after(content, "charset"), true);
    if (attribute_has_word(header, " refresh "))
        held_add(&links->held, REFRESH, content);
    if (name && content &&
        (strcasecmp(name, "robots") == 0 || is_for_us(links, name, strlen(name))))
        obey(links, content);
}

static void take_tag(struct links *links) {
    const struct html *html = &links->html;
    const char *tag = html->tag.text, *href = html_value(html, HTML_HREF);
    const char *svg_href = href ? href : html_value(html, HTML_XLINK_HREF);
    const char *style = html_value(html, HTML_STYLE);
    if (style && strcasestr(style, "url("))
        held_add(&links->held, STYLE, style);
    if (strcmp(tag, "a") == 0 || strcmp(tag, "area") == 0) {
        held_add(&links->held, ANCHOR, svg_href);
    } else if (html->sitemap) {
        held_add(&links->held, LOC, html_value(html, HTML_TEXT));
    } else if (strcmp(tag, "meta") == 0) {
        take_meta(links);
    } else if (strcmp(tag, "base") == 0) {
        if (href && !links->held.base)
            links->held.base = checked(strdup(href));
    } else if (strcmp(tag, "link") == 0) {
        if (attribute_has_word(html_value(html, HTML_REL),
                               " stylesheet icon apple-touch-icon manifest preload modulepreload "))
            held_add(&links->held, EMBED, href);
    } else if (strcmp(tag, "object") == 0) {
        held_add(&links->held, EMBED, html_value(html, HTML_DATA));
    } else if (html_is_among(tag, " img script iframe frame embed video audio source track ") ||
               (!strcmp(tag, "input") &&
                attribute_has_word(html_value(html, HTML_TYPE), " image "))) {
        held_add(&links->held, EMBED, html_value(html, HTML_SRC));
        held_add(&links->held, EMBED, html_value(html, HTML_POSTER));
        held_add(&links->held, SRCSET, html_value(html, HTML_SRCSET));
    } else if (html_is_among(tag, " image use ")) {
        held_add(&links->held, EMBED, svg_href ? svg_href : html_value(html, HTML_SRC));
    }
}

static void read_css(struct links *links, const char *at, const char *end) {
    while (css_next(&links->css, &at, end))
        held_add(&links->held, CSS_URL, links->css.url.data);
}

/* Reads up to the next tag that matters, and returns false if there is none. */
static bool read_tag(struct links *links, const char **at, const char *end) {
    const char *start = *at;
    bool in_style = links->html.in_style, found = html_next(&links->html, at, end);
    if (in_style)
        read_css(links, start, *at);
    if (in_style && found)
        links->css = (struct css){.url = links->css.url};
    if (found && (links->type != MAYBE_SITEMAP || links->html.sitemap))
        take_tag(links);
    return found;
}

/* Stops early at a tag that says that the rest must be transcoded. Returns how much it took. */
static size_t tokenize(struct links *links, const char *data, size_t size) {
    if (links->type == STYLE_SHEET) {
        read_css(links, data, data + size);
        return size;
    }
    const char *at = data;
    bool transcoding = links->held.transcoding;
    while (transcoding == links->held.transcoding && read_tag(links, &at, data + size))
        continue;
    links->size += at - data;
    if (links->type == MAYBE_SITEMAP && !links->html.sitemap && links->size > MAX_XML_PROLOG)
        links->type = NO_PAGE;
    return at - data;
}

static void read_text(struct links *links, const char *data, size_t size) {
    size_t taken = links->held.transcoding ? 0 : tokenize(links, data, size);
    if (taken == size)
        return;
    struct bytes *unread = &links->unread, text = {0};
    bytes_add(unread, data + taken, size - taken);
    taken = charset_decode(&links->held.charset, unread->data, unread->size, &text);
    unread->size -= taken;
    memmove(unread->data, unread->data + taken, unread->size);
    tokenize(links, text.data, text.size);
    free(text.data);
}

static bool starts_with(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0;
}

static void sniff(struct links *links) {
    struct bytes start = links->unread;
    links->unread = (struct bytes){0};
    links->sniffed = true;
    bytes_add(&start, "", 0);
    const char *marked = starts_with(start.data, "\xEF\xBB\xBF") ? "UTF-8"
                         : starts_with(start.data, "\xFF\xFE")   ? "UTF-16LE"
                         : starts_with(start.data, "\xFE\xFF")   ? "UTF-16BE"
                                                                 : NULL;
    if (marked)
        links->held.charset.name = NULL;
    set_charset(links, marked, false);
    if (links->html.xml && starts_with(start.data, "<?xml")) {
        char *declaration = checked(strndup(start.data, strcspn(start.data, ">")));
        set_charset(links, charset_after(declaration, "encoding"), true);
        free(declaration);
    }
    if (links->type == UNTYPED && !marked && start.data[strspn(start.data, " \t\n\f\r")] != '<')
        links->type = NO_PAGE;
    else
        read_text(links, start.data, start.size);
    free(start.data);
}

static void read_unpacked(struct links *links, const char *data, size_t size) {
    size_t taken = 0;
    if (!links->sniffed) {
        taken = size < SNIFF_SIZE - links->unread.size ? size : SNIFF_SIZE - links->unread.size;
        bytes_add(&links->unread, data, taken);
        if (links->unread.size == SNIFF_SIZE)
            sniff(links);
    }
    if (taken < size && links->type != NO_PAGE)
        read_text(links, data + taken, size - taken);
}

static void read_gzip(struct links *links, const void *data, size_t size) {
    z_stream *gzip = links->gzip;
    gzip->next_in = data;
    gzip->avail_in = size;
    for (int status = Z_OK;
         status == Z_OK && links->type != NO_PAGE && links->size < MAX_SITEMAP;) {
        char piece[4096];
        gzip->next_out = (Bytef *)piece;
        gzip->avail_out = sizeof piece;
        status = inflate(gzip, Z_NO_FLUSH);
        read_unpacked(links, piece, sizeof piece - gzip->avail_out);
    }
}

bool links_feed(struct links *links, const void *data, size_t size) {
    bool is_first = size > 0 && !links->gzip && !links->sniffed && links->unread.size == 0;
    if (is_first && links->type == MAYBE_SITEMAP && *(const char *)data == '\x1F') {
        links->gzip = checked(calloc(1, sizeof *links->gzip));
        checked(inflateInit2(links->gzip, MAX_WBITS + 16) == Z_OK ? links->gzip : NULL);
    }
    if (links->gzip)
        read_gzip(links, data, size);
    else
        read_unpacked(links, data, size);
    return links->type != NO_PAGE;
}

void links_finish(struct links *links) {
    if (!links->sniffed)
        sniff(links);
    held_flush(&links->held);
}

static bool path_ends_with(const char *url, const char *ending) {
    size_t size = strcspn(url, "?"), ending_size = strlen(ending);
    return size >= ending_size && starts_with(url + size - ending_size, ending);
}

bool links_is_style_sheet(const char *content_type) {
    return starts_with(content_type, "text/css");
}

struct links *links_open(const struct links_options *options) {
    const char *type = options->content_type, *url = options->url;
    bool xhtml = starts_with(type, "application/xhtml+xml");
    bool page = xhtml || starts_with(type, "text/html");
    bool css = links_is_style_sheet(type);
    bool xml = !page && (starts_with(type, "text/xml") || starts_with(type, "application/xml") ||
                         path_ends_with(url, ".xml") || path_ends_with(url, ".xml.gz"));
    if (!page && !css && !xml && strchr(type, '/') && !starts_with(type, "*/*") &&
        !strstr(type, "/unknown"))
        return NULL;
    struct links *links = checked(calloc(1, sizeof *links));
    links->held.options = *options;
    links->type = page ? PAGE : css ? STYLE_SHEET : xml ? MAYBE_SITEMAP : UNTYPED;
    links->held.url = checked(strdup(url));
    links->html.xml = xhtml || xml;
    set_charset(links, charset_after(type, "charset"), false);
    return links;
}

void links_close(struct links *links) {
    if (!links)
        return;
    if (links->gzip)
        inflateEnd(links->gzip);
    held_free(&links->held);
    free(links->gzip);
    free(links->unread.data);
    free(links->html.values.data);
    free(links->css.url.data);
    free(links);
}

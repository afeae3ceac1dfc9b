/* bytes -> UTF-8, if the tokenizer cannot read the charset -> html.c or css.c
 *       -> the values that are links -> pending.c -> the caller
 *
 * Any body may also turn out to be a sitemap. */
#include "links.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "attribute.h"
#include "css.h"
#include "html.h"
#include "pending.h"
#include "sitemap.h"

enum { SNIFF_SIZE = 1024 }; /* of a body's start, in which its kind and charset show */

struct links {
    enum { PAGE, STYLE_SHEET, UNTYPED, XML, OTHER } type;
    bool sniffed;
    struct bytes unread; /* until it is sniffed; then the first bytes of a character */
    struct html html;
    struct css css;
    struct sitemap *sitemap;
    struct pending pending;
};

static bool starts_with(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0;
}

void links_add_refresh(struct links *links, const char *value) {
    if (links_are_expected(links))
        pending_add(&links->pending, REFRESH, value);
}

static void obey(struct links *links, const char *directives) {
    links->pending.nofollow |=
        attribute_has_word(directives, " nofollow ") ||
        (attribute_has_word(directives, " none ") && !strchr(directives, ':'));
}

/* It may start with the name of the one robot that it is for, or with a directive's name. */
void links_add_directives(struct links *links, const char *value) {
    const char *agent = links->pending.options.agent;
    size_t size = strcspn(value, ":,");
    if (value[size] != ':' || starts_with(value, "max-") || starts_with(value, "unavail"))
        obey(links, value);
    else if (size == strlen(agent) && starts_with(value, agent))
        obey(links, value + size + 1);
}

/* The first to name a charset wins. A declaration that could be read as ASCII is wrong to say that
 * it is in UTF-16. */
static void declare_charset(struct links *links, const char *name) {
    if (name && !links->pending.charset.name)
        links->pending.charset.name = starts_with(name, "UTF-16") ? "UTF-8" : name;
}

static void take_meta(struct links *links, char *const *values) {
    const char *content = values[HTML_CONTENT], *name = values[HTML_NAME];
    if (values[HTML_CHARSET])
        declare_charset(links, charset_of_label(values[HTML_CHARSET]));
    if (content && attribute_has_word(values[HTML_HTTP_EQUIV], " content-type "))
        declare_charset(links, charset_after(content, "charset"));
    if (attribute_has_word(values[HTML_HTTP_EQUIV], " refresh "))
        pending_add(&links->pending, REFRESH, content);
    if (name && content &&
        (strcasecmp(name, "robots") == 0 || strcasecmp(name, links->pending.options.agent) == 0))
        obey(links, content);
}

static void take_tag(void *arg, const char *tag, char *const values[HTML_ATTRIBUTE_COUNT]) {
    struct links *links = arg;
    struct pending *pending = &links->pending;
    const char *href = values[HTML_HREF], *svg_href = href ? href : values[HTML_XLINK_HREF];
    if (values[HTML_STYLE] && strchr(values[HTML_STYLE], '(') &&
        strcasestr(values[HTML_STYLE], "url("))
        pending_add(pending, STYLE, values[HTML_STYLE]);
    if (strcmp(tag, "a") == 0 || strcmp(tag, "area") == 0) {
        pending_add(pending, ANCHOR, svg_href);
    } else if (strcmp(tag, "meta") == 0) {
        take_meta(links, values);
    } else if (strcmp(tag, "base") == 0) {
        if (href && !pending->base)
            pending->base = checked(strdup(href));
    } else if (strcmp(tag, "link") == 0) {
        if (attribute_has_word(values[HTML_REL],
                               " stylesheet icon apple-touch-icon manifest preload modulepreload "))
            pending_add(pending, EMBED, href);
    } else if (strcmp(tag, "object") == 0) {
        pending_add(pending, EMBED, values[HTML_DATA]);
    } else if (strcmp(tag, "image") == 0 || strcmp(tag, "use") == 0) {
        pending_add(pending, EMBED, svg_href ? svg_href : values[HTML_SRC]);
    } else if ((values[HTML_SRC] || values[HTML_POSTER] || values[HTML_SRCSET]) &&
               (attribute_has_word(tag,
                                   " img script iframe frame embed video audio source track ") ||
                (!strcmp(tag, "input") && attribute_has_word(values[HTML_TYPE], " image ")))) {
        pending_add(pending, EMBED, values[HTML_SRC]);
        pending_add(pending, EMBED, values[HTML_POSTER]);
        pending_add(pending, SRCSET, values[HTML_SRCSET]);
    }
}

static void take_css(void *arg, const char *text, size_t size, bool last) {
    struct links *links = arg;
    for (const char *end = text + size; css_next(&links->css, &text, end);)
        pending_add(&links->pending, CSS_URL, links->css.url.data);
    if (last)
        links->css = (struct css){.url = links->css.url};
}

static void take_loc(void *pending, const char *loc) {
    pending_give(pending, ((struct pending *)pending)->options.url, loc, LINK_SITEMAP);
}

/* Returns whether the rest may have links. */
static bool read_body(struct links *links, const char *data, size_t size) {
    bool sitemap = links->sitemap && sitemap_feed(links->sitemap, data, size);
    if (links->type != PAGE && links->type != STYLE_SHEET)
        return sitemap;
    struct bytes *unread = &links->unread, text = {0};
    if (links->pending.transcoding) {
        bytes_add(unread, data, size);
        size_t taken = charset_decode(&links->pending.charset, unread->data, unread->size, &text);
        memmove(unread->data, unread->data + taken, unread->size -= taken);
        data = text.data;
        size = text.size;
    }
    if (links->type == STYLE_SHEET)
        take_css(links, data, size, false);
    else if (size > 0)
        html_feed(&links->html, data, size);
    free(text.data);
    return true;
}

/* A byte order mark comes first, then the header, then the page's own word. */
static void sniff_charset(struct links *links, const char *start) {
    const char *name = starts_with(start, "\xEF\xBB\xBF") ? "UTF-8"
                       : starts_with(start, "\xFF\xFE")   ? "UTF-16LE"
                       : starts_with(start, "\xFE\xFF")   ? "UTF-16BE"
                                                          : links->pending.charset.name;
    links->pending.charset.name = name;
    if (links->html.xml && starts_with(start, "<?xml")) {
        char *declaration = checked(strndup(start, strcspn(start, ">")));
        declare_charset(links, charset_after(declaration, "encoding"));
        free(declaration);
    }
    /* The tokenizer cannot read these two, so they must be known before it starts. */
    if (!name && strstr(start, "-2022-"))
        declare_charset(links, charset_after(start, "charset"));
    name = links->pending.charset.name;
    links->pending.transcoding = name && (starts_with(name, "UTF-16") || strstr(name, "-2022-"));
}

static bool sniff(struct links *links) {
    struct bytes start = links->unread;
    links->unread = (struct bytes){0};
    links->sniffed = true;
    bytes_add(&start, "", 0);
    sniff_charset(links, start.data);
    char first = start.data[strspn(start.data, SPACES)];
    if (links->type == UNTYPED && first &&
        strchr("<\xEF\xFE\xFF", first)) /* or a byte order mark */
        links->type = PAGE;
    if (links->type != PAGE || !strcasestr(start.data, "<html"))
        links->sitemap = sitemap_open(links->type == XML, take_loc, &links->pending);
    bool more = read_body(links, start.data, start.size);
    free(start.data);
    return more;
}

bool links_feed(struct links *links, const void *data, size_t size) {
    if (links->sniffed)
        return read_body(links, data, size);
    size_t taken = MIN(size, SNIFF_SIZE - links->unread.size);
    bytes_add(&links->unread, data, taken);
    return links->unread.size < SNIFF_SIZE ||
           (sniff(links) && read_body(links, (const char *)data + taken, size - taken));
}

const char *links_finish(struct links *links) {
    if (!links->sniffed)
        sniff(links);
    html_feed(&links->html, "", 0);
    pending_flush(&links->pending);
    if (links->html.failed)
        return "the page cannot be read to its end: a tag is over 8 MiB";
    return links->sitemap ? sitemap_finish(links->sitemap) : NULL;
}

static bool path_ends_with(const char *url, const char *ending) {
    size_t size = strcspn(url, "?"), ending_size = strlen(ending);
    return size >= ending_size && starts_with(url + size - ending_size, ending);
}

bool links_are_expected(const struct links *links) {
    return links->type != OTHER;
}

struct links *links_open(const struct links_options *options) {
    const char *type = options->content_type, *url = options->url;
    struct links *links = checked(calloc(1, sizeof *links));
    links->pending.options = *options;
    links->pending.options.url = checked(strdup(url));
    links->pending.charset.name = charset_after(type, "charset");
    links->html =
        (struct html){take_tag, take_css, links, .xml = starts_with(type, "application/xhtml+xml")};
    if (links->html.xml || starts_with(type, "text/html"))
        links->type = options->no_html ? OTHER : PAGE;
    else if (starts_with(type, "text/css"))
        links->type = STYLE_SHEET;
    else if (starts_with(type, "text/xml") || starts_with(type, "application/xml") ||
             path_ends_with(url, ".xml") || path_ends_with(url, ".xml.gz"))
        links->type = XML;
    else if (!strchr(type, '/') || starts_with(type, "*/*") || strstr(type, "/unknown"))
        links->type = options->no_html ? OTHER : UNTYPED;
    else
        links->type = OTHER;
    return links;
}

void links_close(struct links *links) {
    if (!links)
        return;
    sitemap_close(links->sitemap);
    pending_free(&links->pending);
    free((char *)links->pending.options.url);
    free(links->unread.data);
    free(links->html.unread.data);
    free(links->css.url.data);
    free(links);
}

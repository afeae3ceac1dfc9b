/* bytes -> charset.c -> html.c or css.c -> pending values -> resolved URLs -> the caller
 *
 * Values are kept as they were written until all that decides their meaning is known: a `base` or
 * `meta` element applies to the links before it too. Any body may also turn out to be a sitemap. */
#include "links.h"

#include <stdlib.h>
#include <sys/param.h>

#include "attribute.h"
#include "charset.h"
#include "css.h"
#include "hash.h"
#include "html.h"
#include "idn.h"
#include "sitemap.h"
#include "url.h"

enum { SNIFF_SIZE = 1024 };         /* of a body's start, in which its kind and charset show */
enum { MAX_REDIRECT_SECONDS = 10 }; /* a later refresh is an ordinary link */
enum { RECENT_COUNT = 512 };

/* What a value is. */
enum role { ANCHOR = 1, EMBED, SRCSET, REFRESH, STYLE, CSS_URL };

struct links {
    struct links_options options;
    enum { PAGE, STYLE_SHEET, UNTYPED, XML, OTHER } type;
    bool sniffed, nofollow;
    char *base; /* as it was written, or NULL */
    struct charset charset;
    struct html html;
    struct css css;
    struct sitemap *sitemap;
    struct bytes start, decoded;
    struct bytes pending;          /* each value is its role in a byte, its text and a NUL */
    uint32_t recent[RECENT_COUNT]; /* by hash, where one starts */
};

/* A value as a browser reads it. The result lasts until the next call. */
static char *decode(struct links *links, enum role role, char *value) {
    value = charset_decode(&links->charset, value);
    if (role == CSS_URL || !strchr(value, '&'))
        return value;
    links->decoded.size = 0;
    attribute_decode(value, &links->decoded);
    return links->decoded.data;
}

static char *resolve(struct links *links, const char *base, const char *reference) {
    char *encoded = charset_encode_query(&links->charset, reference);
    char *url = idn_encode(url_resolve(base, encoded ? encoded : reference, NULL));
    free(encoded);
    return url;
}

static void give(struct links *links, const char *base, const char *reference,
                 enum link_kind kind) {
    if (kind == LINK_EMBED && (!*reference || *reference == '#'))
        return; /* it is a part of this page, or nothing */
    char *url = resolve(links, base ? base : links->options.url, reference);
    if (url)
        links->options.found(links->options.arg, url, kind);
    free(url);
}

static void give_value(struct links *links, const char *base, enum role role, char *value) {
    enum link_kind anchor = links->nofollow ? LINK_NOFOLLOW : LINK_ANCHOR;
    long seconds;
    if (role == SRCSET) {
        for (char *url; (url = attribute_next_candidate(&value));)
            give(links, base, url, LINK_EMBED);
    } else if (role == STYLE) {
        struct css css = {0};
        for (const char *at = value, *end = strchr(at, '\0'); css_next(&css, &at, end);)
            give(links, base, css.url.data, LINK_EMBED);
        free(css.url.data);
    } else if (role != REFRESH) {
        give(links, base, value, role == ANCHOR ? anchor : LINK_EMBED);
    } else if ((value = attribute_refresh_url(value, &seconds))) {
        give(links, base, value, seconds <= MAX_REDIRECT_SECONDS ? LINK_REDIRECT : anchor);
    }
}

static void flush(struct links *links) {
    char *base =
        links->base ? resolve(links, links->options.url, decode(links, ANCHOR, links->base)) : NULL;
    for (size_t at = 0; at < links->pending.size;) {
        char *entry = links->pending.data + at;
        at += strlen(entry) + 1; /* first, since give_value may cut it up */
        give_value(links, base, *entry, decode(links, *entry, entry + 1));
    }
    free(base);
    links->pending.size = 0;
    memset(links->recent, 0, sizeof links->recent);
}

/* A page tends to repeat a few targets under many fragments. Most repeats are dropped here. The "#"
 * is kept, since a space before it is part of the path. */
static void add_value(struct links *links, enum role role, const char *value) {
    if (!value || (role != SRCSET && *value == 'd' && starts_with(value, "data:")))
        return;
    const char *hash = role == ANCHOR ? strchr(value, '#') : NULL;
    size_t size =
        hash && (hash == value || hash[-1] != '&') ? (size_t)(hash + 1 - value) : strlen(value);
    struct bytes *pending = &links->pending;
    uint32_t *recent = &links->recent[hash_bytes(value, size) % RECENT_COUNT];
    const char *earlier = *recent + size < pending->size ? pending->data + *recent : "";
    if (*earlier == (char)role && memcmp(earlier + 1, value, size) == 0 && !earlier[size + 1])
        return;
    *recent = pending->size;
    bytes_add(pending, &(char){(char)role}, 1);
    bytes_add(pending, value, size);
    if (++pending->size > links->options.max_pending && links->options.max_pending)
        flush(links);
}

void links_add_refresh(struct links *links, const char *value) {
    if (links_are_expected(links))
        add_value(links, REFRESH, value);
}

static void obey(struct links *links, const char *directives) {
    links->nofollow |= attribute_has_word(directives, " nofollow ") ||
                       (attribute_has_word(directives, " none ") && !strchr(directives, ':'));
}

/* It may start with the name of the one robot that it is for, or with a directive's name. */
void links_add_directives(struct links *links, const char *value) {
    const char *agent = links->options.agent;
    size_t size = strcspn(value, ":,");
    if (value[size] != ':' || starts_with(value, "max-") || starts_with(value, "unavail"))
        obey(links, value);
    else if (size == strlen(agent) && starts_with(value, agent))
        obey(links, value + size + 1);
}

static void take_meta(struct links *links, char *const *values) {
    const char *content = values[HTML_CONTENT], *name = values[HTML_NAME];
    charset_declare(&links->charset, values[HTML_CHARSET], NULL);
    if (attribute_has_word(values[HTML_HTTP_EQUIV], " content-type "))
        charset_declare(&links->charset, content, "charset");
    if (attribute_has_word(values[HTML_HTTP_EQUIV], " refresh "))
        add_value(links, REFRESH, content);
    if (name && content &&
        (strcasecmp(name, "robots") == 0 || strcasecmp(name, links->options.agent) == 0))
        obey(links, content);
}

static bool has_css_url(const char *style) {
    for (const char *at = style; at && (at = strchr(at, '(')); at++)
        if (at - style >= 3 && starts_with(at - 3, "url"))
            return true;
    return false;
}

#define IS(tag, name) (memcmp(tag, name, sizeof(name)) == 0) /* which takes no call */

static void take_tag(void *arg, const char *tag, char *const values[HTML_ATTRIBUTE_COUNT]) {
    struct links *links = arg;
    const char *href = values[HTML_HREF], *svg_href = href ? href : values[HTML_XLINK_HREF];
    if (has_css_url(values[HTML_STYLE]))
        add_value(links, STYLE, values[HTML_STYLE]);
    if (IS(tag, "a") || IS(tag, "area")) {
        add_value(links, ANCHOR, svg_href);
    } else if (IS(tag, "meta")) {
        take_meta(links, values);
    } else if (IS(tag, "base")) {
        if (href && !links->base)
            links->base = checked(strdup(href));
    } else if (IS(tag, "link")) {
        if (attribute_has_word(values[HTML_REL],
                               " stylesheet icon apple-touch-icon manifest preload modulepreload "))
            add_value(links, EMBED, href);
    } else if (IS(tag, "object")) {
        add_value(links, EMBED, values[HTML_DATA]);
    } else if (IS(tag, "image") || IS(tag, "use")) {
        add_value(links, EMBED, svg_href ? svg_href : values[HTML_SRC]);
    } else if ((values[HTML_SRC] || values[HTML_POSTER] || values[HTML_SRCSET]) &&
               (attribute_has_word(tag,
                                   " img script iframe frame embed video audio source track ") ||
                (IS(tag, "input") && attribute_has_word(values[HTML_TYPE], " image ")))) {
        add_value(links, EMBED, values[HTML_SRC]);
        add_value(links, EMBED, values[HTML_POSTER]);
        add_value(links, SRCSET, values[HTML_SRCSET]);
    }
}

static void take_css(void *arg, const char *text, size_t size, bool last) {
    struct links *links = arg;
    for (const char *end = text + size; css_next(&links->css, &text, end);)
        add_value(links, CSS_URL, links->css.url.data);
    if (last)
        links->css = (struct css){.url = links->css.url};
}

static void take_loc(void *links, const char *loc) {
    give(links, NULL, loc, LINK_SITEMAP);
}

/* Returns whether the rest may have links. */
static bool read_body(struct links *links, const char *data, size_t size) {
    bool sitemap = links->sitemap && sitemap_feed(links->sitemap, data, size);
    if (links->type != PAGE && links->type != STYLE_SHEET)
        return sitemap;
    data = charset_transcode(&links->charset, data, &size);
    if (links->type == STYLE_SHEET)
        take_css(links, data, size, false);
    else if (size > 0)
        html_feed(&links->html, data, size);
    return true;
}

static bool sniff(struct links *links) {
    bytes_add(&links->start, "", 0);
    const char *start = links->start.data, *first = start + strspn(start, SPACES);
    links->sniffed = true;
    charset_sniff(&links->charset, start, links->options.content_type, links->html.xml);
    if (links->type == UNTYPED && strspn(first, "<\xEF\xFE\xFF")) /* or a byte order mark */
        links->type = PAGE;
    if (links->type != PAGE || !strcasestr(start, "<html"))
        links->sitemap = sitemap_open(links->type == XML, take_loc, links);
    return read_body(links, start, links->start.size);
}

bool links_feed(struct links *links, const void *data, size_t size) {
    if (links->sniffed)
        return read_body(links, data, size);
    size_t taken = MIN(size, SNIFF_SIZE - links->start.size);
    bytes_add(&links->start, data, taken);
    return links->start.size < SNIFF_SIZE ||
           (sniff(links) && read_body(links, (const char *)data + taken, size - taken));
}

const char *links_finish(struct links *links) {
    if (!links->sniffed)
        sniff(links);
    html_feed(&links->html, "", 0);
    flush(links);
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
    links->options = *options;
    links->options.url = checked(strdup(url));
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
    charset_close(&links->charset);
    free(links->base);
    free(links->pending.data);
    free(links->decoded.data);
    free((char *)links->options.url);
    free(links->start.data);
    free(links->html.unread.data);
    free(links->css.url.data);
    free(links);
}

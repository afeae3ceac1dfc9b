#include "links.h"

#include <libxml/HTMLparser.h>
#include <libxml/parserInternals.h>
#include <string.h>
#include <time.h>
#include <uthash.h>

#include "url.h"

/* A page tends to repeat a few targets under many fragments, so each is resolved just once. */
struct reference {
    UT_hash_handle hh;
    char text[];
};

struct search {
    struct links *links;
    size_t offset, size; /* of the HTML: read so far, and to read */
    double deadline;
    struct reference *references;
    char *base;
    int inert; /* how many open elements there are whose content a browser takes for text */
};

bool links_is_html(const char *content_type) {
    return strncasecmp(content_type, "text/html", 9) == 0 ||
           strncasecmp(content_type, "application/xhtml+xml", 21) == 0;
}

static bool is(const xmlChar *name, const char *text) {
    return name[0] == text[0] && strcmp((const char *)name, text) == 0;
}

static bool is_inert(const xmlChar *name) {
    return is(name, "textarea") || is(name, "xmp") || is(name, "template");
}

static const char *href_of(const xmlChar **attributes) {
    for (; attributes && *attributes; attributes += 2)
        if (is(attributes[0], "href"))
            return attributes[1] ? (const char *)attributes[1] : "";
    return NULL;
}

static void add_reference(struct search *search, const char *href) {
    size_t size = strcspn(href, "#");
    size += href[size] == '#'; /* kept, since a space before it is part of the path */
    struct reference *reference;
    HASH_FIND(hh, search->references, href, size, reference);
    if (reference)
        return;
    reference = checked(calloc(1, sizeof *reference + size + 1));
    memcpy(reference->text, href, size);
    HASH_ADD_KEYPTR(hh, search->references, reference->text, size, reference);
}

static void start_element(void *parser, const xmlChar *name, const xmlChar **attributes) {
    struct search *search = ((htmlParserCtxt *)parser)->_private;
    search->inert += is_inert(name);
    bool link = is(name, "a") || is(name, "area"), base = is(name, "base") && !search->base;
    const char *href = (link || base) && !search->inert ? href_of(attributes) : NULL;
    if (href && link)
        add_reference(search, href);
    else if (href)
        search->base = url_resolve(search->links->url, href, NULL);
}

static void end_element(void *parser, const xmlChar *name) {
    struct search *search = ((htmlParserCtxt *)parser)->_private;
    if (search->inert)
        search->inert -= is_inert(name);
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

/* Some bad nesting takes libxml2 quadratic time. Ending its input early is the way to stop it. */
static int read_html(void *arg, char *buffer, int capacity) {
    struct search *search = arg;
    size_t size = search->size - search->offset;
    if (size > (size_t)capacity)
        size = capacity;
    bool look_at_clock = (search->offset + size) >> 16 != search->offset >> 16;
    if (size == 0 || (look_at_clock && cpu_seconds() > search->deadline))
        return 0;
    memcpy(buffer, search->links->html->data + search->offset, size);
    search->offset += size;
    return size;
}

/* A browser believes a byte order mark, then the header, then a meta element. libxml2 finds the
 * first and the last itself (NULL), but takes a page with none of them for Latin-1. */
static const char *choose_charset(const struct links *links, char name[static 41]) {
    const char *html = links->html->data;
    if (strncmp(html, "\xEF\xBB\xBF", 3) == 0 || (unsigned char)html[0] >= 0xFE)
        return NULL;
    const char *declared = strcasestr(links->content_type, "charset=");
    if (declared && sscanf(declared + 8 + (declared[8] == '"'), "%40[^\"; ]", name) == 1)
        return name;
    char head[1025];
    snprintf(head, sizeof head, "%.1024s", html);
    return strcasestr(head, "charset") ? NULL : "UTF-8";
}

static void ignore_error(void *context, const char *format, ...) {
    (void)context, (void)format;
}

void links_init(void) {
    xmlInitParser();
}

int links_find(void *arg) {
    struct links *links = arg;
    struct search search = {.links = links, .deadline = cpu_seconds() + LINKS_MAX_SECONDS};
    search.size = links->html->size < LINKS_MAX_SIZE ? links->html->size : LINKS_MAX_SIZE;
    if (search.size == 0)
        return 0;

    char charset[41];
    xmlSetGenericErrorFunc(NULL, ignore_error);
    htmlParserCtxt *parser = checked(htmlNewParserCtxt());
    *parser->sax = (htmlSAXHandler){.startElement = start_element, .endElement = end_element};
    parser->_private = &search;
    /* With these two handlers no tree is built. Without RECOVER, "</b>" would end a script. */
    xmlFreeDoc(htmlCtxtReadIO(
        parser, read_html, NULL, &search, NULL, choose_charset(links, charset),
        HTML_PARSE_RECOVER | HTML_PARSE_NONET | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING));
    htmlFreeParserCtxt(parser);
    links->partial = search.offset < links->html->size;

    /* Only now is the base known: it applies to the links before it too. */
    struct reference *reference = search.references, *next;
    HASH_CLEAR(hh, search.references);
    for (; reference; reference = next) {
        bool room = links->found.size < 2 * LINKS_MAX_SIZE;
        const char *base = search.base ? search.base : links->url;
        char *url = room ? url_resolve(base, reference->text, NULL) : NULL;
        if (url)
            bytes_add(&links->found, url, strlen(url) + 1);
        links->partial |= !room;
        next = reference->hh.next;
        free(url);
        free(reference);
    }
    free(search.base);
    return 0;
}

#include "sitemap.h"

#include <ctype.h>
#include <expat.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "decoder.h"

/* Expat keeps each token and each open element in memory. */
enum { MAX_TOKEN = 1 << 20, MAX_DEPTH = 1000 };

struct sitemap {
    XML_Parser parser; /* NULL once it has stopped */
    struct decoder *gzip;
    void (*found)(void *arg, const char *loc);
    void *arg;
    bool is_xml, other_root, in_loc;
    size_t size, parsed, depth; /* `parsed` is what `size` was at the last tag or text */
    struct bytes loc_name, loc; /* the first is empty until the root has been seen */
    char problem[160];
};

/* `loc` has the root's prefix, which tells it from an extension's, such as image:loc. */
static void start_element(void *arg, const char *name, const char **attributes) {
    (void)attributes;
    struct sitemap *sitemap = arg;
    sitemap->parsed = sitemap->size;
    if (sitemap->depth++ == 0) {
        const char *local = strchr(name, ':') ? strchr(name, ':') + 1 : name;
        bytes_printf(&sitemap->loc_name, "%.*sloc", (int)(local - name), name);
        sitemap->other_root = strcmp(local, "urlset") != 0 && strcmp(local, "sitemapindex") != 0;
    }
    if (sitemap->other_root || sitemap->depth > MAX_DEPTH)
        XML_StopParser(sitemap->parser, false);
    sitemap->in_loc = sitemap->depth <= 3 && strcmp(name, sitemap->loc_name.data) == 0;
    sitemap->loc.size = 0;
}

static void add_text(void *arg, const char *text, int size) {
    struct sitemap *sitemap = arg;
    sitemap->parsed = sitemap->size;
    if (sitemap->in_loc && sitemap->loc.size < MAX_TOKEN)
        bytes_add(&sitemap->loc, text, size);
}

static void end_element(void *arg, const char *name) {
    (void)name;
    struct sitemap *sitemap = arg;
    if (sitemap->in_loc && sitemap->loc.size > 0)
        sitemap->found(sitemap->arg, sitemap->loc.data);
    sitemap->in_loc = false;
    sitemap->depth--;
}

/* Expat knows only UTF-8, UTF-16 and Latin-1. The protocol wants URLs escaped, so in any other
 * charset it is enough to read ASCII rightly. */
static int read_as_latin1(void *arg, const char *name, XML_Encoding *encoding) {
    (void)arg, (void)name;
    for (int byte = 0; byte < 256; byte++)
        encoding->map[byte] = byte;
    return XML_STATUS_OK;
}

/* That is a failure if the root is a sitemap's, or is `suspected` to be one. */
static void stop(struct sitemap *sitemap, const char *why, bool suspected) {
    if (sitemap->loc_name.size ? !sitemap->other_root : sitemap->is_xml && suspected)
        snprintf(sitemap->problem, sizeof sitemap->problem,
                 "the sitemap cannot be read to its end: %s, at line %lu", why,
                 XML_GetCurrentLineNumber(sitemap->parser));
    XML_ParserFree(sitemap->parser);
    sitemap->parser = NULL;
}

/* XML allows no blank line before its declaration, but many a sitemap has one. */
static void parse(struct sitemap *sitemap, const char *data, size_t size) {
    for (; !sitemap->size && size && isspace((unsigned char)*data); size--)
        data++;
    sitemap->size += size;
    if (XML_Parse(sitemap->parser, data, (int)size, false) != XML_STATUS_OK)
        stop(sitemap, XML_ErrorString(XML_GetErrorCode(sitemap->parser)),
             memmem(data, size, "urlset", 6) || memmem(data, size, "sitemapindex", 12));
    else if (sitemap->size - sitemap->parsed > MAX_TOKEN)
        stop(sitemap, "a tag or comment is over 1 MiB", false);
    else if (sitemap->gzip && sitemap->size > SITEMAP_MAX_SIZE)
        stop(sitemap, "it unpacks to over 50 MiB", false);
}

static void unpack(struct sitemap *sitemap, bool ended) {
    char piece[16384];
    size_t size;
    int status = 0;
    while (sitemap->parser &&
           (status = decoder_step(sitemap->gzip, ended, piece, sizeof piece, &size)) > 0)
        parse(sitemap, piece, size);
    if (sitemap->parser && (status < 0 || (ended && !decoder_is_whole(sitemap->gzip))))
        stop(sitemap, "its gzip data is damaged or cut short", true);
}

bool sitemap_feed(struct sitemap *sitemap, const char *data, size_t size) {
    if (!sitemap->size && !sitemap->gzip && size > 0 && data[0] == '\x1F' &&
        decoder_push(&sitemap->gzip, CODING_GZIP) < 0)
        checked(NULL);
    if (sitemap->parser && sitemap->gzip) {
        if (buffer_add(decoder_input(sitemap->gzip), data, size) < 0)
            checked(NULL);
        unpack(sitemap, false);
    } else if (sitemap->parser) {
        parse(sitemap, data, size);
    }
    return sitemap->parser;
}

const char *sitemap_finish(struct sitemap *sitemap) {
    if (sitemap->gzip)
        unpack(sitemap, true);
    if (sitemap->parser && XML_Parse(sitemap->parser, "", 0, true) != XML_STATUS_OK)
        stop(sitemap, XML_ErrorString(XML_GetErrorCode(sitemap->parser)), sitemap->size > 0);
    return sitemap->problem[0] ? sitemap->problem : NULL;
}

struct sitemap *sitemap_open(bool is_xml, void (*found)(void *arg, const char *loc), void *arg) {
    struct sitemap *sitemap = checked(malloc(sizeof *sitemap));
    *sitemap = (struct sitemap){checked(XML_ParserCreate(NULL)), .found = found, arg, is_xml};
    XML_SetUserData(sitemap->parser, sitemap);
    XML_SetElementHandler(sitemap->parser, start_element, end_element);
    XML_SetCharacterDataHandler(sitemap->parser, add_text);
    XML_SetUnknownEncodingHandler(sitemap->parser, read_as_latin1, NULL);
    return sitemap;
}

void sitemap_close(struct sitemap *sitemap) {
    if (!sitemap)
        return;
    XML_ParserFree(sitemap->parser);
    decoder_destroy(sitemap->gzip);
    free(sitemap->loc_name.data);
    free(sitemap->loc.data);
    free(sitemap);
}

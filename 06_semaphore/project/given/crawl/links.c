#include "links.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "url.h"

#define SPACE " \t\n\f\r"

void links_open(struct links *links, const char *url, const char *html) {
    *links = (struct links){.rest = html, .base = checked(strdup(url))};
}

void links_close(struct links *links) {
    free(links->base);
}

static bool starts_with(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0;
}

/* Whether the name of a tag or an attribute at `text` is this one. */
static bool is_named(const char *text, const char *name) {
    return starts_with(text, name) && strchr(SPACE "/>=", text[strlen(name)]);
}

static const char *skip_past(const char *text, const char *end) {
    while (*text && !starts_with(text, end))
        text++;
    return *text ? text + strlen(end) : text;
}

static char *unescape(const char *value, const char *end) {
    char *text = checked(malloc(end - value + 1)), *out = text;
    while (value < end) {
        *out++ = *value;
        value += starts_with(value, "&amp;") ? strlen("&amp;") : 1;
    }
    *out = '\0';
    return text;
}

/* Moves *at from a tag's name to its end. Returns its href, which the caller frees, or NULL. */
static char *read_tag(const char **at) {
    char *href = NULL;
    const char *next = *at + strcspn(*at, SPACE "/>");
    while (*(next += strspn(next, SPACE "/")) && *next != '>') {
        const char *name = next;
        next += strcspn(next, SPACE "/>=");
        next += strspn(next, SPACE);
        if (*next != '=')
            continue;
        next += 1 + strspn(next + 1, SPACE);
        bool quoted = *next == '"' || *next == '\'';
        const char *value = next + quoted;
        const char *end = quoted ? strchrnul(value, *next) : value + strcspn(value, SPACE ">");
        next = end + (quoted && *end);
        if (!href && is_named(name, "href"))
            href = unescape(value, end);
    }
    *at = next;
    return href;
}

char *links_next(struct links *links) {
    while (links->rest && (links->rest = strchr(links->rest, '<'))) {
        const char *name = ++links->rest;
        if (starts_with(name, "!--"))
            links->rest = skip_past(name, "-->");
        if (!isalpha((unsigned char)*name))
            continue;
        char *href = read_tag(&links->rest);
        char *url = href ? url_resolve(links->base, href, NULL) : NULL;
        free(href);
        if (url && is_named(name, "a"))
            return url;
        if (url && is_named(name, "base")) {
            free(links->base);
            links->base = url;
        } else {
            free(url);
        }
        if (is_named(name, "script"))
            links->rest = skip_past(links->rest, "</script");
    }
    return NULL;
}

#include "held.h"

#include <stdlib.h>
#include <string.h>

#include "attribute.h"
#include "css.h"
#include "hash.h"
#include "html.h"
#include "idn.h"
#include "url.h"

enum { MAX_REDIRECT_SECONDS = 10 }; /* a later refresh is an ordinary link */

static bool is_ascii(const char *text) {
    while (*text && !(*text & 0x80))
        text++;
    return !*text;
}

/* A value as a browser reads it. The result lasts until the next call. */
static char *decode(struct held *held, enum role role, const char *value) {
    if (held->charset.name && !held->transcoding && !is_ascii(value)) {
        held->text.size = 0;
        charset_decode(&held->charset, value, strlen(value), &held->text);
        value = held->text.data;
    }
    held->decoded.size = 0;
    if (role == CSS_URL)
        bytes_add_text(&held->decoded, value);
    else
        attribute_decode(value, &held->decoded);
    return held->decoded.data;
}

static char *resolve(struct held *held, const char *base, const char *reference) {
    if (!is_ascii(reference)) {
        held->text.size = 0;
        charset_encode_query(&held->charset, reference, &held->text);
        reference = held->text.data;
    }
    return idn_encode(url_resolve(base, reference, NULL));
}

static void give(struct held *held, const char *base, const char *reference, enum link_kind kind) {
    if (kind == LINK_EMBED && (!*reference || *reference == '#'))
        return; /* it is a part of this page, or nothing */
    char *url = resolve(held, base, reference);
    if (url)
        held->options.found(held->options.arg, url, kind);
    free(url);
}

static void give_value(struct held *held, const char *base, enum role role, char *value) {
    enum link_kind anchor = held->nofollow ? LINK_NOFOLLOW : LINK_ANCHOR;
    long seconds;
    if (role == SRCSET) {
        for (char *url; (url = attribute_next_candidate(&value));)
            give(held, base, url, LINK_EMBED);
    } else if (role == STYLE) {
        struct css css = {0};
        for (const char *at = value, *end = strchr(at, '\0'); css_next(&css, &at, end);)
            give(held, base, css.url.data, LINK_EMBED);
        free(css.url.data);
    } else if (role == REFRESH) {
        if ((value = attribute_refresh_url(value, &seconds)))
            give(held, base, value, seconds <= MAX_REDIRECT_SECONDS ? LINK_REDIRECT : anchor);
    } else {
        give(held, base, value, role == ANCHOR ? anchor : role == LOC ? LINK_SITEMAP : LINK_EMBED);
    }
}

void held_flush(struct held *held) {
    char *base = held->base ? resolve(held, held->url, decode(held, ANCHOR, held->base)) : NULL;
    for (size_t at = 0; at < held->values.size; at += strlen(held->values.data + at) + 1)
        give_value(held, base ? base : held->url, held->values.data[at],
                   decode(held, held->values.data[at], held->values.data + at + 1));
    free(base);
    held->values.size = 0;
    memset(held->recent, 0, sizeof held->recent);
}

/* The part of a value that matters. The "#" is kept, since a space before it is part of the path.
 */
static size_t size_to_hold(enum role role, const char *value) {
    size_t size = strlen(value);
    if (role == SRCSET && size == HTML_MAX_VALUE) { /* its last URL may have been cut */
        const char *space = strrchr(value, ' ');
        return space ? space - value : 0;
    }
    const char *hash = role == ANCHOR ? memchr(value, '#', size) : NULL;
    return hash && (hash == value || hash[-1] != '&') ? (size_t)(hash + 1 - value) : size;
}

/* A page tends to repeat a few targets under many fragments. Most repeats are dropped here. */
void held_add(struct held *held, enum role role, const char *value) {
    if (!value || strncmp(value, "data:", 5) == 0)
        return;
    size_t start = held->values.size;
    bytes_add(&held->values, &(char){(char)role}, 1);
    bytes_add(&held->values, value, size_to_hold(role, value));
    char *entry = held->values.data + start;
    uint32_t *recent = &held->recent[hash_text(0, entry) % RECENT_COUNT];
    if (*recent < start && strcmp(held->values.data + *recent, entry) == 0) {
        held->values.size = start;
        return;
    }
    *recent = start;
    held->values.size++;
    if (held->options.max_held && held->values.size > held->options.max_held)
        held_flush(held);
}

void held_free(struct held *held) {
    charset_close(&held->charset);
    free(held->url);
    free(held->base);
    free(held->values.data);
    free(held->text.data);
    free(held->decoded.data);
}

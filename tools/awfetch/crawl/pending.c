#include "pending.h"

#include <stdlib.h>
#include <string.h>

#include "attribute.h"
#include "css.h"
#include "hash.h"
#include "idn.h"
#include "url.h"

enum { MAX_REDIRECT_SECONDS = 10 }; /* a later refresh is an ordinary link */

static bool is_ascii(const char *text) {
    while (*text && !(*text & 0x80))
        text++;
    return !*text;
}

/* A value as a browser reads it. The result lasts until the next call. */
static char *decode(struct pending *pending, enum role role, char *value) {
    if (pending->charset.name && !pending->transcoding && !is_ascii(value)) {
        pending->text.size = 0;
        charset_decode(&pending->charset, value, strlen(value), &pending->text);
        value = pending->text.data;
    }
    if (role == CSS_URL || !strchr(value, '&'))
        return value;
    pending->decoded.size = 0;
    attribute_decode(value, &pending->decoded);
    return pending->decoded.data;
}

static char *resolve(struct pending *pending, const char *base, const char *reference) {
    if (!is_ascii(reference)) {
        pending->text.size = 0;
        charset_encode_query(&pending->charset, reference, &pending->text);
        reference = pending->text.data;
    }
    return idn_encode(url_resolve(base, reference, NULL));
}

void pending_give(struct pending *pending, const char *base, const char *reference,
                  enum link_kind kind) {
    if (kind == LINK_EMBED && (!*reference || *reference == '#'))
        return; /* it is a part of this page, or nothing */
    char *url = resolve(pending, base, reference);
    if (url)
        pending->options.found(pending->options.arg, url, kind);
    free(url);
}

static void give_value(struct pending *pending, const char *base, enum role role, char *value) {
    enum link_kind anchor = pending->nofollow ? LINK_NOFOLLOW : LINK_ANCHOR;
    long seconds;
    if (role == SRCSET) {
        for (char *url; (url = attribute_next_candidate(&value));)
            pending_give(pending, base, url, LINK_EMBED);
    } else if (role == STYLE) {
        struct css css = {0};
        for (const char *at = value, *end = strchr(at, '\0'); css_next(&css, &at, end);)
            pending_give(pending, base, css.url.data, LINK_EMBED);
        free(css.url.data);
    } else if (role == REFRESH) {
        if ((value = attribute_refresh_url(value, &seconds)))
            pending_give(pending, base, value,
                         seconds <= MAX_REDIRECT_SECONDS ? LINK_REDIRECT : anchor);
    } else {
        pending_give(pending, base, value, role == ANCHOR ? anchor : LINK_EMBED);
    }
}

void pending_flush(struct pending *pending) {
    char *base = pending->base ? resolve(pending, pending->options.url,
                                         decode(pending, ANCHOR, pending->base))
                               : NULL;
    for (size_t at = 0; at < pending->values.size;) {
        char *entry = pending->values.data + at;
        at += strlen(entry) + 1; /* first, since give_value may cut it up */
        give_value(pending, base ? base : pending->options.url, *entry,
                   decode(pending, *entry, entry + 1));
    }
    free(base);
    pending->values.size = 0;
    memset(pending->recent, 0, sizeof pending->recent);
}

/* The part of a value that matters. The "#" is kept, since a space before it is part of the path.
 */
static size_t size_to_keep(enum role role, const char *value) {
    size_t size = strlen(value);
    const char *hash = role == ANCHOR ? memchr(value, '#', size) : NULL;
    return hash && (hash == value || hash[-1] != '&') ? (size_t)(hash + 1 - value) : size;
}

/* A page tends to repeat a few targets under many fragments. Most repeats are dropped here. */
void pending_add(struct pending *pending, enum role role, const char *value) {
    if (!value || (role != SRCSET && strncmp(value, "data:", 5) == 0))
        return;
    size_t start = pending->values.size;
    bytes_add(&pending->values, &(char){(char)role}, 1);
    bytes_add(&pending->values, value, size_to_keep(role, value));
    char *entry = pending->values.data + start;
    uint32_t *recent =
        &pending->recent[hash_bytes(entry, pending->values.size - start) % RECENT_COUNT];
    if (*recent < start && strcmp(pending->values.data + *recent, entry) == 0) {
        pending->values.size = start;
        return;
    }
    *recent = start;
    pending->values.size++;
    if (pending->options.max_pending && pending->values.size > pending->options.max_pending)
        pending_flush(pending);
}

void pending_free(struct pending *pending) {
    charset_close(&pending->charset);
    free(pending->base);
    free(pending->values.data);
    free(pending->text.data);
    free(pending->decoded.data);
}

/* The links of an HTML page, a style sheet or a sitemap, found as its pieces arrive. It is not
 * kept.
 *
 * Links are held until the end, since a `base` or `meta` element applies to those before it too.
 * A page with more than it may hold gives them up in batches. */
#ifndef LINKS_H
#define LINKS_H

#include <stdbool.h>
#include <stddef.h>

enum link_kind {
    LINK_ANCHOR,
    LINK_NOFOLLOW, /* an anchor on a page that asks robots not to follow them */
    LINK_EMBED,    /* an image, script, style sheet, frame or the like */
    LINK_REDIRECT, /* a prompt refresh */
    LINK_SITEMAP,  /* an entry of one */
};

/* Takes a resolved http or https URL, which lasts for the call. It may have come before. */
typedef void link_fn(void *arg, const char *url, enum link_kind kind);

/* The strings are copied. */
struct links_options {
    const char *url;          /* of the page, resolved */
    const char *content_type; /* "" if it has none */
    const char *agent;        /* our name in robots directives, or NULL; this one is not copied */
    size_t max_held;          /* bytes of links; 0 for no limit */
    link_fn *found;
    void *arg;
};

bool links_is_style_sheet(const char *content_type);

/* NULL if the content type is of something that has no links. The caller closes the result. */
struct links *links_open(const struct links_options *options);
void links_close(struct links *links);

/* Each takes the value of a response header: Refresh, and X-Robots-Tag. */
void links_add_refresh(struct links *links, const char *value);
void links_add_directives(struct links *links, const char *value);

/* Takes the next piece. Returns false once it has turned out to be no page after all. */
bool links_feed(struct links *links, const void *data, size_t size);

/* Follows the last piece. */
void links_finish(struct links *links);

#endif

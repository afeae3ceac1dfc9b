/* The links of an HTML page, a style sheet or a sitemap, found as its pieces arrive. The body is
 * not kept. */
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

struct links_options {
    const char *url;          /* of the body, resolved */
    const char *content_type; /* "" if it has none; it must last until links_close */
    const char *agent;        /* our name in robots directives; a constant */
    size_t max_pending;       /* bytes of links; 0 for no limit */
    link_fn *found;
    void *arg;
    bool no_html; /* search only a style sheet or a sitemap */
};

/* The caller closes it. Closing ignores NULL. */
struct links *links_open(const struct links_options *options);
void links_close(struct links *links);

/* Whether the type or the name is that of something with links. */
bool links_are_expected(const struct links *links);

/* Each takes the value of a response header: Refresh, which may be NULL, and X-Robots-Tag. */
void links_add_refresh(struct links *links, const char *value);
void links_add_directives(struct links *links, const char *value);

/* Takes the next piece. Returns false once the rest has turned out to have no links. */
bool links_feed(struct links *links, const void *data, size_t size);

/* Follows the last piece. Returns why some links could not be read, or NULL. */
const char *links_finish(struct links *links);

#endif

/* Finds where the <a> tags of a page lead. It knows tags, quotes, comments, scripts, <base> and
 * &amp;, which is enough for most sites. It takes the page to be UTF-8, and to end at a NUL. */
#ifndef LINKS_H
#define LINKS_H

/* Zeroed, it has no links. */
struct links {
    const char *rest;
    char *base;
};

/* `html`, which may be NULL, stays in place until links_close. */
void links_open(struct links *links, const char *url, const char *html);
void links_close(struct links *links);

/* The next http or https link, resolved, which the caller frees; or NULL. */
char *links_next(struct links *links);

#endif

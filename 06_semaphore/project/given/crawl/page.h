/* One page of a crawl: its transfer, its result and its links. Nothing here waits. */
#ifndef PAGE_H
#define PAGE_H

#include "bytes.h"
#include "links.h"
#include "site.h"

struct page {
    CURL *easy; /* ready to perform. It has no timeout, and follows no redirect. */

    /* Private. */
    struct site *site;
    const char *url, *redirect;
    struct bytes html;
    struct links links;
};

/* Keep `page` and `url` in place until page_close. */
void page_open(struct page *page, struct site *site, const char *url);
void page_close(struct page *page);

/* Prints how the transfer went: `error` is 0 or a negative errno, and `code` counts only with 0.
 * -ECANCELED prints nothing. */
void page_report(struct page *page, int error, CURLcode code);

/* After page_report: the next URL that the page links or redirects to and the site allows, which
 * the caller frees, or NULL. The same one may come many times. */
char *page_next_link(struct page *page);

#endif

/* An alias is a link that redirects to a page which another visit has claimed. That page is not
 * fetched twice, yet the link is only as good as the page. So the alias's result waits for the
 * page's, and takes on its failure, just as if the redirect had been followed. */
#ifndef ALIAS_H
#define ALIAS_H

#include "site.h"
#include "writer.h"

/* The page that this one's redirects are known to lead to, or itself. */
struct page *alias_end(struct page *page);

/* Notes that `from` leads to `end`. Both are the ends of their chains, and they differ. */
void alias_join(struct page *from, struct page *end);

/* writer_put, for the result of a visit that ended at `page`, and for those that waited for it.
 * `result` is NULL for a page that turns out to be forbidden. */
int alias_put(struct writer *writer, struct page *page, const struct result *result);

#endif

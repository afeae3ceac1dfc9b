/* The source that finds its URLs in the pages that it has asked for.
 *
 *     frontier.c ---> crawl.c ---> the scheduler ---> a reply's pieces ---> links.c
 *         ^           robots.txt first                                         |
 *         +--------------------------------------------------------------------+ */
#ifndef CRAWL_H
#define CRAWL_H

#include "source.h"

/* The caller closes *source, unless this fails. */
int crawl_open(const struct source_links *links, struct source **source);

#endif

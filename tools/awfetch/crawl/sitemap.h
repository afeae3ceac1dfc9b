/* The entries of a sitemap or a sitemap index, gzipped or not, read with expat as it arrives. It is
 * known by its root element, whatever its name or type. */
#ifndef SITEMAP_H
#define SITEMAP_H

#include <stdbool.h>
#include <stddef.h>

enum { SITEMAP_MAX_SIZE = 50 << 20 }; /* once unpacked; the limit of sitemaps.org */

/* `found` takes the text of each `loc`. `is_xml` says that the body's type or name promises XML, so
 * that damage before the root element counts too. The caller closes it; closing ignores NULL. */
struct sitemap *sitemap_open(bool is_xml, void (*found)(void *arg, const char *loc), void *arg);
void sitemap_close(struct sitemap *sitemap);

/* Returns false once the body has turned out to be something else, or damaged. */
bool sitemap_feed(struct sitemap *sitemap, const char *data, size_t size);

/* Follows the last piece. Returns why a sitemap could not be read to its end, or NULL. */
const char *sitemap_finish(struct sitemap *sitemap);

#endif

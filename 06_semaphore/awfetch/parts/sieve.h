/* Most of a page is text and tags that have no bearing on its links, and libxml2 would spend most
 * of a crawl's time on them. The sieve steps over those, as long as they are plainly well formed.
 * At the first thing that is not, it leaves all the rest to libxml2. */
#ifndef SIEVE_H
#define SIEVE_H

/* Moves *html past what can be skipped, and returns the end of the stretch after it that must be
 * parsed. The page is UTF-8, with a NUL at `end`. */
const char *sieve(const char **html, const char *end);

#endif

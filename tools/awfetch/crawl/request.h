/* The two kinds of request that a crawl makes, and what it reads in their bodies. Each takes the
 * place of fetch_run. */
#ifndef REQUEST_H
#define REQUEST_H

#include "fetch.h"
#include "frontier.h"

/* Learns the site's rules, and wakes the visits that were waiting for them. */
void request_robots(struct fetch *fetch, struct site *site, struct scheduler *scheduler);

/* Adds the links of the visit's page to the frontier. It follows no redirect. */
bool request_page(struct fetch *fetch, struct visit *visit);

#endif

/* Questions about URLs. When a URL does not parse, each gives the answer that sends less. */
#ifndef HTTP_URL_H
#define HTTP_URL_H

#include <stdbool.h>
#include <stddef.h>

bool aw_link_is_http(const char *url); /* or https */
bool aw_link_is_https(const char *url);

/* Where "login@host:port" starts, and where its host does. They differ if there is a login. */
const char *aw_link_authority(const char *url);
const char *aw_link_host(const char *url);
bool aw_link_has_login(const char *url);
void aw_link_remove_login(char *url);

/* The target of a redirect from `base`, with no fragment, for the caller to free. One that is not a
 * good http or https URL is left as it came. NULL without memory. */
char *aw_link_of_location(const char *base, const char *location);

bool aw_link_may_use_proxy(const char *url);

/* Whether credentials for `given` may go to `url`: it has that origin, or is its https twin. */
bool aw_link_shares_credentials(const char *given, const char *url);

#endif

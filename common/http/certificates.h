/* Which CA certificates a libcurl handle trusts. */
#ifndef CERTIFICATES_H
#define CERTIFICATES_H

#include <curl/curl.h>

#include "prefix.h"

/* Those in the PEM file `bundle`. If that is NULL, those that the environment names, as for the
 * curl command; or else the system's. */
CURLcode certificates_choose(CURL *easy, const char *bundle);

#endif

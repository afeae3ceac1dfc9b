#include "certificates.h"

#include <stdlib.h>

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

/* libcurl parses a bundle once for many connections, but only if no directory is named beside it.
 * Debian names both, with the same contents. */
CURLcode certificates_choose(CURL *easy, const char *bundle) {
    bundle = bundle ? bundle : variable("CURL_CA_BUNDLE");
    const char *directory = bundle ? NULL : variable("SSL_CERT_DIR");
    bundle = bundle ? bundle : variable("SSL_CERT_FILE");
    char *built_in = NULL;
#if CURL_AT_LEAST_VERSION(7, 84, 0)
    curl_easy_getinfo(easy, CURLINFO_CAINFO, &built_in);
#endif
    if (bundle || directory || built_in)
        curl_easy_setopt(easy, CURLOPT_CAPATH, directory);
    return bundle ? curl_easy_setopt(easy, CURLOPT_CAINFO, bundle) : CURLE_OK;
}

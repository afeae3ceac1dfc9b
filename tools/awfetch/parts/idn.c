#include "idn.h"

#include <curl/curl.h>
#include <stdlib.h>

#include "bytes.h"
#include "url.h"

char *idn_encode(char *url) {
#ifdef CURLU_PUNYCODE
    const char *byte = url ? url_host(url) : "/";
    while (*byte != '/' && (unsigned char)*byte < 0x80)
        byte++;
    if (*byte == '/')
        return url;
    CURLU *parsed = checked(curl_url());
    char *host = NULL;
    if (!curl_url_set(parsed, CURLUPART_URL, url, 0) &&
        !curl_url_get(parsed, CURLUPART_HOST, &host, CURLU_PUNYCODE)) {
        struct bytes encoded = {0};
        bytes_add(&encoded, url, url_host(url) - url);
        bytes_printf(&encoded, "%s%s", host, url_host(url) + url_host_length(url));
        free(url);
        url = encoded.data;
    }
    curl_free(host);
    curl_url_cleanup(parsed);
#endif
    return url;
}

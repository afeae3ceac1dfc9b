/* Any text as a link: if awfetch takes it for its own origin, so does libcurl, which will fetch it;
 * and its file lies inside the output folder. */
#include <assert.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "store.h"
#include "url.h"

static void assert_part(const char *url, CURLUPart part, const char *expected) {
    CURLU *parsed = curl_url();
    char *text = NULL;
    if (curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK) {
        curl_url_get(parsed, part, &text, CURLU_DEFAULT_PORT);
        assert(text && strcmp(text, expected) == 0);
    }
    curl_free(text);
    curl_url_cleanup(parsed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *base = "http://a/b/c?d";
    char *link = strndup((const char *)data, size), *url = url_resolve(base, link, NULL);
    if (url && url_same_origin(base, url)) {
        assert_part(url, CURLUPART_HOST, "a");
        assert_part(url, CURLUPART_PORT, "80");
    }
    char *name = url ? store_name(url) : NULL;
    assert(!name ||
           (name[0] != '.' && name[0] != '/' && !strstr(name, "/.") && strlen(name) < 2048));
    free(name);
    free(url);
    free(link);
    return 0;
}

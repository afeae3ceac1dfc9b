/* HTTPS is verified unless we name whom else to trust, and HTTP/2 carries ten requests at once on
 * one connection. 05_coroutines/with_https.sh provides the server. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "aw_group.h"
#include "aw_http.h"

enum { REQUESTS = 10 };

struct get {
    aw_http *client;
    const char *url;
    int version;
};

static int get(void *arg) {
    struct get *request = arg;
    aw_response response;
    int error = aw_http_get(request->client, request->url, &response);
    request->version = response.version;
    aw_response_free(&response);
    return error;
}

static int get_at_once(const char *url, const char *cacert, int count) {
    aw_http *client;
    int error = aw_http_open(&(aw_http_options){.cacert = cacert}, &client);
    if (error)
        return error;
    struct get requests[REQUESTS];
    aw_call calls[REQUESTS];
    for (int i = 0; i < count; i++) {
        requests[i] = (struct get){.client = client, .url = url};
        calls[i] = (aw_call){.fn = get, .arg = &requests[i]};
    }
    error = aw_gather(calls, count);
    if (!error)
        printf("%d replies over HTTP/%d\n", count, requests[0].version);
    aw_http_close(client);
    return error;
}

static int distrust_then_trust(void *unused) {
    (void)unused;
    const char *url = getenv("HTTPS_URL"), *certificate = getenv("HTTPS_CERTIFICATE");
    if (!url || !certificate)
        errx(2, "run this under a server:\n    05_coroutines/with_https.sh %s",
             program_invocation_name);

    int error = get_at_once(url, NULL, 1);
    if (error != -EKEYREJECTED)
        return error;
    puts("by default, the certificate is rejected");
    return get_at_once(url, certificate, REQUESTS);
}

int main(void) {
    int error = aw_run(distrust_then_trust, NULL);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}

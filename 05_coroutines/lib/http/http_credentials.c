/* Logins, from a URL or from ~/.netrc. libcurl reads that file, but would send its `default` login
 * to every host, and so we turn it on only for the hosts that the file names. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "http_exchange.h"
#include "http_url.h"

/* Collects the word after each "machine", each ending in a NUL, with an empty one last. */
static int read_hosts(FILE *file, char **hosts) {
    struct buffer names = {0};
    char word[256];
    int error = 0;
    for (bool is_name = false; !error && fscanf(file, "%255s", word) == 1;) {
        const char *name = word + (word[0] == '"');
        word[name - word + strcspn(name, "\"")] = '\0';
        if (is_name && name[0])
            error = buffer_add(&names, name, strlen(name) + 1);
        is_name = strcasecmp(word, "machine") == 0;
    }
    error = error ? error : buffer_add(&names, "", 1);
    *hosts = names.data;
    return error;
}

int aw_netrc_open(aw_http *client) {
    const char *path = getenv("NETRC");
    const char *home = getenv("HOME");
    if (!path && !home)
        return 0;
    if (asprintf(&client->netrc, "%s%s", path ? path : home, path ? "" : "/.netrc") < 0) {
        client->netrc = NULL;
        return -ENOMEM;
    }
    FILE *file = fopen(client->netrc, "re");
    if (!file)
        return 0;
    int error = read_hosts(file, &client->netrc_hosts);
    fclose(file);
    return error;
}

bool aw_netrc_names(const aw_http *client, const char *url) {
    const char *host = aw_link_host(url);
    bool bracketed = host[0] == '[';
    host += bracketed;
    size_t size = strcspn(host, bracketed ? "]" : ":/?#");
    for (const char *name = client->netrc_hosts; *name; name += strlen(name) + 1)
        if (strncasecmp(name, host, size) == 0 && !name[size])
            return true;
    return false;
}

static CURLcode set_unescaped(CURL *easy, CURLoption option, const char *start, const char *end) {
    if (start >= end) /* libcurl would take a length of 0 for "up to the NUL" */
        return curl_easy_setopt(easy, option, "");
    char *text = curl_easy_unescape(easy, start, (int)(end - start), NULL);
    CURLcode code = text ? curl_easy_setopt(easy, option, text) : CURLE_OUT_OF_MEMORY;
    curl_free(text);
    return code;
}

CURLcode aw_login_set(CURL *easy, const char *login_url) {
    if (!login_url) {
        curl_easy_setopt(easy, CURLOPT_USERNAME, NULL);
        return curl_easy_setopt(easy, CURLOPT_PASSWORD, NULL);
    }
    const char *user = aw_link_authority(login_url);
    const char *end = aw_link_host(login_url) - 1;
    const char *colon = memchr(user, ':', end - user);
    CURLcode code = set_unescaped(easy, CURLOPT_USERNAME, user, colon ? colon : end);
    return code ? code : set_unescaped(easy, CURLOPT_PASSWORD, colon ? colon + 1 : end, end);
}

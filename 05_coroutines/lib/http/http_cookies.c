/* Keeping the cookie jar small. libcurl looks through a share of all its cookies for each request,
 * so on a list of a million sites it would take quadratic time. We note which sites are in use, and
 * now and then drop the cookies of the rest. */
#include <ctype.h>
#include <string.h>

#include "http_exchange.h"
#include "http_url.h"

enum { SITES_PER_GENERATION = 256, MIN_JAR_SIZE = 3000 /* RFC 6265, 6.1 */ };

/* A hash of a name's last two labels, which a cookie's domain has in common with its hosts. */
static unsigned hash_site(const char *name, size_t size) {
    unsigned hash = 2166136261U;
    for (int dots = 0; size > 0 && (dots += name[size - 1] == '.') < 2; size--)
        hash = (hash ^ (unsigned)tolower((unsigned char)name[size - 1])) * 16777619U;
    return hash % AW_SITE_HASHES;
}

/* A line of libcurl's list starts with the cookie's domain, and a tab. */
static bool is_in_use(const aw_http *client, const char *cookie) {
    if (strncmp(cookie, "#HttpOnly_", 10) == 0)
        cookie += 10;
    cookie += cookie[0] == '.';
    return client->sites[hash_site(cookie, strcspn(cookie, ":\t"))] != 0;
}

static void drop_unused(aw_http *client, CURL *easy) {
    struct curl_slist *cookies = NULL;
    size_t count = 0;
    curl_easy_setopt(easy, CURLOPT_SHARE, client->share);
    curl_easy_getinfo(easy, CURLINFO_COOKIELIST, &cookies);
    for (const struct curl_slist *cookie = cookies; cookie; cookie = cookie->next)
        count++;
    if (count >= MIN_JAR_SIZE) {
        curl_easy_setopt(easy, CURLOPT_COOKIELIST, "ALL");
        for (const struct curl_slist *cookie = cookies; cookie; cookie = cookie->next)
            if (is_in_use(client, cookie->data))
                curl_easy_setopt(easy, CURLOPT_COOKIELIST, cookie->data);
    }
    curl_slist_free_all(cookies);
}

/* Listing the cookies is slow too, so it waits until many have come. */
static void end_generation(void *arg) {
    aw_http *client = arg;
    CURL *easy = client->new_cookies >= MIN_JAR_SIZE ? curl_easy_init() : NULL;
    if (easy) {
        drop_unused(client, easy);
        curl_easy_cleanup(easy);
        client->new_cookies = 0;
    }
    for (size_t i = 0; i < AW_SITE_HASHES; i++)
        client->sites[i] /= 2;
    client->new_sites = 0;
}

void aw_cookies_note_use(aw_http *client, const char *url) {
    const char *host = aw_link_host(url);
    host += host[0] == '[';
    unsigned char *mark = &client->sites[hash_site(host, strcspn(host, ":/?#"))];
    client->new_sites += *mark < 2;
    *mark = 2;
    if (client->new_sites >=
        SITES_PER_GENERATION) /* on the loop's stack; a failure only defers it */
        aw_timer_start(client->loop, &client->cookie_timer, 0, end_generation, client);
}

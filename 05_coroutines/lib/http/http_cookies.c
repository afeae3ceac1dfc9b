/* For each request libcurl looks at every cookie of the site, and it never drops one, so a long
 * list could take quadratic time. As browsers do, we limit their number and drop those that have
 * gone unused the longest. A cookie counts as used by any request for its site and path. */
#include "http_cookies.h"

#include <stdlib.h>
#include <string.h>

#include "url.h"

enum {
    MAX_COOKIES = 3000,   /* in a jar (RFC 6265, 6.1) */
    MAX_PER_DOMAIN = 150, /* libcurl sends no more than this */
    MAX_IDLE_JARS = 256
};

/* libcurl refuses while a handle is still set up to use the jar. */
static void try_to_free(aw_jar *jar) {
    if (curl_share_cleanup(jar->share) == CURLSHE_IN_USE)
        return;
    aw_list_remove(&jar->link);
    free(jar);
}

void aw_cookies_free(aw_cookies *cookies) {
    for (aw_link *link = cookies->jars.next, *next; link != &cookies->jars; link = next) {
        next = link->next;
        try_to_free(aw_container(link, aw_jar, link));
    }
}

static aw_jar *find_or_make(aw_cookies *cookies, const char *credentials) {
    size_t idle = 0;
    for (aw_link *link = cookies->jars.previous; link != &cookies->jars;) {
        aw_jar *jar = aw_container(link, aw_jar, link);
        link = link->previous;
        if (strcmp(jar->credentials, credentials) == 0)
            return jar;
        if (jar->users == 0 && jar->credentials[0] && ++idle > MAX_IDLE_JARS)
            try_to_free(jar);
    }
    aw_jar *jar = malloc(sizeof *jar + strlen(credentials) + 1);
    if (!jar)
        return NULL;
    *jar = (aw_jar){.share = curl_share_init()};
    aw_list_init(&jar->link);
    memcpy(jar->credentials, credentials, strlen(credentials) + 1);
    if (!curl_share_setopt(jar->share, CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION) &&
        !(cookies->enabled &&
          curl_share_setopt(jar->share, CURLSHOPT_SHARE, CURL_LOCK_DATA_COOKIE)))
        return jar;
    try_to_free(jar);
    return NULL;
}

aw_jar *aw_cookies_find_jar(aw_cookies *cookies, const char *url, const char *authorization) {
    char *credentials = NULL;
    const char *user = url ? strchr(url, '/') + 2 : "";
    if (cookies->enabled && (url || authorization) &&
        asprintf(&credentials, "%.*s\n%s", url ? (int)(url_host(url) - user) : 0, user,
                 authorization ? authorization : "") < 0)
        return NULL;
    aw_jar *jar = find_or_make(cookies, credentials ? credentials : "");
    free(credentials);
    if (jar) {
        aw_list_remove(&jar->link);
        aw_list_append(&cookies->jars, &jar->link);
    }
    return jar;
}

/* FNV-1a, in either case and without slashes: "/a" and "/a/" are one path to us. */
static unsigned hash_more(unsigned hash, const char *text, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (text[i] != '/')
            hash = (hash ^ ((unsigned char)text[i] | 0x20)) * 16777619U;
    return hash;
}

/* Of a name's last two labels, which a cookie's domain has in common with its hosts. */
static unsigned hash_site(const char *name, size_t size) {
    const char *dot = memrchr(name, '.', size);
    dot = dot ? memrchr(name, '.', dot - name) : NULL;
    const char *site = dot ? dot + 1 : name;
    return hash_more(2166136261U, site, name + size - site);
}

static void note_use(aw_cookies *cookies, const char *url) {
    size_t length;
    const char *host = url_host_name(url, &length);
    unsigned hash = hash_site(host, length);
    cookies->last_use[hash % AW_COOKIE_HASHES] = ++cookies->requests;
    for (const char *path = url_path(url); *path == '/';) {
        size_t size = 1 + strcspn(path + 1, "/?");
        hash = hash_more(hash, path, size);
        cookies->last_use[hash % AW_COOKIE_HASHES] = cookies->requests;
        path += size;
    }
}

typedef struct {
    const char *line;
    size_t position; /* in libcurl's list, where a site's newest is last */
    uint64_t last_use;
    unsigned domain; /* a hash */
} cookie;

/* A line of libcurl's list starts with the domain, a flag and the path, each before a tab. */
static cookie read_cookie(const aw_cookies *cookies, const char *line, size_t position) {
    const char *domain = line + (strncmp(line, "#HttpOnly_", 10) == 0 ? 10 : 0);
    size_t size = strcspn(domain, "\t");
    const char *path = strchrnul(domain + size, '/');
    unsigned hash = hash_more(hash_site(domain, size), path, strcspn(path, "\t"));
    return (cookie){line, position, cookies->last_use[hash % AW_COOKIE_HASHES],
                    hash_more(0, domain, size)};
}

static int most_recent_first(const void *first, const void *second) {
    const cookie *one = first, *other = second;
    if (one->last_use != other->last_use)
        return one->last_use > other->last_use ? -1 : 1;
    return one->position > other->position ? -1 : 1;
}

/* libcurl cannot remove one cookie, so the jar is emptied and filled again. */
static size_t keep_most_recent(CURL *easy, cookie *all, size_t count, size_t extra) {
    unsigned of_domain[AW_COOKIE_HASHES] = {0};
    size_t kept = 0;
    qsort(all, count, sizeof *all, most_recent_first);
    for (size_t i = 0; i < count && kept < MAX_COOKIES + extra; i++)
        if (of_domain[all[i].domain % AW_COOKIE_HASHES]++ < MAX_PER_DOMAIN + extra)
            all[kept++] = all[i];
    if (kept < count && curl_easy_setopt(easy, CURLOPT_COOKIELIST, "ALL") == CURLE_OK)
        for (size_t i = kept; i-- > 0;)
            curl_easy_setopt(easy, CURLOPT_COOKIELIST, all[i].line);
    return kept;
}

void aw_cookies_update(aw_cookies *cookies, aw_jar *jar, CURL *easy, const char *url, size_t added,
                       size_t requests) {
    jar->added += cookies->enabled ? added : 0;
    if (jar->size + jar->added > 0)
        note_use(cookies, url);
    if (jar->added < (MAX_PER_DOMAIN + jar->size) / 4) /* a count is slow, so many share its cost */
        return;
    struct curl_slist *lines = NULL, *line;
    curl_easy_getinfo(easy, CURLINFO_COOKIELIST, &lines);
    size_t count = 0;
    for (line = lines; line; line = line->next)
        count++;
    cookie *all = calloc(count + 1, sizeof *all);
    if (all) { /* or else the next request tries again */
        for (line = lines, count = 0; line; line = line->next, count++)
            all[count] = read_cookie(cookies, line->data, count);
        jar->size = keep_most_recent(easy, all, count, requests);
        jar->added = 0;
    }
    free(all);
    curl_slist_free_all(lines);
}

#include "site.h"

#include <stdlib.h>
#include <string.h>

#include "url.h"

/* The caller frees it. */
static char *origin_of(const char *url, bool https) {
    struct bytes origin = {0};
    bytes_add_text(&origin, https ? "https://" : "http://");
    bytes_add(&origin, url_host(url), url_path(url) + 1 - url_host(url));
    return origin.data;
}

static struct site *find(struct site *sites, const char *url, bool https) {
    char *origin = origin_of(url, https);
    struct site *site;
    HASH_FIND_STR(sites, origin, site);
    free(origin);
    return site;
}

/* Credentials pass from http to https on the same host and port, and never back. */
struct site *site_add(struct site **sites, const char *url, struct site *like) {
    struct site *site = find(*sites, url, url_is_https(url)), *plain = find(*sites, url, false);
    if (site)
        return site;
    char *origin = origin_of(url, url_is_https(url));
    site = checked(calloc(1, sizeof *site + strlen(origin) + 1));
    memcpy(site->origin, origin, strlen(origin) + 1);
    free(origin);
    site->scope = like ? like->scope : site;
    if (like && plain && plain->credentials)
        site->credentials = checked(strdup(plain->credentials));
    aw_list_init(&site->waiting);
    HASH_ADD_STR(*sites, origin, site);
    return site;
}

static bool has_port(const char *url) {
    return url_host(url)[url_host_length(url)] == ':';
}

static bool same_name(const char *first, const char *second, const char *ignored_prefix) {
    size_t prefix = strlen(ignored_prefix);
    size_t first_skip = strncmp(url_host(first), ignored_prefix, prefix) ? 0 : prefix;
    size_t second_skip = strncmp(url_host(second), ignored_prefix, prefix) ? 0 : prefix;
    size_t size = url_host_length(first) - first_skip;
    return size == url_host_length(second) - second_skip &&
           memcmp(url_host(first) + first_skip, url_host(second) + second_skip, size) == 0;
}

/* Ports 80 and 443 go together, and so may 8080 and 8443, but 443 and 8080 do not. */
struct site *site_of_link(struct site **sites, struct site *from, const char *url) {
    if (strncmp(url, from->origin, from->hh.keylen) == 0)
        return from;
    bool is_twin = from->has_start && url_is_https(url) != url_is_https(from->origin) &&
                   has_port(url) == has_port(from->origin) && same_name(url, from->origin, "");
    return is_twin ? site_add(sites, url, from) : find(*sites, url, url_is_https(url));
}

static const char *credentials_of(const char *url) {
    return strchr(url, '/') + 2;
}

void site_trust(struct site *site, const char *url) {
    if (site->credentials && site->credentials[0])
        return;
    free(site->credentials);
    site->credentials = checked(strndup(credentials_of(url), url_host(url) - credentials_of(url)));
}

char *site_with_credentials(const struct site *site, const char *url) {
    struct bytes whole = {0};
    bytes_add(&whole, url, credentials_of(url) - url);
    if (site->credentials && credentials_of(url) == url_host(url))
        bytes_add_text(&whole, site->credentials);
    bytes_add_text(&whole, credentials_of(url));
    return whole.data;
}

static struct directory *add_directory(struct site *scope, const char *path, size_t size) {
    struct directory *directory;
    HASH_FIND(hh, scope->directories, path, size, directory);
    if (!directory) {
        directory = checked(calloc(1, sizeof *directory + size + 1));
        memcpy(directory->path, path, size);
        HASH_ADD_KEYPTR(hh, scope->directories, directory->path, size, directory);
    }
    if (size > scope->longest_directory)
        scope->longest_directory = size;
    directory->starts++;
    return directory;
}

/* A URL's canonical path, without its query. The caller frees it. */
static char *path_of(const char *url) {
    char *path = url_canonical(url_path(url));
    *strchrnul(path, '?') = '\0';
    return path;
}

/* /docs that leads to /docs/ or below meant that directory. /docs/ that leads to /docs, or to
 * /docs/en/, still means /docs/. Any other target, or one on another host, brings its own. */
struct directory *site_add_start(struct site *site, const char *start, const char *target) {
    char *from = path_of(start), *to = path_of(target);
    size_t size = strlen(from), kept = strrchr(from, '/') + 1 - from;
    bool at_home = same_name(start, target, "www.");
    struct directory *directory;
    if (at_home && strncmp(to, from, size) == 0 && to[size] == '/')
        directory = add_directory(site->scope, to, size + 1);
    else if (at_home && strncmp(to, from, kept - 1) == 0 && strchr("/", to[kept - 1]))
        directory = add_directory(site->scope, from, kept);
    else
        directory = add_directory(site->scope, to, strrchr(to, '/') + 1 - to);
    site->has_start = true;
    free(from);
    free(to);
    return directory;
}

bool site_is_in_scope(const struct site *site, const char *url) {
    char *path = path_of(url);
    bool found = false;
    for (size_t size = 1; !found && size <= site->scope->longest_directory && path[size - 1];
         size++) {
        struct directory *directory = NULL;
        if (path[size - 1] == '/')
            HASH_FIND(hh, site->scope->directories, path, size, directory);
        found = directory && directory->starts > 0;
    }
    free(path);
    return found;
}

/* A resolved path with no escape is canonical already. */
struct page *site_page(const struct site *site, const char *url) {
    const char *path = url_path(url);
    char *canonical = strchr(path, '%') ? url_canonical(path) : NULL;
    struct page *page;
    HASH_FIND_STR(site->pages, canonical ? canonical : path, page);
    free(canonical);
    return page;
}

struct page *site_add_page(struct site *site, const char *url) {
    char *key = url_canonical(url_path(url));
    size_t key_size = strlen(key) + 1, url_size = strlen(url) + 1;
    struct page *page = checked(calloc(1, sizeof *page + key_size + url_size));
    page->url = memcpy(mempcpy(page->key, key, key_size), url, url_size);
    page->site = site;
    aw_list_init(&page->link);
    aw_list_init(&page->waiting);
    HASH_ADD_STR(site->pages, key, page);
    free(key);
    return page;
}

void sites_free(struct site **sites) {
    for (struct site *site = *sites; site; site = site->hh.next) {
        for (struct page *page = site->pages; page; page = page->hh.next)
            free(page->result);
        HASH_FREE(site->pages);
        HASH_FREE(site->directories);
        robots_free(&site->robots);
        free(site->problem);
        free(site->credentials);
    }
    HASH_FREE(*sites);
}

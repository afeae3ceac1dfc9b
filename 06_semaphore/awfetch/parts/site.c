#include "site.h"

#include <stdlib.h>
#include <string.h>

#include "url.h"

/* The caller frees the key. *path points into it. */
static char *make_key(const char *url, const char **path) {
    struct bytes key = {0};
    char *canonical = url_canonical(url_path(url));
    bytes_add_text(&key, url_is_https(url) ? "https://" : "http://");
    bytes_add(&key, url_host(url), url_path(url) - url_host(url));
    bytes_add_text(&key, canonical);
    free(canonical);
    *path = url_path(key.data);
    return key.data;
}

static bool in_directories(const struct site *site, const char *path) {
    const struct bytes *all = &site->directories;
    for (size_t at = 0, size; at < all->size; at += size + 1) {
        size = strlen(all->data + at);
        if (strncmp(path, all->data + at, size) == 0)
            return true;
    }
    return false;
}

struct page *site_page(struct site *site, const char *url, bool add, bool *is_new) {
    *is_new = false;
    if (!url_same_origin(site->origin, url))
        return NULL;
    const char *path;
    char *key = make_key(url, &path);
    size_t size = strlen(key);
    struct page *page;
    HASH_FIND(hh, site->pages, key, size, page);
    *is_new = !page && in_directories(site, path);
    if (*is_new && add) {
        page = checked(calloc(1, sizeof *page + size + 1));
        memcpy(page->key, key, size);
        page->url = strcmp(url, key) == 0 ? page->key : checked(strdup(url));
        page->site = site;
        aw_list_init(&page->link);
        HASH_ADD_KEYPTR(hh, site->pages, page->key, size, page);
    }
    free(key);
    return page;
}

struct site *site_of_start(struct site **sites, const char *url) {
    const char *path;
    char *key = make_key(url, &path);
    size_t size = path + 1 - key;
    struct site *site;
    HASH_FIND(hh, *sites, key, size, site);
    if (!site) {
        site = checked(calloc(1, sizeof *site + size + 1));
        memcpy(site->origin, key, size);
        aw_list_init(&site->waiting);
        HASH_ADD_KEYPTR(hh, *sites, site->origin, size, site);
    }
    if (!in_directories(site, path)) {
        bytes_add(&site->directories, path,
                  (char *)memrchr(path, '/', strcspn(path, "?")) + 1 - path);
        bytes_add(&site->directories, "", 1);
    }
    free(key);
    return site;
}

static void free_pages(struct site *site) {
    struct page *page = site->pages, *next;
    HASH_CLEAR(hh, site->pages);
    for (; page; page = next) {
        next = page->hh.next;
        if (page->url != page->key)
            free(page->url);
        free(page->given);
        free(page);
    }
}

void sites_free(struct site **sites) {
    struct site *site = *sites, *next;
    HASH_CLEAR(hh, *sites);
    for (; site; site = next) {
        next = site->hh.next;
        free_pages(site);
        robots_free(&site->robots);
        free(site->directories.data);
        free(site->problem);
        free(site);
    }
}

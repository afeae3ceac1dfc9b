/* The crawl: which links become jobs. A site is an origin, and nothing of it is fetched before its
 * robots.txt.
 *
 * A page's depth is its shortest way from a start, whichever replies come first. For that, only two
 * depths are fetched at a time. A page found beyond them is held, as a shorter way may turn up. */
#include <stdlib.h>
#include <string.h>

#include "awfetch.h"
#include "links.h"
#include "robots.h"
#include "url.h"

#include <uthash.h>

enum { MAX_URL_LENGTH = 2048, MAX_CRAWL_DELAY = 3600, MAX_FORBIDDEN = 100000 };

struct site {
    UT_hash_handle hh;
    struct bytes directories; /* of its start URLs, canonical, each ended by a NUL */
    struct robots robots;
    bool has_robots;
    char *problem;   /* why it may not be crawled at all, or NULL */
    aw_link waiting; /* start pages, until there is a robots.txt */
    char origin[];
};

/* Every URL met that is in scope. */
struct page {
    UT_hash_handle hh;
    struct site *site;
    aw_link link; /* in crawl->held or site->waiting, or in neither */
    struct page *referrer, *redirects_to;
    unsigned depth;
    char *url, *given; /* `given` is NULL but for a start */
    char key[];        /* the origin and the canonical path */
};

struct crawl {
    aw_workers *workers;
    struct site *sites;
    struct page *pages;
    aw_link held;
    size_t held_count;
    unsigned shallowest;  /* the least depth with work unfinished */
    size_t unfinished[2]; /* at that depth and the next, by depth % 2 */
    size_t count, forbidden, partial;
    bool too_many, too_long;
};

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

/* The page for a URL, or NULL if it is outside the site's scope. A page is made only if `make`,
 * and then *is_new says so. */
static struct page *find_page(struct crawl *crawl, struct site *site, const char *url, bool make,
                              bool *is_new) {
    *is_new = false;
    if (!url_same_origin(site->origin, url))
        return NULL;
    const char *path;
    char *key = make_key(url, &path);
    size_t size = strlen(key);
    struct page *page;
    HASH_FIND(hh, crawl->pages, key, size, page);
    *is_new = !page && in_directories(site, path);
    if (*is_new && make) {
        page = checked(calloc(1, sizeof *page + size + 1));
        memcpy(page->key, key, size);
        page->url = strcmp(url, key) == 0 ? page->key : checked(strdup(url));
        page->site = site;
        aw_list_init(&page->link);
        HASH_ADD_KEYPTR(hh, crawl->pages, page->key, size, page);
    }
    free(key);
    return page;
}

size_t crawl_take_index(struct run *run) {
    return (run->tally.total = ++run->crawl->count) - 1;
}

static struct job *add_job(struct run *run, struct page *page, const char *given, const char *url) {
    struct job *job = schedule_add(&run->schedule, given, url);
    job->run = run;
    job->page = page;
    job->depth = page->depth;
    job->referrer = page->referrer ? page->referrer->url : NULL;
    run->crawl->unfinished[job->depth % 2]++;
    return job;
}

static bool is_allowed(struct crawl *crawl, const struct page *page) {
    bool allowed = robots_allow(&page->site->robots, url_path(page->url));
    crawl->forbidden += !allowed;
    return allowed;
}

static void queue_page(struct run *run, struct page *page) {
    if (run->crawl->count >= run->settings.max_pages)
        run->crawl->too_many = true;
    else
        add_job(run, page, page->given ? page->given : page->url, page->url)->index =
            crawl_take_index(run);
}

static bool must_hold(const struct run *run, unsigned depth) {
    return depth > run->crawl->shallowest + 1 || depth > run->settings.max_depth;
}

static bool take_from_held(struct crawl *crawl, struct page *page) {
    if (page->depth == 0 || aw_list_empty(&page->link))
        return false;
    aw_list_remove(&page->link);
    crawl->held_count--;
    return true;
}

/* When the shallowest depth is finished, no shorter way to a held page can turn up. */
static void finish_work(struct run *run, unsigned depth) {
    struct crawl *crawl = run->crawl;
    crawl->unfinished[depth % 2]--;
    while (crawl->unfinished[crawl->shallowest % 2] == 0 &&
           crawl->unfinished[(crawl->shallowest + 1) % 2] + crawl->held_count > 0 &&
           crawl->shallowest < run->settings.max_depth) {
        crawl->shallowest++;
        while (crawl->held_count > 0 && crawl->shallowest < run->settings.max_depth) {
            struct page *page = aw_container(crawl->held.next, struct page, link);
            take_from_held(crawl, page);
            queue_page(run, page);
        }
    }
}

/* Each cap is applied before a page is remembered, so that they bound memory too. Returns the new
 * page if it is one to fetch. */
static struct page *admit_link(struct run *run, struct site *site, const char *url,
                               unsigned depth) {
    struct crawl *crawl = run->crawl;
    bool is_new;
    if (strlen(url) > MAX_URL_LENGTH) {
        crawl->too_long = true;
    } else if (!robots_allow(&site->robots, url_path(url))) {
        if (crawl->forbidden < MAX_FORBIDDEN && find_page(crawl, site, url, true, &is_new))
            crawl->forbidden++;
    } else if (depth <= run->settings.max_depth && crawl->count >= run->settings.max_pages) {
        crawl->too_many = true;
    } else if (must_hold(run, depth) && crawl->held_count >= run->settings.max_pages) {
        crawl->too_many |= depth <= run->settings.max_depth;
    } else {
        return find_page(crawl, site, url, true, &is_new);
    }
    return NULL;
}

static void add_link(struct run *run, const struct job *from, const char *url) {
    struct crawl *crawl = run->crawl;
    unsigned depth = from->depth + 1;
    bool is_new;
    struct page *page = find_page(crawl, from->page->site, url, false, &is_new);
    if (is_new)
        page = admit_link(run, from->page->site, url, depth);
    if (!page || !(is_new || (depth < page->depth && take_from_held(crawl, page))))
        return;
    page->depth = depth;
    page->referrer = from->page;
    if (must_hold(run, depth)) {
        aw_list_append(&crawl->held, &page->link);
        crawl->held_count++;
    } else {
        queue_page(run, page);
    }
}

int crawl_page_done(struct job *job, const char *content_type, const struct bytes *html) {
    struct run *run = job->run;
    struct links links = {.url = job->url, .content_type = content_type, .html = html};
    int error = html && html->size ? aw_work(run->crawl->workers, links_find, &links) : 0;
    for (size_t at = 0; at < links.found.size; at += strlen(links.found.data + at) + 1)
        add_link(run, job, links.found.data + at);
    free(links.found.data);
    run->crawl->partial += links.partial;
    finish_work(run, job->depth);
    return error;
}

enum redirect crawl_redirect(struct job *job, const char *target) {
    struct crawl *crawl = job->run->crawl;
    struct page *from = job->page;
    if (job->is_robots)
        return url_same_origin(job->url, target) ? FOLLOW : OUTSIDE;
    bool is_new, fits = strlen(target) <= MAX_URL_LENGTH;
    struct page *page = find_page(crawl, from->site, target, fits, &is_new);
    crawl->too_long |= is_new && !fits;
    if (!page)
        return OUTSIDE;
    if (page == from && strcmp(target, job->url) != 0)
        return FOLLOW; /* the server prefers another spelling */
    for (const struct page *hop = page; hop; hop = hop->redirects_to)
        if (hop == from)
            return CIRCULAR;
    from->redirects_to = page;
    if (is_new ? !is_allowed(crawl, page) : !take_from_held(crawl, page))
        return NOT_NEEDED;
    page->depth = job->depth;
    job->page = page;
    return FOLLOW;
}

static int admit_start(struct run *run, struct page *page) {
    if (page->site->problem) {
        struct record record = {
            .index = crawl_take_index(run), .url = page->given, .error = page->site->problem};
        return report(run, &(struct result){.record = record, .error = -EPERM});
    }
    if (is_allowed(run->crawl, page))
        queue_page(run, page);
    return 0;
}

int crawl_robots_done(struct job *job, const struct bytes *text, const char *problem) {
    struct site *site = job->page->site;
    struct bytes why = {0};
    site->robots = robots_parse(text->data, text->size, AGENT);
    if (problem)
        bytes_printf(&why, "not crawled, for want of its robots.txt: %s", problem);
    else if (site->robots.delay > MAX_CRAWL_DELAY)
        bytes_printf(&why, "not crawled: robots.txt asks for a Crawl-delay of more than %d s",
                     MAX_CRAWL_DELAY);
    else
        schedule_pace(job, site->robots.delay);
    site->problem = why.data;
    site->has_robots = true;

    int error = 0;
    while (!error && !aw_list_empty(&site->waiting)) {
        struct page *page = aw_container(site->waiting.next, struct page, link);
        aw_list_remove(&page->link);
        error = admit_start(job->run, page);
    }
    finish_work(job->run, 0);
    return error;
}

/* The site of a start URL, whose directory joins its scope. */
static struct site *find_site(struct crawl *crawl, const char *url) {
    const char *path;
    char *key = make_key(url, &path);
    size_t size = path + 1 - key;
    struct site *site;
    HASH_FIND(hh, crawl->sites, key, size, site);
    if (!site) {
        site = checked(calloc(1, sizeof *site + size + 1));
        memcpy(site->origin, key, size);
        aw_list_init(&site->waiting);
        HASH_ADD_KEYPTR(hh, crawl->sites, site->origin, size, site);
    }
    if (!in_directories(site, path)) {
        bytes_add(&site->directories, path,
                  (char *)memrchr(path, '/', strcspn(path, "?")) + 1 - path);
        bytes_add(&site->directories, "", 1);
    }
    free(key);
    return site;
}

int crawl_start(struct run *run, const char *given, const char *url) {
    struct site *site = find_site(run->crawl, url);
    bool is_new;
    struct page *page = find_page(run->crawl, site, url, true, &is_new);
    if (!is_new && !take_from_held(run->crawl, page))
        return 0;
    page->given = checked(strdup(given));
    page->depth = 0;
    page->referrer = NULL;
    if (site->has_robots)
        return admit_start(run, page);
    if (aw_list_empty(&site->waiting)) {
        char *robots = checked(url_resolve(url, "/robots.txt", NULL));
        add_job(run, page, robots, robots)->is_robots = true;
        free(robots);
    }
    aw_list_append(&site->waiting, &page->link);
    return 0;
}

void crawl_started(struct run *run) {
    finish_work(run, 0);
}

int crawl_open(struct run *run) {
    run->crawl = checked(calloc(1, sizeof *run->crawl));
    aw_list_init(&run->crawl->held);
    run->crawl->unfinished[0] = 1; /* until crawl_started */
    links_init();
    /* With a backlog, a thread finds its next page without waiting for the loop. */
    return aw_workers_open(0, 64, &run->crawl->workers);
}

void crawl_summarise(const struct run *run) {
    const struct crawl *crawl = run->crawl;
    if (crawl->forbidden)
        fprintf(stderr, "%7zu%s forbidden by robots.txt\n", crawl->forbidden,
                crawl->forbidden < MAX_FORBIDDEN ? " " : "+");
    if (crawl->held_count && crawl->shallowest + 1 >= run->settings.max_depth)
        fprintf(stderr, "Stopped at --max-depth %zu: deeper links were not followed.\n",
                run->settings.max_depth);
    if (crawl->too_many)
        fprintf(stderr, "Stopped at --max-pages %zu: further links were not followed.\n",
                run->settings.max_pages);
    if (crawl->too_long)
        fprintf(stderr, "URLs longer than %d bytes were not followed.\n", MAX_URL_LENGTH);
    if (crawl->partial)
        fprintf(stderr, "%7zu  too large or tangled to search for links to the end\n",
                crawl->partial);
}

void crawl_close(struct crawl *crawl) {
    aw_workers_close(crawl->workers);
    struct page *page = crawl->pages, *next_page;
    HASH_CLEAR(hh, crawl->pages);
    for (; page; page = next_page) {
        next_page = page->hh.next;
        if (page->url != page->key)
            free(page->url);
        free(page->given);
        free(page);
    }
    struct site *site = crawl->sites, *next_site;
    HASH_CLEAR(hh, crawl->sites);
    for (; site; site = next_site) {
        next_site = site->hh.next;
        robots_free(&site->robots);
        free(site->directories.data);
        free(site->problem);
        free(site);
    }
    free(crawl);
}

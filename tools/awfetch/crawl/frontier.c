/* A page's depth is its shortest path from a start, whichever replies come first. For that, only
 * two depths are fetched at a time. A page found beyond them is deferred, as a shorter path may
 * turn up. */
#include "frontier.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "url.h"

static void make_ready(struct visit *visit) {
    aw_list_append(&visit->frontier->ready, &visit->link);
    aw_semaphore_release(&visit->frontier->changes);
}

bool frontier_wake(aw_link *waiting) {
    if (aw_list_empty(waiting))
        return false;
    struct visit *visit = aw_container(waiting->next, struct visit, link);
    aw_list_remove(&visit->link);
    make_ready(visit);
    return true;
}

/* The visits that wait for a page take their turns one by one, each woken by the one before. */
static void leave_page(struct visit *visit) {
    struct page *page = visit->page;
    if (page->owner == visit)
        page->owner = NULL;
    if (!page->owner)
        frontier_wake(&page->waiting);
}

static bool is_full(struct frontier *frontier) {
    bool full = frontier->visit_count >= frontier->settings->max_pages;
    frontier->too_many |= full;
    return full;
}

static struct visit *add_visit(struct frontier *frontier, struct page *page) {
    struct visit *visit = checked(malloc(sizeof *visit));
    *visit = (struct visit){.frontier = frontier, .first = page, .page = page, .index = SIZE_MAX};
    page->linked = true;
    if (!page->owner && !page->fetcher)
        page->owner = visit;
    frontier->visit_count++;
    frontier->unfinished[page->depth % 2]++;
    aw_list_append(&frontier->visits, &visit->member);
    make_ready(visit);
    return visit;
}

static bool must_defer(const struct frontier *frontier, unsigned depth) {
    return depth > frontier->shallowest + 1 || depth > frontier->settings->max_depth;
}

/* Returns whether it was deferred. */
static bool stop_deferring(struct frontier *frontier, struct page *page) {
    if (aw_list_empty(&page->link))
        return false;
    aw_list_remove(&page->link);
    frontier->deferred_count--;
    return true;
}

/* When the shallowest depth is finished, no shorter path to a deferred page can turn up. */
static void go_deeper(struct frontier *frontier) {
    size_t max_depth = frontier->settings->max_depth;
    while (frontier->unfinished[frontier->shallowest % 2] == 0 &&
           frontier->unfinished[(frontier->shallowest + 1) % 2] + frontier->deferred_count > 0 &&
           frontier->shallowest < max_depth) {
        frontier->shallowest++;
        while (frontier->deferred_count > 0 && frontier->shallowest < max_depth) {
            struct page *page = aw_container(frontier->deferred.next, struct page, link);
            stop_deferring(frontier, page);
            if (!is_full(frontier))
                add_visit(frontier, page);
        }
    }
}

static void free_visit(struct visit *visit) {
    free(visit->given);
    free(visit->redirect);
    free(visit);
}

void frontier_finish(struct visit *visit) {
    struct frontier *frontier = visit->frontier;
    leave_page(visit);
    if (visit->page->fetcher && !visit->page->result) /* so a link to it needs no visit */
        stop_deferring(frontier, visit->page);
    frontier->unfinished[visit->first->depth % 2]--;
    frontier->visit_count -= visit->index == SIZE_MAX;
    aw_list_remove(&visit->member);
    free_visit(visit);
    go_deeper(frontier);
    if (aw_list_empty(&frontier->visits))
        aw_semaphore_release(&frontier->changes);
}

int frontier_take(struct frontier *frontier, struct visit **visit) {
    *visit = NULL;
    int error = aw_list_empty(&frontier->visits) ? 0 : aw_semaphore_acquire(&frontier->changes);
    if (!error && !aw_list_empty(&frontier->ready)) {
        *visit = aw_container(frontier->ready.next, struct visit, link);
        aw_list_remove(&(*visit)->link);
    }
    return error;
}

static bool is_excluded(const struct frontier *frontier, const char *url) {
    for (size_t i = 0; i < frontier->settings->exclude_count; i++)
        if (regexec(&frontier->settings->excludes[i], url, 0, NULL, 0) == 0)
            return true;
    return false;
}

/* Whether a URL that is new may be fetched. If not, it is counted. `site` is NULL for a foreign
 * one. */
static bool admit(struct frontier *frontier, struct site *site, const char *url, bool anywhere) {
    enum skip_reason reason;
    if (!site || !(anywhere || site_is_in_scope(site, url)))
        reason = OUT_OF_SCOPE;
    else if (strlen(url) > MAX_URL_LENGTH)
        reason = TOO_LONG;
    else if (is_excluded(frontier, url))
        reason = EXCLUDED;
    else if (!robots_allow(&site->robots, url_path(url)))
        reason = FORBIDDEN;
    else
        return true;
    skipped_add(&frontier->skipped, url, reason);
    return false;
}

static struct page *add_page(struct frontier *frontier, struct site *site, const char *url) {
    skipped_remove(&frontier->skipped, url);
    return site_add_page(site, url);
}

/* The limits are applied before a page is remembered, so that they bound memory too. */
static bool has_room(struct frontier *frontier, unsigned depth) {
    bool wanted = depth <= frontier->settings->max_depth;
    if (wanted && is_full(frontier))
        return false;
    if (must_defer(frontier, depth) && frontier->deferred_count >= frontier->settings->max_pages) {
        frontier->too_many |= wanted;
        return false;
    }
    return true;
}

void frontier_add_start(struct frontier *frontier, const char *given, const char *url) {
    struct site *site = site_add(&frontier->sites, url, NULL);
    site_trust(site, url);
    if (site_page(site, url) || is_full(frontier))
        return;
    struct visit *visit = add_visit(frontier, site_add_page(site, url));
    visit->given = checked(strdup(given));
    visit->directory = site_add_start(site, url, url);
}

/* A start that promptly refreshes to another page makes that one a start too. */
static void add_refreshed_start(struct visit *from, const char *url) {
    struct frontier *frontier = from->frontier;
    struct site *site = site_add(&frontier->sites, url, from->page->site);
    if (site_page(site, url) || !admit(frontier, site, url, true) || is_full(frontier))
        return;
    struct page *page = add_page(frontier, site, url);
    page->referrer = from->page;
    struct visit *visit = add_visit(frontier, page);
    visit->directory = site_add_start(site, from->first->url, url);
    visit->redirects = from->redirects + 1;
}

void frontier_add_link(void *arg, const char *url, enum link_kind kind) {
    struct visit *from = arg;
    struct frontier *frontier = from->frontier;
    if (kind == LINK_EMBED && frontier->settings->no_embeds)
        return;
    if (kind == LINK_REDIRECT && from->directory && from->redirects < MAX_REDIRECTS) {
        add_refreshed_start(from, url);
        return;
    }
    unsigned depth = from->first->depth + 1;
    bool anywhere = kind == LINK_EMBED || kind == LINK_SITEMAP;
    bool nofollow = kind == LINK_NOFOLLOW && !frontier->settings->ignore_nofollow;
    struct site *site = site_of_link(&frontier->sites, from->page->site, url);
    struct page *page = site ? site_page(site, url) : NULL;
    if (page && page->linked) {
        if (nofollow || depth >= page->depth || !stop_deferring(frontier, page))
            return;
    } else if (page && page->fetcher && !page->result) {
        return; /* a redirect has led there, and all was well */
    } else {
        if (!page && !admit(frontier, site, url, anywhere))
            return;
        if (!page && nofollow)
            skipped_add(&frontier->skipped, url, NOFOLLOW);
        if (nofollow || !has_room(frontier, depth))
            return;
        page = page ? page : add_page(frontier, site, url);
    }
    page->linked = true;
    page->depth = depth;
    page->referrer = from->page;
    page->anywhere |= anywhere;
    if (must_defer(frontier, depth)) {
        aw_list_append(&frontier->deferred, &page->link);
        frontier->deferred_count++;
    } else if (!is_full(frontier)) {
        add_visit(frontier, page);
    }
}

/* The crawl goes on where a start leads, and so its scope moves there. */
static struct site *move_start(struct visit *visit, const char *target) {
    struct frontier *frontier = visit->frontier;
    struct site *site = site_add(&frontier->sites, target, visit->page->site);
    visit->directory->starts--;
    visit->directory = site_add_start(site, visit->first->url, target);
    if (site != visit->page->site && !frontier->moved_to)
        frontier->moved_to = site;
    return site;
}

bool frontier_redirect(struct visit *visit, const char *target) {
    struct frontier *frontier = visit->frontier;
    struct site *site = visit->directory
                            ? move_start(visit, target)
                            : site_of_link(&frontier->sites, visit->page->site, target);
    struct page *page = site ? site_page(site, target) : NULL;
    if (!page && (visit->directory ? is_excluded(frontier, target)
                                   : !admit(frontier, site, target, visit->first->anywhere)))
        return false;
    make_ready(visit);
    leave_page(visit);
    visit->page = page ? page : add_page(frontier, site, target);
    return true;
}

void frontier_summarize(const struct frontier *frontier) {
    const struct settings *settings = frontier->settings;
    skipped_print(&frontier->skipped);
    if (frontier->deferred_count && frontier->shallowest + 1 >= settings->max_depth)
        fprintf(stderr, "Stopped at --max-depth %zu: deeper links were not followed.\n",
                settings->max_depth);
    if (frontier->too_many)
        fprintf(stderr, "Stopped at --max-pages %zu: further links were not followed.\n",
                settings->max_pages);
    if (frontier->moved_to)
        fprintf(stderr, "A start URL led to %s, and the crawl went on there.\n",
                frontier->moved_to->origin);
}

void frontier_open(struct frontier *frontier, const struct settings *settings) {
    *frontier = (struct frontier){.settings = settings};
    aw_list_init(&frontier->visits);
    aw_list_init(&frontier->ready);
    aw_list_init(&frontier->deferred);
    aw_semaphore_init(&frontier->changes, 0);
}

void frontier_close(struct frontier *frontier) {
    for (aw_link *link = frontier->visits.next, *next; link != &frontier->visits; link = next) {
        next = link->next;
        free_visit(aw_container(link, struct visit, member));
    }
    skipped_free(&frontier->skipped);
    sites_free(&frontier->sites);
}

/* The source that finds its URLs in the pages that it has asked for.
 *
 *     frontier.c ---> dispatch ---> the scheduler ---> fetch_page ---> links.c
 *         ^        robots.txt first                        |              |
 *         +------------------------------------------- a redirect ----- links
 *
 * A download is one request. Its context is a visit or, for a robots.txt, a site. */
#include <stdlib.h>
#include <string.h>

#include "idn.h"
#include "request.h"
#include "url.h"

static const size_t ROBOTS_INDEX = SIZE_MAX; /* a download that has no record */

struct crawl {
    struct source source;
    struct frontier frontier;
    size_t cookies; /* how many redirects have set any */
};

static struct crawl *crawl_of(struct source *source) {
    return aw_container(source, struct crawl, source);
}

static size_t take_index(struct crawl *crawl, size_t index) {
    return index == SIZE_MAX ? crawl->source.stations.tally->total++ : index;
}

static void add_download(struct crawl *crawl, const struct site *site, const char *url,
                         size_t index, void *context) {
    char *whole = site_with_credentials(site, url);
    struct download *download = scheduler_add(crawl->source.stations.scheduler, whole, whole);
    download->index = index;
    download->context = context;
    free(whole);
}

/* Gives a result that may be another link's the visit's own fields, and writes it. */
static int finish(struct crawl *crawl, struct visit *visit, struct result result) {
    result.record.index = visit->index = take_index(crawl, visit->index);
    result.record.url = visit->given ? visit->given : visit->first->url;
    if (visit->started) {
        result.record.seconds = visit->finished - visit->started;
        result.attempts = 1 + visit->retries;
    }
    result.crawled = true;
    result.depth = visit->first->depth;
    result.referrer = visit->first->referrer ? visit->first->referrer->url : NULL;
    int error = writer_put(crawl->source.stations.writer, &result);
    frontier_finish(visit);
    return error;
}

static int fail(struct crawl *crawl, struct visit *visit, int error, const char *why) {
    struct result result = visit->redirect ? *visit->redirect : (struct result){0};
    result.record.ok = false;
    result.record.error = why;
    result.error = error;
    return finish(crawl, visit, result);
}

/* Ends a visit whose page is not its to fetch. Its last redirect is then its good result. */
static int stop_short(struct crawl *crawl, struct visit *visit) {
    if (visit->redirect)
        return finish(crawl, visit, *visit->redirect);
    frontier_finish(visit);
    return 0;
}

/* Takes the redirect that the visit's page has given, now or earlier. */
static int follow(struct crawl *crawl, struct visit *visit) {
    free(visit->redirect);
    visit->redirect = result_copy(visit->page->result);
    if (++visit->redirects > MAX_REDIRECTS)
        return fail(crawl, visit, -ELOOP, "more than 10 redirects");
    if (frontier_redirect(visit, visit->redirect->final_url))
        return 0;
    return visit->directory
               ? fail(crawl, visit, -EXDEV, "redirects to a URL that --exclude matches")
               : stop_short(crawl, visit);
}

/* A page is requested once, and what it gave holds for every link that leads there. But a redirect
 * holds only until one sets a cookie, and a visit that comes back to its own asks again. */
static bool needs_request(const struct crawl *crawl, const struct visit *visit,
                          const struct page *page) {
    bool redirects = page->result && page->result->record.ok;
    return !page->fetcher ||
           (redirects && (page->cookies != crawl->cookies || page->fetcher == visit->first));
}

/* Ends a visit at a page that another has fetched. If a cookie has been set on the way, the link
 * may lead elsewhere by now, so it starts over once. */
static int share_result(struct crawl *crawl, struct visit *visit) {
    if (visit->redirect && visit->first->cookies != crawl->cookies && !visit->restarted) {
        visit->restarted = true;
        visit->redirects = 0;
        visit->redirect->final_url = visit->first->url;
        frontier_redirect(visit, visit->first->url);
        return 0;
    }
    return visit->page->result ? finish(crawl, visit, *visit->page->result)
                               : stop_short(crawl, visit);
}

static void ask_for_robots(struct crawl *crawl, struct site *site) {
    site->robots_state = ROBOTS_ASKED;
    char *url = checked(url_resolve(site->origin, "/robots.txt", NULL));
    add_download(crawl, site, url, ROBOTS_INDEX, site);
    scheduler_set_delay(crawl->source.stations.scheduler, url, 0); /* to keep this start's time */
    free(url);
}

static int dispatch(struct crawl *crawl, struct visit *visit) {
    struct page *page = visit->page;
    struct site *site = page->site;
    const char *url = visit->redirect ? visit->redirect->final_url : page->url;
    if (site->robots_state == ROBOTS_UNASKED)
        ask_for_robots(crawl, site);
    if (site->robots_state != ROBOTS_KNOWN || (page->owner && page->owner != visit)) {
        aw_list_append(site->robots_state != ROBOTS_KNOWN ? &site->waiting : &page->waiting,
                       &visit->link);
        return 0;
    }
    if (site->problem)
        return fail(crawl, visit, -EPERM, site->problem);
    if (!robots_allow(&site->robots, url_path(url))) {
        if (visit->directory)
            return fail(crawl, visit, -EPERM, "forbidden by robots.txt");
        skipped_add(&crawl->frontier.skipped, url, FORBIDDEN);
        return stop_short(crawl, visit);
    }
    if (!needs_request(crawl, visit, page))
        return page->result && page->result->record.ok ? follow(crawl, visit)
                                                       : share_result(crawl, visit);
    page->owner = visit;
    visit->index = take_index(crawl, visit->index);
    add_download(crawl, site, url, visit->index, visit);
    return 0;
}

static int add_start(void *arg, const struct entry *entry) {
    struct crawl *crawl = arg;
    if (entry->url) {
        frontier_add_start(&crawl->frontier, entry->given, entry->url);
        return 0;
    }
    struct record record = {take_index(crawl, SIZE_MAX), entry->given, .error = entry->error};
    return writer_put(crawl->source.stations.writer,
                      &(struct result){.record = record, .error = -EINVAL, .crawled = true});
}

static int run(struct source *source) {
    struct crawl *crawl = crawl_of(source);
    struct visit *visit;
    int error = list_each(source->stations.list, add_start, crawl);
    while (!error && !(error = frontier_take(&crawl->frontier, &visit)) && visit)
        error = dispatch(crawl, visit);
    return error;
}

static int fetch_page(struct crawl *crawl, struct fetch *fetch, struct visit *visit) {
    struct page *page = visit->page;
    page->cookies = crawl->cookies;
    if (!request_page(fetch, visit))
        return 0;
    struct result result = fetch_finish(fetch);
    if (result.attempts) {
        visit->finished = fetch->response.finished;
        visit->started = visit->started ? visit->started : visit->finished - result.record.seconds;
        visit->retries += result.attempts - 1;
    }
    char *target = NULL;
    if (result.error == -EREMOTEIO && fetch->response.location) {
        const char *location = aw_response_header(&fetch->response, "Location");
        target = idn_encode(url_resolve(fetch->response.url, location, NULL));
    }
    if (target) {
        crawl->cookies += aw_response_header(&fetch->response, "Set-Cookie") != NULL;
        result.record.ok = true;
        result.record.error = NULL;
        result.final_url = target;
    }
    page->fetcher = visit->first;
    free(page->result);
    page->result = target || result.error ? result_copy(&result) : NULL;
    int error = target ? follow(crawl, visit) : finish(crawl, visit, result);
    free(target);
    return error;
}

static int fetch_download(struct source *source, struct fetch *fetch) {
    if (fetch->download->index != ROBOTS_INDEX)
        return fetch_page(crawl_of(source), fetch, fetch->download->context);
    request_robots(fetch, fetch->download->context, source->stations.scheduler);
    return 0;
}

static void close_crawl(struct source *source, bool summarize) {
    struct crawl *crawl = crawl_of(source);
    if (summarize)
        frontier_summarize(&crawl->frontier);
    frontier_close(&crawl->frontier);
    free(crawl);
}

struct source *crawl_open(const struct stations *stations) {
    struct crawl *crawl = checked(calloc(1, sizeof *crawl));
    crawl->source = (struct source){run, fetch_download, close_crawl, *stations};
    frontier_open(&crawl->frontier, stations->settings);
    return &crawl->source;
}

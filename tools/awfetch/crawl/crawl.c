/* A job's context is its visit or, for a robots.txt, its site. Nothing of a site is fetched before
 * its robots.txt. */
#include "crawl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "alias.h"
#include "frontier.h"
#include "url.h"

enum {
    MAX_CRAWL_DELAY = 3600,
    LINK_BUDGET = 16 << 20, /* bytes of links that all pages in flight may hold */
    MAX_HELD = 256 << 10,   /* and one page, so that a batch does not hold up the loop */
    MAX_UNWANTED = 1 << 20, /* a body that nobody needs is read this far, to keep its connection */
};

#define FORBIDDEN_START "forbidden by robots.txt"

struct crawl {
    struct source source;
    struct source_links stations;
    struct frontier frontier;
    size_t record_count;
    char *moved_to; /* the first start that led to another origin, or NULL */
};

static struct crawl *crawl_of(struct source *source) {
    return aw_container(source, struct crawl, source);
}

static size_t take_index(struct crawl *crawl) {
    writer_expect(crawl->stations.writer, ++crawl->record_count);
    return crawl->record_count - 1;
}

static const char *given_of(const struct visit *visit) {
    return visit->given ? visit->given : visit->first->url;
}

static struct job *add_job(struct crawl *crawl, const struct site *site, const char *given,
                           const char *url) {
    char *with_login = site_with_login(site, url);
    struct job *job = scheduler_add(crawl->stations.scheduler, given, with_login);
    job->no_headers = !site->trusted;
    free(with_login);
    return job;
}

/* Adds the crawl's own fields to a result. `visit` is NULL for a start that is no URL. */
static int put(struct crawl *crawl, const struct visit *visit, struct result result) {
    const struct page *referrer = visit ? visit->first->referrer : NULL;
    char *hidden = referrer ? url_hide_password(referrer->url) : NULL;
    const char *url = hidden ? hidden : referrer ? referrer->url : NULL;
    struct bytes fields = {0}, note = {0};
    record_add_number(&fields, "depth", visit ? visit->first->depth : 0);
    record_add_string(&fields, "referrer", url);
    if (url)
        bytes_printf(&note, "linked from %s", url);
    result.fields = fields.data;
    result.note = note.data;
    int error = visit ? alias_put(crawl->stations.writer, visit->page, &result)
                      : writer_put(crawl->stations.writer, &result);
    free(note.data);
    free(fields.data);
    free(hidden);
    return error;
}

static int finish(struct crawl *crawl, struct visit *visit, struct result result) {
    int error = put(crawl, visit, result);
    frontier_finish(visit);
    return error;
}

/* Ends a visit that gets no job, with its last redirect if it had one. `why` is NULL if that is ok.
 */
static int finish_without_job(struct crawl *crawl, struct visit *visit, int error,
                              const char *why) {
    struct result result = {.record = {.index = visit->index, .url = given_of(visit)}};
    if (visit->redirect)
        result = *visit->redirect;
    result.record.ok = !why;
    result.record.error = why;
    result.error = why ? error : 0;
    return finish(crawl, visit, result);
}

static void wait_for_robots(struct crawl *crawl, struct site *site, struct visit *visit) {
    aw_list_append(&site->waiting, &visit->link);
    if (site->robots_state == ROBOTS_ASKED)
        return;
    site->robots_state = ROBOTS_ASKED;
    char *url = checked(url_resolve(site->origin, "/robots.txt", NULL));
    struct job *job = add_job(crawl, site, url, url);
    job->context = site;
    job->auxiliary = true;
    scheduler_set_delay(crawl->stations.scheduler, url, 0); /* so that this start's time is kept */
    free(url);
}

static int dispatch(struct crawl *crawl, struct visit *visit) {
    const char *url = visit->next_url ? visit->next_url : visit->page->url;
    struct site *site = site_find(crawl->frontier.sites, url);
    if (site->robots_state != ROBOTS_KNOWN) {
        wait_for_robots(crawl, site, visit);
        return 0;
    }
    bool forbidden = !robots_allow(&site->robots, url_path(url));
    if (forbidden && !visit->directory) {
        skipped_add(&crawl->frontier.skipped, url, FORBIDDEN);
        if (visit->redirect)
            return finish_without_job(crawl, visit, 0, NULL);
        int error = alias_put(crawl->stations.writer, visit->page, NULL);
        frontier_finish(visit);
        return error;
    }
    if (visit->index == SIZE_MAX)
        visit->index = take_index(crawl);
    if (forbidden || site->problem)
        return finish_without_job(crawl, visit, -EPERM,
                                  forbidden ? FORBIDDEN_START : site->problem);
    if (visit->redirects > MAX_REDIRECTS)
        return finish_without_job(crawl, visit, -ELOOP, "more than 10 redirects");

    struct job *job = add_job(crawl, site, given_of(visit), url);
    job->index = visit->index;
    job->context = visit;
    job->name_by_final_url = true;
    free(visit->next_url);
    visit->next_url = NULL;
    return 0;
}

static int add_start(void *arg, const struct entry *entry) {
    struct crawl *crawl = arg;
    if (entry->url) {
        frontier_add_start(&crawl->frontier, entry->given, entry->url);
        return 0;
    }
    struct record record = {.index = take_index(crawl), .url = entry->given, .error = entry->error};
    return put(crawl, NULL, (struct result){.record = record, .error = -EINVAL});
}

static int run(struct source *source) {
    struct crawl *crawl = crawl_of(source);
    struct visit *visit;
    int error = list_each(crawl->stations.list, add_start, crawl);
    while (!error && !(error = frontier_take(&crawl->frontier, &visit)) && visit)
        error = dispatch(crawl, visit);
    return error;
}

/* A robots.txt may redirect anywhere, and still speaks for its site (RFC 9309, 2.3.1.2). */
static int on_redirect(struct source *source, struct job *job, const char *target,
                       aw_response *response) {
    if (job->auxiliary)
        return 0;
    struct crawl *crawl = crawl_of(source);
    struct visit *visit = job->context;
    bool follow;
    int error = frontier_redirect(visit, target, &follow);
    if (error) {
        snprintf(response->cause, sizeof response->cause, "%s",
                 error == -EPERM ? FORBIDDEN_START : "redirects to a URL that --exclude matches");
        return error;
    }
    if (follow && url_same_origin(job->url, target))
        return 0;
    if (follow)
        visit->next_url = checked(strdup(target));
    if (follow && visit->directory && !crawl->moved_to)
        crawl->moved_to = checked(strdup(site_find(crawl->frontier.sites, target)->origin));
    return KEEP_REDIRECT;
}

static struct links *open_links(const struct crawl *crawl, struct visit *visit,
                                const aw_response *response) {
    char *url = url_resolve(NULL, response->url, NULL);
    size_t share = LINK_BUDGET / crawl->stations.settings->concurrency;
    struct links *links = NULL;
    if (url && (visit->directory || links_is_style_sheet(response->content_type) ||
                site_is_in_scope(visit->page->site, url)))
        links = links_open(&(struct links_options){.url = url,
                                                   .content_type = response->content_type,
                                                   .agent = AGENT,
                                                   .max_held = share < MAX_HELD ? share : MAX_HELD,
                                                   .found = frontier_add_link,
                                                   .arg = visit});
    free(url);
    const char *value;
    for (size_t i = 0; links && (value = aw_response_header_at(response, "X-Robots-Tag", i)); i++)
        links_add_directives(links, value);
    if (links && (value = aw_response_header(response, "Refresh")))
        links_add_refresh(links, value);
    return links;
}

/* To check a link, its status is enough. */
static int skip_if_unwanted(const struct crawl *crawl, const struct visit *visit, size_t size) {
    const struct settings *settings = crawl->stations.settings;
    bool large = size > MAX_UNWANTED || (settings->max_size && size > settings->max_size);
    return large && !visit->links && !settings->output ? AW_SKIP_BODY : 0;
}

static int on_headers(struct source *source, struct job *job, const aw_response *response) {
    if (job->auxiliary) {
        ((struct site *)job->context)->robots_text.size = 0;
        return 0;
    }
    struct visit *visit = job->context;
    links_close(visit->links);
    visit->links = open_links(crawl_of(source), visit, response);
    visit->size = 0;
    const char *length = aw_response_header(response, "Content-Length");
    return skip_if_unwanted(crawl_of(source), visit, length ? strtoull(length, NULL, 10) : 0);
}

static int on_body(struct source *source, struct job *job, const void *data, size_t size) {
    if (job->auxiliary) {
        struct bytes *text = &((struct site *)job->context)->robots_text;
        bytes_add(text, data, size);
        return text->size > ROBOTS_MAX_SIZE ? AW_SKIP_BODY : 0;
    }
    struct visit *visit = job->context;
    if (visit->links && !links_feed(visit->links, data, size)) {
        links_close(visit->links);
        visit->links = NULL;
    }
    return skip_if_unwanted(crawl_of(source), visit, visit->size += size);
}

/* A robots.txt that is not there allows everything. One that may be there, but cannot be fetched,
 * allows nothing (RFC 9309, 2.3.1). */
static void learn_robots(struct crawl *crawl, struct site *site, const struct result *result) {
    int status = result->record.status;
    bool absent = result->error == -ELOOP || (status >= 400 && status < 500 && status != 429);
    struct bytes problem = {0};
    if (result->record.ok)
        site->robots = robots_parse(site->robots_text.data, site->robots_text.size, AGENT);
    if (!result->record.ok && !absent)
        bytes_printf(&problem, "could not fetch robots.txt: %s", result->record.error);
    else if (site->robots.delay > MAX_CRAWL_DELAY)
        bytes_printf(&problem, "not crawled: robots.txt asks for a Crawl-delay of more than %d s",
                     MAX_CRAWL_DELAY);
    else
        scheduler_set_delay(crawl->stations.scheduler, site->origin, site->robots.delay);
    site->problem = problem.data;
    site->robots_state = ROBOTS_KNOWN;
    free(site->robots_text.data);
    site->robots_text = (struct bytes){0};
    while (!aw_list_empty(&site->waiting)) {
        struct visit *visit = aw_container(site->waiting.next, struct visit, link);
        aw_list_remove(&visit->link);
        frontier_put_back(visit);
    }
}

static int on_result(struct source *source, struct job *job, const struct result *of_job) {
    struct crawl *crawl = crawl_of(source);
    if (job->auxiliary) {
        learn_robots(crawl, job->context, of_job);
        return 0;
    }
    struct visit *visit = job->context;
    struct result result = *of_job;
    if (visit->redirect)
        result.record.seconds += visit->redirect->record.seconds;
    if (visit->next_url) {
        free(visit->redirect);
        visit->redirect = result_copy(&result);
        visit->redirects++;
        frontier_put_back(visit);
        return 0;
    }
    if (result.error == -ELOOP && visit->circled)
        result.record.error = "redirects in a circle";
    if (visit->links && result.record.ok)
        links_finish(visit->links);
    return finish(crawl, visit, result);
}

static void summarize(struct source *source) {
    struct crawl *crawl = crawl_of(source);
    frontier_summarize(&crawl->frontier);
    if (crawl->moved_to)
        fprintf(stderr, "A start URL led to %s, and the crawl went on there.\n", crawl->moved_to);
}

static void close_crawl(struct source *source) {
    struct crawl *crawl = crawl_of(source);
    frontier_close(&crawl->frontier);
    free(crawl->moved_to);
    free(crawl);
}

int crawl_open(const struct source_links *links, struct source **source) {
    struct crawl *crawl = checked(calloc(1, sizeof *crawl));
    crawl->source = (struct source){.run = run,
                                    .on_redirect = on_redirect,
                                    .on_headers = on_headers,
                                    .on_body = on_body,
                                    .on_result = on_result,
                                    .summarize = summarize,
                                    .close = close_crawl};
    crawl->stations = *links;
    int error = frontier_open(&crawl->frontier, links->settings);
    if (error)
        close_crawl(&crawl->source);
    else
        *source = &crawl->source;
    return error;
}

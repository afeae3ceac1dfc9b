#include "request.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "sitemap.h"
#include "url.h"

enum {
    MAX_CRAWL_DELAY = 3600,
    LINK_BUDGET = 16 << 20,  /* bytes of pending links for all pages in flight */
    MAX_PENDING = 256 << 10, /* and for one page, so that a batch does not hold up the loop */
    MAX_UNWANTED = 1 << 20,  /* a body that nobody needs is read this far, to keep its connection */
};

static int read_robots(struct fetch *fetch, const void *data, size_t size) {
    struct bytes *text = fetch->read_arg;
    if (data)
        bytes_add(text, data, size);
    else
        text->size = 0;
    return text->size > ROBOTS_MAX_SIZE ? AW_SKIP_BODY : 0;
}

/* A robots.txt may redirect anywhere. One that is not there allows everything. One that may be
 * there, but cannot be fetched, allows nothing (RFC 9309, 2.3.1). */
void request_robots(struct fetch *fetch, struct site *site, struct scheduler *scheduler) {
    struct bytes text = {0}, problem = {0};
    fetch->request.headers = site->credentials ? fetch->request.headers : NULL;
    fetch->request.max_size = 0;
    fetch->save = false;
    fetch->read = read_robots;
    fetch->read_arg = &text;
    if (fetch_run(fetch)) {
        struct result result = fetch_finish(fetch);
        int status = result.record.status;
        bool absent = result.error == -ELOOP || (status / 100 == 4 && status != 429);
        site->robots = robots_parse(text.data, result.error ? 0 : text.size, AGENT);
        if (result.error && !absent)
            bytes_printf(&problem, "could not fetch robots.txt: %s", result.record.error);
        else if (site->robots.delay > MAX_CRAWL_DELAY)
            bytes_printf(&problem,
                         "not crawled: robots.txt asks for a Crawl-delay of more than %d s",
                         MAX_CRAWL_DELAY);
        else
            scheduler_set_delay(scheduler, site->origin, site->robots.delay);
        site->problem = problem.data;
        site->robots_state = ROBOTS_KNOWN;
        while (frontier_wake(&site->waiting))
            continue;
    }
    free(text.data);
}

struct body {
    struct visit *visit;
    struct links *links;
    size_t declared, size;
};

static struct links *open_links(struct visit *visit, const aw_response *response) {
    size_t share = LINK_BUDGET / visit->frontier->settings->concurrency;
    struct links *links = links_open(&(struct links_options){
        .url = response->url,
        .content_type = response->content_type,
        .no_html = !visit->directory && !site_is_in_scope(visit->page->site, response->url),
        .agent = AGENT,
        .max_pending = MIN(share, MAX_PENDING),
        .found = frontier_add_link,
        .arg = visit});
    const char *value;
    for (size_t i = 0; (value = aw_response_header_at(response, "X-Robots-Tag", i)); i++)
        links_add_directives(links, value);
    links_add_refresh(links, aw_response_header(response, "Refresh"));
    return links;
}

/* To check a link, its status is enough, so a large body is dropped once it shows that it has no
 * links. If it is too large to look into, its type and name must show that. */
static int read_page(struct fetch *fetch, const void *data, size_t size) {
    struct body *body = fetch->read_arg;
    size_t max_size = fetch->request.max_size ? fetch->request.max_size : SIZE_MAX;
    if (data) {
        body->size += size;
        bool wanted = links_feed(body->links, data, size) || fetch->save;
        bool large = MAX(body->declared, body->size) > MIN(max_size, MAX_UNWANTED);
        return large && !wanted ? AW_SKIP_BODY : 0;
    }
    const char *length = aw_response_header(&fetch->response, "Content-Length");
    links_close(body->links);
    *body = (struct body){body->visit, open_links(body->visit, &fetch->response),
                          .declared = length ? strtoull(length, NULL, 10) : 0};
    bool wanted = links_are_expected(body->links) || fetch->save;
    return body->declared > MIN(max_size, SITEMAP_MAX_SIZE) && !wanted ? AW_SKIP_BODY : 0;
}

/* Those of -H, and a Referer that neither leaves its origin nor holds credentials. The caller frees
 * the array and the text. */
static const char **make_headers(const struct visit *visit, const char *const *given,
                                 struct bytes *referer) {
    const struct page *from = visit->first->referrer;
    bool refers = from && from->site == visit->page->site;
    size_t count = 0;
    for (; given && given[count] && visit->page->site->credentials; count++)
        refers &= strncasecmp(given[count], "Referer:", 8) != 0;
    if (refers) {
        bytes_add_text(referer, "Referer: ");
        bytes_add_text(referer, from->site->origin);
        bytes_add_text(referer, url_path(from->url) + 1);
    }
    const char **headers = checked(calloc(count + 2, sizeof *headers));
    for (headers[count] = referer->data; count > 0; count--)
        headers[count - 1] = given[count - 1];
    return headers;
}

bool request_page(struct fetch *fetch, struct visit *visit) {
    struct body body = {.visit = visit};
    struct bytes referer = {0};
    const char **headers = make_headers(visit, fetch->request.headers, &referer);
    fetch->request.headers = headers;
    fetch->request.keep_redirect = true;
    fetch->read = read_page;
    fetch->read_arg = &body;
    bool ended = fetch_run(fetch);
    aw_response *response = &fetch->response;
    const char *problem = response->error ? NULL : links_finish(body.links);
    if (problem) {
        response->error = -EBADMSG;
        snprintf(response->cause, sizeof response->cause, "%s", problem);
    }
    links_close(body.links);
    free(headers);
    free(referer.data);
    return ended;
}

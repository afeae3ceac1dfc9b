/* A crawler: a queue of URLs to visit, a set of those seen, and a few tasks that do the visiting.
 */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "aw_multi.h"
#include "aw_queue.h"
#include "await.h"
#include "interrupt.h"
#include "page.h"
#include "site.h"

static struct site site;
static aw_queue to_visit;
static void *seen; /* a tsearch tree, which owns the URLs: the queue only borrows them */
static size_t found, visited;

static int compare(const void *first, const void *second) {
    return strcmp(first, second);
}

/* Takes `url`. Nothing here waits, so no other task can come between the test and the adding. */
static void discover(char *url) {
    if (found == site.max_pages || tfind(url, &seen, compare)) {
        free(url);
        return;
    }
    checked(tsearch(url, &seen, compare));
    found++;
    aw_queue_try_put(&to_visit, url); /* there is a slot for every page */
}

struct download {
    struct page page;
    CURLcode code;
};

static int perform(void *arg) {
    struct download *download = arg;
    return aw_multi_perform(download->page.easy, &download->code);
}

static void visit(const char *url) {
    struct download download = {0};
    page_open(&download.page, &site, url);
    int error = aw_wait_for(site.timeout, perform, &download);
    page_report(&download.page, error, download.code);
    for (char *link; (link = page_next_link(&download.page));)
        discover(link);
    page_close(&download.page);
}

/* An empty queue is not the end, since a page in flight may bring more links. */
static int work(void *unused) {
    (void)unused;
    for (void *url; aw_queue_get(&to_visit, &url) == 0;) {
        visit(url);
        if (++visited == found)
            aw_queue_close(&to_visit);
    }
    return 0;
}

static int crawl(void *unused) {
    void **slots = checked(calloc(site.max_pages, sizeof *slots));
    aw_queue_init(&to_visit, slots, site.max_pages);
    discover(checked(strdup(site.home)));
    aw_group group;
    aw_group_open(&group);
    for (size_t i = 0; i < site.workers; i++)
        aw_spawn(&group, work, unused);
    int error = aw_group_close(&group);
    tdestroy(seen, free);
    free(slots);
    return error;
}

static int first_task(void *unused) {
    int error = aw_multi_open();
    if (error)
        return error;
    error = aw_until_readable(interrupt_fd(), crawl, unused);
    aw_multi_close();
    return error;
}

int main(int argc, char **argv) {
    site_open(&site, argc, argv);
    return site_close(&site, aw_run(first_task, NULL));
}

/* The titles of twenty pages: five at once, 50 ms apart, and with retries. */
#include <await.h>
#include <err.h>
#include <string.h>

#include "practice.h"

enum { PAGES = 20 };

static aw_http *client;
static aw_semaphore limit;
static aw_throttle polite;
static aw_retry policy = {
    .retries = 3, .first_delay = 0.1, .semaphore = &limit, .throttle = &polite};
static int failures;

static int scrape(void *site, size_t index) {
    char url[1024], title[64] = "(no title)";
    /* The query has the practice server play a slow site, on which every seventh page is flaky. */
    snprintf(url, sizeof url, "%s/site/page/%zu?delay=150&fail=%d", (char *)site, index + 1,
             index % 7 == 2);
    aw_response page;
    int error = aw_http_retry(client, &policy, &(aw_request){.url = url}, &page);
    const char *tag = strstr(page.body, "<title>");
    if (tag)
        sscanf(tag, "<title>%63[ -;=-~]", title); /* printable characters, up to a < */
    printf("%2zu  %s%s\n", index + 1, error ? strerror(-error) : title,
           page.attempts > 1 ? " (retried)" : "");
    failures += error != 0;
    aw_response_free(&page);
    return 0; /* one bad page is no reason to cancel the rest */
}

static int scrape_all(void *site) {
    aw_semaphore_init(&limit, 5);
    aw_throttle_init(&polite, 0.05);
    int error = aw_http_open(NULL, &client);
    if (!error)
        error = aw_map(PAGES, PAGES, scrape, site);
    aw_http_close(client);
    return error;
}

int main(void) {
    int error = aw_run(scrape_all, (void *)practice_url());
    if (error)
        errx(1, "%s", strerror(-error));
    printf("%d pages, %d failed\n", PAGES, failures);
    return failures > 0;
}

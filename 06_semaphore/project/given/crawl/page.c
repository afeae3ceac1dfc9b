#include "page.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "text.h"
#include "url.h"

enum { MAX_HTML_SIZE = 8 << 20 };

static long status_of(const struct page *page) {
    long status = 0;
    curl_easy_getinfo(page->easy, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

/* Stops a download that has no links, or is too long, with CURLE_WRITE_ERROR. */
static size_t keep_html(char *data, size_t one, size_t size, void *arg) {
    struct page *page = arg;
    if (status_of(page) / 100 != 2)
        return size;
    const char *type = NULL;
    curl_easy_getinfo(page->easy, CURLINFO_CONTENT_TYPE, &type);
    if ((type && !strcasestr(type, "html")) || page->html.size > MAX_HTML_SIZE)
        return 0;
    bytes_add(&page->html, data, one * size);
    return size;
}

void page_open(struct page *page, struct site *site, const char *url) {
    *page = (struct page){.easy = site_easy(site, url), .site = site, .url = url};
    curl_easy_setopt(page->easy, CURLOPT_WRITEFUNCTION, keep_html);
    curl_easy_setopt(page->easy, CURLOPT_WRITEDATA, page);
}

void page_close(struct page *page) {
    curl_easy_cleanup(page->easy);
    links_close(&page->links);
    free(page->html.data);
}

static void print_url(const char *before, const char *url) {
    char *hidden = url_hide_password(url), *text = checked(text_printable(hidden ? hidden : url));
    printf("%s %s", before, text);
    free(text);
    free(hidden);
}

void page_report(struct page *page, int error, CURLcode code) {
    if (error == -ECANCELED)
        return;
    bool answered = !error && (code == CURLE_OK || code == CURLE_WRITE_ERROR);
    long status = answered ? status_of(page) : 0;
    if (answered) {
        curl_easy_getinfo(page->easy, CURLINFO_REDIRECT_URL, &page->redirect);
        printf("%ld", status);
    }
    print_url(answered ? "" : "---", page->url);
    if (page->redirect)
        print_url(" ->", page->redirect);
    if (!answered)
        printf(" (%s)", error ? strerror(-error) : curl_easy_strerror(code));
    putchar('\n');
    fflush(stdout);

    if (answered && status < 400)
        page->site->good++;
    else
        page->site->broken++;
    if (status / 100 == 2)
        links_open(&page->links, page->url, page->html.data);
}

char *page_next_link(struct page *page) {
    char *link = page->redirect ? url_resolve(page->url, page->redirect, NULL) : NULL;
    page->redirect = NULL;
    while (link || (link = links_next(&page->links))) {
        if (site_allows(page->site, link))
            break;
        free(link);
        link = NULL;
    }
    return link;
}

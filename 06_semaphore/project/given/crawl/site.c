#include "site.h"

#include <err.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "interrupt.h"
#include "text.h"
#include "url.h"

#define AGENT "await-in-c"

static const char usage[] =
    "usage: crawl [-c WORKERS] [--max-pages N] [--timeout SECONDS] [--cacert FILE] URL\n"
    "The defaults are 4 workers (at most 100), 100 pages (at most 1000000) and 10 seconds.";

static int set_option(struct site *site, int option) {
    switch (option) {
    case 'c':
        return text_to_count(optarg, 1, 100, &site->workers);
    case 'm':
        return text_to_count(optarg, 1, 1000000, &site->max_pages);
    case 't':
        return text_to_number(optarg, 0.001, 1e6, &site->timeout);
    case 'a':
        site->cacert = optarg;
        return 0;
    default:
        return -1;
    }
}

static void parse_arguments(struct site *site, int argc, char **argv) {
    static const struct option options[] = {{"max-pages", required_argument, NULL, 'm'},
                                            {"timeout", required_argument, NULL, 't'},
                                            {"cacert", required_argument, NULL, 'a'},
                                            {0}};
    for (int option; (option = getopt_long(argc, argv, "c:", options, NULL)) != -1;)
        if (set_option(site, option))
            errx(2, "%s", usage);
    if (argc - optind != 1)
        errx(2, "%s", usage);
    const char *problem;
    site->home = url_parse(argv[optind], "https://", &problem);
    if (!site->home)
        errx(2, "bad URL: %s", problem);
}

CURL *site_easy(const struct site *site, const char *url) {
    CURL *easy = checked(curl_easy_init());
    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, AGENT);
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    if (site->cacert)
        curl_easy_setopt(easy, CURLOPT_CAINFO, site->cacert);
    if (url_is_loopback(url))
        curl_easy_setopt(easy, CURLOPT_PROXY, "");
#if LIBCURL_VERSION_NUM >= 0x075700
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L); /* cancelling never waits for a DNS lookup */
#endif
    return easy;
}

static size_t keep_rules(char *data, size_t one, size_t size, void *arg) {
    struct bytes *rules = arg;
    bytes_add(rules, data, one * size);
    return rules->size > ROBOTS_MAX_SIZE ? 0 : size;
}

/* By RFC 9309, a site that has no such file allows everything, and one that fails to say, nothing.
 */
static void read_robots(struct site *site) {
    char *url = checked(url_resolve(site->home, "/robots.txt", NULL));
    CURL *easy = site_easy(site, url);
    struct bytes rules = {0};
    bytes_add_text(&rules, "");
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, keep_rules);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &rules);
    curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(easy, CURLOPT_MAXREDIRS, 5L);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT, 30L);
    CURLcode code = curl_easy_perform(easy);
    long status = 0;
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    if (status / 100 == 2)
        site->robots = robots_parse(rules.data, rules.size, AGENT);
    curl_easy_cleanup(easy);
    free(rules.data);
    free(url);
    if (code != CURLE_OK && code != CURLE_WRITE_ERROR)
        errx(1, "cannot fetch robots.txt: %s", curl_easy_strerror(code));
    if (status >= 500 || status == 429)
        errx(1, "cannot fetch robots.txt: HTTP %ld", status);
}

bool site_allows(struct site *site, const char *url) {
    const char *path = url_path(site->home), *slash = memrchr(path, '/', strcspn(path, "?"));
    return strncmp(url, site->home, slash + 1 - site->home) == 0 &&
           robots_allow(&site->robots, url_path(url));
}

void site_open(struct site *site, int argc, char **argv) {
    *site = (struct site){.workers = 4, .max_pages = 100, .timeout = 10};
    interrupt_init();
    parse_arguments(site, argc, argv);
    if (curl_global_init(CURL_GLOBAL_DEFAULT))
        errx(1, "cannot start libcurl");
    read_robots(site);
    if (!site_allows(site, site->home))
        errx(1, "the site's robots.txt forbids that URL");
    if (interrupt_catch(SIGINT))
        err(1, "cannot catch Ctrl-C");
}

int site_close(struct site *site, int error) {
    robots_free(&site->robots);
    free(site->home);
    curl_global_cleanup();
    size_t pages = site->good + site->broken;
    fprintf(stderr, "%zu ok, %zu broken%s\n", site->good, site->broken,
            pages == site->max_pages ? ", which is --max-pages" : "");
    if (error && !interrupted())
        warnx("%s", strerror(-error));
    return error || site->broken;
}

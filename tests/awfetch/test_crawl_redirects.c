/* Sites whose answers depend on what was asked before, and on what a request brings. */
#include <stdio.h>
#include <stdlib.h>

#include "scripted.h"

TestSuite(crawl_redirects, .timeout = 90);

typedef const char *answer_fn(const char *path, const char *request);

/* Crawls a site that `answer` plays, a request at a time, and returns the records. */
static const char *crawl(answer_fn *answer, const char *credentials) {
    int listener;
    const char *start = textf("http://%s127.0.0.1:%d/", credentials, manual_start(&listener).port);
    struct process *run = process_start((struct launch){.argv = ARGS(AWFETCH, "--crawl", start)});
    while (process_poll(run)) {
        if (poll(&(struct pollfd){listener, POLLIN, 0}, 1, 10) != 1)
            continue;
        int fd = accept(listener, NULL, NULL);
        char request[2048] = "", path[64] = "";
        for (ssize_t size = 0, count = 1; count > 0 && !strstr(request, "\r\n\r\n"); size += count)
            count = recv(fd, request + size, sizeof request - 1 - size, 0);
        sscanf(request, "GET %63s", path);
        const char *reply = answer(path, request);
        send(fd, reply, strlen(reply), MSG_NOSIGNAL);
        close(fd);
    }
    close(listener);
    return process_wait(run)->out;
}

#define IS(name) (strcmp(path, name) == 0)
#define FOUND(headers) EMPTY("302 Found\r\n" headers)

static const char *answer_behind_gate(const char *path, const char *request) {
    if (IS("/"))
        return HTML "<a href=a><a href=b><a href=c>";
    if (IS("/gate"))
        return FOUND("Set-Cookie: in=1\r\nLocation: a");
    if (!strstr(request, "in=1") && !IS("/robots.txt"))
        return FOUND("Location: gate");
    return IS("/a") ? HTML : EMPTY("404 No");
}

Test(crawl_redirects, links_that_pass_one_gate_for_a_cookie_are_judged_each_by_itself) {
    const char *out = crawl(answer_behind_gate, "");
    records_of(out, 4);
    cr_assert_eq(number_of(record_for(out, "/a"), "status"), 200);
    cr_assert_eq(number_of(record_for(out, "/b"), "status"), 404);
    cr_assert_eq(number_of(record_for(out, "/c"), "status"), 404);
}

static int requests_for_target;

/* The page with the link to the target comes only after the target has failed. */
static const char *answer_flaky_target(const char *path, const char *request) {
    (void)request;
    if (IS("/target"))
        return requests_for_target++ ? EMPTY("404 No") : EMPTY("503 Later");
    if (IS("/late"))
        return requests_for_target < 2 ? EMPTY("503 Later") : HTML "<a href=target>";
    return IS("/a") ? FOUND("Location: target") : HTML "<a href=/a><a href=/late>";
}

Test(crawl_redirects, a_broken_target_gets_its_own_record_when_a_link_to_it_turns_up) {
    const char *out = crawl(answer_flaky_target, "");
    cr_assert_eq(number_of(record_for(out, "/a"), "status"), 404);
    cr_assert_eq(number_of(record_for(out, "/a"), "attempts"), 2);
    cr_assert_eq(number_of(record_for(out, "/target"), "status"), 404);
    assert_holds(text_of(record_for(out, "/target"), "referrer"), "/late");
    cr_assert_eq(requests_for_target, 2);
}

static const char *answer_own_site_only(const char *path, const char *request) {
    if (IS("/image"))
        return strstr(request, "\r\nReferer: http://127.0.0.1:") ? HTML : EMPTY("403 No");
    cr_assert_null(strstr(request, "Referer"), "%s", request);
    return HTML "<img src=image>";
}

Test(crawl_redirects, a_referer_names_the_page_without_its_credentials) {
    cr_assert(is_ok(record_for(crawl(answer_own_site_only, "user:madeup@"), "/image")));
}

Test(crawl_redirects, a_referer_does_not_leave_its_origin) {
    const char *other = practice_start(NULL).url, *folder = temp_folder();
    const char *site = SITE(AT("/", textf(HTML "<a href=%s/echo?1><a href=m>", other)),
                            AT("/m", textf(MOVED("%s/echo?2"), other)));
    const char *out =
        RUN(0, NULL, "--crawl", site, textf("%s/echo", other), "--output", folder)->out;
    for (const char *const *link = ARGS("/echo?1", "/m"); *link; link++)
        cr_assert_null(strcasestr(saved_body(folder, record_for(out, *link)), "referer"));
}

static int next[30], requests[30];

static const char *answer_at_random(const char *path, const char *request) {
    (void)request;
    const char *home = HTML;
    for (int i = 0; i < 30; i += 2)
        home = textf("%s<a href=%d>", home, i);
    if (IS("/") || IS("/robots.txt"))
        return home;
    int page = (int)strtol(path + 1, NULL, 10);
    requests[page]++;
    return next[page] < 30 ? textf(FOUND("Location: %d"), next[page]) : HTML;
}

Test(crawl_redirects, no_url_is_requested_twice_however_the_redirects_join) {
    struct rng rng = {8};
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 30; i++) {
            next[i] = i + 1 + (int)rng_below(&rng, 20);
            requests[i] = 0;
        }
        cr_assert_eq(count_occurrences(crawl(answer_at_random, ""), "\"ok\":true"), 16);
        for (int i = 0; i < 30; i++)
            cr_assert_leq(requests[i], 1);
    }
}

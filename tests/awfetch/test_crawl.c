#include "scripted.h"

TestSuite(crawl, .timeout = 90);

Test(crawl, each_page_of_the_practice_site_is_fetched_once) {
    struct test_server server = practice_start(NULL);
    const char *folder = temp_folder();
    struct process *run =
        RUN(1, NULL, "--crawl", textf("%s/site/", server.url), "--output", folder);
    json_t *start = records_of(run->out, 24)[0], *broken = record_for(run->out, "/missing");
    cr_assert_eq(number_of(start, "depth"), 0);
    cr_assert_str_eq(text_of(start, "referrer"), "null");
    cr_assert_eq(number_of(broken, "depth"), 2);
    cr_assert_str_eq(text_of(broken, "referrer"), textf("%s/site/about", server.url));
    cr_assert_str_eq(text_of(record_for(run->out, "/moved"), "final_url"),
                     textf("%s/site/news", server.url));
    assert_holds(run->err, "23 ok, 1 failed");
    assert_holds(run->err, "1  forbidden by robots.txt");
    cr_assert_eq(count_files(folder), 23);
    cr_assert_eq(practice_stats(server).requests, 24 + 2, "and the redirect and robots.txt");
}

Test(crawl, nothing_outside_the_origin_and_directory_is_asked_for) {
    struct test_server other = practice_start(NULL);
    const char *away = textf(MOVED("%s/d/"), other.url);
    const char *home =
        textf(HTML "<a href=%s/d/><a href=//x@127.0.0.1:%d/d/><a href=/dd/><a href=../e><a "
                   "href=%%2e%%2e/e><a href=away><a href=up><a href=based>",
              other.url, other.port);
    const char *site = SITE(AT("/d/start", home), AT("/d/away", away), AT("/d/up", MOVED("/e")),
                            AT("/d/based", textf(HTML "<base href=%s/d/><a href=x>", other.url)));
    struct process *run = RUN(0, NULL, "--crawl", textf("%s/d/start", site));
    records_of(run->out, 4);
    assert_holds(run->err, "5  unchecked: out of scope");
    cr_assert_eq(number_of(record_for(run->out, "/away"), "status"), 301);
    cr_assert_str_eq(text_of(record_for(run->out, "/away"), "final_url"),
                     textf("%s/d/", other.url));
    cr_assert_eq(practice_stats(other).requests, 0);
}

Test(crawl, two_spellings_or_a_redirect_do_not_fetch_a_page_twice) {
    const char *site =
        SITE(AT("/", HTML "<a href=~a><a href=%7Ea#x><a href=./b/../~a><a href=old><a href=%7Ec>"),
             AT("/~a", HTML "page"), AT("/old", MOVED("/~a")), AT("/%7Ec", MOVED("/~c")),
             AT("/~c", HTML));
    const char *folder = temp_folder();
    struct process *run = RUN(0, NULL, "--crawl", site, "--output", folder);
    records_of(run->out, 4);
    cr_assert_str_eq(text_of(record_for(run->out, "/old"), "file"), "null");
    cr_assert_eq(count_files(folder), 3);
}

Test(crawl, links_are_resolved_against_the_end_of_a_redirect_and_only_in_html) {
    const char *site =
        SITE(AT("/d", MOVED("/d/")), AT("/d/", HTML "<a href=a>"),
             AT("/d/a", "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n<a href=b>"));
    records_of(RUN(0, NULL, "--crawl", textf("%s/d", site))->out, 2);
}

Test(crawl, a_circle_of_redirects_is_a_broken_link) {
    const char *site = SITE(AT("/", HTML "<a href=a><a href=b><a href=c>"), AT("/a", MOVED("/b")),
                            AT("/b", MOVED("/a")), AT("/c", MOVED("/c")));
    cr_assert_eq(count_occurrences(RUN(1, NULL, "--crawl", site)->out, "more than 10"), 3);
}

/* Each link is a page, a broken one, or a redirect to any other, and is ok only if its chain is. */
Test(crawl, a_redirect_is_as_good_as_its_target_whichever_reply_comes_first) {
    enum { LINKS = 40 };
    struct rng rng = {5};
    for (int round = 0; round < 10; round++) {
        struct script scripts[LINKS + 2] = {[LINKS + 1] = {.reply = EMPTY("404 No")}};
        size_t next[LINKS];
        const char *home = HTML;
        for (size_t i = 0; i < LINKS; i++) {
            next[i] = rng_below(&rng, LINKS * 3 / 2);
            scripts[i].path = textf("/%zu", i);
            scripts[i].reply = next[i] < LINKS ? textf(MOVED("/%zu"), next[i])
                               : next[i] % 2   ? EMPTY("410 Gone")
                                               : HTML;
            home = textf("%s<a href=%zu>", home, i);
        }
        scripts[LINKS] = (struct script)AT("/", home);
        const char *out = RUN(1, NULL, "--crawl", script_start(scripts, LINKS + 2).url, "-c",
                              round % 2 ? "1" : "6")
                              ->out;
        records_of(out, LINKS + 1);
        for (size_t i = 0; i < LINKS; i++) {
            size_t end = i;
            for (int hop = 0; hop < 10 && next[end] < LINKS; hop++)
                end = next[end];
            json_t *record = record_for(out, scripts[i].path);
            bool circle = next[end] < LINKS, gone = !circle && next[end] % 2;
            cr_assert_str_eq(text_of(record, "error"), circle ? "more than 10 redirects"
                                                       : gone ? "HTTP status 410"
                                                              : "null");
            cr_assert_eq(is_ok(record), !circle && !gone);
            cr_assert_eq(number_of(record, "status") == 410, gone);
        }
    }
}

Test(crawl, two_redirects_to_a_broken_page_that_has_no_link_both_fail) {
    const char *site = SITE(AT("/", HTML "<a href=a><a href=b>"), AT("/a", MOVED("/gone")),
                            AT("/b", MOVED("/gone")));
    struct process *run = RUN(1, NULL, "--crawl", site);
    assert_holds(run->err, "2  HTTP 404");
    cr_assert_eq(count_occurrences(run->out, textf("\"final_url\":\"%s/gone", site)), 2);
}

Test(crawl, a_page_at_the_end_of_too_many_redirects_is_fetched_for_its_own_link) {
    struct script scripts[15] = {AT("/", HTML "<a href=0><a href=later>"),
                                 AT("/later", HTML "<a href=11>"),
                                 AT("/11", HTML), [14] = {.reply = EMPTY("404 No")}};
    for (int i = 0; i < 11; i++)
        scripts[3 + i] = (struct script)AT(textf("/%d", i), textf(MOVED("/%d"), i + 1));
    const char *out = RUN(1, NULL, "--crawl", script_start(scripts, 15).url, "-c", "1")->out;
    assert_holds(text_of(record_for(out, "/0"), "error"), "more than 10 redirects");
    cr_assert(is_ok(record_for(out, "/11")));
}

Test(crawl, a_start_that_redirects_to_its_own_slash_stays_in_that_directory) {
    const char *site =
        SITE(AT("/d", MOVED("/d/")), AT("/d/", HTML "<a href=/e><a href=a>"), AT("/d/a", HTML),
             AT("/e", HTML), AT("/f", HTML), AT("/g", MOVED("/g/en/")),
             AT("/g/en/", HTML "<a href=../fr><a href=/e>"));
    assert_holds(RUN(1, NULL, "--crawl", textf("%s/g", site))->err, "1 ok, 1 failed");
    const char *start = textf("%s/d", site);
    records_of(RUN(0, NULL, "--crawl", start, start)->out, 2);
    cr_assert(record_for(RUN(0, NULL, "--crawl", start, textf("%s/f", site))->out, "/e"));
}

Test(crawl, a_robots_txt_at_another_origin_is_obeyed) {
    const char *rules = SITE(AT("/r", HTML "User-agent: *\nDisallow: /no\nCrawl-delay: 0.2"));
    const char *site = SITE(AT("/robots.txt", textf(MOVED("%s/r"), rules)),
                            AT("/", HTML "<a href=no><a href=a>"), AT("/a", HTML));
    const char *trace = textf("%s/t.csv", temp_folder());
    assert_holds(RUN(0, NULL, "--crawl", site, "--trace", trace)->err, "1  forbidden");
    cr_assert_geq(trace_time(trace, 1, 3), 0.4);
}

Test(crawl, what_robots_txt_forbids_is_no_failure_unless_it_is_a_start) {
    const char *site = SITE(
        AT("/robots.txt", MOVED("/rules")), AT("/rules", HTML "User-agent: awfetch\nDisallow: /no"),
        AT("/", HTML "<a href=no1><a href=no1#x><a href=b>"), AT("/b", MOVED("/no2")));
    struct process *run = RUN(0, NULL, "--crawl", site, "--max-size", "1k");
    records_of(run->out, 2);
    assert_holds(run->err, "2  forbidden");
    for (const char *const *start = ARGS("no", "b"); *start; start++) {
        run = RUN(1, NULL, "--crawl", textf("%s/%s", site, *start));
        cr_assert_str_eq(text_of(records_of(run->out, 1)[0], "error"), "forbidden by robots.txt");
    }
}

Test(crawl, a_robots_txt_that_cannot_be_fetched_stops_its_site_alone) {
    const char *down = SITE(AT("/robots.txt", EMPTY("500 Down")), AT("/", HTML));
    const char *slow =
        SITE(AT("/robots.txt", HTML "User-agent: *\nCrawl-delay: 1e9"), AT("/", HTML));
    const char *closed = SITE(AT("/robots.txt", EMPTY("403 No")), AT("/", HTML));
    struct process *run = RUN(1, NULL, "--crawl", down, slow, closed, closed);
    records_of(run->out, 3);
    assert_holds(text_of(record_for(run->out, down), "error"), "robots.txt: HTTP status 500");
    assert_holds(text_of(record_for(run->out, slow), "error"), "Crawl-delay");
    cr_assert(is_ok(record_for(run->out, closed)));
}

Test(crawl, the_start_of_a_huge_robots_txt_is_obeyed) {
    const char *site = SITE(
        AT("/robots.txt", textf(HTML "User-agent: *\nDisallow: /\n%2000000s", "")), AT("/", HTML));
    assert_holds(RUN(1, NULL, "--crawl", site, "--max-size", "1k")->out, "forbidden by robots.txt");
}

Test(crawl, crawl_delay_spaces_every_request) {
    const char *site = SITE(AT("/robots.txt", HTML "User-agent: *\nCrawl-delay: 0.2"),
                            AT("/", HTML "<a href=a><a href=b>"), AT("/a", HTML), AT("/b", HTML));
    const char *trace = textf("%s/t.csv", temp_folder());
    RUN(0, NULL, "--crawl", site, "--trace", trace);
    cr_assert_geq(trace_time(trace, 2, 3), 0.6);
}

Test(crawl, each_cap_ends_a_trap_and_says_so) {
    const char *trap = textf("%s/trap/", practice_start(NULL).url);
    struct process *run = RUN(0, NULL, "--crawl", trap);
    records_of(run->out, 101);
    assert_holds(run->err, "--max-depth 100");
    for (size_t depth = 0; depth < 3; depth++)
        records_of(RUN(0, NULL, "--crawl", trap, "--max-depth", textf("%zu", depth))->out,
                   depth + 1);
    run = RUN(0, NULL, "--crawl", trap, "--max-pages", "7");
    records_of(run->out, 7);
    assert_holds(run->err, "--max-pages 7");
    assert_holds(RUN(0, NULL, "--crawl", trap, "--max-depth", "9999")->err, "longer than 2048");
}

/* A random site with random delays, against a breadth-first search. */
Test(crawl, depth_is_the_shortest_way_whichever_reply_comes_first) {
    enum { PAGES = 60, LINKS = 2 };
    struct rng rng = {21};
    const char *folder = temp_folder(), *names[PAGES];
    size_t links[PAGES][LINKS], order[PAGES] = {0}, found = 1;
    long depths[PAGES] = {0};
    for (size_t i = 0; i < PAGES; i++)
        names[i] = textf("%zu.html?delay=%d", i, rng_below(&rng, 4) ? 0 : 60);
    for (size_t i = 0; i < PAGES; i++) {
        for (size_t j = 0; j < LINKS; j++)
            links[i][j] = 1 + rng_below(&rng, PAGES - 1);
        write_text(folder, textf("%zu.html", i),
                   textf("<a href='%s'><a href='%s'>", names[links[i][0]], names[links[i][1]]));
    }
    for (size_t next = 0; next < found; next++) {
        for (size_t j = 0; j < LINKS; j++) {
            size_t page = links[order[next]][j];
            if (!depths[page]) {
                depths[page] = depths[order[next]] + 1;
                order[found++] = page;
            }
        }
    }
    cr_assert_gt(found, 30);
    const char *start = textf("%s/%s", practice_start(ARGS("--root", folder)).url, names[0]);
    for (long most = 4; most <= 100; most += 96) {
        struct process *run = RUN(0, NULL, "--crawl", start, "--max-depth", textf("%ld", most));
        size_t count = 0;
        for (; count < found && depths[order[count]] <= most; count++)
            cr_assert_eq(
                number_of(record_for(run->out, textf("/%s", names[order[count]])), "depth"),
                depths[order[count]]);
        records_of(run->out, count);
        cr_assert_eq(strstr(run->err, "--max-depth") != NULL, count < found);
    }
}

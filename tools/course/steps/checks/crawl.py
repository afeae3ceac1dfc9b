"""Step 14's checks of the reader's crawler."""

import random
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager

from checking import Program, check, check_with_timeout, expect, main, running
from https_site import Pages, Response, Site, page_linking_to, practice_pages, serving

CHAPTERS = [f"/site/page/{number}" for number in range(1, 21)]
PRACTICE_SITE = {**dict.fromkeys(["/site/", "/site/about", "/site/news", *CHAPTERS], "200"),
                 "/site/moved": "301", "/site/missing": "404"}


def crawling(site: Site, path: str, *options: object) -> AbstractContextManager[Program]:
    return running("--timeout", 1000, "--cacert", site.certificate, *options, site.url + path)


def pages_in(table: dict[str, Response | None]) -> Pages:
    return lambda path: table.get(path, Response(404))


def expect_each_once(paths: Iterable[str], wanted: Iterable[str], what: str) -> None:
    have, want = Counter(paths), Counter(wanted)
    expect(have == want, f"each of these to be {what} once.\nMissing: {list(want - have)[:8]}\n"
                         f"Extra or repeated: {list(have - want)[:8]}")


def expect_report(program: Program, site: Site, statuses: dict[str, str]) -> None:
    """The crawl ends by itself, and has printed each path with its status."""
    broken = any(not status.startswith(("2", "3")) for status in statuses.values())
    program.expect_exit(broken, f"it to end when the work runs out, with status {broken:d}")
    lines = [line.split(" ") for line in program.output().splitlines() if site.url in line]
    expect_each_once((" ".join(words[:2]).replace(site.url, "") for words in lines),
                     (f"{status} {path}" for path, status in statuses.items()), "reported")


def expect_crawl(program: Program, site: Site, statuses: dict[str, str]) -> None:
    expect_report(program, site, statuses)
    expect_each_once(site.requests, statuses.keys(), "requested")


def expect_requests(program: Program, site: Site, count: int, expectation: str) -> None:
    """Waits for the crawl to stand still, with that many requests made."""
    program.wait_until(lambda: len(site.requests) >= count, expectation)
    program.expect_idle("while it waits for the server")
    expect(len(site.requests) == count, f"{expectation}, and no more")


@check
def each_page_of_the_practice_site_is_fetched_once() -> None:
    with practice_pages() as pages, serving(pages) as site, crawling(site, "/site/") as program:
        expect_crawl(program, site, PRACTICE_SITE)
        expect(len(site.client_ports) <= 12, "connections to be reused: keep one multi handle")


@check
def c_is_how_many_are_in_flight() -> None:
    with practice_pages() as pages, serving(pages) as site:
        waiting = [*CHAPTERS, "/site/about"]
        site.hold(*waiting)
        with crawling(site, "/site/", "-c", 3) as program:
            expect_requests(program, site, 1 + 3, "3 requests in flight with -c 3")
            site.release(site.requests[-1])
            expect_requests(program, site, 2 + 3, "a new request when one of the 3 has ended")
            site.release(*waiting)
            expect_crawl(program, site, PRACTICE_SITE)


@check
def max_pages_ends_an_endless_site() -> None:
    with practice_pages() as pages, serving(pages) as site:
        with crawling(site, "/trap/", "--max-pages", 7) as program:
            expect_crawl(program, site, {"/trap/" + "deeper/" * depth: "200" for depth in range(7)})


@check
def a_slow_page_holds_up_no_other_and_its_links_are_followed() -> None:
    with practice_pages() as pages, serving(pages) as site:
        behind = CHAPTERS[4:8]
        site.hold(CHAPTERS[0], *behind)
        with crawling(site, "/site/") as program:
            expect_requests(program, site, len(PRACTICE_SITE) - len(behind),
                            "the rest of the site to be fetched while one page is slow")
            site.release(CHAPTERS[0])
            expect_requests(program, site, len(PRACTICE_SITE),
                            "all 4 workers to be there for the 4 links of the slow page")
            site.release(*behind)
            expect_crawl(program, site, PRACTICE_SITE)


@check_with_timeout
def a_page_that_never_comes_and_dead_links_fail_alone(timeout: float) -> None:
    table = {"/": page_linking_to("silent", "hangs-up", "missing", "last"),
             "/hangs-up": None, "/last": page_linking_to()}
    with serving(pages_in(table)) as site:
        site.hold("/silent")
        with crawling(site, "/", "-c", 1, "--timeout", timeout) as program:
            expect_report(program, site, {"/": "200", "/silent": "---", "/hangs-up": "---",
                                          "/missing": "404", "/last": "200"})


@check
def a_page_with_many_links_does_not_deadlock_the_workers() -> None:
    paths = [f"/{number}" for number in range(300)]
    table: dict[str, Response | None] = dict.fromkeys(paths, page_linking_to())
    table["/"] = page_linking_to(*paths, "/beyond-the-limit")
    with serving(pages_in(table)) as site:
        with crawling(site, "/", "-c", 1, "--max-pages", 301) as program:
            expect_crawl(program, site, dict.fromkeys(["/", *paths], "200"))


@check
def ctrl_c_in_the_middle_leaks_nothing() -> None:
    with practice_pages() as pages, serving(pages) as site:
        site.hold(*CHAPTERS, "/site/about")
        with crawling(site, "/site/", "-c", 2) as program:
            expect_requests(program, site, 1 + 2, "2 requests in flight with -c 2")
            program.interrupt()
            expect(program.output().count(site.url) == 1, "no report of an unfinished page")


def random_site(chance: random.Random) -> dict[str, list[str]]:
    """Each path with those that it leads to. The path's last word is its status."""
    paths = ["/200"] + [f"/{number}-{chance.choice([200, 200, 200, 200, 302, 404, 500])}"
                        for number in range(chance.randrange(40))]
    return {path: chance.choices(paths, k=1 if path.endswith("302") else chance.randrange(2, 6))
            for path in paths}


@check
def random_sites_are_crawled_whole() -> None:
    chance = random.Random(14)
    table: dict[str, Response | None] = {}
    with serving(pages_in(table)) as site:
        for workers in (1, 2, 3, 8, 20):
            links, reachable = random_site(chance), ["/200"]
            for path in reachable:
                table[path] = response = page_linking_to(*links[path])
                response.status = int(path[-3:])
                if response.status == 302:
                    response.headers["Location"] = links[path][0]
                if response.status < 400:
                    reachable += sorted(set(links[path]) - set(reachable))
            site.requests.clear()
            with crawling(site, "/200", "-c", workers) as program:
                expect_crawl(program, site, {path: path[-3:] for path in reachable})


if __name__ == "__main__":
    main()

"""Search, with what C programmers paste."""

from selenium.webdriver import Keys

from browser import SITE, Firefox
from test_pages import InBrowser

# A query, and the pages that explain it.
QUERIES = {
    "--resume": ["docs/awfetch"],
    "--per-host": ["docs/awfetch"],
    "aw_gather()": ["docs/api/tasks", "05_coroutines/3-tasks"],
    "aw_queue_put(&queue, item);": ["docs/api/", "06_semaphore/1-queues"],
    "-EAGAIN": ["02_nonblocking/index"],
    "EPOLLET": ["03_select_loop/index"],
    "'EINPROGRESS'": ["02_nonblocking/index"],
    "swapcont": ["05_coroutines/2-stacks"],
    '"PRACTICE_URL is not set"': ["docs/troubleshooting"],
    "all: PRACTICE_URL is not set. Run this under the practice server:": ["docs/troubleshooting"],
    "Missing: libcurl, Gumbo.": ["docs/troubleshooting"],
    "connect: Connection refused": ["docs/troubleshooting"],
}


class Search(InBrowser):
    def search(self, query):
        self.browser.run("""
            const input = document.querySelector(".search input");
            document.querySelector(".search p").textContent = "";
            input.value = arguments[0];
            input.dispatchEvent(new Event("input"))""", query)
        self.until("document.querySelector('.search p').textContent")
        return [link.get_attribute("pathname")[1:] for link in self.browser.find_all(".search a")]

    def test_the_page_that_explains_it_comes_first(self):
        self.browser.open("index.html")
        self.press("/")
        for query, pages in QUERIES.items():
            with self.subTest(query):
                self.assertTrue((found := self.search(query))[0].startswith(tuple(pages)), found)
        self.assertEqual(self.search("zzzz"), [])

    def test_it_loads_its_index_when_asked_and_again_after_a_failure(self):
        index = SITE / "search-index.js"
        self.browser.open("docs/api/tasks.html")
        self.assertNotIn(index.name, [file.name for file in self.browser.served])
        hidden = index.rename(index.with_suffix(".hidden"))
        try:
            self.press("/")
            self.until("document.querySelector('.search p').textContent.includes('not be loaded')")
        finally:
            hidden.rename(index)
        self.press("EPOLLET")
        self.until("document.querySelector('.search mark')")
        self.press(Keys.ARROW_DOWN, Keys.ENTER)
        self.arrive_at("03_select_loop/index.html")

    def test_it_works_from_disk(self):
        self.browser.driver.get((SITE / "index.html").resolve().as_uri())
        self.press("/")
        self.assertIn("docs/awfetch.html", self.search("--resume")[0])


class SearchInFirefox(Search):
    kind = Firefox

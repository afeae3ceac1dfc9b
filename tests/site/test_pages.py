"""The built site, as a reader's browser gets it."""

import unittest
from pathlib import Path
from urllib.parse import urlsplit

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

import addresses
import order
from browser import DESKTOP, PHONE, Chromium, Firefox, browser

LESSON = "03_select_loop/index.html"
MAX_WEIGHT = 500_000
SPILL = """return Math.max(...[...document.querySelectorAll("html, .highlight code")]
    .map(box => box.scrollWidth - box.clientWidth))"""
# Lines of code that clang-format allows, and that still take two rows.
WRAPPED = """return [...document.querySelectorAll(".page > .highlight .line + .line")]
    .filter(line => line.textContent.length <= 101 && line.offsetHeight > 30)
    .map(line => line.textContent)"""


class InBrowser(unittest.TestCase):
    kind = Chromium

    @classmethod
    def setUpClass(cls):
        session = browser(cls.kind)
        cls.browser = session.__enter__()
        cls.addClassCleanup(session.__exit__, None, None, None)

    def tearDown(self):
        self.assertEqual(self.browser.errors(), [])

    def until(self, script):
        wait = WebDriverWait(self.browser.driver, 30, poll_frequency=0.05)
        return wait.until(lambda _: self.browser.run(f"return {script}"))

    def press(self, *keys):
        ActionChains(self.browser.driver).send_keys(*keys).perform()

    def click(self, element):
        self.browser.run("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def arrive_at(self, page):
        self.until(f"location.pathname === '/{page}' && document.readyState === 'complete'")


class EveryPage(InBrowser):
    def test_next_leads_through_every_page_and_each_is_light_and_fits(self):
        pages = order.flatten(order.sidebar())
        following, heaviest = addresses.address(pages[0]), (0, "")
        for page in pages:
            with self.subTest(page=str(page)):
                self.assertEqual(following, addresses.address(page))
                self.browser.open(addresses.address(page))
                self.assertEqual(self.browser.run(SPILL), 0)
                self.assertEqual(self.browser.run(WRAPPED), [])
                self.browser.resize(PHONE)
                self.assertEqual(self.browser.run(SPILL), 0)
                loaded = self.browser.run("return performance.getEntriesByType('resource')")
                self.assertEqual({urlsplit(entry["name"]).hostname for entry in loaded},
                                 {"127.0.0.1"})
                if order.stage_of(page) or page.parent.name == "replays":
                    weight = sum(file.stat().st_size for file in set(self.browser.served))
                    heaviest = max(heaviest, (weight, str(page)))
                    self.assertLess(weight, MAX_WEIGHT)
                directives = page.read_text().count("-->\n**Replay:**")
                self.assertEqual(len(self.browser.find_all(".replay-player")),
                                 directives + (page.parent.name == "replays"))
            following = "".join(link.get_attribute("href").removeprefix(f"{self.browser.address}/")
                                for link in self.browser.find_all("a[rel=next]"))
        print(f"\n{len(pages)} pages. The heaviest lesson is {heaviest[1]}: {heaviest[0]:,} bytes.")


class Pages(InBrowser):
    def copy(self, block):
        self.browser.run("""
            const fold = arguments[0].closest("details");
            if (fold) fold.open = true;
            navigator.clipboard.writeText = async text => { window.copied = text; }""", block)
        self.click(block.find_element("css selector", "button"))
        return self.until("window.copied")

    def test_the_front_page_leads_to_lesson_1_and_both_say_how_to_get_the_files(self):
        self.browser.open("index.html", PHONE)
        commands = self.copy(self.browser.find(".start .highlight"))
        self.assertRegex(commands, r"^tar .*\ncd .*\nmake -C 01_blocking run$")
        self.click(self.browser.find(".begin"))
        self.arrive_at("01_blocking/index.html")
        self.assertEqual(self.browser.find(".start .highlight").text, commands)

    def test_the_sidebar_works_by_keyboard_and_marks_the_core(self):
        for size in (DESKTOP, PHONE):
            self.browser.open("02_nonblocking/index.html", size)
            if size == PHONE:
                self.browser.find(".menu").send_keys(Keys.ENTER)
            for _ in range(50):
                self.press(Keys.TAB)
                focused = self.browser.run("return document.activeElement.innerText")
                if focused == "3. The select loop":
                    break
            self.press(Keys.ENTER, Keys.TAB, Keys.ENTER)
            self.arrive_at(LESSON)
        core = [link.get_dom_attribute("href") for link in self.browser.find_all(".core > a")]
        self.assertIn("../05_coroutines/project/step-07.html", core)
        self.assertNotIn("io_uring.html", core)

    def test_a_missing_page_at_any_depth_leads_home(self):
        self.browser.open("no/such/page.html")
        self.assertTrue(self.browser.find(".number").value_of_css_property("display") == "block")
        self.browser.find("article a").click()
        self.arrive_at("index.html")

    def test_a_snippet_leads_to_its_lines_and_back(self):
        self.browser.open(LESSON)
        caption = self.browser.find_all(".page > .caption:has(+ .highlight .k)")[1]
        anchor, shown = caption.get_attribute("id"), self.browser.run(
            "return arguments[0].nextElementSibling.textContent", caption)
        self.click(caption.find_element("css selector", "a"))
        self.until("document.querySelector('.quoted')")
        marked = " ".join(line.text for line in self.browser.find_all(".quoted"))
        self.assertEqual(marked.split(), shown.split())
        self.browser.find(".back:not([hidden])").click()
        self.arrive_at(LESSON)
        self.assertEqual(self.browser.find(":target").get_attribute("id"), anchor)

    def test_a_link_to_a_folded_section_unfolds_it(self):
        self.browser.open(LESSON)
        self.assertFalse(self.browser.find(".folded .highlight").is_displayed())
        self.browser.open(f"{LESSON}#the-same-idea-in-libcurl-and-python")
        self.assertTrue(self.browser.find(".folded .highlight").is_displayed())

    def test_copying_a_session_leaves_out_prompts_and_output(self):
        self.browser.open(LESSON)
        block = self.browser.find(".highlight:has(.typed + .line:not(.typed))")
        copied = self.copy(block)
        commands = [line.partition("$ ")[2] for line in block.text.split("\n")
                    if line.startswith(("$ ", "practice$ "))]
        self.assertLess(len(commands), len(block.text.split("\n")))
        self.assertEqual(copied, "\n".join(commands))

    def test_the_colours_and_the_figures_follow_the_system_and_the_switch(self):
        def figure():
            images = self.browser.find_all(".page > p > .figure img")
            return next(image for image in images if image.is_displayed()).get_attribute("src")

        self.browser.open(LESSON, scheme="dark")
        self.assertTrue(figure().endswith(".dark.svg"))
        self.browser.find(".scheme").click()
        self.browser.driver.refresh()
        self.assertFalse(figure().endswith(".dark.svg"))

    def test_on_a_phone_a_figure_can_be_read_and_a_tap_shows_it_whole(self):
        self.browser.open(LESSON, PHONE)
        image = self.browser.find(".page > p > .figure.wide img")
        self.assertGreaterEqual(image.size["width"], 0.79 * int(image.get_dom_attribute("width")))
        self.click(image.find_element("xpath", ".."))
        self.assertLessEqual(image.size["width"], PHONE[0])

    def test_on_a_phone_a_wide_table_fits_and_names_its_first_column(self):
        self.browser.open("docs/teaching.html", PHONE)
        for table in self.browser.find_all("article table"):
            self.assertLessEqual(table.size["width"], PHONE[0])
            self.assertTrue(table.find_element("css selector", "th").is_displayed())

    def test_no_line_ends_between_an_errno_and_its_sign(self):
        self.browser.open("docs/api/http.html", PHONE)
        lines = self.browser.run("""
            return [...document.querySelectorAll("article code")]
                .filter(code => /^-E[A-Z]+$/.test(code.textContent))
                .map(code => code.getClientRects().length)""")
        self.assertEqual(set(lines), {1})

    def test_a_source_page_has_anchors_and_copies_its_file_exactly(self):
        source = Path("03_select_loop/minimal.c")
        self.browser.open(addresses.address(source) + "#L12", PHONE)
        self.assertEqual(self.browser.find(":target").text, source.read_text().split("\n")[11])
        self.assertEqual(self.copy(self.browser.find(".whole-file")).rstrip("\n"),
                         source.read_text().rstrip("\n"))


class PagesInFirefox(Pages):
    kind = Firefox

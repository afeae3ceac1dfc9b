"""What the build publishes and what it refuses, in a copy of the repository."""

import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

import addresses
import order
import quotes
import render
import verify
from browser import SITE
from page import Page, Rot

ROOT = Path.cwd()
ANSWERS = ["tools/course/exercises/solutions", "tools/course/reference"]
LESSON = Path("03_select_loop/README.md")


def append(path, text):
    path.write_text(f"{path.read_text()}\n{text}\n")


class InCopy(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="a site ")
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, ROOT)
        shutil.copytree(ROOT, folder.name, dirs_exist_ok=True, ignore=lambda parent, _:
                        ["build", "work", ".git"] if Path(parent) == ROOT else [])
        os.chdir(folder.name)

    def test_with_an_address_it_gives_that_and_needs_no_answer(self):
        for answers in ANSWERS:
            shutil.rmtree(answers, ignore_errors=True)
        subprocess.run(["make", "site", "BUILD=build", "REPOSITORY=https://example.org/a<b>.git",
                        "SITE_URL=https://example.org/book/"], check=True,
                       stdout=subprocess.DEVNULL)
        ours, theirs = Path("build/site"), ROOT / SITE
        files = [{path.relative_to(site) for path in site.rglob("*") if path.is_file()}
                 for site in (ours, theirs)]
        self.assertEqual([path.suffix for path in files[0] ^ files[1]], [".gz"])
        for page in ("index.html", "01_blocking/index.html"):
            self.assertIn("git clone 'https://example.org/a&lt;b&gt;.git'",
                          (ours / page).read_text())
        self.assertIn('href="/book/book.css"', (ours / "404.html").read_text())

    def test_no_link_publishes_an_answer(self):
        for folder in (*ANSWERS, "work"):
            Path(folder).mkdir(parents=True, exist_ok=True)
            Path(folder, "answer.c").write_text("secret")
            append(LESSON, f"[the answer](../{folder}/answer.c), [the answers](../{folder})")
        Path("docs/answer.c").symlink_to(Path(ANSWERS[0], "answer.c").resolve())
        append(LESSON, "[the answer](../docs/answer.c), [all the tools](../tools)")
        published = addresses.reachable([LESSON])
        self.assertIn(Path("tools/book/lessons/check.py"), published)
        self.assertEqual([path for path in published if path.name == "answer.c"], [])
        self.assertIn("<p>the answer, the answers</p>", render.markdown(LESSON, {})[0])

    def test_a_page_in_no_order_is_refused(self):
        for name in ("docs/new.md", "docs/api/new.md", "03_select_loop/new.md",
                     "03_select_loop/project/step-99.md"):
            page = Path(name)
            page.parent.mkdir(exist_ok=True)
            page.write_text("# New\n")
            with self.assertRaisesRegex(Rot, f"{name} is in no order"):
                order.sidebar()
            page.unlink()

    def test_a_lesson_goes_where_the_next_links_say(self):
        new = Path("03_select_loop/new.md")
        lessons = order.lessons()
        following = lessons[lessons.index(LESSON) + 1]
        new.write_text(f"# New\n\nPrevious: [3](README.md) · Next: [4](../{following})\n")
        append(LESSON, "Previous: [2](README.md) · Next: [New](new.md)")
        lessons.insert(lessons.index(following), new)
        self.assertEqual([page for page in order.flatten(order.sidebar()) if page in lessons],
                         lessons)

    def test_a_folded_answer_is_markdown(self):
        LESSON.write_text("<details>\n<summary>Answer</summary>\n\n```console\n$ echo '<b>'\n<b>\n"
                          "```\n\nSee **[this](minimal.c#L3-L5)**:\n- one\n\n</details>\n")
        self.assertRegex(render.markdown(LESSON, {})[0].replace("\n", ""),
                         r"<details>.*<pre>.*echo '&lt;b&gt;'.*<strong><a href=\"../source/"
                         r"03_select_loop/minimal.c.html#L3\">.*<li>one</li>.*</details>")


class Built(unittest.TestCase):
    def test_the_front_page_unpacks_the_tarball_that_it_offers(self):
        front = (SITE / "index.html").read_text()
        name, folder = re.search(r"tar -xzf (\S+).*?cd (\S+)", front, re.DOTALL).groups()
        with tarfile.open(SITE / name) as tarball:
            self.assertIn(f"{folder}/01_blocking/Makefile", tarball.getnames())

    def test_every_snippet_links_to_the_lines_that_it_shows(self):
        checked = 0
        for source, quoted in quotes.collect(order.flatten(order.sidebar())).items():
            lines = [line.strip() for line in source.read_text().split("\n")]
            for quote in filter(lambda quote: quote.lines, quoted):
                page = Page(quote.page)
                directive = next(directive for directive in page.directives
                                 if quotes.anchor(directive, page) == quote.anchor)
                if directive.kind == "snippet" and "prototypes" not in directive.options:
                    shown = next(fence for fence in page.fences if fence.start > directive.start)
                    marked = [line for first, last in quote.lines for line in lines[first - 1:last]]
                    self.assertEqual(" ".join(marked).split(), shown.text.split(), quote)
                    checked += 1
        self.assertGreater(checked, 100)

    def test_every_predict_holds_its_answer_and_a_page_has_one_next(self):
        for page in order.flatten(order.sidebar()):
            html = (SITE / addresses.address(page)).read_text()
            boxes = re.findall(r'<section class="predict">.*?</section>', html, re.DOTALL)
            self.assertEqual(sum("<details>" in box for box in boxes),
                             page.read_text().count("> **Predict:**"), page)
            self.assertNotRegex(html, r"Next: <a", page)

    def test_a_pages_own_next_link_agrees_with_the_sidebar(self):
        pages = order.course()
        for page, following in zip(pages, pages[1:]):
            if page.name.startswith("step-") and following.parent.name != "exercises":
                written = order.NEXT.findall(page.read_text())
                self.assertEqual([(page.parent / link).resolve() for link in written],
                                 [following.resolve()], page)


class Verifying(unittest.TestCase):
    def problems(self, name, text):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "index.html").write_text('<h1 id="top">')
            Path(folder, name).write_text(text)
            return "".join(verify.problems(Path(folder)))

    def test_each_kind_of_fault_is_found(self):
        for name, text, reason in [
                ("a.html", '<a href="b.html">', "broken link"),
                ("a.html", '<a href="/index.html">', "broken link"),
                ("a.html", '<img src="b.svg">', "broken link"),
                ("a.html", '<a href="index.html#end">', "missing anchor"),
                ("a.html", '<a href="#top">', "missing anchor"),
                ("a.html", '<script src="https://example.org/a.js"></script>', "network"),
                ("a.html", '<link rel="stylesheet" href="//example.org/a.css">', "network"),
                ("a.css", 'b { background: url("https://example.org/a.png") }', "network"),
                ("a.css", '@import "https://example.org/a.css";', "network"),
                ("a.svg", '<image xlink:href="https://example.org/a.png"/>', "network")]:
            self.assertIn(reason, self.problems(name, text), text)

    def test_a_link_to_the_web_is_no_load(self):
        self.assertEqual(
            self.problems("a.html", '<a href="https://example.org/"><a href=".#top">'), "")

"""The order of the pages, read from the pages themselves, so that there is no list to keep.

Lessons follow their Next links. A step follows the lesson that steps.txt gives it. The reference
is in the order of the README's links, and a folder's pages in that of the folder's README.
"""

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import links
import replays
from check import pages_under
from page import Page, Rot
from replay.catalog import REPLAYS

HOME = Path("README.md")
TEACHING = Path("docs/teaching.md")
STEPS = [sys.executable, "-B", "tools/course/runner/main.py", "steps"]
NEXT = re.compile(r"\bNext: \[[^]]*\]\(([^)]+)\)")

# A page, or a title and what is under it.
Entry = Path | tuple[str, list["Entry"]]


def title(path: Path) -> str:
    tokens = Page(path).tokens
    for opening, inline in zip(tokens, tokens[1:]):
        if opening.type == "heading_open":
            return links.plain_text(inline)
    raise Rot(f"{path} has no title")


def stage_of(path: Path) -> str:
    return path.parts[0] if path.parts and re.match(r"\d\d_", path.parts[0]) else ""


def linked_pages(path: Path, heading: str = "") -> list[Path]:
    """The pages that this one links to, in order; those from the heading on come first."""
    page = Page(path)
    start = page.lines.index(heading) if heading in page.lines else 0
    found = sorted(links.attributes(page, "href"), key=lambda link: link[0] < start)
    targets = [links.resolve(page, link) for _, link in found if "://" not in link]
    pages = [target / "README.md" if target.is_dir() else target for target in targets]
    return [target for target in dict.fromkeys(pages)
            if target.suffix == ".md" and target.is_file() and target != path]


def next_page(path: Path) -> Path:
    page = Page(path)
    found = NEXT.findall("\n".join(page.lines))
    return links.resolve(page, found[-1]) if found else HOME


def lessons() -> list[Path]:
    chain = [min(Path().glob("[0-9][0-9]_*/README.md"))]
    while True:
        following = next_page(chain[-1])
        if not stage_of(following):
            return chain
        if following in chain or not following.is_file():
            raise Rot(f"{chain[-1]}: its Next link leads back, or nowhere")
        chain.append(following)


def steps() -> dict[Path, list[Path]]:
    """The steps that follow each lesson."""
    after = defaultdict(list)
    for row in subprocess.check_output(STEPS, text=True).splitlines():
        number, lesson, page, _ = row.split("\t")
        if not Path(page).is_file():
            raise Rot(f"step {number} has no page: {page} is missing")
        after[Path(lesson)].append(Path(page))
    return after


def course() -> list[Path]:
    after = steps()
    pages = list(dict.fromkeys(page for lesson in lessons()
                               for page in (lesson, *after.get(lesson, []))))
    # What a stage keeps in a subfolder, such as its drills, comes before the page that it leads to,
    # or else ends the stage.
    for extra in sorted(Path().glob("[0-9][0-9]_*/*/*.md")):
        if extra not in pages and not extra.name.startswith("step-"):
            stage = [page for page in pages if stage_of(page) == stage_of(extra)]
            following = next_page(extra)
            at = pages.index(following) if following in stage else pages.index(stage[-1]) + 1
            pages.insert(at, extra)
    return pages


def core() -> set[Path]:
    """The pages in the table of the core path."""
    page = Page(TEACHING)
    start = page.lines.index("## The core path")
    end = next(at for at, line in enumerate(page.lines) if at > start and line.startswith("## "))
    return {links.resolve(page, link) for at, link in links.attributes(page, "href")
            if start < at < end and page.lines[at].startswith("|")}


def reference() -> list[Entry]:
    entries: list[Entry] = [HOME]
    for page in linked_pages(HOME, "## Reference"):
        if page.parent in (Path(), Path("docs")):
            entries.append(page)
        elif page.parts[0] == "docs" and page.name == "README.md":
            siblings = [other for other in linked_pages(page) if other.parent == page.parent]
            entries.append((title(page), [page, *siblings]))
    return entries


def flatten(entries: list[Entry]) -> list[Path]:
    return [page for entry in entries
            for page in ([entry] if isinstance(entry, Path) else flatten(entry[1]))]


def sidebar() -> list[Entry]:
    stages: dict[str, list[Entry]] = defaultdict(list)
    for page in course():
        stages[stage_of(page)].append(page)
    entries: list[Entry] = [
        *((title(Path(stage, "README.md")), pages) for stage, pages in stages.items()),
        ("Replays", [replays.FOLDER / f"{name}.md" for name in REPLAYS]),
        ("Reference", reference())]
    wanted = {page for folder in (*stages, "docs") for page in pages_under(Path(folder))}
    if left_out := sorted(wanted - set(flatten(entries))):
        raise Rot("\n".join([*(f"{page} is in no order" for page in left_out),
                             "Link a lesson from the Next of the one before, and a page of docs/ "
                             "from README.md or its folder's."]))
    return entries

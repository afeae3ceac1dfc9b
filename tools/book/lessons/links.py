"""Check links, anchors and images against the files of the repository. Nothing is fetched."""

import os
import re
from collections.abc import Iterator
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it.token import Token

from page import Page, Rot


class Attributes(HTMLParser):
    def __init__(self, html: str, *names: str) -> None:
        super().__init__()
        self.names = names
        self.values: list[str] = []
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.values += [value for name, value in attrs if name in self.names and value]


def attributes(page: Page, *names: str) -> Iterator[tuple[int, str]]:
    """The values of these HTML attributes, whether written as Markdown or as HTML."""
    line = 0
    for block in page.tokens:
        line = block.map[0] if block.map else line
        for token in (block, *(block.children or [])):
            if token.type in ("html_block", "html_inline"):
                yield from ((line, value) for value in Attributes(token.content, *names).values)
            yield from ((line, str(token.attrs[name])) for name in names if name in token.attrs)


def plain_text(inline: Token) -> str:
    return "".join(token.content for token in inline.children or []
                   if token.type in ("text", "code_inline"))


def headings(page: Page) -> Iterator[tuple[Token, str, str]]:
    """Each heading's opening token, its text, and the anchor that GitHub gives it."""
    taken = {value for _, value in attributes(page, "id", "name")}
    for opening, inline in zip(page.tokens, page.tokens[1:]):
        if opening.type == "heading_open":
            title = plain_text(inline)
            slug = anchor = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            repeats = 0
            while anchor in taken:
                repeats += 1
                anchor = f"{slug}-{repeats}"
            taken.add(anchor)
            yield opening, title, anchor


@cache
def anchors(path: Path) -> set[str]:
    """The anchors that GitHub gives a file."""
    if path.suffix != ".md":
        return {f"L{number + 1}" for number in range(len(path.read_bytes().splitlines()))}
    page = Page(path)
    return ({value for _, value in attributes(page, "id", "name")}
            | {anchor for _, _, anchor in headings(page)})


def resolve(page: Page, link: str) -> Path:
    path = unquote(urlsplit(link).path)
    if not path:
        return page.path
    folder = Path() if path.startswith("/") else page.path.parent
    return Path(os.path.normpath(folder / path.lstrip("/")))


def check_link(page: Page, link: str) -> None:
    parts = urlsplit(link)
    if parts.scheme or parts.netloc:
        if parts.scheme != "mailto" and not (parts.scheme in ("http", "https") and parts.netloc):
            raise Rot(f"broken link {link}: not a web address")
        return
    target = resolve(page, link)
    if not link or not target.exists() or target.parts[:1] in (("..",), ("build",)):
        raise Rot(f"broken link {link}: the repository has no {target}")
    if parts.fragment:
        target = target / "README.md" if target.is_dir() else target
        fragment = unquote(parts.fragment)
        wanted = {fragment} if target.suffix == ".md" else set(fragment.split("-"))
        if not target.is_file() or not wanted <= anchors(target):
            raise Rot(f"broken link {link}: {target} has no such anchor")


def check(page: Page) -> None:
    for line, link in attributes(page, "href", "src", "srcset"):
        with page.blame(line):
            check_link(page, link)

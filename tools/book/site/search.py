"""The index that search.js reads: the text of each page, section by section."""

import json
from itertools import pairwise
from pathlib import Path
from typing import Any

from markdown_it.token import Token

import addresses
import links
import replays
from page import Page

# Pages that only mention things rank below those that explain them.
WEIGHTS = {"CHANGELOG.md": 0.4, "README.md": 0.7, "docs/benchmarks.md": 0.7,
           "docs/contributing.md": 0.6, "docs/glossary.md": 0.85}


def words(inline: Token) -> str:
    return "".join(" " if token.type == "softbreak" else token.content
                   for token in inline.children or [] if token.type != "html_inline")


def defined(before: Token, inline: Token) -> list[str]:
    """What a page defines: a term in bold, or what stands first in a row of a table."""
    bold = [token.content for opening, token in pairwise(inline.children or [])
            if opening.type == "strong_open"]
    return [*bold, words(inline)] if before.type == "tr_open" else bold


def sections(path: Path) -> list[dict[str, Any]]:
    page = Page(path)
    headings = {id(opening): (title, anchor) for opening, title, anchor in links.headings(page)}
    found: list[dict[str, Any]] = []
    for number, token in enumerate(page.tokens):
        if id(token) in headings:
            title, anchor = headings[id(token)]
            found.append({"address": addresses.address(path) + (f"#{anchor}" if found else ""),
                          "page": found[0]["page"] if found else title, "heading": title,
                          "text": [], "terms": [], "weight": WEIGHTS.get(path.as_posix(), 1)})
        elif found and token.type == "fence":
            found[-1]["text"].append(token.content)
        elif (found and token.type == "inline" and id(page.tokens[number - 1]) not in headings
              and not token.content.startswith("<sub>From")):
            found[-1]["text"].append(words(token))
            found[-1]["terms"] += defined(page.tokens[number - 2], token)
    return [section | {key: " ".join(" ".join(section[key]).split()) for key in ("text", "terms")}
            for section in found]


def index(pages: list[Path]) -> str:
    """A replay repeats its lesson's words at every step, so it is found through the lesson."""
    found = [section for path in pages if path.parent != replays.FOLDER
             for section in sections(path)]
    return f"window.searchIndex = {json.dumps(found, separators=(',', ':'))};\n"

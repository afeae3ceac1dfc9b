"""The index that search.js reads: the text of each page, section by section."""

import json
import math
import re
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Any

from markdown_it.token import Token

import addresses
import links
import replays
from page import Page

# Pages that only mention things rank below those that explain them.
WEIGHTS = {"CHANGELOG": 0.4, "overview": 0.7, "docs/benchmarks": 0.7, "docs/contributing": 0.6,
           "docs/glossary": 0.7, "docs/asyncio": 0.5, "6-runtimes": 0.6, "/exercises/": 0.5,
           "/step-": 0.7, "#further-reading": 0.3, "#your-turn": 0.5, "docs/troubleshooting": 1.4}
GLOSSARY = Path("docs/glossary.md")


def words(inline: Token) -> str:
    return "".join(" " if token.type == "softbreak" else token.content
                   for token in inline.children or [] if token.type != "html_inline")


def defined(path: Path, before: Token, inline: Token) -> list[str]:
    """What a page defines: a term in bold, or what starts a row of a table in the manual."""
    bold = [token.content for opening, token in pairwise(inline.children or [])
            if opening.type == "strong_open"]
    return [*bold, words(inline)] if before.type == "tr_open" and path.parts[0] == "docs" else bold


def sections(path: Path) -> list[dict[str, Any]]:
    page = Page(path)
    headings = {id(opening): (title, anchor) for opening, title, anchor in links.headings(page)}
    found: list[dict[str, Any]] = []
    for number, token in enumerate(page.tokens):
        if id(token) in headings:
            title, anchor = headings[id(token)]
            address = addresses.address(path) + (f"#{anchor}" if found else "")
            weight = math.prod(weight for part, weight in WEIGHTS.items() if part in address)
            found.append({"address": address, "page": found[0]["page"] if found else title,
                          "heading": title, "text": [], "terms": [], "weight": weight})
        elif found and token.type == "fence":
            found[-1]["text"].append(token.content)
        elif (found and token.type == "inline" and id(page.tokens[number - 1]) not in headings
              and not token.content.startswith("<sub>From")):
            found[-1]["text"].append(words(token))
            found[-1]["terms"] += defined(path, page.tokens[number - 2], token)
    return [section | {key: " ".join(" ".join(section[key]).split()) for key in ("text", "terms")}
            for section in found]


def explained() -> dict[str, str]:
    """By a section's address, the terms for which the glossary sends a reader there."""
    page = Page(GLOSSARY)
    terms: dict[str, str] = defaultdict(str)
    for line in page.lines:
        if row := re.match(r"\| \*\*(.*?) \|.*\]\(([^#)]+)(#[^)]*)?\) \|$", line):
            terms[addresses.address(links.resolve(page, row[2])) + (row[3] or "")] += f" {row[1]}"
    return terms


def index(pages: list[Path]) -> str:
    """A replay repeats its lesson's words at every step, so it is found through the lesson."""
    found = [section for path in pages if path.parent != replays.FOLDER
             for section in sections(path)]
    terms = explained()
    for section in found:
        section["terms"] += terms[section["address"]] * 2
    return f"window.searchIndex = {json.dumps(found, separators=(',', ':'))};\n"

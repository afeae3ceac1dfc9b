"""A Markdown page: its fenced blocks and directives, and the edits that a refresh makes to it."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

MARKDOWN = MarkdownIt("commonmark").enable("table")

# The options that each directive takes: True for NAME=VALUE, False for a bare word.
OPTIONS: dict[str, dict[str, bool]] = {
    "snippet": {"bare": False, "prototypes": False, "from": True, "to": True},
    "diff": {"bare": False, "context": True},
    "run": {"status": True, "unordered": False, "numbers": False, "vary": True, "head": True,
            "tail": True, "timeout": True, "alone": False, "setup": True, "needs": True,
            "skip-if": True, "ignore": True},
    "timeline": {"command": True, "title": True, "status": True},
    "replay": {},
}


class Rot(Exception):
    """Something on a page is wrong, and a refresh cannot mend it."""


@dataclass
class Fence:
    start: int  # Lines count from 0, and the end is one past the last.
    end: int
    language: str
    text: str


@dataclass
class Directive:
    start: int
    end: int
    kind: str
    words: list[str]
    options: dict[str, str]

    def number(self, option: str, default: int) -> int:
        text = self.options.get(option, str(default))
        if not text.isdecimal():
            raise Rot(f"{option}= takes a whole number, not '{text}'")
        return int(text)


def parse_directive(start: int, end: int, kind: str, text: str) -> Directive:
    if kind not in OPTIONS:
        raise Rot(f"unknown directive '{kind}'; there are: {', '.join(OPTIONS)}")
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise Rot(f"cannot read the directive: {error}") from error
    directive = Directive(start, end, kind, [], {})
    for word in words:
        name, equals, value = word.partition("=")
        if OPTIONS[kind].get(name) == bool(equals):
            directive.options[name] = value
        elif equals or kind in ("run", "timeline"):
            known = ", ".join(key + "=" * valued for key, valued in OPTIONS[kind].items())
            raise Rot(f"{kind} does not take '{word}'; it takes: {known}")
        else:
            directive.words.append(word)
    return directive


def fenced(language: str, lines: list[str]) -> list[str]:
    longest = max((len(run) for line in lines for run in re.findall("`+", line)), default=0)
    ticks = "`" * max(3, longest + 1)
    return [ticks + language, *lines, ticks]


class Page:
    def __init__(self, path: Path) -> None:
        self.path = path
        text = path.read_text(encoding="utf-8-sig")
        self.lines = text.split("\n")
        self.tokens = MARKDOWN.parse(text)
        self.problems: list[tuple[int, str]] = []
        self.edits: list[tuple[int, int, list[str]]] = []
        self.fences: list[Fence] = []
        self.directives: list[Directive] = []
        for token in self.tokens:
            start, end = token.map or (0, 0)
            if token.type == "fence":
                language = "".join(token.info.lower().split()[:1])
                self.fences.append(Fence(start, end, language, token.content))
            elif token.type == "html_block":
                for found in re.finditer(r"<!--\s*([a-z]+):(.*?)-->", token.content, re.DOTALL):
                    with self.blame(start):
                        if found[0] != token.content.strip():
                            raise Rot("a directive needs its own line, after a blank one")
                        self.directives.append(parse_directive(start, end, found[1], found[2]))

    @contextmanager
    def blame(self, line: int) -> Iterator[None]:
        """Record a Rot against this line and go on, so that one run reports them all."""
        try:
            yield
        except Rot as rot:
            self.problems.append((line, str(rot)))

    def next_text(self, line: int) -> int:
        """The first line from this one on that is not blank, or the last line."""
        while line < len(self.lines) - 1 and not self.lines[line].strip("> "):
            line += 1
        return min(line, len(self.lines) - 1)

    def fence_after(self, line: int) -> Fence | None:
        start = self.next_text(line)
        return next((fence for fence in self.fences if fence.start == start), None)

    def link_to(self, path: Path) -> str:
        return f"[`{path}`]({os.path.relpath(path, self.path.parent)})"

    def indented(self, like: int, lines: list[str]) -> list[str]:
        """The lines, inside the same list item or quotation as line `like`."""
        margin = self.lines[like].removesuffix(self.lines[like].lstrip("> "))
        return [margin + line if line else margin.rstrip() for line in lines]

    def save(self) -> None:
        if not self.edits:
            return
        # Commands take a while, and the author may have gone on writing.
        if self.path.read_text(encoding="utf-8-sig").split("\n") != self.lines:
            raise Rot("the page changed during the refresh; run it again")
        lines = self.lines.copy()
        for start, end, replacement in sorted(self.edits, reverse=True):
            lines[start:end] = replacement
        self.path.write_text("\n".join(lines), encoding="utf-8")

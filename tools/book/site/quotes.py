"""Where in its source each snippet stands, so that its link can lead there, and back."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from page import Directive, Page
from regions import extract, narrow


@dataclass
class Quote:
    page: Path
    anchor: str
    lines: list[tuple[int, int]]  # The first and last of each part, from 1.


def anchor(directive: Directive, page: Page) -> str:
    return f"snippet-{page.directives.index(directive) + 1}"


def find(source: Path, names: list[str], options: dict[str, str]) -> list[tuple[int, int]]:
    whole = [line.strip() for line in source.read_text(encoding="utf-8").split("\n")]

    def place(lines: list[str], start: int) -> tuple[int, int]:
        """Of the places that begin as these lines do, the one that goes on most like them."""
        wanted = [line.strip() for line in lines]
        first = max((at for at in range(start, len(whole)) if whole[at] == wanted[0]),
                    key=lambda at: sum(map(str.__eq__, whole[at:], wanted)))
        return first + 1, first + len(wanted)

    bare = "bare" in options
    parts = [place(extract(source, [name], bare), 0) for name in names]
    if "from" not in options and "to" not in options:
        return parts
    narrowed = narrow(extract(source, names, bare), options.get("from"), options.get("to"))
    return [place(narrowed, min(parts, default=(1, 1))[0] - 1)]


def sources(directive: Directive) -> list[tuple[Path, list[str]]]:
    if directive.kind == "snippet":
        return [(Path(directive.words[0]), directive.words[1:])]
    sides = [word.partition(":") for word in directive.words if directive.kind == "diff"]
    return [(Path(file), names.split(",") if names else []) for file, _, names in sides]


def collect(pages: list[Path]) -> dict[Path, list[Quote]]:
    """Each source file's quotes."""
    found = defaultdict(list)
    for page in map(Page, pages):
        for directive in page.directives:
            for source, names in sources(directive):
                lines = find(source, names, directive.options)
                found[source].append(Quote(page.path, anchor(directive, page), lines))
    return dict(found)

"""Keep a page's snippets and diffs equal to their sources."""

import difflib
import re
from pathlib import Path

from page import Directive, Page, Rot, fenced
from regions import extract, narrow, prototypes

LANGUAGES = {".c": "c", ".h": "c", ".py": "python", ".S": "asm", ".go": "go",
             ".js": "javascript", ".rs": "rust"}
NEED_A_SOURCE = {"c", "h", "python", "python3", "py", "diff"}
BUILT = re.compile(r"(\d\d_\w+|bench|common|tests|tools)/(?!.*\.\./)")
CAPTION = re.compile(r"[> ]*<sub>From .*</sub>$")


def source(name: str) -> Path:
    path = Path(name)
    if not path.is_file():
        raise Rot(f"no file {name} (paths start at the root of the repository)")
    if path.suffix not in LANGUAGES or not BUILT.match(name):
        raise Rot(f"{name} is not among the sources that are built and tested")
    return path


def place(page: Page, path: Path, names: list[str]) -> str:
    listed = ", ".join(f"`{name}`" for name in names)
    return f"{listed} in {page.link_to(path)}" if names else page.link_to(path)


def snippet(page: Page, directive: Directive) -> list[str]:
    if not directive.words:
        raise Rot("write: snippet: FILE [NAME...]")
    path, names, options = source(directive.words[0]), directive.words[1:], directive.options
    if "prototypes" in options:
        return [f"<sub>From {page.link_to(path)}</sub>", "", *fenced("c", prototypes(path, names))]
    lines = narrow(extract(path, names, "bare" in options), options.get("from"), options.get("to"))
    caption = f"<sub>From {place(page, path, names)}</sub>"
    return [caption, "", *fenced(LANGUAGES[path.suffix], lines)]


def diff(page: Page, directive: Directive) -> list[str]:
    if len(directive.words) != 2:
        raise Rot("write: diff: OLD[:NAME,...] NEW[:NAME,...]")
    sides, places = [], []
    for word in directive.words:
        file, _, listed = word.partition(":")
        path, names = source(file), listed.split(",") if listed else []
        sides.append(extract(path, names, "bare" in directive.options))
        places.append(place(page, path, names))
    hunks = difflib.unified_diff(sides[0], sides[1], n=directive.number("context", 3), lineterm="")
    # Line numbers would change with every edit, and tell the reader nothing.
    lines = ["@@" if line.startswith("@@") else line.rstrip() for line in hunks][3:]
    if not lines:
        raise Rot("the two sides are the same")
    return [f"<sub>From {places[0]} to {places[1]}</sub>", "", *fenced("diff", lines)]


def check(page: Page, refresh: bool) -> None:
    sourced = set()
    for directive in page.directives:
        if directive.kind not in ("snippet", "diff"):
            continue
        # What follows belongs to the directive only if it starts with the caption that we wrote.
        end = directive.end
        caption = page.next_text(end)
        if CAPTION.match(page.lines[caption]) and (fence := page.fence_after(caption + 1)):
            sourced.add(fence.start)
            end = fence.end
        with page.blame(directive.start):
            render = snippet if directive.kind == "snippet" else diff
            wanted = page.indented(directive.start, render(page, directive))
            shown = page.lines[directive.end:end]
            if shown != wanted and refresh:
                page.edits.append((directive.end, end, wanted))
            elif shown != wanted:
                changes = difflib.unified_diff(shown, wanted, "page", "source", n=1, lineterm="")
                raise Rot("\n".join(["differs from its source; run make lessons", *changes]))
    for fence in page.fences:
        if fence.language in NEED_A_SOURCE and fence.start not in sourced:
            page.problems.append((fence.start, f"this {fence.language} block has no source; "
                                  "replace it with a snippet or diff directive"))


def check_examples(pages: list[Page]) -> list[str]:
    """Name each example that no lesson quotes, runs or links to."""
    problems = []
    for example in sorted(Path().glob("[0-9]*/examples/*.c")):
        stage = example.parts[0]
        lessons = [page for page in pages if page.path.parts[0][0].isdigit()]
        name = rf"examples/{re.escape(example.stem)}\b"
        if not any(re.search(name if page.path.parts[0] == stage else f"{stage}.*{name}", line)
                   for page in lessons for line in page.lines):
            problems.append(f"{example}: no lesson uses this example; use it or remove it")
    return problems

"""Check the Markdown pages against the code, or refresh them: see docs/contributing.md.

Run it from the root of the repository.
"""

import argparse
import sys
from pathlib import Path

import commands
import figures
import links
import replays
import snippets
from page import Page


def pages_under(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [page for entry in sorted(path.iterdir())
            if entry.name != "build" and not entry.name.startswith(".")
            and (entry.is_dir() or entry.suffix == ".md")
            for page in pages_under(entry)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--refresh", action="store_true", help="rewrite what is out of date")
    parser.add_argument("--redraw", action="store_true", help="redo all figures and replays")
    parser.add_argument("pages", nargs="*", type=Path, help="files or folders (default: all)")
    arguments = parser.parse_args()
    for path in arguments.pages:
        if not path.exists() or not (path.is_dir() or path.suffix == ".md"):
            parser.error(f"{path} is neither a Markdown page nor a folder")
    paths = {page for path in arguments.pages or [Path()] for page in pages_under(path)}
    pages = [Page(path) for path in sorted(paths)]

    problems = figures.check(pages, not arguments.pages, arguments.refresh, arguments.redraw)
    problems += replays.check(pages, arguments.refresh, arguments.redraw)
    commands.check(pages, arguments.refresh)
    for page in pages:
        snippets.check(page, arguments.refresh)
        with page.blame(0):
            page.save()
        if page.edits:
            print(f"refreshed {page.path}")
    for page in pages:
        saved = Page(page.path)
        saved.problems = page.problems
        links.check(saved)
        problems += [f"{page.path}:{line + 1}: {text}" for line, text in sorted(page.problems)]
    if not arguments.pages:
        problems += snippets.check_examples(pages)

    for problem in problems:
        print(problem.replace("\n", "\n    "))
    print(f"Pages: {len(pages)}. Problems: {len(problems)}.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())

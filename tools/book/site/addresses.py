"""Which files of the repository are on the site, and where."""

import posixpath
from pathlib import Path
from urllib.parse import quote, urlsplit

import links
from page import Page

# The answers, what checks them, and what a reader has written. A link to one becomes plain text,
# so the site is the same with them as in the handout, which lacks them.
WITHHELD = ("tools/course/exercises", "tools/course/steps", "tools/course/reference",
            "tests/course", "work", "build")
IMAGES = (".svg", ".png")


def is_published(path: Path) -> bool:
    real = path.resolve()
    return real.is_relative_to(Path.cwd()) and not any(
        real.is_relative_to(Path(folder).resolve()) for folder in WITHHELD)


def is_local(link: str) -> bool:
    parts = urlsplit(link)
    return not parts.scheme and not parts.netloc


def target(page: Page, link: str) -> Path:
    path = links.resolve(page, link)
    return path / "README.md" if (path / "README.md").is_file() else path


def entries(folder: Path) -> list[Path]:
    return [entry for entry in sorted(folder.iterdir())
            if not entry.name.startswith((".", "__")) and is_published(entry)]


def reachable(pages: list[Path]) -> list[Path]:
    """These pages, and every file or folder that they lead to. Nothing else is published."""
    found = dict.fromkeys(pages)
    to_visit = list(pages)
    while to_visit:
        path = to_visit.pop()
        if path.is_dir():
            targets = entries(path)
        elif path.suffix == ".md":
            page = Page(path)
            targets = [target(page, link) for _, link in links.attributes(page, "href", "src")
                       if is_local(link)]
        else:
            continue
        for other in targets:
            if other not in found and other.exists() and is_published(other):
                found[other] = None
                to_visit.append(other)
    return list(found)


def name_for_mkdocs(path: Path) -> str:
    if path == Path("README.md"):  # The site has a front page of its own.
        return "overview.md"
    if path.suffix in (".md", *IMAGES):
        return path.as_posix()
    # GitHub Pages drops names that begin with a dot.
    parts = ["dot-" + part[1:] if part.startswith(".") else part for part in path.parts]
    return "/".join(["source", *parts]) + ("/index.md" if path.is_dir() else ".md")


def address(path: Path) -> str:
    name = Path(name_for_mkdocs(path))
    if name.name == "README.md":
        name = name.with_name("index.md")
    return (name.with_suffix(".html") if name.suffix == ".md" else name).as_posix()


def relative(path: Path, origin: Path) -> str:
    return quote(posixpath.relpath(address(path), posixpath.dirname(address(origin)) or "."))

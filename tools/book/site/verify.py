"""Checks the built site: every link and anchor leads somewhere, and nothing loads from outside."""

import os
import re
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Document(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.anchors: set[str] = set()
        self.links: set[str] = set()  # What a reader may follow.
        self.loads: set[str] = set()  # What the browser fetches unasked.
        text = path.read_text(encoding="utf-8")
        if path.suffix == ".css":
            self.loads = set(re.findall(r"""(?:url\(|@import\s+(?=["']))["']?([^"')]+)""", text))
        else:
            self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if value and name in ("id", "name"):
                self.anchors.add(value)
            elif value and name in ("href", "xlink:href", "src", "srcset", "data", "poster"):
                followed = tag == "a" or ("rel", "canonical") in attrs
                (self.links if followed else self.loads).add(value)


def problems(site: Path, root: str = "/") -> list[str]:
    """`root` is the site's path on its server. The 404 page, shown at any depth, starts there."""
    documents = {path: Document(path) for path in sorted(site.rglob("*"))
                 if path.suffix in (".html", ".css", ".svg") and path.is_file()}
    found = []
    for path, document in documents.items():
        for link in sorted(document.links | document.loads):
            parts, where = urlsplit(link), path.relative_to(site)
            if parts.scheme or parts.netloc:
                if link in document.loads and parts.scheme != "data":
                    found.append(f"{where} loads {link} from the network")
                continue
            name = parts.path.removeprefix(root) if where == Path("404.html") else parts.path
            target = Path(os.path.normpath(path.parent / (unquote(name) or path.name)))
            target = target / "index.html" if target.is_dir() else target
            if not target.is_file() or not target.is_relative_to(site):
                found.append(f"{where} has a broken link: {link}")
            elif parts.fragment and unquote(parts.fragment) not in documents[target].anchors:
                found.append(f"{where} links to a missing anchor: {link}")
    return found

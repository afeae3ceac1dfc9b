"""Gives MkDocs the repository's pages. It is run from the root, by make site."""

import re
import shutil
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from markdown.extensions.toc import nest_toc_tokens
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File
from mkdocs.structure.toc import get_toc

import addresses
import fonts
import front
import order
import player
import quotes
import render
import schemes
import search
import verify
from page import Rot

FRONT = "index.md"
pages: list[Path] = []  # Those of the sidebar.
published: dict[str, Path] = {}  # By the name that MkDocs knows.
quoted: dict[Path, list[quotes.Quote]] = {}
core: set[Path] = set()


def navigation(entries: list[order.Entry]) -> list[dict[str, Any]]:
    def item(entry: order.Entry) -> dict[str, Any]:
        if not isinstance(entry, Path):
            return {escape(entry[0]): navigation(entry[1])}
        title = "Overview" if entry == order.HOME else escape(order.title(entry))
        return {title: addresses.name_for_mkdocs(entry)}

    return list(map(item, entries))


def on_config(config: Any) -> None:
    try:
        sidebar = order.sidebar()
        pages.extend(order.flatten(sidebar))
        quoted.update(quotes.collect(pages))
    except Rot as rot:
        raise PluginError(str(rot)) from rot
    core.update(order.core())
    config["theme"].static_templates.discard("sitemap.xml")
    config["nav"] = [{config["site_name"]: FRONT}, *navigation(sidebar)]
    for path in addresses.reachable(pages):
        published[addresses.name_for_mkdocs(path)] = path


def on_files(files: Any, config: Any) -> None:
    for file in list(files):
        if file.src_uri.startswith("assets/") and not file.src_uri.endswith(".css"):
            files.remove(file)  # The theme's scripts, which no page loads.
    for name in (FRONT, *published):
        files.append(File(name, str(Path.cwd()), config["site_dir"], False))


def on_page_read_source(page: Any, config: Any) -> str:
    """Only a title: on_page_content has the rest."""
    if not page.title:
        path = published[page.file.src_uri]
        page.title = escape(order.title(path) if path.suffix == ".md" else str(path))
    return ""


def kind(path: Path) -> str:
    if not order.stage_of(path):
        return "reference"
    return "step" if path.name.startswith("step-") else "lesson"


def on_page_content(html: str, page: Any, config: Any, files: Any) -> str:
    if page.file.src_uri == FRONT:
        page.meta |= {"template": "home.html", **front.parts(config)}
        return ""
    path = published[page.file.src_uri]
    if path.suffix != ".md":
        page.meta["kind"] = "source"
        return render.source(path, quoted.get(path, []))
    try:
        html, headings = render.markdown(path, quoted)
    except Rot as rot:
        raise PluginError(f"{path}: {rot}") from rot
    page.toc = get_toc(nest_toc_tokens(headings))
    page.meta |= {"kind": kind(path), "core": path in core, "player": 'class="replay' in html}
    if path == pages[0]:  # On GitHub the reader has the files. Here they may not.
        html = re.sub(r'<div class="highlight">.*?</div>', lambda _: front.start(config, "../"),
                      html, count=1, flags=re.DOTALL)
    return html


def on_post_build(config: Any) -> None:
    site = Path(config["site_dir"])
    for name, path in published.items():
        if path.suffix == ".svg":
            for scheme, suffix in (("light", ".svg"), ("dark", ".dark.svg")):
                (site / name).with_suffix(suffix).write_text(
                    schemes.recolour(path.read_text(encoding="utf-8"), scheme), encoding="utf-8")
    (site / "search-index.js").write_text(search.index(pages))
    fonts.write(site)
    player.write_runs(site)
    if not config["extra"]["repository"]:
        shutil.copy(front.tarball(config), site)
    if problems := verify.problems(site, urlsplit(config["site_url"] or "/").path):
        raise PluginError("\n".join(problems))

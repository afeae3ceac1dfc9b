"""Gives MkDocs the repository's pages. It is run from the root, by make site."""

import re
from html import escape
from pathlib import Path
from typing import Any

from markdown.extensions.toc import nest_toc_tokens
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File
from mkdocs.structure.toc import get_toc

import addresses
import order
import render
import trim
import verify
from page import Rot

# On the site the footer has the Next link, which also leads to the steps and drills.
OWN_NEXT_LINK = re.compile(r"( · )?\bNext: <a [^>]*>.*?</a>")

published: dict[str, Path] = {}  # By the name that MkDocs knows.


def navigation(entries: list[order.Entry]) -> list[dict[str, Any]]:
    def item(entry: order.Entry) -> dict[str, Any]:
        if not isinstance(entry, Path):
            return {escape(entry[0]): navigation(entry[1])}
        return {"Home" if entry == order.HOME else escape(order.title(entry)): entry.as_posix()}

    return list(map(item, entries))


def on_config(config: Any) -> None:
    try:
        sidebar = order.sidebar()
    except Rot as rot:
        raise PluginError(str(rot)) from rot
    config["nav"] = navigation(sidebar)
    config["theme"].static_templates.clear()  # A 404 page and a sitemap need the site's address.
    for path in addresses.reachable(order.flatten(sidebar)):
        published[addresses.name_for_mkdocs(path)] = path


def on_files(files: Any, config: Any) -> None:
    for file in list(files):
        if file.src_uri.endswith(".map"):  # Of the theme's scripts; most of the site's size.
            files.remove(file)
    for name in published:
        files.append(File(name, str(Path.cwd()), config["site_dir"], False))


def on_page_read_source(page: Any, config: Any) -> str:
    """Only a title: on_page_content has the rest."""
    path = published[page.file.src_uri]
    page.title = page.title or escape(order.title(path) if path.suffix == ".md" else str(path))
    return ""


def on_page_content(html: str, page: Any, config: Any, files: Any) -> str:
    path = published[page.file.src_uri]
    if path.suffix != ".md":
        page.meta["hide"] = ["toc"]
        return f'<h1 class="path">{page.title}</h1>'
    try:
        html, headings = render.markdown(path)
    except Rot as rot:
        raise PluginError(f"{path}: {rot}") from rot
    page.toc = get_toc(nest_toc_tokens(headings))
    return OWN_NEXT_LINK.sub("", html)


def on_page_context(context: Any, page: Any, config: Any, nav: Any) -> None:
    """Adds what is not to be searched. The search plugin has had its turn by now."""
    path = published[page.file.src_uri]
    if path.suffix == ".md":
        page.content = render.PLAYER.sub(lambda found: render.player(found[1], path), page.content)
    else:
        page.content += render.source(path)


def on_post_page(html: str, page: Any, config: Any) -> str:
    return trim.page(html)


def on_post_build(config: Any) -> None:
    site = Path(config["site_dir"])
    for path in site.glob("assets/stylesheets/main.*.css"):
        path.write_text(trim.stylesheet(path.read_text(encoding="utf-8")), encoding="utf-8")
    if problems := verify.problems(site):
        raise PluginError("\n".join(problems))

"""A page as HTML.

MkDocs's own Markdown is not GitHub's: it differs on lists, and on what is inside <details>. So the
pages go through the parser that the lesson checker uses, and get the anchors that GitHub gives.
"""

import json
import re
from html import escape, unescape
from itertools import cycle, takewhile
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from xml.etree import ElementTree

import addresses
import highlight
import links
import replays
from page import MARKDOWN, Page
from replay.record import REPLAYS

# Where a player goes. It is put in after the search index is made, which has no use for its data.
PLAYER = re.compile(r"<!--player (\w+)-->")
SENTENCE = 40  # Characters in a cell.
COLUMNS = 3  # A phone has room for no more.
WORD = 30  # Characters of code that fit on a phone's line.
WIDE = 480  # Pixels. A phone shrinks a wider figure too far to read, so a tap enlarges it.


def link(page: Page, found: re.Match[str]) -> str:
    written, label = unescape(found[1]), found[2]
    if not addresses.is_local(written) or written.startswith("#"):
        return found[0]
    path = addresses.target(page, written)
    if not addresses.is_published(path):
        return label
    fragment = re.sub(r"^(L\d+)-L\d+$", r"\1", urlsplit(written).fragment)
    href = addresses.relative(path, page.path) + (f"#{fragment}" if fragment else "")
    return f'<a href="{escape(href)}">{label}</a>'


def figure(page: Page, found: re.Match[str]) -> str:
    path = links.resolve(page, unescape(found[1]))
    if not path.is_file():
        return found[0]  # verify.py reports it.
    svg = ElementTree.parse(path).getroot()
    scale = 4 / 3 if svg.get("width", "").endswith("pt") else 1
    width, height = (round(float(number) * scale) for number in svg.attrib["viewBox"].split()[2:])
    kind = 'class="figure wide" tabindex="0"' if width > WIDE else 'class="figure"'
    return (f'<span {kind}><img src="{found[1]}"{found[2]} width="{width}" height="{height}">'
            "</span>")


def label_cells(page: Page) -> None:
    """A phone shows each row of a wide table as a paragraph, with the columns' names."""
    for start, table in enumerate(page.tokens):
        if table.type != "table_open":
            continue
        inside = list(takewhile(lambda token: token.type != "table_close", page.tokens[start:]))
        cells = [(cell, links.plain_text(text)) for cell, text in zip(inside, inside[1:])
                 if cell.type in ("th_open", "td_open")]
        names = [text for cell, text in cells if cell.tag == "th"]
        if len(names) > COLUMNS or max(len(text) for _, text in cells) > SENTENCE:
            table.attrSet("data-sentences", "")
            for (cell, _), name in zip(cells[len(names):], cycle(names)):
                cell.attrSet("data-column", name)


def inline_code(code: str) -> str:
    """A browser may end a line at any hyphen, which would part -EAGAIN from its sign."""
    words = (f'<span class="nowrap">{escape(word)}</span>' if "-" in word and len(word) <= WORD
             else escape(word) for word in code.split(" "))
    return f'<code>{" ".join(words)}</code>'


def markdown(path: Path) -> tuple[str, list[dict[str, Any]]]:
    """The page's HTML, and its headings."""
    page = Page(path)
    headings = []
    for opening, title, anchor in list(links.headings(page)):
        opening.attrSet("id", anchor)
        headings.append({"level": int(opening.tag[1]), "id": anchor, "name": escape(title)})
    for number, token in enumerate(page.tokens):
        if token.type == "fence":
            language = "".join(token.info.lower().split()[:1])
            token.type = "html_block"
            token.content = highlight.block(token.content, language, f"block{number}")
    if path.parent != replays.FOLDER:
        label_cells(page)
    for child in (child for token in page.tokens for child in token.children or []):
        if child.type == "code_inline":
            child.type, child.content = "html_inline", inline_code(child.content)
    html = MARKDOWN.renderer.render(page.tokens, MARKDOWN.options, {})

    html = re.sub(r"<!-- replay: (\w+) -->\s*<p><strong>Replay:.*?</p>", r"<!--player \1-->", html)
    if path.parent == replays.FOLDER:
        html = html.replace("<table>", f'<!--player {path.stem}--><table class="transcript">', 1)
    html = re.sub(r"<!-- .*?-->", "", html, flags=re.DOTALL)
    # The theme's footer has both links, and knows of the steps between the lessons.
    html = re.sub(r"<p>Previous: <a .*?</p>", "", html, flags=re.DOTALL)
    html = re.sub(r'<a href="([^"]*)">(.*?)</a>', lambda found: link(page, found), html,
                  flags=re.DOTALL)
    html = re.sub(r'<img src="([^"]*\.svg)"(.*?) ?/?>', lambda found: figure(page, found), html)
    html = re.sub(r"<blockquote>(?=\s*<p><strong>Predict)", '<blockquote class="predict">', html)
    html = html.replace("<p><sub>From ", '<p class="caption"><sub>From ')
    html = re.sub(r'(<h[2-6] id="([^"]*)">.*?)(</h[2-6]>)',
                  r'\1<a class="headerlink" href="#\2" aria-hidden="true" tabindex="-1"></a>\3',
                  html)
    return html, headings


def source(path: Path) -> str:
    """The page of a file that is not Markdown, or of a folder, without its title."""
    if path.is_dir():
        return "<ul>{}</ul>".format("".join(
            f'<li><a href="{addresses.relative(entry, path)}"><code>{escape(entry.name)}'
            f'{"/" * entry.is_dir()}</code></a></li>' for entry in addresses.entries(path)))
    return highlight.whole_file(path.read_text(encoding="utf-8", errors="replace"), path.name)


def player(name: str, origin: Path) -> str:
    """player.js finds this, and has the types of the data. A lane or panel is stored once."""
    replay, steps = REPLAYS[name], replays.load(name)["steps"]
    tables: dict[str, dict[str, int]] = {"lanes": {}, "panels": {}}
    for step in steps:
        for key, table in tables.items():
            step[key] = [table.setdefault(json.dumps(item), len(table)) for item in step[key]]
    transcript = replays.FOLDER / f"{name}.md"
    sources = [{"name": replay.source.name, "lines": highlight.lines(replay.code(), "c")}]
    data = {"title": replay.title, "sources": sources, "steps": steps,
            **{key: list(map(json.loads, table)) for key, table in tables.items()}}
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    about = "" if origin == transcript else (
        f'<figcaption>A real run of <a href="{addresses.relative(replay.source, origin)}"><code>'
        f"{replay.source.name}</code></a>. {MARKDOWN.renderInline(replay.note)} "
        f'<a href="{addresses.relative(transcript, origin)}">All the steps as a table</a>.'
        "</figcaption>")
    return (f'<figure class="replay"><script type="application/json">{text}</script>{about}'
            "</figure>")

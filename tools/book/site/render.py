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
import forms
import highlight
import links
import order
import player
import quotes
import replays
from page import MARKDOWN, Directive, Page

SENTENCE = 40  # Characters in a cell.
COLUMNS = 3  # A phone has room for no more.
WORD = 30  # Characters of code that fit on a phone's line.
LEGIBLE = 0.8  # How far a figure may shrink and still be read.
PHONE = 380  # Pixels.


def link(page: Page, found: re.Match[str]) -> str:
    written, label = unescape(found[1]), found[2]
    if not addresses.is_local(written) or written.startswith("#"):
        return found[0]
    path = addresses.target(page, written)
    if not addresses.is_published(path):
        return label
    parts = urlsplit(re.sub(r"(#L\d+)-L\d+$", r"\1", written))
    href = parts._replace(path=addresses.relative(path, page.path)).geturl()
    return f'<a href="{escape(href)}">{label}</a>'


def figure(page: Page, found: re.Match[str]) -> str:
    path = links.resolve(page, unescape(found[1]))
    if not path.is_file():
        return found[0]  # verify.py reports it.
    svg = ElementTree.parse(path).getroot()
    scale = 4 / 3 if svg.get("width", "").endswith("pt") else 1
    width, height = (round(float(number) * scale) for number in svg.attrib["viewBox"].split()[2:])
    legible = round(width * LEGIBLE)
    kind = (f'class="figure wide" tabindex="0" style="--legible: {legible}px"' if legible > PHONE
            else 'class="figure"')
    images = (f'<img class="{scheme}" src="{found[1].removesuffix(".svg")}{suffix}"{found[2]} '
              f'width="{width}" height="{height}" loading="lazy">'
              for scheme, suffix in (("light", ".svg"), ("dark", ".dark.svg")))
    return f'<span {kind}>{"".join(images)}</span>'


def link_caption(page: Page, directive: Directive, quoted: dict[Path, list[quotes.Quote]]) -> None:
    """Makes the links in a snippet's caption lead to its lines."""
    anchor = quotes.anchor(directive, page)
    at = next(at for at, token in enumerate(page.tokens)
              if token.map and token.map[0] >= directive.end and token.type == "inline")
    page.tokens[at - 1].attrs |= {"class": "caption", "id": anchor}
    page.tokens[at - 1].hidden = False
    for token in page.tokens[at].children or []:
        href = str(token.attrs.get("href", ""))
        for number, quote in enumerate(quoted.get(links.resolve(page, href), [])):
            if (quote.page, quote.anchor) == (page.path, anchor):
                line = f"#L{quote.lines[0][0]}" if quote.lines else ""
                token.attrSet("href", f"{href}?quote={number}{line}")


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


def markdown(path: Path,
             quoted: dict[Path, list[quotes.Quote]]) -> tuple[str, list[dict[str, Any]]]:
    """The page's HTML, and its headings."""
    page = Page(path)
    headings = []
    for opening, title, anchor in list(links.headings(page)):
        opening.attrSet("id", anchor)
        headings.append({"level": int(opening.tag[1]), "id": anchor, "name": escape(title)})
    for directive in filter(quotes.sources, page.directives):
        link_caption(page, directive, quoted)
    for token in page.tokens:
        if token.type == "fence":
            language = "".join(token.info.lower().split()[:1])
            token.type = "html_block"
            token.content = highlight.block(token.content, language)
    if path.parent != replays.FOLDER:
        label_cells(page)
    for child in (child for token in page.tokens for child in token.children or []):
        if child.type == "code_inline":
            child.type, child.content = "html_inline", inline_code(child.content)
    html = MARKDOWN.renderer.render(page.tokens, MARKDOWN.options, {})

    html = re.sub(r"<!-- replay: (\w+) -->\s*<p><strong>Replay:.*?</p>", r"<!--player \1-->", html)
    if path.parent == replays.FOLDER:
        html = html.replace("<table>", f'<!--player {path.stem}--><table class="transcript">', 1)
    html = re.sub(r"<table(?! class).*?</table>", r'<div class="table">\g<0></div>', html,
                  flags=re.DOTALL)
    html = re.sub(r"<!-- .*?-->", "", html, flags=re.DOTALL)
    # The foot of the page has both links, in the order of the sidebar.
    html = re.sub(r"<p>(Previous|Lesson): <a .*?</p>", "", html, flags=re.DOTALL)
    html = re.sub(r'<a href="([^"]*)">(.*?)</a>', lambda found: link(page, found), html,
                  flags=re.DOTALL)
    html = re.sub(r'<img src="([^"]*\.svg)"(.*?) ?/?>', lambda found: figure(page, found), html)
    html = re.sub(r'(<h[2-6] id="([^"]*)">.*?)(</h[2-6]>)',
                  r'\1<a class="headerlink" href="#\2" aria-hidden="true" tabindex="-1"></a>\3',
                  html)
    html = re.sub(r"<!--player (\w+)-->", lambda found: player.html(found[1], path),
                  forms.apply(html))
    return html, headings


def source(path: Path, quoted: list[quotes.Quote]) -> str:
    """The page of a file that is not Markdown, or of a folder."""
    title = f'<header class="opener"><h1>{escape(str(path))}</h1></header>'
    if path.is_dir():
        return title + "<ul>{}</ul>".format("".join(
            f'<li><a href="{addresses.relative(entry, path)}"><code>{escape(entry.name)}'
            f'{"/" * entry.is_dir()}</code></a></li>' for entry in addresses.entries(path)))
    backs = "".join(  # book.js shows the one that the reader came by.
        f'<a class="back" hidden href="{addresses.relative(quote.page, path)}#{quote.anchor}" '
        f'data-lines="{json.dumps(quote.lines)}">← Back to {escape(order.title(quote.page))}</a>'
        for quote in quoted)
    code = path.read_text(encoding="utf-8", errors="replace")
    return title + backs + highlight.whole_file(code, path.name)

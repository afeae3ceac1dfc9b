"""The forms that recur in the pages: the opener, a Predict with its answer, Traps, Recap."""

import re

SECTIONS = ("traps", "recap", "your-turn", "further-reading")


def opener(html: str) -> str:
    """The title with its number set apart, and the line in italics below it."""
    html = re.sub(r"(<h1[^>]*>)(Step \d+|\d[\w.]*?)\.? ", r'\1<span class="number">\2</span> ',
                  html, count=1)
    return re.sub(r"<h1.*?</h1>\s*(<p><em>(?:(?!</p>).)*</em></p>)?",
                  r'<header class="opener">\g<0></header>', html, count=1, flags=re.DOTALL)


def predictions(html: str) -> str:
    return re.sub(r"<blockquote>\s*<p><strong>Predict:</strong>(.*?)</blockquote>"
                  r"(\s*<details>.*?</details>)?",
                  r'<section class="predict"><p><strong>Predict</strong>\1\2</section>', html,
                  flags=re.DOTALL)


def sections(html: str) -> str:
    def wrap(part: str) -> str:
        found = re.match(r'<h2 id="([^"]*)">.*?</h2>\s*(<details>)?', part)
        kind = found and (found[1] if found[1] in SECTIONS else found[2] and "folded")
        return f'<section class="{kind}">{part}</section>' if kind else part

    return "".join(map(wrap, re.split(r"(?=<h2 )", html)))


def apply(html: str) -> str:
    return sections(predictions(opener(html)))

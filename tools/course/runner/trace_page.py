"""A recorded run as one page, which holds the player and all that it needs."""

import json
import re
from html import escape
from pathlib import Path
from string import Template

from timeline import Timeline, read_events

HERE = Path(__file__).resolve().parent
PLAYER = HERE.parents[1] / "book/site/static"

# Each group is named for its class in the page.
TOKEN = re.compile(r"""
    (?P<c> /\*.*?\*/ | //[^\n]* )
  | (?P<s> "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' )
  | (?P<k> \b(?:break|case|const|continue|do|else|enum|for|goto|if|return|sizeof|static|struct
              |switch|typedef|while)\b )
  | \w+ | \s+ | .""", re.VERBOSE | re.DOTALL)


def highlight(code: str) -> list[list[list[str]]]:
    """Lines of pieces, each a class and its text."""
    lines: list[list[list[str]]] = [[]]
    for token in TOKEN.finditer(code):
        kind = token.lastgroup or ""
        for number, piece in enumerate(token[0].split("\n")):
            if number:
                lines.append([])
            if lines[-1] and lines[-1][-1][0] == kind:
                lines[-1][-1][1] += piece
            else:
                lines[-1].append([kind, piece])
    return lines


def player_files(suffix: str) -> str:
    return "".join((PLAYER / f"{name}.{suffix}").read_text(encoding="utf-8")
                   for name in ("picture", "player"))


def render(title: str, recording: Path, program: Path, output: str, ending: str) -> str:
    """`output` is what the run printed, and `ending` says in a sentence how it ended."""
    timeline = Timeline(read_events(recording, program), ending)
    sources = [{"name": Path(file).name,
                "lines": highlight(Path(file).read_text(encoding="utf-8", errors="replace"))}
               for file in timeline.files]
    run = {"name": "trace", "title": title, "axis": "steps", "sources": sources,
           **timeline.tables()}
    # With no "<", no text of the reader's can end the script element.
    data = json.dumps({"run": run}, separators=(",", ":")).replace("<", "\\u003c")
    figure = (f'<figure class="replay"><script type="application/json">{data}</script></figure>'
              if timeline.steps else "<p>Your code made no system call, task or switch.</p>")
    return Template((HERE / "trace_page.html").read_text(encoding="utf-8")).substitute(
        title=escape(title), figure=figure, output=escape(output or "Nothing."),
        style=player_files("css"), script=player_files("js"))

"""Code as highlighted lines."""

import re
from html import escape

from pygments.lexers import TextLexer, get_lexer_by_name, get_lexer_for_filename
from pygments.token import Token
from pygments.util import ClassNotFound

import commands

# The theme's class for each kind of token that has a colour. Spans for the rest would only be
# weight.
CLASSES = [(Token.Comment.Preproc, "cp"), (Token.Comment.PreprocFile, "s"), (Token.Comment, "c"),
           (Token.Keyword, "k"), (Token.String, "s"), (Token.Number, "m"),
           (Token.Name.Function, "nf"), (Token.Generic.Inserted, "gi"),
           (Token.Generic.Deleted, "gd"), (Token.Generic.Subheading, "gu")]

DEEPEST = 20  # Columns of indentation that a phone can spare.

Line = list[tuple[str, str]]  # Each piece's class, which may be empty, and its text.


def lines(code: str, language: str = "", filename: str = "") -> list[Line]:
    try:
        lexer = (get_lexer_for_filename(filename, stripnl=False) if filename else
                 get_lexer_by_name(language, stripnl=False))
    except ClassNotFound:
        lexer = TextLexer(stripnl=False)
    found: list[Line] = [[]]
    for token, text in lexer.get_tokens(code):
        kind = next((name for family, name in CLASSES if token in family), "")
        for piece in filter(None, re.split("(\n)", text)):
            if piece == "\n":
                found.append([])
            elif found[-1] and found[-1][-1][0] == kind:
                found[-1][-1] = (kind, found[-1][-1][1] + piece)
            else:
                found[-1].append((kind, piece))
    return found[:-1]


def span(kind: str, text: str) -> str:
    return f'<span class="{kind}">{escape(text, False)}</span>' if kind else escape(text, False)


def row(line: Line, attributes: str = 'class="line"') -> str:
    """A line that is too long wraps, and goes on under its own indentation."""
    text = "".join(piece for _, piece in line)
    indent = len(text) - len(text.lstrip(" +-"))
    style = f' style="--indent:{min(indent, DEEPEST)}"' if indent else ""
    return f'<span {attributes}{style}>{"".join(span(*piece) for piece in line)}\n</span>'


def console(text: str) -> list[str]:
    """The copy button takes what is typed, without its prompt."""
    rows = []
    for step in commands.steps_in(text):
        for typed in step.typed:
            command = commands.PROMPT.sub("", typed, count=1)
            rows.append(row([("gp", typed.removesuffix(command)), ("", command)],
                            'class="line typed"'))
        rows += [row([("", line)]) for line in step.shown]
    return rows


def copyable(rows: list[str], kind: str = "highlight") -> str:
    return (f'<div class="{kind}"><pre><code><button class="copy" aria-label="Copy" hidden>'
            f'</button>{"".join(rows)}</code></pre></div>\n')


def block(code: str, language: str) -> str:
    return copyable(console(code) if language == "console" else [*map(row, lines(code, language))])


def whole_file(code: str, filename: str) -> str:
    """With an anchor on each line, as GitHub has."""
    return copyable([row(line, f'id="L{number}" class="line"')
                     for number, line in enumerate(lines(code, filename=filename), 1)],
                    "highlight whole-file")

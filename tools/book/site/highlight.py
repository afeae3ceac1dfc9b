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


def html(line: Line) -> str:
    return "".join(span(kind, text) for kind, text in line)


def console(text: str) -> str:
    """The prompts and the output get classes that the copy button leaves out."""
    parts = []
    for step in commands.steps_in(text):
        typed = "\n".join(step.typed)
        command = commands.PROMPT.sub("", typed, count=1)
        parts.append(span("gp", typed.removesuffix(command)) + span("typed", command)
                     + span("go", "".join(f"\n{line}" for line in step.shown)))
    return "\n".join(parts)


def copyable(inner: str, name: str, kind: str = "highlight") -> str:
    """The theme adds a button only once all of a block is in sight, which a long one never is."""
    return (f'<div class="{kind}"><pre><button class="md-clipboard md-icon" title="Copy" '
            f'data-clipboard-target="#{name}"></button><code id="{name}">{inner}</code></pre>'
            "</div>\n")


def block(code: str, language: str, name: str) -> str:
    inner = console(code) if language == "console" else "\n".join(map(html, lines(code, language)))
    return copyable(inner, name)


def whole_file(code: str, filename: str) -> str:
    """With an anchor on each line, as GitHub has."""
    rows = "".join(f'<span id="L{number}" class="line">{html(line)}\n</span>'
                   for number, line in enumerate(lines(code, filename=filename), 1))
    return copyable(rows, "code", "highlight whole-file")

"""Find a region of a source file by the name that it defines."""

import ast
import re
import textwrap
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from page import Rot

Span = tuple[int, int]  # The first line, and one past the last.

COMMENT_OR_LITERAL = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""",
                                re.DOTALL)
PREPROCESSOR = re.compile(r"^[ \t]*#(?:.*\\\n)*.*", re.MULTILINE)
FUNCTION = re.compile(r"[^=(]*\(.*\)\s*\{\}", re.DOTALL)
MARKER = re.compile(r"\s*(?://|/\*|#) (?:region: (\w+)|endregion)\b")


def blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0])


def c_declarations(code: str) -> Iterator[tuple[int, int, str]]:
    """Each top-level declaration: its offsets, and its text with every body emptied to {}."""
    start, depth, outline = 0, 0, ""
    for offset, character in enumerate(code):
        if not outline:
            if character.isspace():
                continue
            start = offset
        depth -= character == "}"
        if depth == 0:
            outline += character
        depth += character == "{"
        if depth == 0 and (character == ";" or character == "}" and FUNCTION.fullmatch(outline)):
            yield start, offset + 1, outline
            outline = ""


def c_names(outline: str) -> list[str]:
    outline = re.sub(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)", "", outline)
    tags = re.findall(r"\b(?:struct|union|enum)\s+(\w+)\s*\{", outline)
    declarator = re.sub(r"\[[^]]*\]", "", outline.partition("=")[0])
    found = (re.match(r"[^(]*\(\s*\*\s*(\w+)", declarator)  # A pointer to a function.
             or re.match(r"Test\(\w+,\s*(\w+)", declarator)
             or re.search(r"(\w+)\s*\(", declarator))
    if found:
        return [*tags, found[1]]
    return tags + re.findall(r"(\w+)\s*(?:[,;]|$)", declarator)


@cache
def c_regions(text: str) -> dict[str, Span]:
    def span(start: int, end: int) -> Span:
        return text.count("\n", 0, start), text.count("\n", 0, end) + 1

    code = COMMENT_OR_LITERAL.sub(blank, text)
    definitions: dict[str, Span] = {}
    declarations: dict[str, Span] = {}
    for line in PREPROCESSOR.finditer(code):
        if macro := re.match(r"\s*#\s*define\s+(\w+)", line[0]):
            definitions.setdefault(macro[1], span(*line.span()))
    code = re.sub(r"#ifdef __cplusplus.*?#endif|\bAW_(BEGIN|END)_DECLS\b", blank, code,
                  flags=re.DOTALL)
    code = PREPROCESSOR.sub(blank, code)
    for start, end, outline in c_declarations(code):
        names = c_names(outline)
        if re.match(r"(typedef\s+)?enum\b[\w\s]*\{", outline):
            names += re.findall(r"[{,]\s*(\w+)", code[start:end])
        for name in names:
            (definitions if "{" in outline else declarations).setdefault(name, span(start, end))
    return declarations | definitions


def python_regions(body: list[ast.stmt], prefix: str = "") -> dict[str, Span]:
    found = {}
    for node in body:
        end = node.end_lineno or node.lineno
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            first = min(part.lineno for part in (node, *node.decorator_list))
            found[prefix + node.name] = (first - 1, end)
            found |= python_regions(node.body, f"{prefix}{node.name}.")
    return found


def marked_regions(lines: list[str]) -> dict[str, Span]:
    found, opened = {}, []
    for number, line in enumerate(lines):
        if marker := MARKER.match(line):
            if marker[1]:
                opened.append((marker[1], number + 1))
            elif opened:
                name, start = opened.pop()
                found[name] = (start, number)
    return found


def comment_above(lines: list[str], start: int, python: bool) -> int:
    """Where the comment that touches line `start` from above begins."""
    while start > 0:
        above = start - 1
        if not python and lines[above].endswith("*/"):
            while above > 0 and "/*" not in lines[above]:
                above -= 1
        if not lines[above].lstrip().startswith("#" if python else ("//", "/*")):
            break
        start = above
    return start


def extract(path: Path, names: list[str], bare: bool) -> list[str]:
    """The named regions in the order given, or with no names the whole file."""
    text = path.read_text(encoding="utf-8")
    lines = text.rstrip("\n").split("\n")
    python = path.suffix == ".py"
    regions = python_regions(ast.parse(text).body) if python else c_regions(text)
    regions = regions | marked_regions(lines)
    chosen = [] if names else lines[:]
    last_end = None
    for name in names:
        if name not in regions:
            raise Rot(f"{path} defines no '{name}'; it has: {', '.join(regions)}")
        start, end = regions[name]
        if not bare:
            start = comment_above(lines, start, python)
        if chosen and start != last_end:
            chosen.append("")
        chosen += lines[start:end]
        last_end = end
    return dedent([line for line in chosen if not MARKER.match(line)])


def prototypes(path: Path, names: list[str]) -> list[str]:
    """A header's named declarations, or else all its functions and function types, close set."""
    def is_function(name: str) -> bool:
        return bool(re.match(rf"[^{{(]*\b{name}\([^{{]*;", " ".join(extract(path, [name], True))))

    names = names or list(filter(is_function, c_regions(path.read_text(encoding="utf-8"))))
    return [line for line in extract(path, names, True) if line]


def dedent(lines: list[str]) -> list[str]:
    return textwrap.dedent("\n".join(lines)).split("\n")


def narrow(lines: list[str], first: str | None, last: str | None) -> list[str]:
    """From the one line that holds `first` through the next that holds `last`.

    A `last` of "}" means the brace that closes the block which the first line opens.
    """
    if first is not None:
        starts = [number for number, line in enumerate(lines) if first in line]
        if len(starts) != 1:
            raise Rot(f"from='{first}' must match one line of the region, not {len(starts)}")
        lines = lines[starts[0]:]
    if last is not None:
        closing = lines[0].removesuffix(lines[0].lstrip()) + "}"
        ends = [number for number, line in enumerate(lines)
                if (line == closing if last == "}" else last in line)]
        if not ends:
            raise Rot(f"to='{last}' matches no line of the region")
        lines = lines[:ends[0] + 1]
    return dedent(lines)

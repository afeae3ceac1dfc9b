"""Mechanical changes to C: drop a statement, flip a condition, swap a constant."""
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

Edit = tuple[int, int, str]  # start, end, and what goes there

# A pattern for a token, and what takes its place. The first that matches counts.
SWAPS = {
    "==": "!=", "!=": "==", "<": "<=", "<=": "<", ">": ">=", ">=": ">", "&&": "||", r"\|\|": "&&",
    "!": "", r"\+\+": "--", "--": "++", "true": "false", "false": "true", "0": "1",
    r"[\d.]*\d": "0", "AW_READ": "AW_WRITE", "AW_WRITE": "AW_READ", "-errno": "errno",
    r"(E?POLL|MSG_|SOCK_|MAP_|PROT_)\w+|KEEPS_ALIVE": "0", "E[A-Z]+": "EDOM",
}
NEGATION = "!(...)"
TOKEN = re.compile(r"-errno|->|\d+\.\d+|\w+|[=!<>]=|&&|\|\||\+\+|--|<<|>>|\S")
NOT_CODE = re.compile(r"""/\*.*?\*/|//[^\n]*|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|^#[^\n]*""",
                      re.S | re.M)
FUNCTION = re.compile(r"^\w[^;{}=(]*?(\w+)\([^;{}]*\) \{$(.*?)^\}", re.S | re.M)
STATEMENT = re.compile(r"(?:[;{})]|\belse)\s*\n +"
                       r"(?=((?!(?:if|else|for|while|do|case)\b)[^\s}][^;]*;))")
DECLARATION = re.compile(r"(?!return\b)\w+ [\w *]*\w+(\[.*\])?( =|;|,)")


@dataclass(frozen=True)
class Mutant:
    label: str  # its function and its line, with [before => after]; no line number
    text: str


def swap_for(token: str) -> str | None:
    return next((new for old, new in SWAPS.items() if re.fullmatch(old, token)), None)


def operands(code: str, start: int) -> Iterator[tuple[int, int]]:
    """Those of the && and || in the condition that begins at `start`, after its parenthesis."""
    depth = 0
    for token in TOKEN.finditer(code, start):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth < 0 or depth == 0 and token[0] in ("&&", "||"):
            yield start, token.start()
            start = token.end()
        if depth < 0:
            return


def condition_edits(code: str, start: int) -> Iterator[Edit]:
    parts = list(operands(code, start))
    end = parts[-1][1]
    yield start, end, NEGATION
    for (left, middle), (after, right) in zip(parts, parts[1:]):
        yield middle, right, ""
        if left == start:
            yield left, after, ""


def edits(code: str, start: int, end: int) -> Iterator[Edit]:
    for found in STATEMENT.finditer(code, start - 1, end):
        if not DECLARATION.match(found[1]):
            yield *found.span(1), ";"
    for found in re.compile(r"\b(if|while) \(").finditer(code, start, end):
        yield from condition_edits(code, found.end())
    for token in TOKEN.finditer(code, start, end):
        if (new := swap_for(token[0])) is not None:
            yield *token.span(), new


def located_edits(name: str, code: str) -> Iterator[tuple[str, Edit]]:
    if name.endswith(".S"):
        for found in re.finditer(r"^ +([a-z].*)", code, re.MULTILINE):
            yield "switch", (*found.span(1), "")
        return
    for function in FUNCTION.finditer(code):
        for edit in sorted(edits(code, *function.span(2))):
            yield function[1], edit


def mutants(name: str, text: str, lines: set[int]) -> Iterator[Mutant]:
    """Those that start on one of these lines, counted from 0."""
    code = NOT_CODE.sub(lambda found: re.sub(r'[^"\n]', " ", found[0]), text)
    seen: Counter[str] = Counter()
    for function, (start, end, new) in located_edits(name, code):
        before = code[code.rfind("\n", 0, start) + 1:start]
        after = code[end:code.find("\n", end)]
        label = " ".join(f"{function}: {before}[{code[start:end]} => {new}]{after}".split())
        seen[label] += 1
        if code.count("\n", 0, start) in lines:
            yield Mutant(label + f" #{seen[label]}" * (seen[label] > 1),
                         text[:start] + new.replace("...", text[start:end]) + text[end:])

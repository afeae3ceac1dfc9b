"""What the narrators share. This runs inside gdb.

tools/book/site/static/picture.js has the types of the steps that they write.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import gdb

import regions

Json = dict[str, Any]
MAIN = 0  # The lane of the stack that the program starts on.


@dataclass
class Frame:
    name: str
    variables: dict[str, str] = field(default_factory=dict)


@dataclass
class Lane:
    """A column of the picture."""
    name: str
    kind: str
    state: str = "not started"
    tone: str = "idle"
    detail: str = ""
    frames: list[Frame] = field(default_factory=list)


def value(expression: str) -> Any:
    return gdb.parse_and_eval(expression)


def function_name(pointer: Any) -> str:
    return str(gdb.block_for_pc(int(pointer)).function.name)


def frames() -> list[Any]:
    """The stack that is running, innermost first."""
    found, frame = [], gdb.newest_frame()
    while frame:
        found.append(frame)
        frame = frame.older()
    return found


def local(frame: Any, name: str) -> Any:
    """None until the frame is past the line that sets it."""
    symbol = gdb.lookup_symbol(name, frame.block())[0]
    is_set = symbol and symbol.needs_frame and (
        symbol.is_argument or symbol.line < frame.find_sal().line)
    return symbol.value(frame) if is_set else None


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


class Narrator:
    """Runs the program from breakpoint to breakpoint, and writes down a step at each."""

    VARIABLES: dict[str, tuple[str, ...]] = {}  # Those that are drawn, by function.

    def __init__(self, source: Path) -> None:
        self.source, self.output = source, Path("output")
        self.code = source.read_text(encoding="utf-8").split("\n")
        self.functions = regions.c_regions("\n".join(self.code))
        self.handlers: dict[int, Callable[[], None]] = {}
        self.said: Counter[str] = Counter()
        self.steps: list[Json] = []
        self.lanes: list[Lane] = []
        self.time = 0.0  # In milliseconds.

    def at(self, location: str, handler: Callable[[], None]) -> None:
        self.handlers[gdb.Breakpoint(location).number] = handler

    @staticmethod
    def find(function: str, text: str) -> tuple[str, int]:
        """The file, and the function's first line that holds the text; for "}", its last."""
        path = Path(gdb.decode_line(function)[1][0].symtab.fullname())
        code = path.read_text(encoding="utf-8")
        start, end = regions.c_regions(code)[function]
        lines = code.split("\n")
        found = [end] if text == "}" else [n + 1 for n in range(start, end) if text in lines[n]]
        if not found:
            raise LookupError(f"{function} in {path.name} has no line with '{text}'")
        return path.name, found[0]

    def inside(self, function: str, text: str, handler: Callable[[], None]) -> None:
        self.at("{}:{}".format(*self.find(function, text)), handler)

    def resume(self, command: str) -> None:
        gdb.execute(command)
        if not gdb.selected_inferior().pid and value("$_exitcode") != 0:
            raise RuntimeError(f"the program failed: {self.output.read_text()}")

    def run(self) -> Json:
        stops: list[Any] = []
        gdb.events.stop.connect(stops.append)
        self.resume("run")
        while stops:
            for breakpoint in stops.pop().breakpoints:
                self.handlers[breakpoint.number]()
            stops.clear()
            self.resume("continue")
        return {"steps": self.steps}

    def is_shown(self, frame: Any) -> bool:
        symtab = frame.find_sal().symtab
        return bool(symtab) and Path(symtab.filename).name == self.source.name

    def names(self) -> list[str]:
        """The running functions of the file that is shown, outermost first."""
        return [frame.name() for frame in reversed(frames()) if self.is_shown(frame)]

    def describe(self, name: str, content: Any) -> str:
        return str(content)

    def draw(self, frame: Any) -> Frame:
        found = {name: local(frame, name) for name in self.VARIABLES.get(frame.name(), ())}
        return Frame(frame.name(), {name: self.describe(name, content)
                                    for name, content in found.items() if content is not None})

    def stack(self) -> list[Frame]:
        return [self.draw(frame) for frame in reversed(frames()) if self.is_shown(frame)]

    def line_calling(self, function: str) -> int:
        """The line of the running stack that is calling the function, or has just done so."""
        for frame in filter(self.is_shown, frames()):
            for line in range(frame.find_sal().line, frame.function().line, -1):
                if re.search(rf"\b{function}\(", self.code[line - 1]):
                    return line
        raise LookupError(f"nothing on the stack has called {function}")

    def chip(self, lane: int, note: str = "") -> Json:
        return {"text": self.lanes[lane].name, "lane": lane} | ({"note": note} if note else {})

    def place(self, title: str, lanes: Iterable[int]) -> Json:
        return {"title": title, "place": True, "items": list(map(self.chip, lanes))}

    def say(self, topic: str, *sentences: str) -> str:
        """The first sentence the first time, and so on; from then on, the last."""
        self.said[topic] += 1
        return sentences[min(self.said[topic], len(sentences)) - 1]

    def look(self) -> tuple[int, list[Json]]:
        """Bring the lanes up to date. Return the one whose stack is running, and the panels."""
        raise NotImplementedError

    def step(self, text: str, mark: str | int, **fields: Any) -> None:
        """`mark` is a line, or the function whose call is to be marked."""
        line = mark if isinstance(mark, int) else self.line_calling(mark)
        function = next(name for name, (start, end) in self.functions.items()
                        if start < line <= end)
        running, panels = self.look()
        self.steps.append({"time": self.time, "text": text, "line": line,
                           "function": function, "running": running, "actor": running,
                           "lanes": list(map(asdict, self.lanes)), "panels": panels,
                           "output": self.output.read_text(), **fields})

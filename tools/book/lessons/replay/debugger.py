"""What the two narrators share. This runs inside gdb.

tools/book/site/static/player.js has the types of the steps that they write.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gdb

import regions

Json = dict[str, Any]


@dataclass
class Lane:
    """A row of the replay: a fetch, or a task."""
    name: str
    state: str = "not started"
    tone: str = "idle"
    detail: str = ""
    stack: list[str] = field(default_factory=list)
    depth: int = 0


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


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


class Narrator:
    """Runs the program from breakpoint to breakpoint, and writes down a step at each."""

    def __init__(self, source: Path, output: Path) -> None:
        self.source, self.output = source, output
        self.functions = regions.c_regions(source.read_text(encoding="utf-8"))
        self.handlers: dict[int, Callable[[], None]] = {}
        self.said: Counter[str] = Counter()
        self.steps: list[Json] = []
        self.lanes: list[Lane] = []
        self.time = 0.0  # In milliseconds.

    def at(self, location: str, handler: Callable[[], None]) -> None:
        self.handlers[gdb.Breakpoint(location).number] = handler

    def inside(self, function: str, text: str, handler: Callable[[], None]) -> None:
        """Stop at the first line of the function that holds the text; for "}", at its end."""
        path = Path(gdb.decode_line(function)[1][0].symtab.fullname())
        code = path.read_text(encoding="utf-8")
        start, end = regions.c_regions(code)[function]
        lines = code.split("\n")
        found = [end] if text == "}" else [n + 1 for n in range(start, end) if text in lines[n]]
        if not found:
            raise LookupError(f"{function} in {path.name} has no line with '{text}'")
        self.at(f"{path.name}:{found[0]}", handler)

    def run(self) -> None:
        stops: list[Any] = []
        gdb.events.stop.connect(stops.append)
        gdb.execute("run")
        while stops:
            for breakpoint in stops.pop().breakpoints:
                self.handlers[breakpoint.number]()
            stops.clear()
            gdb.execute("continue")
        if value("$_exitcode") != 0:
            raise RuntimeError(f"the program failed: {self.output.read_text()}")

    def is_shown(self, frame: Any) -> bool:
        symtab = frame.find_sal().symtab
        return bool(symtab) and Path(symtab.filename).name == self.source.name

    def stack(self) -> list[str]:
        """The running functions of the file that is shown, outermost first."""
        return [frame.name() for frame in reversed(frames()) if self.is_shown(frame)]

    def say(self, topic: str, *sentences: str) -> str:
        """The first sentence the first time, and so on; from then on, the last."""
        self.said[topic] += 1
        return sentences[min(self.said[topic], len(sentences)) - 1]

    def state(self) -> Json:
        """The lanes, the panels and the thread, as they are now."""
        raise NotImplementedError

    def step(self, text: str, skip: tuple[str, ...] = (), **fields: Any) -> None:
        """Add a step. Its line is in the innermost function that is shown, and not in `skip`."""
        if "line" not in fields:
            frame = next(frame for frame in frames()
                         if self.is_shown(frame) and frame.name() not in skip)
            fields |= {"line": frame.find_sal().line, "function": frame.name()}
        self.steps.append({"time": round(self.time, 2), "text": text, "stack": self.stack(),
                           **self.state(), "output": self.output.read_text(), **fields})

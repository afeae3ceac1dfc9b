"""The steps, from steps/steps.txt, and the exercises, from each stage's exercises/README.md."""
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import files
from settings import COURSE, ROOT, CourseError


@dataclass(frozen=True)
class Program:
    """A further program of the reader's, in a folder of its name beside fetch.c."""
    name: str
    needs: list[str]  # groups of common/needs.sh
    link_flags: list[str]


@dataclass
class Step:
    number: int
    stage: str
    lesson: str
    word: str  # a regular expression, which the code of anyone who has started the step matches
    title: str
    program: Program | None = None
    calls: dict[str, str] = field(default_factory=dict)  # each function, and why
    cases: dict[str, str] = field(default_factory=dict)  # each case, and what it depends on
    examples: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)  # the first check of each
    traits: list[str] = field(default_factory=list)
    given: dict[str, Path] = field(default_factory=dict)  # by its path in given/

    kind = "step"

    @property
    def name(self) -> str:
        return str(self.number)

    @property
    def page(self) -> str:
        return f"{self.stage}/project/step-{self.number:02}.md"

    @property
    def changes_fetch(self) -> bool:
        return not self.program and bool(self.calls or self.cases)

    @property
    def runtime_checks(self) -> Path:
        return COURSE / f"steps/checks/{self.number:02}.c"


@dataclass(frozen=True)
class Exercise:
    name: str
    stage: str
    lesson: str
    file: str
    title: str

    kind = "exercise"

    @property
    def starter(self) -> Path:
        return ROOT / self.stage / "exercises" / self.file

    @property
    def path(self) -> str:
        """In the reader's folder."""
        return f"exercises/{self.stage}/{self.file}"


Item = Step | Exercise


def add_row(step: Step, kind: str, fields: list[str]) -> None:
    match kind, fields:
        case "calls", [function, why]:
            step.calls[function.rpartition(":")[2]] = why
        case "case", [name, cause]:
            step.cases[name.rpartition(":")[2]] = cause
        case "example", [path]:
            step.examples.append(path)
        case "part", [first]:
            step.parts.append(first)
        case "traits", [traits]:
            step.traits = traits.split()
        case "given", [folder, paths]:
            step.given |= {str(Path(folder, path.name)): path
                           for pattern in paths.split() for path in sorted(ROOT.glob(pattern))}
        case "program", [name, needs, flags]:
            lists = [text.split() if text != "-" else [] for text in (needs, flags)]
            step.program = Program(name, *lists)
        case _:
            raise CourseError(f"steps.txt: step {step.number} has a bad row of the kind {kind}.")


@cache
def steps() -> list[Step]:
    found: list[Step] = []
    text = files.read_text(COURSE / "steps/steps.txt")
    for number, kind, rest in re.findall(r"^(\d+) (\w+) \| (.*)$", text, re.MULTILINE):
        fields = rest.split(" | ")
        if kind == "step":
            stage, lesson, word, title = fields
            found.append(Step(int(number), stage, f"{stage}/{lesson}", word, title))
        else:
            add_row(found[int(number) - 1], kind, fields)
    return found


def step(number: int) -> Step:
    return steps()[number - 1]


def proved_by(last: Step) -> list[Step]:
    """The steps that have passed once this one has. No step stands on another's program."""
    return [each for each in steps()[:last.number] if each is last or not each.program]


@cache
def exercises() -> list[Exercise]:
    row = re.compile(r"^\| (\d\d-\d) \| .*?\((.*?)\) \| (.*?) \| .*\(\.\./(.*?)\) \|$", re.M)
    return [Exercise(name, page.parts[-3], f"{page.parts[-3]}/{lesson}", file, title)
            for page in sorted(ROOT.glob("0*/exercises/README.md"))
            for name, file, title, lesson in row.findall(files.read_text(page))]


def lesson_order(lesson: str) -> str:
    return lesson.replace("README", "0")


def items() -> list[Item]:
    """In reading order."""
    every: list[Item] = [*exercises(), *steps()]
    return sorted(every, key=lambda item: lesson_order(item.lesson))


def choose(typed: str, kind: str = "") -> Item:
    """The item that N names, with or without a leading zero."""
    for item in items():
        if item.name.removeprefix("0") == typed.removeprefix("0") and kind in ("", item.kind):
            return item
    wanted = {"exercise": "N=03-2", "step": "N=7", "": "N=03-2 for an exercise or N=7 for a step"}
    absent = f"There is no {kind or 'exercise or step'} {typed!r}. " if typed else ""
    raise CourseError(f'{absent}Say which one, as in {wanted[kind]}.\n"make learn" lists them.')

"""What the course hands out: the starters, and the reference at the end of each step."""
from pathlib import Path

import catalog
import files
import given
from catalog import Exercise, Step
from files import Files
from settings import COURSE, ROOT, CourseError

# The flags of the project's Makefile, for an editor.
EDITOR_FLAGS = ["-xc", "-std=c11", "-D_GNU_SOURCE", "-Wall"]


def exercise_headers(stage: str) -> Files:
    """Its own, and those of other folders that they or its starters include."""
    paths = sorted((ROOT / stage / "exercises").glob("*.[ch]"))
    named = {name for path in paths for name in files.named_sources(files.read(path))}
    shared = [path for name in sorted(named) for folder in ("support", "exercises")
              for path in ROOT.glob(f"0*/{folder}/{name}")]
    return files.by_name([*shared, *(path for path in paths if path.suffix == ".h")])


def exercises() -> Files:
    found = {"exercises/compile_flags.txt": lines(EDITOR_FLAGS)}
    for stage in {exercise.stage for exercise in catalog.exercises()}:
        found |= files.under(f"exercises/{stage}", exercise_headers(stage))
    return found | {each.path: files.read(each.starter) for each in catalog.exercises()}


def lines(words: list[str]) -> bytes:
    return "".join(f"{word}\n" for word in words).encode()


def handed_out(reached: int) -> list[Step]:
    """A step's further program stays out of sight until the reader gets to that step."""
    return [step for step in catalog.steps() if not step.program or step.number <= reached]


def sources(reached: int) -> Files:
    found = files.by_name([given.STARTER, *ROOT.glob("0*/project/*.h")])
    for step in handed_out(reached):
        if step.program:
            folder = ROOT / step.stage / "project" / step.program.name
            found |= files.under(step.program.name, files.read_tree(folder))
    return found


def project(reached: int, flat: bool = False) -> Files:
    """A folder that builds by itself."""
    ours = {f"given/{name}": given.with_private_names(name, text)
            for name, text in given.tree(handed_out(reached), flat).items()}
    programs = [step.program.name for step in catalog.steps() if step.program]
    folders = [".", "given", "given/internal", *programs, *(f"given/{name}" for name in programs)]
    version = next(name for name in ours if name.endswith("/version.h"))
    ignored = ["build/", "/fetch", "/fetch-debug", *(f"/{name}/{name}" for name in programs)]
    return sources(reached) | ours | {
        "Makefile": files.read(ROOT / "01_blocking/project/starter.mk"),
        ".gitignore": lines([*ignored, "*.new"]),
        "compile_flags.txt": lines([*EDITOR_FLAGS, *(f"-iquote{name}" for name in folders),
                                    "-idirafter.", f"-include{version}"]),
    }


def has_solutions() -> bool:
    return (COURSE / "reference").is_dir()


def need_solutions() -> None:
    if not has_solutions():
        raise CourseError("This copy of the course is a handout, without solutions. Try make hint.")


def reference(number: int) -> Files:
    """Each folder of the reference holds the files that its step adds or changes."""
    need_solutions()
    found = sources(number)
    for step in catalog.steps()[:number]:
        found |= files.read_tree(COURSE / f"reference/{step.number:02}")
    return {name: data for name, data in found.items() if name.endswith(files.SOURCE_SUFFIXES)}


def solution(exercise: Exercise) -> Path:
    need_solutions()
    return COURSE / f"exercises/solutions/{exercise.name}.c"

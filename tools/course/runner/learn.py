"""make learn: how far the reader has come, and the next step."""
import json
from collections.abc import Callable
from functools import cache as memoize
from pathlib import Path

import assess
import cache
import catalog
import ending
import execute
import files
import plan
import snapshots
import toolchain
from build import Build
from catalog import Exercise, Item, Step
from project import Project
from settings import BUILD, COURSE, ROOT, WORK, make_command


@memoize
def course_state() -> str:
    """Changes when the checks or the compiler do."""
    paths = sorted([*COURSE.rglob("*.*"), *ROOT.glob("common/*/*"), *ROOT.glob("0*/*/*.h")])
    return files.digest(toolchain.compiler(), [(path, path.stat().st_mtime) for path in paths
                                               if path.is_file()])


def remembered(label: str, sources: object, passing: Callable[[], list[str]]) -> list[str]:
    """The names that `passing` gives. It is asked again only when something has changed."""
    def make(path: Path) -> None:
        print(f"Checking {label} ...", flush=True)
        path.write_text(json.dumps(passing()))

    verdict = cache.entry("verdict", (label, sources, course_state()), make)
    return list(json.loads(verdict.read_text()))


def passed_drills() -> list[str]:
    """Only those that differ from their starters are checked."""
    def passing(exercise: Exercise) -> list[str]:
        suites = plan.exercise_suites(exercise, WORK / exercise.path)
        return [] if execute.first_failure(suites) else [exercise.name]

    return [name for each in catalog.exercises() if (WORK / each.path).is_file()
            and (answer := files.read(WORK / each.path)) != files.read(each.starter)
            for name in remembered(f"exercise {each.name}", answer, lambda: passing(each))]


def passed_steps() -> list[str]:
    """Those with a snapshot stay passed. The project is checked for any other that it has begun."""
    project = Project.read(WORK / "project")

    def begun() -> list[Step]:
        return [step for step in catalog.steps()
                if step not in snapshots.passed(WORK) and project.has_started(step)]

    def passing() -> list[str]:
        build = Build(project)
        while (steps := begun()) and not assess.whole_step(build, steps[-1]):
            snapshots.save(WORK, steps[-1], project)
        # With one step left, that is the one in hand, and it has just failed.
        credit = assess.partial_credit(build, steps) if len(steps) > 1 else {}
        return [str(number) for number, failure in credit.items() if not failure]

    key = (WORK.absolute(), project.files, [step.number for step in begun()])
    earned = remembered("your project", key, passing) if begun() else []
    return [step.name for step in snapshots.passed(WORK)] + earned


def next_step(passed: list[str]) -> Step | None:
    return next((step for step in catalog.steps() if step.name not in passed), None)


def show_lessons(passed: list[str]) -> None:
    lessons = [str(path.relative_to(ROOT)) for path in ROOT.glob("0[1-9]_*/*.md")]
    for lesson in sorted(lessons, key=catalog.lesson_order):
        title = files.read_text(ROOT / lesson).partition("\n")[0].removeprefix("# ")
        print(f"{title}  ({lesson})")
        own: list[Item] = [item for item in catalog.items() if item.lesson == lesson]
        for item in sorted(own, key=lambda item: item.kind != "step"):
            label = f"step {item.name}" if isinstance(item, Step) else f"drill {item.name}"
            print(f"  [{'x' if item.name in passed else ' '}] {label:10}  {item.title}")


def learn() -> None:
    steps, drills = passed_steps(), passed_drills()
    show_lessons(steps + drills)
    print(f"\n{len(steps)} of {len(catalog.steps())} steps pass, and {len(drills)} of "
          f"{len(catalog.exercises())} drills.")
    step = next_step(steps)
    if not step:
        print(ending.describe(WORK, BUILD))
        return
    print(f"Next: step {step.number}. Read up to {step.lesson}, and then {step.page}\n"
          f"Then: {make_command('step', N=step.number)}    "
          f"Or, to check at each save: {make_command('watch')}")
    drill = next((each for each in catalog.exercises()
                  if each.lesson == step.lesson and each.name not in drills), None)
    if drill:
        print(f"To warm up, if you like: {WORK / drill.path}, "
              f"and {make_command('exercise', N=drill.name)}")

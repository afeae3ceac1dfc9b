"""make grade: checks a folder afresh, changes nothing in it, and prints JSON."""
import json
import sys
from pathlib import Path

import assess
import catalog
import execute
import explain
import plan
import snapshots
from build import Build
from catalog import Exercise, Step
from project import Project
from toolchain import parallel

FEEDBACK_LETTERS = 4000


def find_work(folder: Path) -> Path:
    """A student may hand in work/, or the folder that holds it."""
    for work in (folder, folder / "work"):
        if any((work / part).is_dir() for part in ("project", "exercises", "snapshots")):
            return work
    print(f"There is no project/ or exercises/ in {folder} or in {folder / 'work'}, so every item "
          "fails.", file=sys.stderr)
    return folder


def grade_exercise(work: Path, exercise: Exercise) -> str | None:
    """The feedback, or None if it passes."""
    answer = work / exercise.path
    if not answer.is_file():
        return f"There is no file {answer}."
    failure = execute.first_failure(plan.exercise_suites(exercise, answer))
    return explain.exercise_failure(failure, answer.parent) if failure else None


def grade_steps(work: Path) -> dict[str, str | None]:
    """A step passes on its snapshot, on a later one, or on the project as it is now."""
    passed: list[Step] = []
    for step in reversed(snapshots.passed(work)):
        if step not in passed and not assess.whole_step(Build(snapshots.read(work, step)), step):
            passed += catalog.proved_by(step)
    project = Project.read(work / "project")
    failures = assess.earned(project, [step for step in catalog.steps() if step not in passed])
    return {step.name: explain.step_failure(failure, step, project)
            if (failure := failures.get(step.number)) and step not in passed else None
            for step in catalog.steps()}


def grade(folder: Path) -> None:
    work = find_work(folder)
    plan.prepare([])
    exercises = catalog.exercises()
    feedback = dict(zip((exercise.name for exercise in exercises),
                        parallel(lambda exercise: grade_exercise(work, exercise), exercises)))
    feedback |= grade_steps(work)
    entries = [json.dumps({"name": f"{item.kind} {item.name}", "ok": feedback[item.name] is None,
                           "title": item.title,
                           "feedback": (feedback[item.name] or "")[-FEEDBACK_LETTERS:]})
               for item in catalog.items()]
    passed = list(feedback.values()).count(None)
    print(f'{{"passed": {passed}, "total": {len(entries)}, "items": [')
    print(*(f"  {entry}" for entry in entries), sep=",\n")
    print("]}")

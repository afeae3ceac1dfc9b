"""make step, exercise and watch: check one item, and say what to do next."""
import time
from functools import partial

import assess
import catalog
import execute
import explain
import folder
import learn
import plan
import snapshots
import starters
import unchanged
from build import Build
from catalog import Exercise, Item, Step
from checks import Result, Suite, Verdict
from project import Project
from settings import WORK, make_command

WATCH_SECONDS = 0.2


def run(suites: list[Suite], place: object) -> Result | None:
    """Prints warnings and skips, and returns the first failure."""
    for result in execute.results(suites):
        if not result.ok:
            return result
        unchanged.remember(result)
        if result.verdict is Verdict.SKIPPED:
            print(f"Skipped {result.check.name}: it {result.output}")
        elif result.check.kind == "build" and result.output:
            print(explain.compiler_output(result.output, place))
    return None


def congratulate(item: Item) -> None:
    compare = f" Compare: make solution N={item.name}   " if starters.has_solutions() else ""
    print(f"{item.kind.title()} {item.name} passes.{compare} Go on: {make_command('learn')}")


def check_exercise(exercise: Exercise) -> bool:
    folder.update()
    answer = WORK / exercise.path
    failure = run(plan.exercise_suites(exercise, answer), answer.parent)
    if failure:
        print(explain.exercise_failure(failure, answer.parent))
        print(f"Edit {answer}    Stuck? make hint N={exercise.name}")
    else:
        congratulate(exercise)
    return not failure


def advise(failure: Result, step: Step) -> None:
    culprit = explain.blamed(failure, step)
    earlier = failure.check.step
    passed = [each.number for each in snapshots.passed(WORK)]
    if culprit.number < step.number and earlier in passed:
        culprit = step
    if culprit.number < step.number:
        print(f"Step {step.number} builds on step {culprit.number}, so mend that first.")
    elif 0 < earlier < step.number:
        print(f"That check is from step {earlier}, and step {step.number} must keep it passing.")
    if earlier in passed:
        print(f"It passed before. To see what has changed: {make_command('diff', N=step.number)}")
    print(f"Edit {WORK / 'project'}, as {culprit.page} says    "
          f"Stuck? {make_command('hint', N=culprit.number)}")


def check_step(step: Step, case: str = "", part: str = "") -> bool:
    folder.update(step.number)
    project = Project.read(WORK / "project", writable=True)
    failure: Result | None = assess.not_started(project, step)
    if case or part or project.has_started(step):
        plan.prepare([step])
        build = Build(project)
        suites: list[Suite] = ([partial(plan.named, build, step, case)] if case
                               else [partial(plan.up_to_part, build, step, part)] if part
                               else list(map(unchanged.skipping, plan.step_suites(build, step))))
        failure = run(suites, project.folder)
        if (not failure or failure.verdict is not Verdict.UNCOMPILED) and build.compiler_output():
            print(explain.compiler_output(build.compiler_output(), project.folder), end="\n\n")
    if failure:
        print(explain.step_failure(failure, step, project))
        advise(failure, step)
    elif case:
        print("That check passes. Leave out CASE to check the whole step.")
    elif part:
        more = {"PART": int(part) + 1} if int(part) < len(step.parts) else {}
        print(f"Part {part} passes. Next: {make_command('step', N=step.number, **more)}")
    else:
        snapshots.save(WORK, step, project)
        if step is not catalog.steps()[-1] and catalog.step(step.number + 1).program:
            folder.update()  # That step's starters are handed out now.
        congratulate(step)
    return not failure


def saved_state() -> dict[str, object]:
    """What each exercise holds, and the project under the name ""."""
    while True:
        try:
            answers = {each.name: (WORK / each.path).read_bytes() for each in catalog.exercises()
                       if (WORK / each.path).is_file()}
            return {**answers, "": Project.read(WORK / "project").files}
        except FileNotFoundError:  # An editor is replacing the file just now.
            time.sleep(WATCH_SECONDS)


def next_save(before: dict[str, object]) -> str:
    while True:
        for name, now in saved_state().items():
            if before.get(name) != now:
                return name
        time.sleep(WATCH_SECONDS)


def current_step(earned: list[str]) -> Step:
    passed = earned + [step.name for step in snapshots.passed(WORK)]
    return learn.next_step(passed) or catalog.steps()[-1]


def watch(item: Item | None, case: str, part: str) -> None:
    """Without an item, follows the reader: the exercise that was saved, or the step in hand."""
    folder.update()
    earned = [] if item else learn.passed_steps()
    changed = ""
    while True:
        state = saved_state()
        chosen = item or (catalog.choose(changed) if changed else current_step(earned))
        print(f"\n==== {time.strftime('%X')}  {chosen.kind} {chosen.name} ====", flush=True)
        if isinstance(chosen, Step):
            check_step(chosen, case, part)
        else:
            check_exercise(chosen)
        print("Waiting for a save. Ctrl-C stops.", flush=True)
        changed = next_save(state)

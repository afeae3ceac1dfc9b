"""Which steps a project has earned, when it may not pass its latest one."""
from functools import cache as memoize

import catalog
import execute
import plan
from build import Build
from catalog import Step
from checks import Check, Result, Verdict
from project import Project


def not_started(project: Project, step: Step) -> Result:
    return Result(Check("start", "build", step.number), Verdict.NOT_STARTED,
                  f"Step {step.number} is not started: no .c file in {project.folder} has "
                  f"{step.word.replace('|', ' or ')}.")


def whole_step(build: Build, step: Step) -> Result | None:
    """The first failure of the step, or of one that it stands on."""
    if not build.project.has_started(step):
        return not_started(build.project, step)
    return execute.first_failure(plan.step_suites(build, step))


def partial_credit(build: Build, wanted: list[Step]) -> dict[int, Result | None]:
    """Judges each step by its own checks, so that a fault costs only the step that made it.

    There is one fetch for all the steps, and each rewrites it. So when it is broken through and
    through, that is charged to the last step to have changed it. An earlier one then keeps its
    credit if some runtime check of its own or of a later step shows that the work was done."""
    started = [step for step in catalog.steps() if build.project.has_started(step)]
    authors = [step for step in started if step.changes_fetch]
    plan.prepare(started)

    @memoize
    def runtime(number: int) -> Result | None:
        return execute.first_failure(plan.runtime_suites(build, catalog.step(number)))

    @memoize
    def program(number: int) -> Result | None:
        return execute.first_failure(plan.program_suites(build, catalog.step(number)))

    def is_excused(step: Step) -> bool:
        failure = program(step.number)
        if not failure or step not in authors[:-1]:
            return False
        if failure.verdict is Verdict.WRONG and not (failure.check.command
                                                     and program(authors[-1].number)):
            return False
        return any(later.runtime_checks.exists() and not runtime(later.number)
                   for later in started if later.number >= step.number)

    def judge(step: Step) -> Result | None:
        if step not in started:
            return not_started(build.project, step)
        failure = runtime(step.number) or (None if is_excused(step) else program(step.number))
        if not failure and authors and step is authors[-1]:
            return next((program(each.number) for each in authors if is_excused(each)), None)
        return failure

    return {step.number: judge(step) for step in wanted}


def earned(project: Project, wanted: list[Step]) -> dict[int, Result | None]:
    """For each wanted step, None or its failure. One run settles all if the project is whole."""
    build = Build(project)
    verdicts: dict[int, Result | None] = {}
    for step in reversed([each for each in wanted if project.has_started(each)]):
        if step.number in verdicts:
            continue
        if whole_step(build, step):
            break
        verdicts |= {each.number: None for each in catalog.proved_by(step)}
    return verdicts | partial_credit(build, [step for step in wanted
                                             if step.number not in verdicts])

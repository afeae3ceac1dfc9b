"""The checks of a step or an exercise, in the order in which their failures are reported."""
import re
import sys
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

import cache
import catalog
import conform
import files
import instrument
import programs
import starters
import toolchain
from build import Build, harness, link_together
from catalog import Exercise, Step
from checks import Check, Command, Suite, Verdict, listed
from project import Project
from settings import COURSE, ROOT, CourseError

CHECKS = COURSE / "steps/checks"


def environment(project: Project) -> dict[str, str]:
    folder = {"CHECK_PROJECT": str(project.folder)} if project.writable else {}
    return instrument.STEP_ENVIRONMENT | folder


def runtime_checks(build: Build, step: Step) -> list[Check]:
    program = build.checks(step)
    if any(name.startswith("job_") for name in toolchain.symbols([program])
           - toolchain.symbols(build.objects(build.runtime(step)))):
        message = ("The runtime calls the job_ functions. It must know nothing of HTTP: that "
                   "belongs in the callbacks or the tasks.")
        return [Check("the_runtime_knows_nothing_of_http", "check", step.number,
                      verdict=Verdict.WRONG, message=message)]
    command = Command([str(program)], environment(build.project), program)
    return listed(command, "check", step.number, step.runtime_checks)


def example(build: Build, step: Step, path: str) -> list[Check]:
    program = build.example(path)
    expected = files.read_text(COURSE / f"steps/examples/{program.name}.txt")
    command = Command([str(program)], environment(build.project), program)
    return [Check(f"the_example_{program.name}", "example", step.number, command,
                  source=ROOT / f"{path}.c", expected=expected)]


def calls(build: Build, step: Step) -> list[Check]:
    program = build.program(step)
    linked = toolchain.symbols([program])
    return [Check(f"{program.name}_uses_{function}", "case", step.number, cause=why,
                  verdict=Verdict.PASSED if function in linked else Verdict.WRONG,
                  message=f"Expected {program.name} to use {function}, but nothing that main leads "
                          "to calls it.")
            for function, why in step.calls.items()]


def traits(step: Step, fetch: Path) -> list[str]:
    """An earlier step is checked on the program as it is now, which may have gained a limit."""
    declared = [each.traits for each in catalog.steps()[:step.number] if each.traits]
    usage = "" if declared else cache.entry("usage", fetch, lambda path: path.write_text(
        Command([str(fetch), "--help"], instrument.STEP_ENVIRONMENT, fetch).output())).read_text()
    limited = re.search(r"^ *-c ", usage, re.MULTILINE)
    found = declared[-1] if declared else ["limit", "keep-alive"] if limited else ["all-at-once"]
    return [*found, "sleeps", "one-thread"]


def fetch_cases(build: Build, step: Step) -> list[Check]:
    fetch = build.program(step)
    programs.practice_server()
    settings = environment(build.project) | instrument.CASE_ENVIRONMENT
    command = conform.command(fetch, traits(step, fetch), settings, CHECKS / "fetch.c")
    return [Check(name, "case", step.number, replace(command, argv=[*command.argv, name]), cause)
            for name, cause in step.cases.items()]


def program_cases(build: Build, step: Step) -> list[Check]:
    program = build.program(step)
    programs.practice_server()
    script = CHECKS / f"{program.name}.py"
    command = Command([sys.executable, "-B", str(script), str(program)],
                      environment(build.project) | instrument.CASE_ENVIRONMENT, program)
    return [replace(check, cause=step.cases.get(check.name, ""))
            for check in listed(command, "case", step.number, script)]


def runtime_suites(build: Build, step: Step) -> list[Suite]:
    """Those that call the runtime, with a main of ours."""
    found: list[Suite] = [partial(example, build, step, path) for path in step.examples]
    if step.runtime_checks.exists():
        found.insert(0, partial(runtime_checks, build, step))
    return found


def program_suites(build: Build, step: Step) -> list[Suite]:
    """Those that look at the reader's own program."""
    found: list[Suite] = [partial(calls, build, step)] if step.calls else []
    if step.program or step.cases:
        found.append(partial(program_cases if step.program else fetch_cases, build, step))
    return found


def prepare(steps: list[Step]) -> None:
    further = [group for step in steps if step.program for group in step.program.needs]
    programs.need("sanitizers", "server", *further)


def step_suites(build: Build, last: Step) -> list[Suite]:
    """From the ground up, since a fault in the loop or the switch can look like any later one."""
    prepare([last])
    steps = catalog.proved_by(last)
    # A step's checks of the runtime hold for later ones, unless they need a library.
    below = [step if step in steps else replace(step, program=None)
             for step in catalog.steps()[:last.number]
             if step in steps or step.program and not step.program.link_flags]
    return ([suite for step in below for suite in runtime_suites(build, step)]
            + [suite for step in steps for suite in program_suites(build, step)])


def own_suites(build: Build, step: Step) -> list[Suite]:
    prepare([step])
    return runtime_suites(build, step) + program_suites(build, step)


def named(build: Build, step: Step, pattern: str) -> list[Check]:
    """The checks that CASE names: the step's own, or else those of the steps that it stands on.
    Raises a BuildError if a program that might hold one does not build."""
    errors = []
    for suites in (own_suites(build, step), step_suites(build, step)):
        found: list[Check] = []
        for suite in suites:
            try:
                found += [check for check in suite() if fnmatchcase(check.name, pattern)]
            except toolchain.BuildError as error:
                errors.append(error)
            if any(check.name == pattern for check in found):
                break
        if found:
            return found
        if errors:
            raise errors[0]
    raise CourseError(f"Step {step.number} has no check called {pattern!r}.")


def up_to_part(build: Build, step: Step, part: str) -> list[Check]:
    """The step's own checks, as far as the end of that part."""
    count = len(step.parts)
    if part not in map(str, range(1, count + 1)):
        parts = f"parts 1 to {count}" if count else "no parts"
        raise CourseError(f"Step {step.number} has {parts}.")
    found: list[Check] = []
    for suite in own_suites(build, step):
        for check in suite():
            if check.name in step.parts[int(part):]:
                return found
            found.append(check)
    return found


def exercise_checks(exercise: Exercise, answer: Path) -> list[Check]:
    """Compiles a copy, so that no header beside the answer can stand in for ours."""
    headers = starters.exercise_headers(exercise.stage)
    copy = cache.folder_of(headers | {answer.name: files.read(answer)})
    flags, here = instrument.EXERCISE_FLAGS, COURSE / "exercises"
    theirs = toolchain.compile_file(Path(answer.name), flags, (), copy, answer.parent.absolute())
    source = here / f"checks/{exercise.name}.c"
    sources = [source, here / "helpers.c", *([here / "tasks.c"] if "tasks.h" in headers else [])]
    ours = toolchain.compile_files(sources, flags,
                                   [here, programs.HARNESS, cache.folder_of(headers)])
    program = link_together("checks", ours + harness(*flags), [theirs],
                            instrument.EXERCISE_LINK_FLAGS)
    command = Command([str(program)], instrument.EXERCISE_ENVIRONMENT, program, 10, 1024)
    warnings = Check("build", "build", message=toolchain.warnings(theirs))
    return [warnings, *listed(command, "check", source=source)]


def exercise_suites(exercise: Exercise, answer: Path) -> list[Suite]:
    programs.need("sanitizers")
    return [partial(exercise_checks, exercise, answer)]

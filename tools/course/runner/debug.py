"""make debug and make trace: run one check again, under gdb or the monitor's recorder."""
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import assess
import catalog
import execute
import explain
import folder
import instrument
import plan
import programs
import trace_page
from build import Build
from catalog import Step
from checks import Check, Command, Result
from project import Project
from settings import BUILD, ROOT, WORK, CourseError, make_command
from toolchain import BuildError

# A report has this if there is a line to stop at. A leak has none: it shows only at the exit.
RUNNING = re.compile(r"^(Task \d+|The main stack) is (running|switching away):$", re.MULTILINE)
SESSION_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Target:
    """A step, and perhaps one of its checks; or else a C file with a main."""
    step: Step | None
    case: str = ""
    file: str = ""


def read_project(step: Step | None) -> Project:
    folder.update(step.number if step else 0)
    project = Project.read(WORK / "project", writable=True)
    if step and not project.has_started(step):
        raise CourseError(assess.not_started(project, step).output)
    plan.prepare([step] if step else [])
    return project


def own_program(build: Build, file: str) -> Check:
    source = Path(file).expanduser().resolve()
    if source.suffix != ".c" or not source.is_file():
        raise CourseError(f"FILE names a C file with a main, and {file} is none.")
    program = build.link(source.stem, [instrument.interposed(build.compile(source))],
                         build.runtime(), None)
    patience = {name: os.environ.get(name, value)
                for name, value in instrument.STEP_ENVIRONMENT.items()}
    return Check(source.stem, "file", 0, Command([str(program)], patience, program))


def choose(build: Build, target: Target) -> Check | None:
    """What the target names, or else its step's first failure, if there is one."""
    step = target.step
    try:
        if not step:
            return own_program(build, target.file)
        if target.case:
            check = plan.named(build, step, target.case)[0]
        elif failure := execute.first_failure(plan.step_suites(build, step)):
            check = failure.check
        else:
            return None
    except BuildError as error:
        raise CourseError(explain.unbuilt(str(error), build.project.folder)) from error
    if not check.command:
        result = Result(check, check.verdict, check.message)
        raise CourseError(f"{check.name} runs no program." if result.ok else
                          explain.step_failure(result, step, build.project))
    return check


def command_of(check: Check, **environment: str) -> Command:
    assert check.command
    return replace(check.command, environment=check.command.environment | environment)


def run(check: Check, **environment: str) -> Result:
    changed = replace(check, command=command_of(check, **environment))
    return list(execute.results([lambda: [changed]]))[0]


def report(result: Result, project: Project) -> str:
    if result.check.kind == "file" or result.ok:
        return explain.tidy(result.output)
    return "\n\n".join(filter(None, explain.what_happened(result, project.folder)))


def ending(result: Result) -> str:
    if fault := explain.FAULT.search(result.output):
        return fault[0]
    if result.check.kind == "file":
        return "The program has ended."
    return "The check passes." if result.ok else "The check fails: see below."


# ---- make trace ----

def sample(build: Build, step: Step, recording: Path) -> Check:
    """Of a step that passes: its first check with several tasks, or else its first."""
    checks = [check for suite in plan.own_suites(build, step) for check in suite() if check.command]
    checks = checks or plan.named(build, step, "*")  # It has only rewritten the program.
    print(f"Step {step.number} passes. CASE=NAME traces any of its checks:",
          *(check.name for check in checks), sep="\n    ")

    def has_several_tasks(check: Check) -> bool:
        run(check, MONITOR_TRACE=str(recording))
        return recording.read_bytes().count(b"\nmake\t") > 2

    return next(filter(has_several_tasks, checks), checks[0])


def trace(target: Target) -> None:
    step = target.step
    build = Build(read_project(step))
    with tempfile.TemporaryDirectory() as scratch:
        recording = Path(scratch, "events")
        recording.touch()
        check = choose(build, target) or step and sample(build, step, recording)
        assert check and check.command
        result = run(check, MONITOR_TRACE=str(recording))
        output = report(result, build.project)
        page = trace_page.render(check.name.replace("_", " "), recording, check.command.program,
                                 output, ending(result))
    path = BUILD / "traces" / f"{check.name}.html"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8", errors="replace")
    print(f"{output}\n\nOpen {path} in a browser.".lstrip("\n"))


# ---- make debug ----

def gdb(environment: dict[str, str], *arguments: str) -> None:
    previous = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for gdb.
    subprocess.run(["gdb", "--quiet", "-x", instrument.MONITOR / "gdbinit.py", *arguments],
                   env=os.environ | environment, cwd=ROOT)
    signal.signal(signal.SIGINT, previous)


def stopped_descendants(pid: str) -> Iterator[str]:
    task = Path("/proc", pid, "task", pid)
    try:
        if (task / "stat").read_bytes().rpartition(b") ")[2].startswith(b"T"):
            yield pid
        for child in (task / "children").read_text().split():
            yield from stopped_descendants(child)
    except OSError:  # It has just ended.
        return


def attach(check: Check, moment: str) -> None:
    """The case starts the program, which stops itself at that moment. The case waits meanwhile."""
    command = replace(command_of(check, MONITOR_STOP=moment), seconds=SESSION_SECONDS)
    with tempfile.TemporaryDirectory() as scratch, subprocess.Popen(
            command.limited(), env=os.environ | command.environment | {"TMPDIR": scratch}, cwd=ROOT,
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            start_new_session=True) as case:
        try:
            while not (pid := next(stopped_descendants(str(case.pid)), None)):
                if case.poll() is not None:
                    raise CourseError("It did not fail in the same way this time. Try again.")
                time.sleep(execute.POLL_SECONDS)
            gdb({}, "-ex", f"python attach({pid}, {moment!r})", str(command.program))
        finally:
            case.terminate()


def unoptimised(result: Result, project: Project, target: Target) -> Check:
    """gdb can then show every variable. But an undefined behaviour may change with the code."""
    step = catalog.step(result.check.step) if target.step else None
    check = choose(Build(project, ["-O0"]), Target(step, result.check.name, target.file))
    return check if check and ending(run(check)) == ending(result) else result.check


def debug(target: Target) -> None:
    programs.need("gdb")
    project = read_project(target.step)
    check = choose(Build(project), target)
    if not check:
        assert target.step
        print("That step passes, so there is no fault to stop at. To step through one of its "
              f"checks:\n$ {make_command('debug', N=target.step.number, CASE='NAME')}")
        return
    result = run(check)
    check = unoptimised(result, project, target)
    at_fault = bool(RUNNING.search(result.output))
    # Under gdb the program prints its own report, unless a case has its output.
    if not at_fault or check.kind == "case":
        print(report(result, project), end="\n\n", flush=True)
    if not at_fault:
        print('There is no one line to stop at, so gdb stops at main. Set a breakpoint\n'
              'with "break", and then "continue".', flush=True)
    if check.kind == "case":
        attach(check, "fault" if at_fault else "start")
    else:
        command = command_of(check)
        gdb(command.environment, "-ex", "run" if at_fault else "start", "--args", *command.argv)

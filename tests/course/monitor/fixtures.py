"""programs.c, built on a right runtime, and the course's commands on a folder of their own."""
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import instrument
import starters
from build import Build, harness
from checks import Check, Command
from files import write
from project import Project
from settings import BUILD, COURSE, ROOT

PROGRAMS = Path(__file__).resolve().with_name("programs.c")
HANG_SECONDS = "0.3"


def line_of(mark: str) -> int:
    text = PROGRAMS.read_text()
    return text.count("\n", 0, text.index(f"/* @{mark} */")) + 1


def reference() -> Project:
    project = Project(BUILD / "course/monitor-reference", starters.reference(7))
    write(project.folder, project.files)  # A trace quotes them.
    return project


def one_file_on_ucontext() -> Project:
    """With stacks from malloc, and the switch and the list in the scheduler's own file."""
    files = starters.reference(7)
    other = ROOT / "tests/course/second_design"
    files["aw_context.h"] = (other / "aw_context.h").read_bytes()
    files["task.c"] = (other / "context.c").read_bytes() + files.pop("list.c") + files["task.c"]
    del files["context.c"], files["switch.S"]
    return Project(Path("other"), files)


def checks_on(project: Project) -> dict[str, Check]:
    build = Build(project)
    ours = [instrument.interposed(build.compile(PROGRAMS)), *harness(*instrument.STEP_FLAGS)]
    program = build.link("programs", ours, build.runtime(), None)
    names = re.findall(r"^(?:CHECK|IN_A_TASK)\((\w+)", PROGRAMS.read_text(), re.MULTILINE)
    environment = {"MONITOR_HANG_SECONDS": HANG_SECONDS}
    return {name: Check(name, "check", 0, Command([str(program), name], environment, program))
            for name in names}


@cache
def reference_checks() -> dict[str, Check]:
    return checks_on(reference())


def command(work: Path, name: str, typed: str = "", **settings: str) -> str:
    """What `make NAME` prints, for this input."""
    return subprocess.run([sys.executable, "-B", COURSE / "runner/main.py", name], input=typed,
                          env=os.environ | {"WORK": str(work)} | settings, text=True, timeout=300,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout


def spoiled(work: Path, step: int, file: str, pattern: str, replacement: str) -> None:
    """Puts the reference of a step in the folder, with one mistake."""
    command(work, "catch-up", N=str(step))
    path = work / "project" / file
    text, count = re.subn(pattern, replacement, path.read_text())
    assert count, f"{file} no longer has {pattern}"
    path.write_text(text)

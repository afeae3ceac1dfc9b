"""Where things are, and what make passes in the environment. Commands run in the course's root."""
import os
import shlex
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
COURSE = ROOT / "tools/course"
BUILD = Path(os.environ.get("BUILD") or "build")
CC = shlex.split(os.environ.get("CC") or "cc")
WORK = Path(os.path.expanduser(os.environ.get("WORK") or "work"))
PROCESSORS = len(os.sched_getaffinity(0))


class CourseError(Exception):
    """The command cannot go on, and the reader's code is not the reason."""


def make_command(target: str, **variables: object) -> str:
    """A command for the reader to type."""
    if WORK != Path("work"):
        variables["WORK"] = WORK
    words = [f"{name}={shlex.quote(str(value))}" for name, value in variables.items()]
    return " ".join(["make", target, *words])

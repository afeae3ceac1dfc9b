"""What a check is, and what can come of it."""
import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path

import programs
from settings import ROOT

REPORTED_STATUS = 99  # of a program that has printed a finished report of its fault
STOPPED_STATUS = 124  # of limit.c


class Verdict(Enum):
    PASSED = "passed"
    SKIPPED = "skipped"
    NOT_STARTED = "not started"
    UNCOMPILED = "uncompiled"
    WRONG = "wrong"  # an expectation failed, and nothing worse
    REPORTED = "reported"
    CRASH = "crash"
    LEAK = "leak"
    EXITED = "exited"
    STOPPED = "stopped"  # at a limit on time, memory or processes


@dataclass(frozen=True)
class Command:
    argv: list[str]
    environment: dict[str, str]  # added to ours
    program: Path  # the one with the reader's code: argv[0], or one that it starts
    seconds: int = 60
    megabytes: int = 2048

    def limited(self) -> list[str]:
        return [str(programs.limit()), str(self.seconds), str(self.megabytes), *self.argv]

    def output(self) -> str:
        return subprocess.run(self.limited(), env=os.environ | self.environment, cwd=ROOT,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, errors="replace").stdout


@dataclass(frozen=True)
class Check:
    name: str
    kind: str  # "check" calls the reader's code, a "case" runs their program; "example"; "build"
    step: int = 0  # the one that it belongs to, if any
    command: Command | None = None  # without one, `verdict` and `message` are known already
    cause: str = ""  # of a case: what it depends on
    source: Path | None = None
    expected: str | None = None  # what an example prints
    verdict: Verdict = Verdict.PASSED
    message: str = ""


@dataclass(frozen=True)
class Result:
    check: Check
    verdict: Verdict
    output: str = field(default="", repr=False)

    @property
    def ok(self) -> bool:
        return self.verdict in (Verdict.PASSED, Verdict.SKIPPED)


# Builds a program, and lists its checks. It may raise a BuildError.
Suite = Callable[[], list[Check]]


def without_times(output: str) -> str:
    """A real clock may run late."""
    output = re.sub(r".*ASan doesn't fully support.*\n", "", output)
    return re.sub(r"\d*\.\d s", "TIME", output)


def judge(check: Check, status: int, output: str) -> Result:
    before, finished, after = f"\n{output}".rpartition("\nFINISHED\n")
    skipped = re.search(r"^SKIPPED (.*)\n\Z", output, re.MULTILINE)
    if status == REPORTED_STATUS:
        verdict = Verdict.REPORTED
    elif status == STOPPED_STATUS:
        verdict = Verdict.STOPPED
    elif status and "ERROR: LeakSanitizer" in output:
        verdict = Verdict.LEAK
    elif status > 128 or status and re.search("ERROR: AddressSanitizer|runtime error:", output):
        verdict = Verdict.CRASH
    elif check.expected is not None:
        same = not status and without_times(output) == without_times(check.expected)
        verdict = Verdict.PASSED if same else Verdict.WRONG
    elif status == 0 and skipped:
        return Result(check, Verdict.SKIPPED, skipped[1])
    elif status == 0:
        verdict = Verdict.PASSED if finished else Verdict.EXITED
    else:
        verdict = Verdict.WRONG if output.strip() else Verdict.EXITED
    return Result(check, verdict, (before + after if finished else output).strip("\n"))


def listed(command: Command, kind: str, step: int = 0, source: Path | None = None) -> list[Check]:
    """Asks a check program what it holds."""
    listing = replace(command, argv=[*command.argv, "--list"]).output()
    names = re.findall(r"^\w+$", listing, re.MULTILINE)
    if not names:
        return [Check("start", kind, step, verdict=Verdict.EXITED, message=listing)]
    return [Check(name, kind, step, replace(command, argv=[*command.argv, name]), source=source)
            for name in names]

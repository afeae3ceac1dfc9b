"""Run commands as a reader would: in one shell, on a terminal, from the repository's root."""

import os
import pty
import re
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from page import Rot

MAX_OUTPUT = 8 << 20
END_OF_COMMAND = r"""lesson_status=$?; printf '\036%d\036' $lesson_status; (exit $lesson_status)"""


@dataclass
class Result:
    lines: list[str]
    status: int


@contextmanager
def scratch_root() -> Iterator[Path]:
    """A folder that looks like the root, so that what a command saves there is thrown away."""
    with tempfile.TemporaryDirectory(prefix="lesson-") as folder:
        root = Path(folder)
        (root / "build").symlink_to(Path(os.environ.get("BUILD", "build")).resolve())
        for pattern in ("[0-9][0-9]_*", "bench", "common", "docs", "tests", "tools", "Makefile",
                        "*.md"):
            for entry in Path().glob(pattern):
                (root / entry).symlink_to(entry.resolve())
        yield root


def environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items()
                 if name in ("PATH", "HOME", "TMPDIR") or name.lower().endswith("_proxy")}
    return inherited | {"LC_ALL": "C.UTF-8", "TERM": "dumb", "PAGER": "cat", "COLUMNS": "100"}


def as_seen(text: str) -> list[str]:
    """What is left on the screen, once colours are dropped and progress lines overwritten."""
    text = re.sub(r"make: (Entering|Leaving) directory .*\n", "", text)  # Only some versions do.
    text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text).replace(f"{Path.cwd()}/", "")
    lines = [line.rstrip("\r").rpartition("\r")[2].rstrip() for line in text.split("\n")]
    while lines and not lines[-1]:
        lines.pop()
    return lines


def read_all(terminal: int, timeout: int) -> str:
    deadline = time.monotonic() + timeout
    output = bytearray()
    while len(output) < MAX_OUTPUT:
        left = deadline - time.monotonic()
        if left <= 0 or not select.select([terminal], [], [], left)[0]:
            raise Rot(f"still running after {timeout} s")
        try:
            output += os.read(terminal, 65536)
        except OSError:  # How a terminal says that its last writer is gone.
            return output.decode(errors="replace")
    raise Rot(f"printed more than {MAX_OUTPUT >> 20} MiB")


def run(commands: list[str], root: Path, practice: bool, timeout: int) -> list[Result]:
    script = "".join(f"{command}\n{END_OF_COMMAND}\n" for command in commands)
    server = ["build/practice-server", "--"] if practice else []
    ours, theirs = pty.openpty()
    with subprocess.Popen(["env", *server, "bash", "-c", script], cwd=root, env=environment(),
                          stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs,
                          start_new_session=True) as shell:
        os.close(theirs)
        try:
            parts = re.split("\x1e([0-9]+)\x1e", read_all(ours, timeout))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
            os.close(ours)
    if len(parts) != 2 * len(commands) + 1:
        raise Rot("\n".join(["the shell ended early:", *as_seen(parts[-1])]))
    return [Result(as_seen(text), int(status)) for text, status in zip(parts[::2], parts[1::2])]


def expect_status(results: list[Result], status: int) -> None:
    """Every command must succeed, unless the page expects a status: then one must give it."""
    for result in results:
        if result.status not in (0, status):
            raise Rot("\n".join([f"exit status {result.status}, not {status}:",
                                 *result.lines[-20:]]))
    if all(result.status != status for result in results):
        raise Rot(f"exit status 0, not {status}")

"""What chat.py and crawl.py share: running the reader's program, and waiting for it.

Each is run as `NAME.py PROGRAM --list`, or `NAME.py PROGRAM CHECK` for one check.
"""

import contextlib
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

Check = Callable[[], None]
CHECKS: dict[str, Check] = {}

# A wait fails when the program has slept or computed for this many seconds. Time in which it only
# lacks a processor does not count, so a busy machine fails nobody.
PATIENCE = 4.0
POLL_SECONDS = 0.005
MONITOR_STATUS = 99


class Failure(Exception):
    """Its text follows the word "Expected"."""


def expect(condition: object, expectation: str) -> None:
    if not condition:
        raise Failure(expectation)


def check(body: Check) -> Check:
    CHECKS[body.__name__] = body
    return body


def check_with_timeout(body: Callable[[float], None]) -> Check:
    """For a check in which something has to beat --timeout. A busy machine gets a longer one."""
    def attempts() -> None:
        try:
            body(0.4)
        except Failure:
            body(PATIENCE / 2)
    CHECKS[body.__name__] = attempts
    return attempts


class Program:
    def __init__(self, folder: Path, arguments: tuple[object, ...], descriptors: int) -> None:
        def set_up() -> None:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            if descriptors:
                resource.setrlimit(resource.RLIMIT_NOFILE, (descriptors, descriptors))

        os.environ.pop("MONITOR_HANG_SECONDS", None)  # it may rightly be idle: wait_until judges
        self.stdout, self.stderr = folder / "stdout", folder / "stderr"
        with self.stdout.open("w") as stdout, self.stderr.open("w") as stderr:
            self.process = subprocess.Popen([sys.argv[1], *map(str, arguments)], preexec_fn=set_up,
                                            stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        self.proc = Path("/proc", str(self.process.pid))

    def output(self) -> str:
        return self.stdout.read_text(errors="replace")

    def has_ended(self) -> bool:
        return self.process.poll() is not None

    def status_fields(self) -> list[str]:
        """Those of proc(5)'s stat, from the state on."""
        return (self.proc / "stat").read_text().rpartition(")")[2].split()

    def is_asleep(self) -> bool:
        return self.status_fields()[0] == "S"

    def cpu_seconds(self) -> float:
        return sum(map(int, self.status_fields()[11:13])) / os.sysconf("SC_CLK_TCK")

    def descriptors(self) -> int:
        return len(os.listdir(self.proc / "fd"))

    def wait_until(self, condition: Callable[[], object], expectation: str) -> None:
        slept, cpu_before = 0.0, None
        while not condition():
            if self.has_ended():
                expect(condition(), f"{expectation}, but the program has ended")
                return
            cpu_before = self.cpu_seconds() if cpu_before is None else cpu_before
            expect(slept + self.cpu_seconds() - cpu_before < PATIENCE, expectation)
            time.sleep(POLL_SECONDS)
            slept += POLL_SECONDS * self.is_asleep()

    def expect_idle(self, when: str) -> None:
        seen: list[bool] = []

        def stays_asleep() -> bool:
            seen.append(not self.has_ended() and self.is_asleep())
            return seen[-10:] == [True] * 10

        self.wait_until(stays_asleep, f"it to sleep {when}")
        expect(len(os.listdir(self.proc / "task")) == 1, "it to have only one thread")

    def expect_exit(self, status: int, expectation: str) -> None:
        self.wait_until(self.has_ended, expectation)
        expect(self.process.returncode == status, f"{expectation}, with nothing leaked")

    def interrupt(self) -> None:
        expect(not self.has_ended(), "it to run until Ctrl-C")
        self.process.send_signal(signal.SIGINT)
        self.expect_exit(-signal.SIGINT, "it to end at Ctrl-C")

    def last_words(self) -> str:
        """If it is still running, the monitor is asked where each task is."""
        self.process.send_signal(signal.SIGCONT)
        self.process.send_signal(signal.SIGQUIT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(None if "MONITOR_STOP" in os.environ else 5 * PATIENCE)  # make debug
        status = self.process.returncode
        ending = f"\n(exit status {status})" if status not in (None, MONITOR_STATUS) else ""
        return self.stderr.read_text(errors="replace")[-6000:].rstrip() + ending


@contextlib.contextmanager
def running(*arguments: object, descriptors: int = 0) -> Iterator[Program]:
    with tempfile.TemporaryDirectory() as folder:
        program = Program(Path(folder), arguments, descriptors)
        try:
            yield program
        except Failure as failure:
            command = " ".join([Path(sys.argv[1]).name, *map(str, arguments)])
            raise Failure(f"{failure}.\n$ {command}\n{program.last_words()}") from None
        finally:
            program.process.kill()
            program.process.wait()


def main() -> None:
    if sys.argv[2] == "--list":
        print(*CHECKS, sep="\n")
        return
    try:
        CHECKS[sys.argv[2]]()
    except Failure as failure:
        print(f"Expected {failure}")
        sys.exit(1)
    print("FINISHED")

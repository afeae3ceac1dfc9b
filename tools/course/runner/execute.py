"""Runs checks side by side, and gives their results in order."""
import os
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import islice

from checks import Check, Result, Suite, Verdict, judge
from settings import PROCESSORS, ROOT
from toolchain import BuildError

MAX_RUNNING = 6 * PROCESSORS
POLL_SECONDS = 0.015
KEPT_BYTES = 100_000


def read_proc(pid: int, name: str) -> bytes:
    with open(f"/proc/{pid}/task/{pid}/{name}", "rb", buffering=0) as file:
        return file.read(4096)


def has_busy_descendant(pid: int) -> bool:
    """Whether one of them wants a processor just now."""
    try:
        return any(b") R " in read_proc(child, "stat") or has_busy_descendant(child)
                   for child in map(int, read_proc(pid, "children").split()))
    except OSError:
        return False


class Job:
    def __init__(self, check: Check):
        self.check = check
        self.process: subprocess.Popen[bytes] | None = None
        self.result = None if check.command else Result(check, check.verdict, check.message)

    def start(self) -> None:
        command = self.check.command
        assert command
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.output = tempfile.TemporaryFile()
        environment = os.environ | command.environment | {"TMPDIR": self.folder.name}
        self.process = subprocess.Popen(command.limited(), env=environment, cwd=ROOT,
                                        stdin=subprocess.DEVNULL, stdout=self.output,
                                        stderr=self.output)

    def poll(self) -> None:
        if self.process and self.process.poll() is not None:
            self.output.seek(max(0, self.output.seek(0, os.SEEK_END) - KEPT_BYTES))
            text = self.output.read().decode(errors="replace")
            self.result = judge(self.check, self.process.returncode, text)
            self.stop()

    def stop(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.wait()
            self.process = None
            self.output.close()
            self.folder.cleanup()


def start_more(jobs: Iterable[Job], past_failures: bool) -> None:
    """Most checks sleep, so many can share a processor. But none starts while all processors are
    busy, or checks that spin would slow one another, and a hang would take longer to report."""
    running = [job.process.pid for job in jobs if job.process]
    free = 0
    if any(not job.result and not job.process for job in jobs) and len(running) < MAX_RUNNING:
        busy = islice(filter(has_busy_descendant, running), PROCESSORS + 1)
        free = PROCESSORS + 1 - len(list(busy))
    for job in jobs:
        if not free or job.result and not job.result.ok and not past_failures:
            return
        if not job.result and not job.process:
            job.start()
            free -= 1


def expand(suite: Suite) -> list[Check]:
    try:
        return suite()
    except BuildError as error:
        return [Check("build", "build", verdict=Verdict.UNCOMPILED, message=str(error))]


def results(suites: list[Suite], past_failures: bool = False) -> Generator[Result, None, None]:
    """Ends with the first failure, in the order given, unless it is to go past failures."""
    builders = ThreadPoolExecutor(PROCESSORS + 1)
    building: deque[Future[list[Check]]] = deque(builders.submit(expand, each) for each in suites)
    jobs: deque[Job] = deque()
    try:
        while building or jobs:
            while building and building[0].done():
                jobs.extend(map(Job, building.popleft().result()))
            for job in jobs:
                job.poll()
            while jobs and (result := jobs[0].result):
                jobs.popleft()
                yield result
                if not result.ok and not past_failures:
                    return
            start_more(jobs, past_failures)
            time.sleep(POLL_SECONDS)
    finally:
        for job in jobs:
            job.stop()
        builders.shutdown(wait=False, cancel_futures=True)


def first_failure(suites: list[Suite]) -> Result | None:
    with closing(results(suites)) as each:
        return next((result for result in each if not result.ok), None)

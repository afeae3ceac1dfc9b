"""Proves the steps' checks by mutation.

Each line of the reference is mutated at the step that writes it, and no later step's checks count.
A mutant that they do not catch must be in survivors.txt, with the reason.
"""
import argparse
import difflib
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import catalog
import designs
import execute
import files
import instrument
import plan
import starters
import toolchain
from build import Build, link_inputs
from catalog import Step
from checks import Check, judge
from files import Files
from mutants import Mutant, mutants
from project import Project
from settings import BUILD, CC, PROCESSORS, ROOT

LOG = BUILD / "mutants.tsv"
REQUIRED_SHARE = 0.98
PROGRAM_FILES = re.compile(r"(fetch|pool)\.c|(\w+)/\2\.c")  # the rest are the runtime
# The steps whose checks each file of the second design answers to.
SECOND_DESIGN = {"loop.c": (4, 5), "context.c": (6, 6), "list.c": (6, 6), "task.c": (7, 10),
                 "waits.c": (7, 10), "group.c": (7, 10), "semaphore.c": (11, 11)}
NO_BACKTRACES = {"ASAN_OPTIONS": "symbolize=0"}
# No check of the runtime sleeps for this long. Some cases and examples do.
IMPATIENT = {"MONITOR_HANG_SECONDS": "0.5"}


class Relinker(Build):
    """Remembers how each program was linked, so that a mutant costs one compile and one link."""

    def __init__(self, sources: Files):
        super().__init__(Project(Path("mutant"), sources))
        self.recipes: dict[Path, tuple[list[Path], list[str], Step | None]] = {}

    def link(self, name: str, ours: list[Path], names: list[str], step: Step | None) -> Path:
        program = super().link(name, ours, names, step)
        self.recipes[program] = ours, names, step
        return program

    def compile_text(self, name: str, text: str, folder: Path) -> Path:
        place = name.rpartition("/")[0]
        includes = [f"-iquote{root / part}" for part in (place, "")
                    for root in (self.copy, self.given)]
        source = folder / Path(name).name
        source.write_text(text)
        toolchain.run(*CC, *instrument.STEP_FLAGS, "-g0", *includes, "-c", "-o", "mutant.o",
                      source.name, folder=folder)
        return folder / "mutant.o"

    def relink(self, program: Path, name: str, mutant: Path, output: Path) -> None:
        ours, names, step = self.recipes[program]
        inputs = link_inputs([*ours, instrument.monitor(), self.given_code(step)],
                             self.objects(names))
        flags = step.program.link_flags if step and step.program else []
        output.parent.mkdir()
        toolchain.run(*CC, "-s", "-o", output,
                      *(mutant if path == self.compiled.get(name) else path for path in inputs),
                      *instrument.STEP_LINK_FLAGS, *flags)


@dataclass
class Target:
    """A file to mutate, and the steps whose checks may catch it."""
    design: str
    build: Relinker
    name: str
    lines: set[int]
    steps: list[Step]
    catches: Counter[tuple[str, str]] = field(default_factory=Counter)  # by function and check

    @property
    def text(self) -> str:
        return self.build.project.files[self.name].decode()

    def key(self, mutant: Mutant) -> str:
        return f"{self.design}/{self.name} {mutant.label}"

    @cached_property
    def checks(self) -> list[Check]:
        """The latest step's first. The runtime gets no credit for what its programs show."""
        suites = plan.program_suites if PROGRAM_FILES.fullmatch(self.name) else plan.runtime_suites
        return [check for step in reversed(self.steps) for suite in suites(self.build, step)
                for check in suite() if check.command]

    @cached_property
    def object_code(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            return self.build.compile_text(self.name, self.text, Path(folder)).read_bytes()

    def likeliest_first(self, function: str) -> list[Check]:
        def catches(check: Check) -> tuple[int, int]:
            return self.catches[function, check.name], self.catches["", check.name]

        return sorted(self.checks, key=catches, reverse=True)

    def fails(self, check: Check, mutant: Path) -> bool:
        assert check.command
        original = check.command.program
        program = mutant.parent / original.parent.name / original.name
        if not program.exists():
            self.build.relink(original, self.name, mutant, program)
        environment = {name: value.replace(str(original), str(program))
                       for name, value in check.command.environment.items()}
        environment |= NO_BACKTRACES | {"TMPDIR": str(mutant.parent)}
        if check.kind == "check":
            environment |= IMPATIENT
        argv = [word.replace(str(original), str(program)) for word in check.command.argv]
        done = subprocess.run(replace(check.command, argv=argv).limited(), cwd=ROOT,
                              env=os.environ | environment, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        output = done.stdout[-execute.KEPT_BYTES:].decode(errors="replace")
        return not judge(check, done.returncode, output).ok

    def verdict(self, mutant: Mutant) -> str:
        """"uncompiled", "identical", "survived", or "caught by" a check."""
        function = mutant.label.partition(":")[0]
        with tempfile.TemporaryDirectory() as folder:
            try:
                compiled = self.build.compile_text(self.name, mutant.text, Path(folder))
            except toolchain.BuildError:
                return "uncompiled"
            if mutant.text != self.text and compiled.read_bytes() == self.object_code:
                return "identical"
            toolchain.run("sh", instrument.MONITOR / "interpose.sh", instrument.monitor(), compiled)
            for check in self.likeliest_first(function):
                if self.fails(check, compiled):
                    self.catches.update([(function, check.name), ("", check.name)])
                    return f"caught by {check.name}"
        return "survived"


def new_lines(before: bytes, after: bytes) -> set[int]:
    matcher = difflib.SequenceMatcher(None, before.splitlines(), after.splitlines(), False)
    return {line for kind, _, _, start, end in matcher.get_opcodes() if kind != "equal"
            for line in range(start, end)}


def targets() -> Iterator[Target]:
    before: Files = {}
    first_step: dict[str, int] = {}
    for step in catalog.steps():
        sources = starters.reference(step.number)
        build = Relinker(sources)
        for name, text in sources.items():
            if not name.endswith(".h") and text != before.get(name):
                steps = catalog.proved_by(step)[first_step.setdefault(name, step.number) - 1:]
                yield Target(f"{step.number:02}", build, name,
                             new_lines(before.get(name, b""), text), steps or [step])
        before = sources
    build = Relinker(designs.second_design())
    for name, (first, last) in SECOND_DESIGN.items():
        yield Target("second", build, name, new_lines(b"", build.project.files[name]),
                     catalog.steps()[first - 1:last])


def listed_survivors() -> dict[str, str]:
    """The kind of each, by its key."""
    kinds, kind = {}, ""
    for line in files.read_text(designs.HERE / "survivors.txt").splitlines():
        if heading := re.match(r"(equivalent|unpromised|missed): ", line):
            kind = heading[1]
        elif line.startswith("    "):
            kinds[line.strip()] = kind
    return kinds


def run(chosen: dict[str, tuple[Target, Mutant]]) -> dict[str, str]:
    def judge_one(key: str) -> str:
        target, mutant = chosen[key]
        verdict = target.verdict(mutant)
        with LOG.open("a") as log:
            print(key, verdict, sep="\t", file=log)
        return verdict

    plan.prepare(catalog.steps())
    with ThreadPoolExecutor(3 * PROCESSORS) as pool:  # Many checks sleep.
        return dict(zip(chosen, pool.map(judge_one, chosen)))


def report(verdicts: dict[str, str], listed: dict[str, str], is_sample: bool) -> bool:
    counts = Counter(listed.get(key, "unlisted") if verdict == "survived" else verdict.split()[0]
                     for key, verdict in verdicts.items())
    surprises = [key for key, verdict in verdicts.items()
                 if (verdict == "survived") != (key in listed)]
    for key in surprises:
        print(f"{key}\n    {verdicts[key]}, but survivors.txt has {listed.get(key, 'nothing')}")
    breaking = counts["caught"] + counts["missed"] + counts["unlisted"]
    print(f"{len(verdicts)} mutants:", ", ".join(f"{n} {kind}" for kind, n in counts.most_common()))
    print(f"Of the {breaking} that break a promise, {counts['caught']} are caught.")
    return not surprises and (is_sample or counts["caught"] >= REQUIRED_SHARE * breaking)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="of keys, such as ^10/cancel.c")
    parser.add_argument("--sample", type=int, help="this many, by a fixed draw")
    parser.add_argument("--resume", action="store_true",
                        help=f"keep the verdicts in {LOG}, but for unlisted survivors")
    options = parser.parse_args()

    every = {target.key(mutant): (target, mutant) for target in targets()
             for mutant in mutants(target.name, target.text, target.lines)}
    listed = listed_survivors()
    if stale := [key for key in listed if key not in every]:
        sys.exit("\n    ".join(["survivors.txt lists mutants that no longer exist:", *stale]))
    keys = [key for key in every if re.search(options.pattern, key)]
    if options.sample:
        drawn = sorted(keys, key=files.digest)[:options.sample]
        keys = [key for key in keys if key in drawn]
    logged = files.read_text(LOG).splitlines() if options.resume and LOG.exists() else []
    earlier = {key: verdict for key, _, verdict in (line.rpartition("\t") for line in logged)}
    known = {key: earlier[key] for key in keys
             if key in earlier and (earlier[key] != "survived" or key in listed)}
    verdicts = known | run({key: every[key] for key in keys if key not in known})
    return report(verdicts, listed, len(keys) < len(every))


if __name__ == "__main__":
    sys.exit(not main())

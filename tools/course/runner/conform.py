"""The conformance suite: on one program of the reader's, or on every fetch of the course."""
import os
import re
import shlex
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

import execute
import files
import programs
from checks import Check, Command, Verdict, listed
from settings import BUILD, CourseError


def course_programs() -> dict[str, list[str]]:
    text = files.read_text(programs.CONFORMANCE / "programs.txt")
    return {path: traits.split() for path, traits in re.findall(r"^(\d\S+) +(.*)", text, re.M)}


def command(program: Path, traits: list[str], environment: dict[str, str], *more: Path) -> Command:
    """Lacks only the name of a case."""
    settings = {"CONFORM_PROGRAM": os.path.join(".", program), "CONFORM_TRAITS": " ".join(traits),
                "CONFORM_FENCE": os.path.relpath(programs.fence())}
    return Command([str(programs.cases(*more))], environment | settings, program, 120)


def cases(program: Path, traits: list[str], pattern: str) -> list[Check]:
    found = listed(command(program, traits, {}), "case")
    if not found[0].command:
        raise CourseError(found[0].message.strip())
    return [check for check in found if fnmatchcase(check.name, pattern)]


def wanted_cases() -> str:
    """CASE, or the filter of TEST_FLAGS, which `make test` gives to every suite."""
    match = re.search(r"--filter[ =](\S+?)/(\S+)", os.environ.get("TEST_FLAGS", ""))
    if match:
        return match[2] if fnmatchcase("conformance", match[1]) else ""
    return os.environ.get("CASE") or "*"


def run(targets: dict[Path, list[str]]) -> tuple[int, int]:
    """Prints each failure and skip, and returns how many passed and failed."""
    programs.need("server", *{"https" for traits in targets.values() if "https" in traits})
    programs.practice_server()
    passed = failed = 0
    skips = set()
    for result in execute.results([partial(cases, program, traits, wanted_cases())
                                   for program, traits in targets.items()], past_failures=True):
        check = result.check
        if result.verdict is Verdict.SKIPPED:
            skips.add(f"skipped {check.name}: {result.output}")
        elif result.ok:
            passed += 1
        else:
            failed += 1
            assert check.command
            program = check.command.program
            again = ["make", "conform", f"PROGRAM={program}", f"CASE={check.name}"]
            if targets[program]:
                again.append(f"TRAITS={' '.join(targets[program])}")
            if BUILD != Path("build"):
                again.append(f"BUILD={BUILD}")
            print(f"FAIL  {check.name}\n{result.output}\nTo fail in the same way:\n"
                  f"$ {shlex.join(again)}\n")
    print(*sorted(skips), f"{passed} passed, {failed} failed", sep="\n")
    return passed, failed


def conform_course() -> bool:
    return not run({BUILD / path: traits for path, traits in course_programs().items()})[1]


def conform_one() -> bool:
    program = Path(os.environ.get("PROGRAM", ""))
    if not program.name:
        raise CourseError("Name a program: make conform PROGRAM=./mine")
    if not (program.is_file() and os.access(program, os.X_OK)):
        raise CourseError(f"{program} is not a program: build it first")
    given = os.environ.get("TRAITS", "").replace(",", " ").split()
    known = [trait for path, traits in course_programs().items() if program.match(path)
             for trait in traits]
    passed, failed = run({program: given or known})
    if given and not {"sleeps", "one-thread"} & set(given):
        print('These traits allow a busy loop, or threads. To rule those out, add "sleeps '
              'one-thread" to TRAITS.')
    return passed > 0 and not failed

"""The course's commands: python3 tools/course/runner/main.py COMMAND [ARGUMENT...]

Make passes N, WORK, CASE, FILE, PART, HINT, BUILD and CC in the environment.
"""
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path

import cache
import catalog
import conform
import debug
import files
import folder
import grade
import hints
import learn
import starters
import verify
from catalog import Exercise, Item, Step
from settings import WORK, CourseError, make_command


def setting(name: str) -> str:
    return os.environ.get(name, "")


def item() -> Item:
    return catalog.choose(setting("N"))


def step() -> Step:
    return catalog.step(int(catalog.choose(setting("N"), "step").name))


def exercise() -> Exercise:
    chosen = catalog.choose(setting("N"), "exercise")
    assert isinstance(chosen, Exercise)
    return chosen


def target() -> debug.Target:
    return debug.Target(None if setting("FILE") else step(), setting("CASE"), setting("FILE"))


def start() -> None:
    folder.update()
    print(f"Your files are in {WORK}/. Go on: {make_command('learn')}")


def show_progress() -> None:
    folder.update()
    learn.learn()
    folder.update()  # A step that has just passed may bring the next one's files.


def write_reference(number: str, target: str) -> None:
    files.write(Path(target), starters.project(int(number)) | starters.reference(int(number)))


def list_steps() -> None:
    for each in catalog.steps():
        print(each.number, each.lesson, each.page, each.title, sep="\t")


# One that returns False has failed.
COMMANDS: dict[str, Callable[..., bool | None]] = {
    "start": start,
    "learn": show_progress,
    "step": lambda: verify.check_step(step(), setting("CASE"), setting("PART")),
    "exercise": lambda: verify.check_exercise(exercise()),
    "watch": lambda: verify.watch(item() if setting("N") else None, setting("CASE"),
                                  setting("PART")),
    "debug": lambda: debug.debug(target()),
    "trace": lambda: debug.trace(target()),
    "hint": lambda: hints.show_hint(item(), setting("HINT")),
    "solution": lambda: hints.show_solution(item()),
    "diff": lambda: hints.show_diff(step() if setting("N") else None),
    "catch-up": lambda: folder.catch_up(step().number),
    "grade": lambda: grade.grade(WORK),
    "conform": conform.conform_one,
    # For our own tests and tools.
    "conform-course": conform.conform_course,
    "reference": write_reference,
    "steps": list_steps,
}


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in COMMANDS:
        print(f"{__doc__}\nThe commands: {' '.join(COMMANDS)}", file=sys.stderr)
        return 2
    os.environ.update(LC_ALL="C.UTF-8", LANGUAGE="")  # The tools' messages are read.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        failed = COMMANDS[arguments[0]](*arguments[1:]) is False
        sys.stdout.flush()
        cache.prune()
        return int(failed)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        os._exit(128 + signal.SIGPIPE)
    except (CourseError, OSError) as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

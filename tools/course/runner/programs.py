"""The programs that hold none of the reader's code, and the packages that they need."""
import os
import subprocess
import sys
import threading
from functools import cache as memoize
from pathlib import Path

import files
import toolchain
from instrument import LANGUAGE
from settings import BUILD, CC, COURSE, PROCESSORS, ROOT, CourseError

SUPPORT = COURSE / "support"
HARNESS = COURSE / "harness"
CONFORMANCE = COURSE / "conformance"

one_make = threading.Lock()


@memoize
def need(*groups: str) -> None:
    """Installs what is missing, or says how to. It may ask, so call it before any thread starts."""
    if subprocess.run(["sh", ROOT / "common/needs.sh", *groups], stdout=sys.stderr).returncode:
        raise CourseError("The machine is not set up yet, so your code was not checked.")


def build(name: str, sources: list[Path], *flags: str) -> Path:
    try:
        defines = [f'-DBUILD_DIR="{BUILD}"', *(flag for flag in flags if flag.startswith("-D"))]
        objects = toolchain.compile_files(sources, [*LANGUAGE, "-fPIC", *defines],
                                          [SUPPORT, HARNESS, CONFORMANCE])
        return toolchain.link(name, objects, flags)
    except toolchain.BuildError as error:
        raise CourseError(f"{error}The course's own {name} does not build here.") from error


@memoize
def limit() -> Path:
    return build("limit", [COURSE / "runner/limit.c", SUPPORT / "descendants.c"])


@memoize
def fence() -> Path:
    """It covers liburing where that is installed, so its key has the system's headers too."""
    source = CONFORMANCE / "fence/fence.c"
    headers = files.digest(toolchain.run(*CC, *LANGUAGE, "-M", source))
    return build("fence.so", [source], f"-DHEADERS={headers}", "-shared", "-ldl")


@memoize
def cases(*more: Path) -> Path:
    """The conformance suite, with more cases."""
    shared = [*SUPPORT.glob("*.c"), *CONFORMANCE.glob("*.c"), HARNESS / "harness.c"]
    return build("cases", [*shared, *more])


def practice_server() -> None:
    with one_make:
        make_practice_server()


@memoize
def make_practice_server() -> None:
    """Make builds this one, since the lessons use it too. Our caller's jobserver is not passed."""
    variables = os.environ.get("MAKEFLAGS", "").partition("-- ")[2]
    done = subprocess.run(["make", f"-j{PROCESSORS}", f"BUILD={BUILD}", BUILD / "practice-server"],
                          env=os.environ | {"MAKEFLAGS": f"-- {variables}"}, capture_output=True,
                          text=True, errors="replace")
    if done.returncode:
        raise CourseError(f"{done.stderr}The practice server does not build here.")

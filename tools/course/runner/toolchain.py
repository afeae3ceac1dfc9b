"""The compiler and binutils. Each function returns a file of the cache, and may run in a thread."""
import os
import re
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache as memoize
from pathlib import Path
from typing import TypeVar

import cache
import files
from settings import CC, PROCESSORS, ROOT, CourseError

A = TypeVar("A")
B = TypeVar("B")

processors = threading.Semaphore(PROCESSORS)


class BuildError(Exception):
    """Holds what the tool printed."""


def parallel(function: Callable[[A], B], arguments: Iterable[A]) -> list[B]:
    with ThreadPoolExecutor(PROCESSORS) as pool:
        return list(pool.map(function, arguments))


def run(*command: str | Path, folder: Path = ROOT) -> str:
    with processors:
        done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, errors="replace")
    if done.returncode:
        raise BuildError(done.stdout)
    return done.stdout


@memoize
def compiler() -> str:
    """Tells one compiler, or one release of it, from another."""
    path = shutil.which(CC[0])
    if not path:
        raise CourseError(f"There is no compiler called {CC[0]}.")
    return f"{os.path.realpath(path)} {os.stat(path).st_mtime} {CC[1:]}"


def inputs(source: Path, includes: Sequence[Path]) -> list[bytes]:
    """The contents of a source and of the headers that it leads to."""
    paths, contents = [source], []
    for path in paths:
        contents.append(path.read_bytes())
        for name in files.named_sources(contents[-1]):
            places = (Path(os.path.normpath(folder / name)) for folder in (path.parent, *includes))
            header = next((place for place in places if place.is_file()), None)
            if header and header not in paths:
                paths.append(header)
    return contents


def compile_file(source: Path, flags: Sequence[str], includes: Sequence[Path] = (),
                 folder: Path = ROOT, shown_as: Path = ROOT) -> Path:
    """Relative paths start at `folder`, which reports and gdb know as `shown_as`. So an object
    serves for every copy of the reader's sources in which its own files are the same."""
    def make(path: Path) -> None:
        search = [word for include in includes for word in ("-iquote", str(include))]
        log = run(*CC, *flags, *search, f"-fdebug-prefix-map={folder.resolve()}={shown_as}",
                  "-c", "-o", path, os.path.join(".", source), folder=folder)
        path.with_name("log").write_text(log)

    contents = inputs(folder / source, [folder / include for include in includes])
    key = (compiler(), flags, source, includes, shown_as, contents)
    return cache.entry(f"{source.stem}.o", key, make)


def compile_files(sources: Iterable[Path], flags: Sequence[str],
                  includes: Sequence[Path] = ()) -> list[Path]:
    return parallel(lambda source: compile_file(source, flags, includes), sorted(sources))


def warnings(object_file: Path) -> str:
    return object_file.with_name("log").read_text()


def archive(name: str, objects: Sequence[Path]) -> Path:
    return cache.entry(f"{name}.a", objects, lambda path: run("ar", "qcs", path, *objects))


def link(name: str, objects: Sequence[Path], flags: Sequence[str]) -> Path:
    return cache.entry(name, (compiler(), objects, flags),
                       lambda path: run(*CC, "-o", path, *objects, *flags))


def symbols(binaries: Sequence[Path]) -> set[str]:
    """The global symbols that these define."""
    def make(path: Path) -> None:
        path.write_text(run("nm", "--portability", "--extern-only", "--defined-only", *binaries))

    text = cache.entry("symbols", binaries, make).read_text() if binaries else ""
    return set(re.findall(r"^(\S+) [A-UX-Z] ", text, re.MULTILINE))


def renamed(binary: Path, names: dict[str, str]) -> Path:
    options = [f"--redefine-sym={old}={new}" for old, new in sorted(names.items())]
    if not options:
        return binary
    return cache.entry(binary.name, (binary, options),
                       lambda path: run("objcopy", *options, binary, path))

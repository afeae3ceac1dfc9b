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

TOOL_SECONDS = "120"

processors = threading.Semaphore(PROCESSORS)


class BuildError(Exception):
    """Holds what the tool printed."""


def parallel(function: Callable[[A], B], arguments: Iterable[A]) -> list[B]:
    with ThreadPoolExecutor(PROCESSORS) as pool:
        return list(pool.map(function, arguments))


def run(*command: str | Path, folder: Path = ROOT) -> str:
    with processors:
        done = subprocess.run(["timeout", "--verbose", TOOL_SECONDS, *command], cwd=folder,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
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


@memoize
def scan(path: str, modified: int) -> tuple[str, list[str]]:
    """A file's digest, and what it may include."""
    text = Path(path).read_bytes()
    return files.digest(text), files.named_sources(text)


def inputs(source: Path, includes: Sequence[Path]) -> list[str]:
    """The digests of a source and of the headers that it leads to."""
    paths, digests = [str(source)], []
    for path in paths:
        digest, names = scan(path, os.stat(path).st_mtime_ns)
        digests.append(digest)
        for name in names:
            places = (f"{folder}/{name}" for folder in (os.path.dirname(path), *includes))
            header = next(filter(os.path.isfile, places), None)
            if header and os.path.normpath(header) not in paths:
                paths.append(os.path.normpath(header))
    return digests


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


@memoize
def symbol_table(binary: Path) -> tuple[set[str], set[str]]:
    """The global symbols that it defines, and those that it needs."""
    text = cache.entry("symbols", binary, lambda path: path.write_text(
        run("nm", "--portability", "--extern-only", binary))).read_text()
    return (set(re.findall(r"^(\S+) [A-TX-Z] ", text, re.MULTILINE)),
            set(re.findall(r"^(\S+) U\b", text, re.MULTILINE)))


def symbols(binaries: Sequence[Path]) -> set[str]:
    """The global symbols that these define."""
    return {name for binary in binaries for name in symbol_table(binary)[0]}


def needed_by(roots: Sequence[Path], objects: Sequence[Path]) -> list[Path]:
    """Those of `objects` that a linker would take from an archive of them."""
    found = list(roots)
    for binary in found:
        needs = symbol_table(binary)[1] - symbols(roots)
        found += [each for each in objects if each not in found and needs & symbol_table(each)[0]]
    return [each for each in objects if each in found]


def renamed(binary: Path, names: dict[str, str]) -> Path:
    options = [f"--redefine-sym={old}={new}" for old, new in sorted(names.items())]
    if not options:
        return binary
    return cache.entry(binary.name, (binary, options),
                       lambda path: run("objcopy", *options, binary, path))

"""Links the reader's code into programs, with the course's own flags, headers and given code."""
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache as memoize
from pathlib import Path

import cache
import catalog
import given
import instrument
import toolchain
from catalog import Step
from programs import HARNESS, SUPPORT
from project import Project
from settings import COURSE, ROOT
from toolchain import BuildError

# Put before a name in a copy of the reader's headers, when one of our checks has that name too.
THEIRS = "readers_own_"


def undefined_in(error: BuildError) -> list[str]:
    return sorted(set(re.findall(r"undefined reference to [`'](\w+)", str(error))))


def link_inputs(ours: Sequence[Path], theirs: Sequence[Path]) -> list[Path]:
    """A global that both sides define is renamed on ours, so the reader may use any name."""
    clashes = toolchain.symbols(ours) & toolchain.symbols(theirs) - {"main"}
    names = {symbol: f"course.{symbol}" for symbol in clashes}
    names |= {symbol: symbol.removeprefix(THEIRS) for binary in ours
              for symbol in toolchain.symbol_table(binary)[1] if symbol.startswith(THEIRS)}
    binaries = [*theirs, *(toolchain.renamed(binary, names) for binary in ours)]
    return sorted(binaries, key=lambda binary: binary.suffix == ".a")


def link_together(name: str, ours: Sequence[Path], theirs: Sequence[Path],
                  flags: Sequence[str]) -> Path:
    return toolchain.link(name, link_inputs(ours, theirs), flags)


@memoize
def harness(*flags: str) -> list[Path]:
    return toolchain.compile_files(HARNESS.glob("*.c"), flags, [SUPPORT])


@memoize
def given_headers() -> Path:
    return cache.folder_of(given.tree(catalog.steps(), flat=True))


@memoize
def common_objects() -> list[Path]:
    sources = [path for path in given.library() if path.suffix == ".c"]
    flags = [*instrument.STEP_FLAGS, f'-DAWAIT_VERSION="{given.version()}"']
    return toolchain.compile_files(sources, flags, sorted(ROOT.glob("common/*/")))


def stand_ins(functions: list[str]) -> Path:
    """Each fails the check that calls it."""
    text = '#include "harness.h"\n' + "".join(
        f'void {name}(void) {{ check_fail("It calls {name}, which is not written yet. Define it '
        'in a .c or .S file beside fetch.c, without static."); }\n' for name in functions)
    source = cache.folder_of({"unwritten.c": text.encode()}) / "unwritten.c"
    return toolchain.compile_file(source, instrument.LANGUAGE, [HARNESS])


class Build:
    """A file that does not compile matters only to the programs that cannot link without it."""

    def __init__(self, project: Project, flags: Sequence[str] = ()):
        self.project = project
        self.flags = flags  # further ones, for all that is compiled on the reader's headers
        self.copy = cache.folder_of(project.files)
        self.given = given_headers()
        self.compiled: dict[str, Path | BuildError] = {}
        self.lock = threading.Lock()

    def compile(self, source: Path, place: str = "", copy: Path | None = None) -> Path:
        """Compiles a file, theirs or ours, on the reader's headers."""
        includes = [Path(place), self.given / place, Path("."), self.given]
        if source.is_absolute():
            includes.insert(0, HARNESS)
        flags = [*instrument.STEP_FLAGS, *self.flags, "-idirafter", "."]
        # An object that holds none of their code names no folder, and so serves for every one.
        inline = any(b"inline" in data for name, data in self.project.files.items()
                     if name.endswith(".h"))
        shown = self.project.folder.absolute() if inline or not source.is_absolute() else ROOT
        return toolchain.compile_file(source, flags, list(dict.fromkeys(includes)),
                                      copy or self.copy, shown)

    def compile_ours(self, source: Path, place: str = "") -> Path:
        """Tries again if their headers declare a name that the source has a use of its own for."""
        try:
            return self.compile(source, place)
        except BuildError as error:
            quoted = re.findall(r"error: [^‘'\n]*[‘'](?:struct |enum )?(\w+)[’']", str(error))
            names = "|".join(name for name in quoted if not name.startswith("aw_"))
            if names:
                renamed = {name: re.sub(rf"\b({names})\b".encode(), THEIRS.encode() + rb"\1", data)
                           for name, data in self.project.files.items()}
                with suppress(BuildError):
                    return self.compile(source, place, cache.folder_of(renamed))
            raise

    def attempt(self, name: str) -> Path | BuildError:
        try:
            return instrument.interposed(self.compile(Path(name), name.rpartition("/")[0]))
        except BuildError as error:
            return error

    def objects(self, names: list[str]) -> list[Path]:
        with self.lock:
            new = [name for name in names if name not in self.compiled]
            self.compiled.update(zip(new, toolchain.parallel(self.attempt, new)))
        return [found for name in names if isinstance(found := self.compiled[name], Path)]

    def errors(self, names: list[str]) -> str:
        return "".join(str(found) for name in names
                       if isinstance(found := self.compiled[name], BuildError))

    def compiler_output(self) -> str:
        return "".join(str(found) if isinstance(found, BuildError) else toolchain.warnings(found)
                       for found in list(self.compiled.values()))

    def runtime(self, step: Step | None = None) -> list[str]:
        """All the sources without a main: those beside fetch.c, and in the step's own folder."""
        names = [name for name in self.project.sources() if name != "fetch.c"]
        if step and step.program:
            place = step.program.name
            names += [name for name in self.project.sources(place) if name != f"{place}/{place}.c"]
        return names

    def given_code(self, step: Step | None) -> Path:
        objects = list(common_objects())
        if step and step.program:
            place = step.program.name
            objects += toolchain.parallel(lambda source: self.compile_ours(source, place),
                                          sorted((self.given / place).glob("*.c")))
        return toolchain.archive("given", objects)

    def link(self, name: str, ours: list[Path], names: list[str], step: Step | None) -> Path:
        """With a main of ours, only the reader's files that it leads to are linked. So a change to
        any other file leaves the program as it is."""
        theirs = self.objects(names)
        if ours:
            theirs = toolchain.needed_by(ours, theirs)
        flags = step.program.link_flags if step and step.program else []
        try:
            return link_together(name, [*ours, instrument.monitor(), self.given_code(step)], theirs,
                                 [*instrument.STEP_LINK_FLAGS, *flags])
        except BuildError as error:
            if undefined_in(error) and self.errors(names):
                raise BuildError(self.errors(names)) from error
            raise

    def program(self, step: Step) -> Path:
        """The step's own program, or else fetch."""
        name = step.program.name if step.program else "fetch"
        main = f"{name}/{name}.c" if step.program else "fetch.c"
        names = [main, *self.runtime(step)] if main in self.project.files else self.runtime(step)
        return self.link(name, [], names, step)

    def example(self, path: str) -> Path:
        ours = [self.compile_ours(ROOT / f"{path}.c")]
        return self.link(Path(path).name, ours, self.runtime(), None)

    def checks(self, step: Step) -> Path:
        """It links before every function is written, so that a step can be done in parts."""
        scenarios = toolchain.compile_files((COURSE / "steps/scenarios").glob("*.c"),
                                            [*instrument.LANGUAGE, "-O2"], [HARNESS])
        ours = [self.compile_ours(step.runtime_checks, step.program.name if step.program else ""),
                *harness(*instrument.STEP_FLAGS), toolchain.archive("scenarios", scenarios)]
        try:
            return self.link("checks", ours, self.runtime(step), step)
        except BuildError as error:
            unwritten = [name for name in undefined_in(error) if name.startswith("aw_")]
            if not unwritten:
                raise
            return self.link("checks", [*ours, stand_ins(unwritten)], self.runtime(step), step)

"""The project's given/: the part of common/ that the reader builds on, and the steps' examples."""
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

import catalog
import files
from catalog import Step
from files import Files
from settings import COURSE, ROOT

STARTER = ROOT / "01_blocking/project/fetch.c"


@cache
def common() -> dict[str, Path]:
    return {path.name: path for path in sorted(ROOT.glob("common/*/*.[ch]"))}


def included_by(name: str) -> list[str]:
    return [header for header in files.named_sources(files.read(common()[name]))
            if header in common()]


def implementing(header: str) -> list[str]:
    """job.c and job_result.c belong to job.h, but url_list.c has a header of its own."""
    stem = header.removesuffix(".h")
    return [name for name in common() if name == f"{stem}.c"
            or re.fullmatch(rf"{stem}_\w+\.c", name) and f"{name[:-1]}h" not in common()]


def closure(names: list[str], leads_to: Callable[[str], list[str]]) -> list[str]:
    found = list(dict.fromkeys(names))
    for name in found:
        found += [new for new in dict.fromkeys(leads_to(name)) if new not in found]
    return sorted(found)


@cache
def shown_headers() -> list[str]:
    """Those that the starter or a step's page names, and what they include."""
    paths = [STARTER, *(ROOT / step.page for step in catalog.steps() if not step.program)]
    pages = "".join(map(files.read_text, paths))
    named = [name for name in re.findall(r"\b\w+\.h\b", pages) if name in common()]
    return closure(named, included_by)


@cache
def library() -> list[Path]:
    """The shown headers, and all that it takes to link what they declare."""
    names = closure(shown_headers(), lambda name: included_by(name) + implementing(name))
    return [common()[name] for name in names]


def monitor() -> list[Path]:
    """For make fetch-debug, which has no watchdog: a real server may take as long as it likes."""
    return [path for path in sorted((COURSE / "monitor").iterdir())
            if path.suffix in (".c", ".h", ".flags", ".sh", ".mk") and path.name != "watchdog.c"]


def version() -> str:
    return str(re.findall(r"^VERSION := (.*)", files.read_text(ROOT / "Makefile"), re.M)[0])


def of_step(step: Step) -> Files:
    examples = files.by_name((ROOT / f"{path}.c" for path in step.examples), "examples")
    return examples | {name: files.read(path) for name, path in step.given.items()}


def with_private_names(name: str, text: bytes) -> bytes:
    """What an internal header declares is linked under another name, so that no Makefile can find
    it clashing with a global of the reader's, who has never seen it."""
    name = Path(name).name
    if not name.endswith(".h") or name not in common() or name in shown_headers():
        return text
    declared = re.findall(rb"^(?!static|typedef)\w[^(;{\n]*?\b(\w+)\(", text, re.MULTILINE)
    return b"".join(b"#pragma redefine_extname %s given_%s\n" % (function, function)
                    for function in declared if not function.startswith(b"_")) + text


def tree(steps: list[Step], flat: bool) -> Files:
    """With `flat` there is no internal/, for a Makefile that does not look there."""
    internal = "" if flat else "internal/"
    found = {f"{internal}version.h": f'#define AWAIT_VERSION "{version()}"\n'.encode()}
    for path in library():
        found[("" if path.name in shown_headers() else internal) + path.name] = files.read(path)
    if not flat:
        found |= files.by_name(monitor(), "internal/monitor")
    for step in steps:
        found |= of_step(step)
    return found

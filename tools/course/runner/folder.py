"""Keeps the reader's folder up to date. Nothing that they wrote is ever lost."""
import shutil
import subprocess
import tempfile
import time
import zlib
from pathlib import Path

import catalog
import editor
import files
import snapshots
import starters
from files import Files
from project import Project
from settings import COURSE, ROOT, WORK, make_command

RECORD = WORK / ".starters"  # each version of each starter that the folder has had, as cksum prints
GIVEN = "project/given/"
REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def cksum(name: str, data: bytes) -> str:
    """POSIX's CRC is zlib's with the bits in the other order, and the length at the end."""
    length = len(data).to_bytes((len(data).bit_length() + 7) // 8, "little")
    crc = zlib.crc32((data + length).translate(REVERSED_BITS), 0xFFFFFFFF)
    return f"{int(f'{crc:032b}'[::-1], 2)} {len(data)} {name}"


def back_up(label: str, contents: Files) -> Path:
    (WORK / "backups").mkdir(exist_ok=True)
    prefix = f"{time.strftime('%F-%H%M%S')}-{label}."
    backup = WORK / "backups" / Path(tempfile.mkdtemp(prefix=prefix, dir=WORK / "backups")).name
    files.write(backup, contents)
    return backup


def committed(path: Path) -> bytes | None:
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        return None
    done = subprocess.run(["git", "cat-file", "blob", f"HEAD:{path}"], capture_output=True)
    return None if done.returncode else done.stdout


class Update:
    def __init__(self) -> None:
        WORK.mkdir(parents=True, exist_ok=True)
        self.known = set(files.read_text(RECORD).splitlines() if RECORD.exists() else [])
        self.names = {line.split(" ", 2)[-1] for line in self.known}
        self.added = 0

    def record(self, name: str, data: bytes) -> None:
        if cksum(name, data) not in self.known:
            with RECORD.open("a") as record:
                print(cksum(name, data), file=record)

    def is_edited(self, name: str) -> bool:
        return cksum(name, files.read(WORK / name)) not in self.known

    def rescue(self, name: str) -> None:
        """A file of given/ is about to be replaced or removed."""
        if self.is_edited(name):
            backup = back_up("given", {Path(name).name: (WORK / name).read_bytes()})
            print(f"{WORK / GIVEN} belongs to the course. Your {Path(name).name} from there is now "
                  f"in {backup}.")

    def add(self, name: str, data: bytes) -> None:
        """An answer that was typed into the stage's folder would block a git pull there."""
        files.write(WORK, {name: data})
        self.added += 1
        for exercise in catalog.exercises():
            starter = exercise.starter.relative_to(ROOT)
            if exercise.path == name and (original := committed(starter)) not in (None, data):
                self.record(name, original or b"")
                print(f"Your answer in {starter} is now in {WORK / name}.\n    Edit it there from "
                      f"now on. To keep git pull working: git checkout {starter}")

    def offer(self, name: str, data: bytes) -> None:
        """A .c file is never replaced: even a recorded starter may have had an answer in it."""
        mine = WORK / name
        if not mine.exists() and not mine.is_symlink():
            self.add(name, data)
        elif not mine.is_file() or files.read(mine) == data:
            pass
        elif name.startswith(GIVEN):
            self.rescue(name)
            files.write(WORK, {name: data})
        elif not name.endswith(".c") and not self.is_edited(name):
            files.write(WORK, {name: data})
            print(f"Updated {mine}, which you had not edited.")
        elif name in self.names and cksum(name, data) not in self.known:
            files.write(WORK, {f"{name}.new": data})
            print(f"The course's starter for {mine} has changed.\n    Your file is untouched, and "
                  f"is the one that is used.\n    Compare it with {mine}.new")
        self.record(name, data)

    def needs_flat_given(self) -> bool:
        """A Makefile from before given/internal/ existed is replaced, unless it was edited."""
        name = "project/Makefile"
        return ((WORK / name).is_file() and self.is_edited(name)
                and b"given/internal" not in files.read(WORK / name))

    def run(self, reached: int) -> None:
        project = starters.project(reached, self.needs_flat_given())
        wanted = {"README.md": files.read(COURSE / "reader.md"), **starters.exercises(),
                  **files.under("project", project)}
        for name, data in sorted(wanted.items()):
            self.offer(name, data)
        for name in sorted(self.names - set(wanted)):
            if name.startswith(GIVEN) and ".." not in name and (WORK / name).is_file():
                self.rescue(name)
                (WORK / name).unlink()
        if self.added:
            print(f"Files added to {WORK}/: {self.added}.")


def update(asked_for: int = 0) -> None:
    """Adds missing files, refreshes given/, and reports starters that have changed."""
    begun = [step.number for step in catalog.steps()
             if step.program and (WORK / "project" / step.program.name).is_dir()]
    following = [step.number + 1 for step in snapshots.passed(WORK)]
    Update().run(max([asked_for, *begun, *following]))
    editor.describe_stages()


def catch_up(number: int) -> None:
    """The reader's other sources go too, since they would clash with the reference's. So does
    their Makefile, which may name them."""
    reference = starters.reference(number)
    update(number)
    project = WORK / "project"
    new = starters.sources(number) | reference | {"Makefile": starters.project(number)["Makefile"]}
    old = {name: (project / name).read_bytes() for name in [*Project.read(project).files, *new]
           if (project / name).is_file()}
    backup = back_up(f"before-step-{number}", old)
    for name in old:
        (project / name).unlink()
    files.write(project, new)
    update(number)
    print(f"{project} is now the reference at the end of step {number}.\n"
          f"What you had is in {backup}.\nGo on: {make_command('learn')}")

"""A copy of the project's sources for each step that has passed."""
import shutil
import tempfile
from pathlib import Path

import catalog
import files
from catalog import Step
from project import Project


def folder(work: Path, step: Step) -> Path:
    return work / f"snapshots/{step.number:02}"


def passed(work: Path) -> list[Step]:
    return [step for step in catalog.steps() if folder(work, step).is_dir()]


def read(work: Path, step: Step) -> Project:
    return Project.read(folder(work, step))


def save(work: Path, step: Step, project: Project) -> None:
    """Earlier steps that have no snapshot get this one too."""
    for each in catalog.proved_by(step):
        target = folder(work, each)
        if target.is_dir() and (each is not step or read(work, each).files == project.files):
            continue
        target.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
            files.write(Path(scratch, "new"), project.files)
            if target.is_dir():
                shutil.move(target, Path(scratch, "old"))
            Path(scratch, "new").rename(target)

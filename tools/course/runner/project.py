"""The reader's sources, read at one moment, so that what is checked is what is kept."""
import re
from dataclasses import dataclass
from pathlib import Path

import catalog
import files
from catalog import Step
from files import Files


@dataclass(frozen=True)
class Project:
    folder: Path  # as reports name it; nothing more is read from there
    files: Files
    writable: bool = False  # whether a check may leave a failing scenario in the folder

    @staticmethod
    def read(folder: Path, writable: bool = False) -> "Project":
        """The files beside fetch.c and in the programs' folders, and nothing else of theirs."""
        places = ["", *(step.program.name for step in catalog.steps() if step.program)]
        paths = [path for place in places for path in sorted((folder / place).glob("[!.]*"))
                 if path.suffix in files.SOURCE_SUFFIXES and path.is_file()]
        found = {str(path.relative_to(folder)): files.read(path) for path in paths}
        return Project(folder, found, writable)

    def sources(self, place: str = "") -> list[str]:
        """The files to compile in one folder."""
        return [name for name in self.files
                if name.rpartition("/")[0] == place and not name.endswith(".h")]

    def has_started(self, step: Step) -> bool:
        return any(re.search(step.word.encode(), data)
                   for name, data in self.files.items() if not name.endswith(".h"))

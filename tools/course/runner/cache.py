"""Built files, kept under names that come from all that went into them, so none is ever stale."""
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import files
from files import Files
from settings import BUILD

FOLDER = BUILD.absolute() / "course/cache"
MAX_ENTRIES = 3000
MAYBE_IN_USE_SECONDS = 3600

locks: dict[Path, threading.Lock] = {}


def entry(name: str, key: object, make: Callable[[Path], object]) -> Path:
    """Returns a file called `name`, which make(path) writes if this key is new. It may write
    others beside it. Threads and processes can ask at once."""
    folder = FOLDER / files.digest(name, key)
    with locks.setdefault(folder, threading.Lock()):
        if not folder.exists():
            FOLDER.mkdir(parents=True, exist_ok=True)
            unfinished = Path(tempfile.mkdtemp(dir=FOLDER))
            try:
                make(unfinished / name)
                publish(unfinished, folder)
            finally:
                shutil.rmtree(unfinished, ignore_errors=True)
        os.utime(folder)
    return folder / name


def publish(unfinished: Path, folder: Path) -> None:
    try:
        unfinished.rename(folder)
    except OSError:
        if not folder.exists():  # Otherwise another process was quicker.
            raise


def folder_of(sources: Files) -> Path:
    def make(path: Path) -> None:
        path.mkdir()
        files.write(path, sources)

    return entry("source", sorted(sources.items()), make)


def prune() -> None:
    """Removes the entries that have gone unused for longest."""
    folders = list(FOLDER.glob("*"))
    if len(folders) > MAX_ENTRIES:
        used = {}
        for folder in folders:
            with suppress(FileNotFoundError):  # Another process has just finished or removed it.
                used[folder] = folder.stat().st_mtime
        for folder in sorted(used, key=used.__getitem__)[:-MAX_ENTRIES]:
            if used[folder] < time.time() - MAYBE_IN_USE_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)

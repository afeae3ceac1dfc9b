"""Sets of source files, held in memory."""
import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

# The contents of each file, by its relative path.
Files = dict[str, bytes]

SOURCE_SUFFIXES = (".c", ".h", ".S")


def read(path: Path) -> bytes:
    """A file saved on Windows reads as a clean one."""
    return path.read_bytes().removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")


def read_text(path: Path) -> str:
    return read(path).decode(errors="replace")


def by_name(paths: Iterable[Path], folder: str = "") -> Files:
    return {os.path.join(folder, path.name): read(path) for path in paths}


def read_tree(folder: Path) -> Files:
    return {str(path.relative_to(folder)): read(path)
            for path in sorted(folder.rglob("*")) if path.is_file()}


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": data for name, data in files.items()}


def write(folder: Path, files: Files) -> None:
    """Replaces a symbolic link, rather than writing through it."""
    for name, data in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_bytes(data)


def named_sources(text: bytes) -> list[str]:
    """Every file that this C could include, whether directly or through a macro."""
    return [name.decode() for name in re.findall(rb'["<]([\w./+-]+\.[chS])[">]', text)]


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]

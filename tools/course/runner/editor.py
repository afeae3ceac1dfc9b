"""Tells an editor how the stages are compiled. clangd looks in build/ by itself."""
import json
from pathlib import Path

import given
from settings import ROOT
from starters import EDITOR_FLAGS

DATABASE = ROOT / "build/compile_commands.json"


def search_order(source: Path, folders: list[Path]) -> list[Path]:
    """A project's headers have the names of libawait's, so only a project's files see them."""
    in_project = "project" in source.parts
    seen = [folder for folder in folders if in_project or "project" not in folder.parts]
    return sorted(seen, key=lambda folder: ("project" not in folder.parts,
                                            folder.parts[0] != source.parts[0]))


def describe_stages() -> None:
    sources = [path.relative_to(ROOT) for top in ("0*", "common", "tools/awfetch")
               for path in sorted(ROOT.glob(f"{top}/**/*.[ch]"))]
    folders = list(dict.fromkeys(path.parent for path in sources if path.suffix == ".h"))
    flags = ["cc", *EDITOR_FLAGS, f'-DAWAIT_VERSION="{given.version()}"']
    flags += [f"-idirafter{folder}" for folder in folders if "lib" in folder.parts]  # <await.h>
    searches = {folder: [f"-iquote{each}" for each in search_order(folder, folders)]
                for folder in {source.parent for source in sources}}
    text = json.dumps([{"directory": str(ROOT), "file": str(source),
                        "arguments": [*flags, *searches[source.parent], str(source)]}
                       for source in sources])
    if not DATABASE.exists() or DATABASE.read_text() != text:
        DATABASE.parent.mkdir(exist_ok=True)
        DATABASE.write_text(text)

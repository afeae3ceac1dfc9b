"""The replays' data, for static/player.js, which has its types."""

import json
import posixpath
from pathlib import Path
from typing import Any

import addresses
import highlight
import replays
from page import MARKDOWN
from replay.catalog import REPLAYS, RUNS, choices


def as_script(data: dict[str, Any]) -> str:
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def label(name: str) -> str:
    run = RUNS[name]
    return f"Stage {run.stage:02}: {run.choice or run.title.lower()}"


def run_data(name: str) -> dict[str, Any]:
    run, recording = RUNS[name], replays.load(name)
    return {"name": name, "title": run.title, "label": label(name),
            "sources": [{"name": run.source.name, "lines": highlight.lines(run.code(), "c")}],
            **{key: part for key, part in recording.items() if key not in ("port", "calls")}}


def write_runs(site: Path) -> None:
    """A page holds one run, and loads these when the reader asks for another."""
    for name in RUNS:
        (site / replays.FOLDER / f"{name}.js").write_text(
            f"document.currentScript.run = {as_script(run_data(name))};\n")


def html(name: str, origin: Path) -> str:
    replay, transcript = REPLAYS[name], replays.FOLDER / f"{name}.md"
    data = {"run": run_data(name),
            "choices": [(other, RUNS[other].choice) for other in choices(name) if replay.choice],
            "others": [(other, label(other)) for other, run in RUNS.items()
                       if run.fetches and replay.fetches and (replay.choice or other != name)],
            "folder": posixpath.dirname(addresses.relative(transcript, origin)) or "."}
    about = "" if origin == transcript else (
        f'<figcaption>A real run of <a href="{addresses.relative(replay.source, origin)}"><code>'
        f"{replay.source.name}</code></a>. {MARKDOWN.renderInline(replay.note)} "
        f'<a href="{addresses.relative(transcript, origin)}">The steps as a table</a>.'
        "</figcaption>")
    return (f'<figure class="replay"><script type="application/json">{as_script(data)}</script>'
            f"{about}</figure>")

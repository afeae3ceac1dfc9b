"""A replay on a page: its data, for static/player.js."""

import json
from pathlib import Path

import addresses
import highlight
import replays
from page import MARKDOWN
from replay.record import REPLAYS


def html(name: str, origin: Path) -> str:
    """player.js finds this, and has the types of the data. A lane or panel is stored once."""
    replay, steps = REPLAYS[name], replays.load(name)["steps"]
    tables: dict[str, dict[str, int]] = {"lanes": {}, "panels": {}}
    for step in steps:
        for key, table in tables.items():
            step[key] = [table.setdefault(json.dumps(item), len(table)) for item in step[key]]
    transcript = replays.FOLDER / f"{name}.md"
    sources = [{"name": replay.source.name, "lines": highlight.lines(replay.code(), "c")}]
    data = {"title": replay.title, "sources": sources, "steps": steps,
            **{key: list(map(json.loads, table)) for key, table in tables.items()}}
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    about = "" if origin == transcript else (
        f'<figcaption>A real run of <a href="{addresses.relative(replay.source, origin)}"><code>'
        f"{replay.source.name}</code></a>. {MARKDOWN.renderInline(replay.note)} "
        f'<a href="{addresses.relative(transcript, origin)}">All the steps as a table</a>.'
        "</figcaption>")
    return (f'<figure class="replay"><script type="application/json">{text}</script>{about}'
            "</figure>")

"""Keep the replays in docs/replays equal to what their programs do, and the links to them."""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from page import Page, Rot
from replay import invariants
from replay.catalog import REPLAYS, RUNS, choices
from replay.record import record

FOLDER = Path("docs/replays")
LINK = re.compile(r"[> ]*\*\*Replay:\*\* ")


def pack(recording: dict[str, Any]) -> dict[str, Any]:
    """As it is stored and played: each lane and panel once, in a table that the steps index."""
    tables: dict[str, dict[str, int]] = {"lanes": {}, "panels": {}}
    steps = [step | {key: [table.setdefault(json.dumps(item), len(table)) for item in step[key]]
                     for key, table in tables.items()} for step in recording["steps"]]
    return recording | {"steps": steps,
                        **{key: list(map(json.loads, table)) for key, table in tables.items()}}


def load(name: str) -> dict[str, Any]:
    return dict(json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8")))


def as_json(recording: dict[str, Any]) -> str:
    """A call or a step on each line, for the sake of diffs."""
    def dump(part: Any) -> str:
        if isinstance(part, list):
            return "[\n" + ",\n".join(json.dumps(item, ensure_ascii=False) for item in part) + "\n]"
        return json.dumps(part)

    return "{" + ",\n".join(f'"{key}": {dump(part)}' for key, part in recording.items()) + "}\n"


def transcript(name: str, recording: dict[str, Any]) -> str:
    """The replay as a table, for GitHub, which runs no scripts."""
    replay = REPLAYS[name]
    source = os.path.relpath(replay.source, FOLDER)
    lines = [f"# Stage {replay.stage:02}: {replay.title.lower()}", "",
             f"A real run of [`{replay.source}`]({source}). {replay.note} Steps that repeat are "
             "left out.", "",
             "| Step | ms | Line | Call | What happened |", "|--:|--:|--:|---|---|"]
    told, output = set(), ""
    for number, step in enumerate(recording["steps"], 1):
        gist = re.sub(r"\d+", "", step["text"])
        if "question" not in step and (gist not in told or step["output"] != output):
            call = " → ".join(f"`{step[key]}`" for key in ("call", "result") if key in step)
            lines.append(f"| {number} | {step['time']:.1f} | [{step['line']}]({source}#L"
                         f"{step['line']}) | {call} | {step['text']} |")
        told.add(gist)
        output = step["output"]
    return "\n".join(lines) + "\n"


def files(name: str, recording: dict[str, Any]) -> dict[Path, str]:
    found = {FOLDER / f"{name}.json": as_json(pack(recording))}
    if name in REPLAYS:
        found[FOLDER / f"{name}.md"] = transcript(name, recording)
    return found


def verify(name: str, refresh: bool, redraw: bool) -> None:
    """The program is run again on the recorded system calls, so no timing can upset the check."""
    try:
        recording = record(name, None if refresh and redraw else load(name))
    except (Rot, OSError, ValueError) as reason:
        if not refresh:
            raise Rot(f"the replay is out of date; run make lessons\n{reason}") from reason
        recording = record(name)
    if problems := invariants.problems(RUNS[name], recording["steps"]):
        raise Rot("\n".join(["the picture is wrong", *problems]))
    for path, text in files(name, recording).items():
        if path.is_file() and path.read_text(encoding="utf-8") == text:
            continue
        if not refresh:
            raise Rot("the replay is out of date; run make lessons")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        print(f"recorded {path}")


def check_directives(page: Page, refresh: bool) -> set[str]:
    """Put a link to the transcript under each directive, and return the replays' names."""
    names = set()
    for directive in page.directives:
        if directive.kind != "replay":
            continue
        with page.blame(directive.start):
            name = " ".join(directive.words)
            if name not in REPLAYS:
                raise Rot(f"write: replay: NAME, with one of {', '.join(REPLAYS)}")
            names.add(name)
            replay, end = REPLAYS[name], directive.end
            target = os.path.relpath(FOLDER / f"{name}.md", page.path.parent)
            wanted = page.indented(directive.start, [
                f"**Replay:** [{replay.title}]({target}), a real run of `{replay.source.name}`, "
                "step by step."])
            shown = page.lines[end:end + 1] if LINK.match("".join(page.lines[end:end + 1])) else []
            if shown != wanted and not refresh:
                raise Rot("the link to the replay is missing or out of date; run make lessons")
            if shown != wanted:
                page.edits.append((end, end + len(shown), wanted))
    return names


def check(pages: list[Page], refresh: bool, redraw: bool) -> list[str]:
    def problem(name: str) -> str:
        try:
            verify(name, refresh, redraw)
        except Rot as rot:
            return f"{FOLDER}/{name}.json: {rot}"
        return ""

    names = {page.path.stem for page in pages if page.path.parent == FOLDER} & set(REPLAYS)
    for page in pages:
        names |= check_directives(page, refresh)
    runs = [run for name in sorted(names) for run in choices(name)]
    # A recording that shared the machine with another would have that one's delays in its times.
    with ThreadPoolExecutor(1 if refresh else os.cpu_count()) as pool:
        return list(filter(None, pool.map(problem, runs)))

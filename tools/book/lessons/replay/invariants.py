"""What is true of the program at every step, and so must be true of every picture.

These read only the finished steps and the source, and share nothing with the narrators.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from replay.catalog import Run

Json = dict[str, Any]

# If a sentence has the first, the marked line has the second.
SUBJECTS = [
    (r"is printed", r"^ +report\("),
    (r"spawns|joins the run queue", r"spawn\("),
    (r"`swapcontext`|scheduler switches", r"swapcontext\("),
    (r"\b(parks|resumes)\b", r"(swapcontext|await_\w+|as_completed|gather|acquire|aw_\w+)\("),
    (r"loop (calls|takes|wakes)", r"watcher\.callback\("),
    (r"when socket \d+ is \w+\.", r"^ +watch\("),
    (r"permit (is|goes)|`acquire`", r"^ +acquire\("),
    (r"The permit of|the permit of", r"^ +release\("),
    (r"has returned.* wakes", r"^ +wake\("),
    (r"loop ends", r"while \("),
    (r"All done", r"^ +(fetch_all|run)\("),
    (r"first task starts|starts on a stack|` starts\.", r"^static int \w+\("),
    (r"^`\S+` returns(\.| `)|returns that", r"^ +return "),
    (r"closes socket|`close`", r"close\("),
]
# If a sentence has the first, a panel's title has the second.
PANELS = [(r"\bset\b", "set"), (r"run queue|the queue", "Run queue"), (r"watcher", "Watchers"),
          (r"permit", "Permits"), (r"waiters", "Waiters"), (r"timer", "Timers")]
STATES = {"Run queue": {"runnable"}, "Running": {"running", "ending"}}


@dataclass
class Picture:
    step: Json
    line: str  # The marked one.
    permits: int

    def chips(self) -> Iterator[tuple[Json, Json]]:
        """Each with its panel, but for those that are crossed out."""
        return ((panel, item) for panel in self.step["panels"] for item in panel["items"]
                if item.get("mark") != "removed")


def exactly_one_runs(picture: Picture) -> Iterator[str]:
    lanes = picture.step["lanes"]
    running = [n for n, lane in enumerate(lanes) if lane["tone"] in ("run", "sleep", "spin")]
    if running != [picture.step["running"]] or not lanes[running[0]]["frames"]:
        yield f"exactly one stack runs, but it is lanes {running}"


def every_task_is_in_one_place(picture: Picture) -> Iterator[str]:
    for number, lane in enumerate(picture.step["lanes"]):
        places = [panel["title"] for panel, item in picture.chips()
                  if panel.get("place") and item["lane"] == number]
        if lane["kind"] != "task" or lane["tone"] == "done":
            continue
        if len(places) != (lane["tone"] != "idle") or any(
                lane["state"] not in STATES.get(place, {"parked", "parking"}) for place in places):
            yield f"{lane['name']} is {lane['state']}, but its places are {places}"


def permits_add_up(picture: Picture) -> Iterator[str]:
    holders = [item.get("lane") for panel, item in picture.chips() if panel["title"] == "Permits"]
    if len(holders) != picture.permits:
        yield f"{len(holders)} permits are held or free, of {picture.permits}"
    for number, lane in enumerate(picture.step["lanes"] if picture.permits else []):
        if number not in holders and any(frame["name"] == "fetch_one" for frame in lane["frames"]):
            yield f"{lane['name']} fetches without a permit"


def the_finished_hold_nothing(picture: Picture) -> Iterator[str]:
    for number, lane in enumerate(picture.step["lanes"]):
        held = [panel["title"] for panel, item in picture.chips() if item.get("lane") == number]
        held += ["a stack"] if lane["kind"] == "task" and lane["frames"] else []
        if lane["tone"] == "done" and held:
            yield f"{lane['name']} is done, but still has {held}"


def the_line_is_the_one_spoken_of(picture: Picture) -> Iterator[str]:
    step = picture.step
    if "question" in step:  # It speaks of what is to come.
        return
    wanted = [line for words, line in SUBJECTS if re.search(words, step["text"])]
    if "call" in step:
        wanted.append(rf"\b{step['call'].partition('(')[0]}\(")
    if not wanted:
        yield "SUBJECTS does not say which line this sentence speaks of"
    for pattern in wanted:
        if not re.search(pattern, picture.line):
            yield f"the marked line does not match {pattern}: {picture.line.strip()}"


def what_is_named_is_drawn(picture: Picture) -> Iterator[str]:
    step, text = picture.step, picture.step["text"]
    frames = [frame for lane in step["lanes"] for frame in lane["frames"]]
    variables = [" ".join(pair) for frame in frames for pair in frame["variables"].items()]
    drawn = "\n".join([
        picture.line, step.get("call", ""), step.get("result", ""), *variables,
        *(each["name"] for each in step["lanes"] + frames),
        *(item.get("note", "") for panel in step["panels"] for item in panel["items"])])
    sockets = re.findall(r"(?:[Ss]ockets?|descriptor) ((?:\d+(?:, | and )?)+)", text)
    for name in re.findall(r"`(.*?)`", text) + re.findall(r"user \d+", text):
        if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", drawn):
            yield f"{name} is not drawn"
    for fd in re.findall(r"\d+", " ".join(sockets)):
        if not re.search(rf"(fd |socket |[({{]|, |^){fd}\b", drawn, re.MULTILINE):
            yield f"socket {fd} is not drawn"
    for words, title in PANELS:
        if re.search(words, text) and not any(title in panel["title"] for panel in step["panels"]):
            yield f"no panel has '{title}' in its title"


INVARIANTS = (exactly_one_runs, every_task_is_in_one_place, permits_add_up,
              the_finished_hold_nothing, the_line_is_the_one_spoken_of, what_is_named_is_drawn)


def problems(run: Run, steps: list[Json]) -> list[str]:
    code = run.code().split("\n")
    return [f"step {number} ({step['text'][:40]}…): {problem}"
            for number, step in enumerate(steps, 1) for invariant in INVARIANTS
            for problem in invariant(Picture(step, code[step["line"] - 1], run.permits))]

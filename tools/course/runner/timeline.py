"""Turns the events that monitor/trace.c recorded into the steps of a replay.

The comment at the top of tools/book/site/static/picture.js defines a step. The kinds of event:

    make, free      a task has been given its stack, or has lost it
    pause, run      the two sides of a switch; the text is aw_park's `what`, or the entry's address
    call, return    a system call, and its result
    append, remove  a link, and for `append` the list that it joins
    full            nothing more was recorded, until any of these:
    state, fault    where a task was at the fault, and where the running one was
"""

import re
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Iterable

MAX_LANES = 16  # Later tasks take turns in the last.
PLUMBING = re.compile(r"tools/course/(monitor|harness)/|libsanitizer|sysdeps|csu/")
SLEEP = re.compile(r"no timeout|timeout [1-9]")


@dataclass(frozen=True)
class Frame:
    function: str
    file: str
    line: int


@dataclass(frozen=True)
class Event:
    kind: str
    time: float
    task: int
    text: str
    frames: tuple[Frame, ...]  # Outermost first.


@dataclass(frozen=True)
class Lane:
    name: str
    state: str = "not made yet"
    tone: str = "idle"
    detail: str = ""
    stack: tuple[str, ...] = ()


@dataclass(frozen=True)
class Place:
    title: str
    tasks: tuple[int, ...]


def symbolize(program: Path, addresses: Iterable[str]) -> dict[str, Frame]:
    """Those of the addresses that have a line in the reader's files or the check's."""
    wanted = sorted(set(addresses))
    lines = subprocess.run(["addr2line", "--functions", "--exe", program], check=True,
                           input="\n".join(wanted), stdout=subprocess.PIPE, encoding="utf-8",
                           errors="surrogateescape").stdout.splitlines()
    places = (re.match(r"(.+):([1-9]\d*)( \(.*\))?$", line) for line in lines[1::2])
    return {address: Frame(function, place[1], int(place[2]))
            for address, function, place in zip(wanted, lines[::2], places)
            if place and not PLUMBING.search(place[1])}


def read_events(recording: Path, program: Path) -> list[Event]:
    # A program that was killed may have left half a line.
    lines = recording.read_bytes().rstrip(b"\0").decode(errors="replace").split("\n")[:-1]
    rows = [line.split("\t") for line in lines]
    for row in rows:
        if row[0] == "run" and row[3].startswith("0x"):
            row[4] += row[3]  # A task that starts has no frame yet, so give it the entry's.
    frames = symbolize(program, (address for row in rows for address in row[4].split()))
    events = []
    for kind, time, task, text, addresses in rows:
        stack = [frames[address] for address in addresses.split() if address in frames]
        if kind == "run" and len(stack) > 1 and text in frames:
            stack.pop()
        events.append(Event(kind, float(time) - float(rows[0][1]), int(task), text,
                            tuple(reversed(stack))))
    return events


def find_links(events: list[Event]) -> tuple[dict[int, str], set[str]]:
    """Each task's link, and the ready queues. A scheduler takes the one out of the other just
    before it first switches to the task. One that never runs has the next link to join a queue."""
    links: dict[int, str] = {}
    lists: dict[str, str] = {}
    queues = set()
    removed = ""
    for event in events:
        if event.kind == "append":
            link, joined = event.text.split()
            lists[link] = joined
        elif event.kind == "remove":
            removed = event.text
        elif event.kind == "run":
            if event.task and event.task not in links and removed in lists:
                links[event.task] = removed
                queues.add(lists[removed])
            removed = ""
    newest = 0
    for event in events:
        if event.kind == "make":
            newest = event.task
        elif event.kind == "append" and newest and event.text.split()[1] in queues:
            links.setdefault(newest, event.text.split()[0])
    return links, queues


def name_of(task: int) -> str:
    return f"task {task}" if task else "the main stack"


@dataclass
class Timeline:
    events: list[Event]
    ending: str  # The sentence of the last step.
    steps: list[dict[str, Any]] = field(default_factory=list)
    # Each distinct value is stored once, and steps hold its index.
    lanes: dict[Lane, int] = field(default_factory=dict)
    places: dict[Place, int] = field(default_factory=dict)
    files: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.links, self.ready_queues = find_links(self.events)
        self.owners: dict[str, int] = {}
        self.ready: list[str] = []
        self.running = 0
        self.started = {0}
        rows = min(max((event.task for event in self.events), default=0), MAX_LANES) + 1
        self.rows = [Lane(name_of(task)) for task in range(rows)]
        self.parked: list[int] = []
        self.update(0, state="running", tone="run")
        for event, following in zip(self.events, [*self.events[1:], None]):
            self.apply(event, following)
        if self.steps and self.events[-1].kind != "fault":
            self.steps.append({key: value for key, value in self.steps[-1].items()
                               if key not in ("call", "result")} | {"text": self.ending})

    def update(self, task: int, **changes: Any) -> None:
        row = min(task, MAX_LANES)
        if self.rows[row].name != name_of(task):
            self.rows[row] = Lane(name_of(task), "paused", "wait")
        self.rows[row] = replace(self.rows[row], **changes)
        if "state" in changes:
            self.parked = [other for other in self.parked if other != task]
            self.parked += [task] if task and changes["state"] in ("parked", "paused") else []

    def switch_to(self, task: int) -> None:
        self.running = task
        self.update(task, state="running", tone="run", detail="")

    def pause(self, event: Event) -> None:
        stack = tuple(frame.function for frame in event.frames)
        if self.links.get(event.task) in self.ready:
            self.update(event.task, state="ready", tone="ready", stack=stack)
        elif event.text:
            self.update(event.task, state="parked", tone="wait", detail=f"for {event.text}",
                        stack=stack)
        else:
            self.update(event.task, state="paused", tone="queue", stack=stack)

    def apply(self, event: Event, following: Event | None) -> None:
        task, name = event.task, name_of(event.task).capitalize()
        match event.kind:
            case "make":
                self.owners[self.links.get(task, "")] = task
                self.update(task, state="not started", tone="queue")
                self.add_step(event, f"{name} gets a stack and a first frame.")
            case "free":
                self.owners.pop(self.links.get(task, ""), None)
                self.update(task, state="ended", tone="done", detail="", stack=())
                self.add_step(event, f"{name}'s stack is given back.")
            case "pause":
                self.pause(event)
                verb = f"parks for {event.text}, and switches" if event.text else "switches"
                goal = "away"
                if following and following.kind == "run":  # The picture has both sides.
                    goal = f"to {name_of(following.task)}"
                    self.switch_to(following.task)
                self.add_step(event, f"{name} {verb} {goal}.", is_running=False)
            case "run":
                self.switch_to(task)
                verb = "goes on from its last switch" if task in self.started else "starts"
                self.started.add(task)
                self.add_step(event, f"{name} {verb}.")
            case "append":
                self.append(event)
            case "remove" if event.text in self.ready:
                self.ready.remove(event.text)
            case "call":
                self.call(event, following.text if following and following.kind == "return" else "")
            case "full":
                self.ready.clear()
                self.parked.clear()
                self.add_step(event, "The trace is full. What came next is left out.")
                self.rows = [Lane(lane.name, "not recorded") for lane in self.rows]
            case "state":
                self.pause(event)
            case "fault":
                self.running = task
                self.update(task, state="stopped here", tone="cancel")
                self.add_step(event, self.ending)

    def append(self, event: Event) -> None:
        link, joined = event.text.split()
        is_ready = joined in self.ready_queues
        if is_ready:
            self.ready.append(link)
        if task := self.owners.get(link):
            if is_ready and task != self.running:
                self.update(task, state="ready", tone="ready", detail="")
            where = "the ready queue" if is_ready else "a list of waiters"
            self.add_step(replace(event, task=task), f"Task {task} joins {where}.")

    def call(self, event: Event, result: str) -> None:
        name = f"{name_of(event.task).capitalize()} calls `{event.text.split('(')[0]}`"
        last = self.steps[-1] if self.steps else {}
        if result and (last.get("call"), last.get("result")) == (event.text, result):
            self.repeats += 1
            last["text"] = f"{name}, {self.repeats:,} times in a row."
            return
        self.repeats: int = 1
        if SLEEP.search(event.text):
            self.update(self.running, state="asleep", tone="sleep")
            self.add_step(event, f"{name}, in which the thread may sleep.")
            self.update(self.running, state="running", tone="run")
        else:
            self.add_step(event, f"{name}.")
        self.steps[-1].update(call=event.text, result=result)

    def add_step(self, event: Event, text: str, is_running: bool = True) -> None:
        if not event.frames and not self.steps:
            return
        if is_running:
            self.update(self.running, stack=tuple(frame.function for frame in event.frames))
        if event.frames:
            here = event.frames[-1]
            place = {"function": here.function, "line": here.line,
                     "source": self.files.setdefault(here.file, len(self.files))}
        else:
            place = {key: self.steps[-1][key] for key in ("function", "line", "source")}
        queue = tuple(self.owners[link] for link in self.ready if link in self.owners)
        is_task = self.running not in (0, *queue, *self.parked)
        places = [Place("Ready queue", queue[:MAX_LANES + 1]),
                  Place("Running", (self.running,) if is_task else ()),
                  Place("Parked", tuple(self.parked[:MAX_LANES + 1]))] if self.ready_queues else []
        self.steps.append({
            "time": round(event.time, 3), "text": text, **place,
            "actor": min(event.task, MAX_LANES), "running": min(self.running, MAX_LANES),
            "lanes": [self.lanes.setdefault(lane, len(self.lanes)) for lane in self.rows],
            "panels": [self.places.setdefault(each, len(self.places)) for each in places]})

    def tables(self) -> dict[str, Any]:
        """The parts of the replay that do not need the source files."""
        panels = [{"title": place.title, "place": True,
                   "items": [{"text": name_of(task), "lane": task} if number < MAX_LANES else
                             {"text": "and more"} for number, task in enumerate(place.tasks)]}
                  for place in self.places]
        lanes = [{"name": lane.name, "kind": "task", "state": lane.state, "tone": lane.tone,
                  "detail": lane.detail,
                  "frames": [{"name": function, "variables": {}} for function in lane.stack]}
                 for lane in self.lanes]
        return {"steps": self.steps, "lanes": lanes, "panels": panels}

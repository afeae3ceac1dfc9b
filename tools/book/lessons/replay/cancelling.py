"""Narrates the cancellation in 05_coroutines/examples/groups.c. This runs inside gdb.

It reads libawait's private structures, but shows only the example and the calls that it makes.
"""

import errno
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import gdb

from replay.debugger import (MAIN, Frame, Json, Lane, Narrator, frames, function_name, listed,
                             value)

TASK_FUNCTIONS = ("load_page", "load_gallery", "download")


@dataclass
class Wait:
    line: int
    call: str
    until: float = 0  # In seconds, if it is a sleep.


def fibers_in(head: Any, member: str) -> Iterator[Any]:
    fiber = gdb.lookup_type("struct aw_fiber")
    link = head["next"]
    while link != head.address:
        yield gdb.Value(int(link) - fiber[member].bitpos // 8).cast(fiber.pointer())
        link = link["next"]


def tree(scope: Any, parent: Any = None) -> Iterator[tuple[Any, Any]]:
    """The tasks that were started in a scope, or further in, each with its parent."""
    while scope:
        for child in fibers_in(scope["children"], "sibling"):
            yield child, parent
            yield from tree(child["root"].address, child)
        scope = scope["inner"]


def lane_of(fiber: Any) -> int:
    return int(fiber["number"]) if fiber else MAIN


def name_of(fiber: Any) -> str:
    function = function_name(fiber["fn"])
    if function != "download":
        return function
    return str(fiber["arg"].cast(gdb.lookup_type("struct file").pointer())["name"].string())


def code(result: int) -> str:
    return f"-{errno.errorcode[-result]}" if result else "0"


class Cancelling(Narrator):
    VARIABLES = {"download": ("fd", "error"), "load_gallery": ("cat", "dog", "error"),
                 "load_page": ("text", "error"), "aw_sleep": ("seconds",)}

    def __init__(self, source: Path) -> None:
        super().__init__(source)
        self.lanes = [Lane("the loop", "thread", frames=[Frame("main"), Frame("aw_run_with")])]
        self.results: dict[int, int] = {}
        self.waits: dict[int, Wait] = {}
        self.sockets: dict[int, int] = {}  # The descriptor of each lane that has had one.
        self.interrupted: list[str] = []
        for function in TASK_FUNCTIONS:
            self.at(function, self.started)
            self.inside(function, "return 0" if function == "load_page" else "return error",
                        self.returned)
        self.inside("download", "printf(", self.closed)
        self.inside("aw_spawn", "}", self.spawned)
        self.at("suspend", self.parked)
        self.inside("suspend", "}", self.resumed)
        self.at("aw_loop_turn", self.turned)
        self.inside("unpark", "}", self.woke)
        self.inside("aw_scope_cancel", "}", self.cancelled)

    # The program's state.

    def describe(self, name: str, content: Any) -> str:
        if content.type.code == gdb.TYPE_CODE_STRUCT:
            return "{" + str(content["name"].string()) + "}"
        return code(int(content)) if name == "error" else str(content)

    def stack(self) -> list[Frame]:
        """The example's functions, and the call into the library that the innermost is making."""
        running = frames()
        first = next((n for n, frame in enumerate(running) if self.is_shown(frame)), None)
        if first is None:
            return [Frame("libawait")]
        return super().stack() + ([self.draw(running[first - 1])] if first else [])

    def open_sockets(self) -> Json:
        """The kernel says which are open."""
        descriptors = Path(f"/proc/{gdb.selected_inferior().pid}/fd")
        return {"title": "Open sockets",
                "items": [self.chip(lane, f"socket {fd}") for lane, fd in self.sockets.items()
                          if (descriptors / str(fd)).is_symlink()]}

    def look(self) -> tuple[int, list[Json]]:
        running = lane_of(value("aw_state.current"))
        ready = list(map(lane_of, fibers_in(value("aw_state.ready"), "link")))
        parked = []
        self.lanes[MAIN].state, self.lanes[MAIN].tone = "paused", "queue"
        for fiber, parent in sorted(tree(value("&aw_state.top.scope")),
                                    key=lambda pair: lane_of(pair[0])):
            if lane_of(fiber) == len(self.lanes):
                self.lanes.append(Lane(name_of(fiber), "task"))
            lane, is_cancelled = self.lanes[lane_of(fiber)], fiber["scope"]["cancelled"]
            lane.detail = ("cancelled" if is_cancelled else f"child of {name_of(parent)}"
                           if parent else "")
            if fiber["waiting_for"]:
                parked.append(lane_of(fiber))
                lane.state, lane.tone = "parked", "wait" if fiber["cancellable"] else "queue"
            elif lane_of(fiber) in ready:
                lane.state, lane.tone = "runnable", "cancel" if is_cancelled else "ready"
        for number, result in self.results.items():
            lane = self.lanes[number]
            lane.state, lane.tone, lane.detail, lane.frames = "done", "done", code(result), []
        lane = self.lanes[running]
        lane.tone = "run"
        lane.state = ("parking" if running in parked else "ending" if running in self.results
                      else "running")
        if running != MAIN:
            lane.frames = self.stack()
        sleeping = sorted((self.waits[n].until, n) for n in parked if self.waits[n].until)
        return running, [
            self.place("Run queue", ready), self.place("Running", {running} - {MAIN, *parked}),
            self.place("Awaiting a group", (n for n in parked if not self.waits[n].until)),
            self.place("Timers", []) | {"items": [self.chip(n, f"at {until:g} s")
                                                  for until, n in sleeping]},
            self.open_sockets()]

    def step(self, text: str, mark: str | int, **fields: Any) -> None:
        self.time = float(value("aw_state.loop->virtual_now")) * 1000
        super().step(text, mark, **fields)

    def run(self) -> Json:
        recording = super().run()
        for step in self.steps:  # Every step has a lane for each task, even one that is yet to be.
            step["lanes"] += [asdict(Lane(lane.name, "task"))
                              for lane in self.lanes[len(step["lanes"]):]]
        return recording

    @staticmethod
    def current() -> tuple[int, str]:
        fiber = value("aw_state.current")
        return lane_of(fiber), f"`{name_of(fiber)}`"

    # Events.

    def spawned(self) -> None:
        if not value("aw_state.current"):
            return
        self.look()
        who, child = self.current()[1], f"`{self.lanes[-1].name}`"
        self.step(self.say(
            "spawn",
            f"{who} has opened a group, and spawns {child} into it. A task that is added with "
            "`aw_spawn` cancels its whole group if it fails.",
            f"{child} goes into the same group. Neither has run yet.",
            f"{who} opens a group of its own, inside its parent's, and spawns {child}.",
            f"With {child}, the tree has five tasks."), "aw_spawn", call="aw_spawn(&group, …)",
            result="0")

    def started(self) -> None:
        who = self.current()[1]
        self.step(self.say("start", f"The first task starts, in {who}.",
                           f"{who} starts on a stack of its own. libawait switches straight from "
                           "one task to the next.", f"Now {who} starts."),
                  gdb.newest_frame().function().line)

    def parked(self) -> None:
        (lane, who), (caller, call) = self.current(), self.stack()[-2:]
        line = self.line_calling(call.name)
        if "fd" in caller.variables:
            self.sockets[lane] = int(caller.variables["fd"])
        if call.name == "aw_sleep":
            seconds, fd = call.variables["seconds"], self.sockets.get(lane)
            self.waits[lane] = Wait(line, f"aw_sleep({seconds})", self.time / 1000 + float(seconds))
            text = self.say(
                "sleep", f"{who} sleeps for {seconds} s. It parks, which lets its children run.",
                f"{who} has opened socket {fd}. Its download is only a sleep, of {seconds} s, and "
                "is going to fail.",
                f"{who} has socket {fd}, and needs {seconds} s. `download` has no code for "
                "cancellation.", f"{who} needs as long, with socket {fd}.")
        else:
            self.waits[lane] = Wait(line, f"{call.name}(&group)")
            text = self.say(
                "close", f"{who} closes its group, which waits until both pictures have ended. "
                "Their arguments are its local variables, so it must not return sooner.",
                f"{who} has listed the tasks, and now waits for its own group.")
        self.step(text, line, call=self.waits[lane].call)

    def turned(self) -> None:
        sleeps = {self.waits[number].until: number for number, lane in enumerate(self.lanes)
                  if lane.state.startswith("park") and self.waits[number].until}
        if sleeps and not any(fibers_in(value("aw_state.ready"), "link")):
            lane = sleeps[min(sleeps)]
            self.step("No task can run, so the loop waits for the first timer.",
                      self.waits[lane].line, call=self.waits[lane].call, actor=lane)
            self.steps[-1]["lanes"][MAIN] |= {"state": "waiting", "tone": "sleep"}

    def woke(self) -> None:
        fiber = value("fiber")
        lane, who = lane_of(fiber), f"`{name_of(fiber)}`"
        if value("result") != 0:
            self.interrupted.append(who)
            return
        text = (f"The virtual clock jumps to that timer, and the loop moves {who} to the "
                "run queue." if not value("aw_state.current") else self.say(
                    "empty", f"That was the last task in the group of {who}. Only now does it "
                    "wake: cancelling asks tasks to stop, and the group waits until they have.",
                    f"The group of {who} is empty in its turn, so it wakes. Cancellation went "
                    "down the tree, and the tasks have ended from the leaves up."))
        self.step(text, self.waits[lane].line, call=self.waits[lane].call, actor=lane)

    def resumed(self) -> None:
        lane, who = self.current()
        result, wait = int(value("self->wake_result")), self.waits[lane]
        if not wait.until:
            self.step(f"{who} resumes in `aw_group_close`, with nobody left to wait for.",
                      wait.line, call=wait.call)
            return
        self.step(f"The sleep of {who} is over, and returns 0." if not result else self.say(
            "cancelled", f"The sleep of {who} returns {wait.until - self.time / 1000:g} s early, "
            "with `-ECANCELED`. Nothing has been killed: it is an ordinary error.",
            f"The sleep of {who} returns `-ECANCELED` too."),
            wait.line, call=wait.call, result=code(result))

    def closed(self) -> None:
        lane, who = self.current()
        fd = self.sockets[lane]
        self.step(self.say(
            "closed", f"The download of {who} has failed, and it closes socket {fd}.",
            f"{who} closes socket {fd} itself, on the same line as after any error. Nobody else "
            "could: only its `fd` says that there is one.",
            f"{who} closes socket {fd}, the last that was open."),
            "close", call=f"close({fd})", result="0")
        self.steps[-1]["panels"][-1]["items"].insert(
            0, self.chip(lane, f"socket {fd}") | {"mark": "removed"})

    def returned(self) -> None:
        (lane, who), result = self.current(), int(value("error"))
        if self.names()[-1] == "load_page":
            text = (f"{who} returns. It got the error that began it all after "
                    f"{self.time / 1000:g} s and not 60, and no task or socket is left behind.")
        elif self.names()[-1] == "load_gallery":
            text = (f"A scope around its group is cancelled, so {who} got `{code(result)}`, and "
                    "returns that.")
        else:
            text = f"{who} returns `{code(result)}`." + " The page is no use now." * (
                result != -errno.ECANCELED)
        self.step(text, gdb.newest_frame().find_sal().line)
        self.results[lane] = result

    def cancelled(self) -> None:
        lane = lane_of(value("scope->owner"))
        self.step("The failure cancels the group's scope, and with it everything below, in one "
                  f"go. The sleeps of {listed(self.interrupted)} are interrupted, and both join "
                  "the run queue.", self.waits[lane].line, call=self.waits[lane].call, actor=lane)

"""Narrates the cancellation in 05_coroutines/examples/groups.c. This runs inside gdb.

It reads libawait's private structures, but shows only the example and the calls that it makes, so
a change inside the library leaves the replay as it is.
"""

import errno
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import gdb

from replay.debugger import Json, Lane, Narrator, frames, function_name, listed, value


def fibers_in(head: Any, member: str) -> Iterator[Any]:
    fiber = gdb.lookup_type("struct aw_fiber")
    link = head["next"]
    while link != head.address:
        yield gdb.Value(int(link) - fiber[member].bitpos // 8).cast(fiber.pointer())
        link = link["next"]


def tree(scope: Any, depth: int = 0) -> Iterator[tuple[Any, int]]:
    """The tasks that were started in a scope, or further in, parents first."""
    while scope:
        for child in fibers_in(scope["children"], "sibling"):
            yield child, depth
            yield from tree(child["root"].address, depth + 1)
        scope = scope["inner"]


def lane_of(fiber: Any) -> int:
    return int(fiber["number"]) - 1


def name_of(fiber: Any) -> str:
    function = function_name(fiber["fn"])
    if function != "download":
        return function
    return str(fiber["arg"].cast(gdb.lookup_type("struct file").pointer())["name"].string())


def code(result: int) -> str:
    return f"-{errno.errorcode[-result]}" if result else "0"


class Cancelling(Narrator):
    def __init__(self, source: Path, output: Path) -> None:
        super().__init__(source, output)
        self.done: dict[int, int] = {}  # Each result.
        self.last_place: Json = {}
        self.parked_at: dict[int, Json] = {}
        self.interrupted: list[str] = []
        self.inside("aw_spawn", "}", self.spawned)
        self.inside("fiber_main", "self->fn(self->arg)", self.started)
        self.at("suspend", self.parked)
        self.inside("suspend", "}", self.resumed)
        self.inside("unpark", "}", self.woke)
        self.at("aw_group_finish", self.returned)
        self.inside("aw_scope_cancel", "}", self.cancelled)

    def stack(self) -> list[str]:
        """The example's functions, and the call into the library that the innermost is making."""
        running = frames()
        shown = [n for n, frame in enumerate(running) if self.is_shown(frame)]
        return [running[n].name() for n in reversed([shown[0] - 1, *shown])] if shown else []

    def state(self) -> Json:
        ready = [lane_of(fiber) for fiber in fibers_in(value("aw_state.ready"), "link")]
        for fiber, depth in sorted(tree(value("&aw_state.top.scope")), key=lambda t: lane_of(t[0])):
            number = lane_of(fiber)
            if number == len(self.lanes):
                self.lanes.append(Lane(name_of(fiber), depth=depth))
            lane = self.lanes[number]
            lane.detail = "its scope is cancelled" if fiber["scope"]["cancelled"] else ""
            if fiber["waiting_for"]:
                reason = fiber["waiting_for"].string()
                lane.state = f"parked on {reason}"
                lane.tone = "wait" if fiber["cancellable"] else "queue"
            else:
                lane.state, lane.tone = (("runnable", "ready") if number in ready else
                                         ("running", "run"))
            if lane.detail and lane.tone == "ready":
                lane.tone = "cancel"
        for number, result in self.done.items():
            lane = self.lanes[number]
            lane.state, lane.tone, lane.detail = "done", "done", f"returned {code(result)}"
            lane.stack = []
        queue = [{"text": self.lanes[number].name, "lane": number} for number in ready]
        return {"thread": "running", "lanes": [asdict(lane) for lane in self.lanes],
                "panels": [{"title": "Run queue", "items": queue}]}

    def step(self, text: str, skip: tuple[str, ...] = (), **fields: Any) -> None:
        self.time = float(value("aw_state.loop->virtual_now")) * 1000
        super().step(text, skip, **fields)
        self.last_place = {key: self.steps[-1][key] for key in ("line", "function")}

    def run(self) -> None:
        super().run()
        for step in self.steps:  # Every step has a row for each task, even one that is yet to be.
            step["lanes"] += [asdict(Lane(lane.name, depth=lane.depth))
                              for lane in self.lanes[len(step["lanes"]):]]

    def current(self) -> tuple[int, str]:
        fiber = value("aw_state.current")
        self.state()
        self.lanes[lane_of(fiber)].stack = self.stack()
        return lane_of(fiber), f"`{name_of(fiber)}`"

    def spawned(self) -> None:
        if not value("aw_state.current"):
            return
        lane, who = self.current()
        child = f"`{self.lanes[-1].name}`"
        self.step(self.say(
            "spawn",
            f"{who} has opened a group, and spawns {child} into it. A task that is added with "
            "`aw_spawn` cancels its whole group if it fails.",
            f"{child} goes into the same group. Neither has run yet.",
            f"{who} opens a group of its own, inside its parent's, and spawns {child}.",
            f"With {child}, the tree has five tasks."), call="aw_spawn(&group, …)", result="0",
            actor=lane)

    def started(self) -> None:
        lane, who = self.current()
        function = function_name(value("self->fn"))
        self.lanes[lane].stack = [function]
        self.step(self.say("start", f"The first task starts, in `{function}`.",
                           f"It is the turn of {who}, which starts on a stack of its own.",
                           f"Now {who} has its first turn."),
                  line=gdb.lookup_static_symbol(function).line, function=function,
                  stack=[function], actor=lane)

    def parked(self) -> None:
        lane, who = self.current()
        call = self.stack()[-1]
        if call == "aw_sleep":
            frame = next(frame for frame in frames() if frame.name() == call)
            seconds = f"{float(frame.read_var('seconds')):g}"
            text = self.say(
                "sleep", f"{who} sleeps for {seconds} s. It parks, which lets its children run.",
                f"The download of {who} is only a sleep, of {seconds} s. It is going to fail.",
                f"The picture {who} needs {seconds} s. `download` has no code for cancellation.",
                f"So does {who}. With every task parked, the virtual clock jumps to the first "
                "timer.")
            self.step(text, call=f"aw_sleep({seconds})", actor=lane)
        else:
            self.step(self.say(
                "close", f"{who} closes its group, which waits until both pictures have ended. "
                "Their arguments are its local variables, so it must not return sooner.",
                f"{who} has printed the tree, and now waits for its own group."),
                call=f"{call}(&group)", actor=lane)
        self.parked_at[lane] = self.last_place | {"call": self.steps[-1]["call"]}

    def woke(self) -> None:
        fiber = value("fiber")
        lane, who = lane_of(fiber), f"`{name_of(fiber)}`"
        place = self.parked_at[lane]
        if value("result") != 0:
            self.interrupted.append(who)
        elif not value("aw_state.current"):
            self.step(f"The timer of {who} is due, and the loop moves it to the run queue.",
                      actor=lane, stack=[], **place)
        else:
            self.step(self.say(
                "empty", f"That was the last task in the group of {who}. Only now does it wake: "
                "cancelling asks tasks to stop, and the group still waits until they have.",
                f"The group of {who} is empty in its turn, so it wakes. Cancellation went down "
                "the tree, and the tasks have ended from the leaves up."), actor=lane, **place)

    def resumed(self) -> None:
        lane, who = self.current()
        result, call = int(value("self->wake_result")), self.parked_at[lane]["call"]
        if self.stack()[-1] != "aw_sleep":
            self.step(f"{who} resumes in `aw_group_close`, with nobody left to wait for.",
                      call=call, actor=lane)
            return
        self.step(f"The sleep of {who} is over, and returns 0." if not result else self.say(
            "cancelled", f"The sleep of {who} returns 58 s early, with `-ECANCELED`. Nothing has "
            "been killed: it is an ordinary error, and takes the ordinary error path.",
            f"The sleep of {who} returns `-ECANCELED` too."),
            call=call, result=code(result), actor=lane)

    def returned(self) -> None:
        fiber, result = value("fiber"), int(value("result"))
        lane, who, function = lane_of(fiber), f"`{name_of(fiber)}`", function_name(fiber["fn"])
        self.done[lane] = result
        if result == -errno.ECANCELED:
            text = (f"The task of {who} gets to run its last lines, and returns `-ECANCELED`."
                    if function == "download" else
                    f"`aw_group_close` has returned `-ECANCELED`, since a scope around the group "
                    f"is cancelled, and {who} passes that on.")
        elif result:
            text = f"The download of {who} fails, with `{code(result)}`. The page is no use now."
        else:
            text = (f"`aw_group_close` gave {who} the error that began it all. That took "
                    f"{self.time / 1000:g} s and not 60, and no task is left behind.")
        self.step(text, line=self.functions[function][1] - 1, function=function, stack=[function],
                  actor=lane)

    def cancelled(self) -> None:
        self.step("The failure cancels the group's scope, and with it everything below, in one "
                  f"go. The sleeps of {listed(self.interrupted)} are interrupted, and both join "
                  "the run queue.", **self.parked_at[0])

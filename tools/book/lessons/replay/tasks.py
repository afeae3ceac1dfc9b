"""Narrates the tasks and the semaphore of stages 05 and 06. This runs inside gdb."""

from typing import Any

import gdb

from replay.catalog import DELAYS, Run
from replay.debugger import MAIN, Json, Lane, frames, listed, value
from replay.fetches import THREAD
from replay.fetching import Fetching
from replay.log import Call

PARENT = len(DELAYS) + 1  # The lane of the first task, which runs fetch_all.
SEMAPHORE = "fetch_politely::in_flight"


class Tasks(Fetching):
    def __init__(self, run: Run, calls: list[Call]) -> None:
        super().__init__(run, calls)
        self.lanes = [Lane("scheduler", "thread"),
                      *(Lane(lane.name, "task") for lane in self.lanes[1:]),
                      Lane("fetch_all", "task")]
        self.running = MAIN
        self.woken: list[int] = []  # By this turn of the loop, so far.
        self.granted: set[int] = set()  # Those that got their permit by waiting.
        self.lines: dict[int, int] = {}  # Where each task is in fetch_politely.
        self.inside("spawn", "}", self.spawned)
        self.inside("run", "swapcontext", self.read_stack)
        self.inside("task_main", "current->function(", self.started)
        self.inside("park", "swapcontext", self.parked)
        self.inside("park", "}", self.resumed)
        self.inside("wake", "}", self.woke)
        self.inside("task_main", "}", self.returned)
        if self.stage == 6:
            self.guarded = range(self.find("fetch_politely", "acquire(")[1],
                                 self.find("fetch_politely", "release(")[1] + 1)
            self.inside("fetch_politely", "fetch_one(", self.acquired)
            self.inside("fetch_politely", "return error", self.released)

    # The program's state.

    def argument_lane(self, pointer: Any) -> int:
        task = pointer.cast(gdb.lookup_type("struct task").pointer())
        return super().argument_lane(task["arg"]) if task["parent"] else PARENT

    def queue(self, name: str) -> list[int]:
        lanes, task = [], value(f"{name}.first")
        while task:
            lanes.append(self.argument_lane(task))
            task = task["next"]
        return lanes

    def read_stack(self) -> None:
        """A stack is read while it runs, and nothing changes it until it runs again."""
        stack = self.stack()
        lane = self.argument_lane(value("current")) if stack[0].name == "task_main" else MAIN
        if self.lanes[lane].tone != "done":
            self.lanes[lane].frames = stack
        self.lines[lane] = next((frame.find_sal().line for frame in frames()
                                 if frame.name() == "fetch_politely"), 0)

    def semaphore(self) -> list[Json]:
        waiters = self.queue(f"{SEMAPHORE}.waiters")
        held = [self.chip(lane) for lane, line in self.lines.items()
                if line in self.guarded and lane not in waiters]
        free = [{"text": "free"}] * int(value(f"{SEMAPHORE}.permits"))
        return [self.place("Waiters", waiters), {"title": "Permits", "items": held + free}]

    def look(self) -> tuple[int, list[Json]]:
        self.read_stack()
        panels = [self.place("Run queue", self.queue("runnable")),
                  self.place("Running", {self.running} - {MAIN}), self.watchers(),
                  self.place("Awaiting a child", [PARENT] if value("run::first.parked") else []),
                  *(self.semaphore() if self.stage == 6 else [])]
        states = {"Run queue": ("runnable", "ready"), "Watchers": ("parked", "wait"),
                  "Awaiting a child": ("parked", "queue"), "Waiters": ("parked", "queue")}
        self.lanes[MAIN].state, self.lanes[MAIN].tone = "paused", "queue"
        for panel in panels:
            for item in panel["items"] if panel["title"] in states else []:
                lane = self.lanes[item["lane"]]
                lane.state, lane.tone = states[panel["title"]]
        lane = self.lanes[self.running]
        lane.state, lane.tone = THREAD[self.thread], self.thread
        return self.running, panels

    # Events.

    def spawned(self) -> None:
        lane = self.argument_lane(value("task"))
        self.step(self.say(
            "spawn",
            "`run` makes the first task, for `fetch_all`. A task is a function with a stack of "
            "its own. It does not start yet: it joins the run queue.",
            f"`fetch_all` spawns a task for {self.lanes[lane].name}. That only queues it, and "
            "`fetch_all` keeps running: nobody interrupts a task.",
            f"A task for {self.lanes[lane].name} joins the run queue."), "spawn")

    def started(self) -> None:
        self.running = self.argument_lane(value("current"))
        who = self.lanes[self.running].name
        self.step(self.say(
            "start",
            "The scheduler takes the first task from the run queue, and switches to its stack: "
            "`swapcontext` saves the scheduler's registers, and loads the task's.",
            f"The scheduler switches to the next in the queue, {who}, on a fresh stack.",
            f"The scheduler switches to {who}, for its first turn."),
            self.find("run", "swapcontext")[1])

    def parked(self) -> None:
        """The picture is that of the other side of the switch."""
        lane, names, self.running = self.running, self.names(), MAIN
        who = self.lanes[lane].name
        if names[-2] == "as_completed":
            mark = ("swapcontext" if not self.said["children"] else
                    "gather" if self.gathers else "as_completed")
            text = self.say(
                "children",
                "No child has finished, so `fetch_all` parks: `swapcontext` saves its registers, "
                "and switches back to the scheduler. Its stack stays just as it is.",
                "`fetch_all` parks again, until the next child finishes.")
        elif names[-2] == "acquire":
            mark = "acquire"
            text = (f"No permit is left, so {who} joins the semaphore's waiters, and parks. It "
                    "has no socket, and the server has not heard of it.")
        else:
            caller, mark = gdb.newest_frame().older(), names[-3]
            fd, event = int(caller.read_var("fd")), str(caller.read_var("event")).lower()
            self.ready = [[], []]
            text = self.say(
                mark,
                {"await_connect": f"The task asks the loop to wake it when socket {fd} is {event}, "
                                  "and parks in the middle of `download`. Only this task stops.",
                 "await_send": f"`await_send` waits in the same way: it watches socket {fd}, and "
                               "parks.",
                 "await_recv": f"Stage 01 put the whole program to sleep on this line. Here only "
                               f"{who} parks, until socket {fd} is {event}."}[mark],
                f"In `{mark}`, {who} parks until socket {fd} is {event}.")
        self.step(text, mark, actor=lane)

    def resumed(self) -> None:
        self.running = self.argument_lane(value("current"))
        who, names = self.lanes[self.running].name, self.names()
        self.woken.clear()
        if names[-2] == "acquire":
            self.granted.add(self.running)
            self.step(f"`acquire` returns at last, and {who} goes on with the permit that it was "
                      "given.", "acquire")
        elif names[-3] == "gather":
            self.step(self.say("collect", "`fetch_all` resumes, but `gather` only counts the "
                               "child. Nothing can be reported until the last has finished.",
                               "`fetch_all` resumes, and `gather` counts another child."), "gather")
        elif names[-2] == "as_completed":
            self.step(self.say("collect", "`fetch_all` resumes, and `as_completed` hands it the "
                               "child that has finished.",
                               "`fetch_all` resumes with the next result."), "as_completed")
        else:
            mark = names[-3] if self.said["resume"] else "swapcontext"
            self.step(self.say(
                "resume", f"The scheduler switches to the stack of {who}. To the task, "
                "`swapcontext` has simply returned, and every local variable is as it left it.",
                f"It is the turn of {who}, which resumes inside `{names[-3]}`."), mark)

    def woke(self) -> None:
        if self.names()[-2] != "turn_loop":
            return  # The step of the caller tells of it.
        if self.woken:  # One step for all that a turn of the loop wakes.
            self.steps.pop()
            self.said["wake"] -= 1
        self.woken.append(self.argument_lane(value("arg")))
        who = listed([self.lanes[lane].name for lane in self.woken])
        self.step(self.say(
            "wake", f"The loop calls the one callback that is left, `wake`, for {who}. It runs "
            "no task: it only moves each to the run queue.",
            f"The loop wakes {who}: from the watchers to the run queue."), "watcher.callback")

    def returned(self) -> None:
        number, self.running = self.running, MAIN
        lane = self.lanes[number]
        lane.state, lane.tone, lane.frames = "done", "done", []
        if number == PARENT:
            self.step("`fetch_all` has returned. With no task to run and no socket to watch, the "
                      "scheduler's loop ends.", self.find("run", "while (")[1])
        else:
            self.step(self.say("return", f"The task of {lane.name} has returned. It wakes its "
                               "parent, and its stack is of no more use.",
                               f"The task of {lane.name} has returned, and wakes `fetch_all`."),
                      "wake", actor=number)

    def acquired(self) -> None:
        who = self.lanes[self.running].name
        if self.running not in self.granted:
            self.step(self.say("acquire", f"A permit is free, so {who} takes it and goes straight "
                               "on. `acquire` was only a subtraction.",
                               f"Another permit goes to {who}." if value(f"{SEMAPHORE}.permits")
                               else f"The last permit goes to {who}."), "acquire")

    def released(self) -> None:
        who = self.lanes[self.running].name
        woken = [lane.name for number, lane in enumerate(self.lanes)
                 if lane.state == "parked" and number in self.queue("runnable")]
        self.step(f"The permit of {who} goes straight to {woken[0]}, which has waited longest. "
                  "It is never free in between, so no newcomer can take it." if woken else
                  f"Nobody is waiting, so the permit of {who} becomes free.", "release")

"""Narrates the tasks and the semaphore of stages 05 and 06. This runs inside gdb."""

from pathlib import Path
from typing import Any

import gdb

from replay.debugger import Json, Lane, listed, value
from replay.fetching import USERS, Fetching
from replay.log import Call

PARENT = USERS  # The lane of the first task, which runs fetch_all.
WAITING = ("park", "await_ready", "await_connect", "await_send", "await_recv", "as_completed",
           "acquire")


class Tasks(Fetching):
    def __init__(self, source: Path, output: Path, stage: int, calls: list[Call]) -> None:
        super().__init__(source, output, stage, calls)
        self.lanes.append(Lane("fetch_all"))
        self.sockets.append("")
        self.parked_on: dict[int, str] = {}
        self.done: set[int] = set()
        self.woken: list[int] = []  # By this turn of the loop, so far.
        self.holders: list[int] = []
        self.inside("spawn", "}", self.spawned)
        self.inside("task_main", "current->function(", self.started)
        self.inside("park", "swapcontext", self.parked)
        self.inside("park", "}", self.resumed)
        self.inside("wake", "}", self.woke)
        self.inside("task_main", "}", self.returned)
        if stage == 6:
            self.inside("acquire", "}", self.acquired)
            self.inside("release", "}", self.released)

    # The program's state.

    def argument_lane(self, pointer: Any) -> int:
        task = pointer.cast(gdb.lookup_type("struct task").pointer())
        return super().argument_lane(task["arg"]) if task["parent"] else PARENT

    def running(self) -> int:
        return self.argument_lane(value("current"))

    def queue(self, name: str) -> list[int]:
        lanes, task = [], value(f"{name}.first")
        while task:
            lanes.append(self.argument_lane(task))
            task = task["next"]
        return lanes

    def panels(self) -> list[Json]:
        panels = [{"title": "Run queue", "items": list(map(self.chip, self.queue("runnable")))},
                  self.watchers()]
        if self.stage == 6:
            free = [{"text": "free"}] * int(value("fetch_politely::in_flight.permits"))
            waiters = self.queue("fetch_politely::in_flight.waiters")
            panels += [{"title": "Permits", "items": [*map(self.chip, self.holders), *free]},
                       {"title": "Waiters", "items": list(map(self.chip, waiters))}]
        return panels

    def update_lanes(self) -> None:
        runnable, stack = self.queue("runnable"), self.stack()
        for number, lane in enumerate(self.lanes):
            lane.detail = self.socket_text(number)
            if number in self.done:
                lane.state, lane.tone, lane.stack = "done", "done", []
            elif number in runnable:
                lane.state, lane.tone = "runnable", "ready"
            elif number in self.parked_on:
                reason = self.parked_on[number]
                lane.state = f"parked on {reason}"
                lane.tone = "wait" if reason.startswith("socket") else "queue"
            elif stack[0] == "task_main" and number == self.running():
                lane.state, lane.tone, lane.stack = "running", "run", stack[1:]

    # Events.

    def spawned(self) -> None:
        lane = self.argument_lane(value("task"))
        self.step(self.say(
            "spawn",
            "`run` makes the first task, for `fetch_all`. A task is a function with a stack of "
            "its own. It does not start yet: it joins the run queue.",
            f"`fetch_all` spawns a task for {self.lanes[lane].name}. That only queues it, and "
            "`fetch_all` keeps running: nobody interrupts a task.",
            f"A task for {self.lanes[lane].name} joins the run queue."),
            skip=("spawn",), actor=lane)

    def started(self) -> None:
        lane = self.running()
        self.step(self.say(
            "start",
            "The scheduler takes the first task from the run queue, and switches to its stack. "
            "Look at the stack: `main` is not on it.",
            f"The scheduler starts the next in the queue, {self.lanes[lane].name}, on a fresh "
            "stack.", f"Now {self.lanes[lane].name} has its first turn."), actor=lane)

    def parked(self) -> None:
        lane, stack = self.running(), self.stack()
        who, waiter = self.lanes[lane].name, stack[-2]
        self.lanes[lane].stack = stack[1:]
        if waiter == "as_completed":
            self.parked_on[lane] = "its children"
            text = self.say(
                "children",
                "No child has finished, so `fetch_all` parks: `swapcontext` saves its registers, "
                "and switches back to the scheduler. Its stack stays just as it is.",
                "`fetch_all` parks again, until the next child finishes.")
        elif waiter == "acquire":
            self.parked_on[lane] = "the semaphore"
            text = (f"No permit is left, so {who} joins the semaphore's waiters, and parks. It "
                    "has no socket, and the server has not heard of it.")
        else:
            caller = gdb.newest_frame().older()
            fd, event = int(caller.read_var("fd")), str(caller.read_var("event")).lower()
            self.parked_on[lane] = f"socket {fd}"
            text = self.say(
                stack[-3],
                {"await_connect": f"The task asks the loop to wake it when socket {fd} is {event}, "
                                  "and parks in the middle of `download`. Only this task stops.",
                 "await_send": f"`await_send` waits in the same way: watch socket {fd}, then park.",
                 "await_recv": f"Stage 01 put the whole program to sleep on this line. Here only "
                               f"{who} parks, until socket {fd} is {event}."}[stack[-3]],
                f"In `{stack[-3]}`, {who} parks until socket {fd} is {event}.")
        self.step(text, skip=WAITING, actor=lane)

    def resumed(self) -> None:
        lane = self.running()
        who, waiter = self.lanes[lane].name, self.stack()[-2]
        del self.parked_on[lane]
        self.woken.clear()
        if waiter == "acquire":
            text = f"`acquire` returns at last, and {who} goes on with the permit it was given."
        elif waiter == "as_completed":
            text = self.say("collect", "`fetch_all` resumes, and `as_completed` hands it the "
                            "child that has finished.", "`fetch_all` resumes with the next result.")
        else:
            text = self.say(
                "resume", f"The scheduler switches to the stack of {who}. To the task, `park` has "
                "simply returned, and every local variable is as it left it.",
                f"It is the turn of {who}, which resumes inside `{self.stack()[-3]}`.")
        self.step(text, skip=WAITING, actor=lane)

    def woke(self) -> None:
        lane = self.argument_lane(value("arg"))
        if self.stack()[-2] != "turn_loop":
            return  # The step of the caller tells of it.
        if self.woken:  # One step for all that a turn of the loop wakes.
            self.steps.pop()
            self.said["wake"] -= 1
        self.woken.append(lane)
        who = listed([self.lanes[lane].name for lane in self.woken])
        self.step(self.say(
            "wake", f"The loop calls the one callback that is left, `wake`, for {who}. It runs "
            "no task: it only moves each to the run queue.",
            f"The loop wakes {who}: from the watchers to the run queue."), skip=("wake",))

    def returned(self) -> None:
        lane = self.running()
        self.done.add(lane)
        self.step("`fetch_all` returns. With no task to run and no socket to watch, the "
                  "scheduler's loop ends." if lane == PARENT else self.say(
                      "return", f"The task of {self.lanes[lane].name} has returned. It puts "
                      "itself among its parent's finished children, and wakes the parent.",
                      f"The task of {self.lanes[lane].name} ends, and wakes `fetch_all`."),
                  actor=lane)

    def acquired(self) -> None:
        lane = self.running()
        if lane not in self.holders:
            self.holders.append(lane)
            who = self.lanes[lane].name
            self.step(self.say("acquire", f"A permit is free, so {who} takes it and goes straight "
                               "on. `acquire` was only a subtraction.",
                               f"The last permit goes to {who}."), skip=("acquire",), actor=lane)

    def released(self) -> None:
        lane = self.running()
        who = self.lanes[lane].name
        self.holders.remove(lane)
        successors = [other for other in self.queue("runnable")
                      if self.parked_on.get(other) == "the semaphore"]
        self.holders += successors
        self.step(f"The permit of {who} goes straight to {self.lanes[successors[0]].name}, which "
                  "has waited longest. It is never free in between, so no newcomer can take it."
                  if successors else f"Nobody is waiting, so the permit of {who} becomes free.",
                  skip=("release",), actor=lane)

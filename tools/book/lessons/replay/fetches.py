"""Reads the state of a minimal.c of stages 01 to 04, for the picture. This runs inside gdb."""

from pathlib import Path
from typing import Any

import gdb

from replay.catalog import DELAYS, Run
from replay.debugger import MAIN, Frame, Json, Lane, Narrator, frames, function_name, local, value

THREAD = {"run": "running", "sleep": "asleep", "spin": "spinning"}


class Fetches(Narrator):
    """The fetch of user N has lane N."""

    VARIABLES = {"fetch_all": ("i", "count"), "fetch_one": ("fd",), "download": ("size",),
                 "step": ("size",), "turn_loop": ("fd",), "watch": ("fd", "event"),
                 "on_connected": ("error",), "on_writable": ("size",), "on_readable": ("size",),
                 "await_ready": ("event",), "await_send": ("sent",), "await_recv": ("received",),
                 "gather": ("count",)}

    def __init__(self, run: Run) -> None:
        super().__init__(Path(run.source.name))
        self.stage = run.stage
        self.lanes = [Lane("the stack", "thread"),
                      *(Lane(f"user {user}", "struct") for user in DELAYS)]
        self.thread = "run"
        self.structs: dict[int, Any] = {}  # A pointer to each lane's struct fetch.
        self.owners: dict[int, int] = {}  # The lane of each open descriptor.
        self.progress: dict[int, str] = {}  # What has happened on each lane's socket.
        self.asked: list[list[int]] = [[], []]  # The last select's read set and write set.
        self.ready: list[list[int]] = [[], []]  # Its answer.
        self.called_back: list[int] = []

    @staticmethod
    def lane_of(fetch: Any) -> int:
        return int(fetch["path"].string().partition("?")[0].rpartition("/")[2])

    def current_fetch(self) -> int:
        for frame in filter(self.is_shown, frames()):
            if (fetch := local(frame, "fetch")) is not None:
                self.structs[self.lane_of(fetch)] = fetch
                return self.lane_of(fetch)
        raise LookupError("no function on the stack has a variable named fetch")

    def argument_lane(self, pointer: Any) -> int:
        return self.lane_of(pointer.cast(gdb.lookup_type("struct fetch").pointer()))

    def watchers(self) -> Json:
        items = []
        for fd in sorted(self.owners):
            watcher = value(f"watchers[{fd}]")
            if watcher["callback"]:
                note = f"{fd} {str(watcher['event']).lower()}"
                if self.stage == 4:
                    note += f" → {function_name(watcher['callback'])}"
                is_ready = fd in self.ready[int(watcher["event"])]
                items.append(self.chip(self.argument_lane(watcher["arg"]), note)
                             | ({"mark": "ready"} if is_ready else {}))
        return {"title": "Watchers", "place": True, "items": items}

    def sets(self) -> list[Json]:
        return [{"title": title, "place": True, "items": [
            self.chip(self.owners[fd], f"socket {fd}")
            | ({"mark": "ready" if fd in ready else "removed"} if any(self.ready) else {})
            for fd in asked if fd in self.owners]}
            for title, asked, ready in zip(("Read set", "Write set"), self.asked, self.ready)]

    def look_at_fetches(self) -> None:
        for number, progress in self.progress.items():
            lane = self.lanes[number]
            lane.state, lane.frames = progress, []
            lane.tone = {"done": "done", "waiting": "wait"}.get(progress, "ready")
            if number in self.structs:
                fetch = self.structs[number].dereference()
                fields = {name: str(fetch[name]) for name in ("fd", "sent", "state")
                          if name in fetch.type.keys()}
                reply = fetch["reply"].string()
                fields["reply"] = f'"{reply[:4]}…"' if reply else '""'
                lane.frames = [Frame("struct fetch", fields)]

    def look(self) -> tuple[int, list[Json]]:
        self.look_at_fetches()
        main = self.lanes[MAIN]
        main.state, main.tone, main.frames = THREAD[self.thread], self.thread, self.stack()
        if self.stage == 4:
            return MAIN, [self.watchers(), self.place("Called back", self.called_back)]
        return MAIN, self.sets() if self.stage == 3 else []

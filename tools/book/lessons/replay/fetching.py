"""Narrates a run of any stage's minimal.c. This runs inside gdb."""

import errno
from dataclasses import asdict
from itertools import takewhile
from pathlib import Path
from typing import Any

import gdb

from replay.debugger import Json, Lane, Narrator, frames, function_name, listed, value
from replay.log import NAMES, Call, descriptor_sets

SLEEP = 5000  # A call that took this many microseconds is shown as two steps, asleep and awake.
USERS = 3


class Fetching(Narrator):
    """Stages 01 to 04. The first lanes are the fetches, in the order of the command line."""

    def __init__(self, source: Path, output: Path, stage: int, calls: list[Call]) -> None:
        super().__init__(source, output)
        self.stage, self.calls, self.made = stage, calls, 0
        self.told = 0  # How many calls the steps so far account for, when that is ahead of `made`.
        self.lanes = [Lane(f"user {number + 1}") for number in range(USERS)]
        self.owners: dict[int, int] = {}  # The lane of each open descriptor.
        self.sockets = [""] * USERS  # What has happened on each one's socket.
        self.asked: list[list[int]] = [[], []]
        self.ready: list[list[int]] = [[], []]
        for name in NAMES:
            self.at(f"__wrap_{name}", self.system_call)
        self.inside("report", "printf(", self.reported)
        self.inside("main", "freeaddrinfo", self.ended)
        if stage in (2, 3):
            self.inside("step", "}", self.stepped)
        if stage == 4:
            self.inside("watch", "}", self.watched)
            self.inside("turn_loop", "watcher.callback(watcher.arg)", self.dispatched)

    # The program's state.

    @staticmethod
    def lane_of(fetch: Any) -> int:
        return int(fetch["path"].string().partition("?")[0].rpartition("/")[2]) - 1

    def current_fetch(self) -> int:
        for frame in filter(self.is_shown, frames()):
            if gdb.lookup_symbol("fetch", frame.block())[0]:
                return self.lane_of(frame.read_var("fetch"))
        raise LookupError("no function on the stack has a variable named fetch")

    def argument_lane(self, pointer: Any) -> int:
        return self.lane_of(pointer.cast(gdb.lookup_type("struct fetch").pointer()))

    def chip(self, lane: int, text: str = "") -> Json:
        return {"text": text or self.lanes[lane].name, "lane": lane}

    def watchers(self) -> Json:
        items = []
        for fd in sorted(self.owners):
            watcher = value(f"watchers[{fd}]")
            if watcher["callback"]:
                lane = self.argument_lane(watcher["arg"])
                items.append(self.chip(lane, f"{fd} {str(watcher['event']).lower()} → "
                                       f"{function_name(watcher['callback'])}"))
        return {"title": "Watchers", "items": items}

    def panels(self) -> list[Json]:
        if self.stage == 3:
            return [{"title": title, "items": [
                self.chip(self.owners[fd], f"{fd} ready" if fd in ready else str(fd))
                | {"removed": any(self.ready) and fd not in ready}
                for fd in asked if fd in self.owners]}
                for title, asked, ready in zip(("Read set", "Write set"), self.asked, self.ready)]
        return [self.watchers()] if self.stage == 4 else []

    def socket_text(self, lane: int) -> str:
        held = [f"socket {fd}: " for fd, owner in self.owners.items() if owner == lane]
        return "".join(held) + self.sockets[lane]

    def update_lanes(self) -> None:
        for number, lane in enumerate(self.lanes):
            socket = self.sockets[number]
            if not socket:
                continue
            lane.detail = self.socket_text(number)
            lane.state, lane.tone = (("done", "done") if number not in self.owners.values() else
                                     ("waiting", "wait") if socket == "request sent" else
                                     ("in progress", "ready"))
            if self.stage in (2, 3):
                lane.state = str(value(f"fetch_all::fetches[{number}].state"))

    def state(self) -> Json:
        self.update_lanes()
        return {"thread": "running", "lanes": [asdict(lane) for lane in self.lanes],
                "panels": self.panels()}

    # System calls.

    def system_call(self) -> None:
        call = self.calls[self.made]
        self.made += 1
        if self.made <= self.told:
            return
        self.time = call.start / 1000
        if call.error == errno.EAGAIN and self.said["again"] == USERS:
            self.spin(self.made - 1)
            return
        if call.name == "select":
            self.select(call)
            return
        lane = self.current_fetch()
        shown = {"socket": "socket(AF_INET, SOCK_STREAM, 0)",
                 "fcntl": f"fcntl({call.fd}, F_SETFL, O_NONBLOCK)",
                 "connect": f"connect({call.fd}, server)",
                 "getsockopt": f"getsockopt({call.fd}, SO_ERROR)",
                 "send": f'send({call.fd}, "GET /api/users/{lane + 1}…", {call.request})',
                 "recv": f"recv({call.fd}, piece, {call.request})",
                 "close": f"close({call.fd})"}[call.name]
        who = self.lanes[lane].name
        if self.stage == 1 and call.end - call.start > SLEEP:
            self.step(self.say(
                "blocked",
                f"The server has not answered yet, so the kernel puts the whole program to sleep "
                f"inside `{call.name}`. The other two fetches have not even begun.",
                f"Asleep in `{call.name}` again. The server could be working on user 3 right now, "
                "but nobody has asked it to.",
                "Asleep for the third time. No wait overlaps another, so they add up."),
                call=shown, actor=lane, thread="asleep")
        self.time = call.end / 1000
        text = getattr(self, f"on_{call.name}")(call, lane, who)
        result = f"-1 {errno.errorcode[call.error]}" if call.error else str(call.result)
        if call.name == "fcntl" and self.said["fcntl"] > 1:  # Told once; then it joins socket.
            self.steps[-1]["text"] += " `fcntl` makes it non-blocking."
        else:
            self.step(text, call=shown, result=result, actor=lane)
        if call.error == errno.EAGAIN and self.said["again"] == USERS:
            self.spin(self.made, call.folded)

    def on_socket(self, call: Call, lane: int, who: str) -> str:
        self.owners[call.result], self.sockets[lane] = lane, "new"
        reused = self.said[f"descriptor {call.result}"]
        self.said[f"descriptor {call.result}"] += 1
        if reused:
            return (f"The socket for {who} is descriptor {call.result} again: the kernel always "
                    "hands out the lowest number that is free.")
        return self.say("socket",
                        f"The kernel makes a socket for {who}, and hands back a number to call it "
                        f"by: descriptor {call.result}. Nothing is connected yet.",
                        f"The fetch of {who} gets a socket of its own, descriptor {call.result}.")

    def on_fcntl(self, call: Call, lane: int, who: str) -> str:
        return self.say("fcntl", f"Socket {call.fd} becomes non-blocking. From now on, a call "
                        "on it that would have to sleep fails at once instead.")

    def on_connect(self, call: Call, lane: int, who: str) -> str:
        self.sockets[lane] = "connected" if call.error in (0, errno.EISCONN) else "connecting"
        if self.stage == 1:
            return self.say("connect",
                            "`connect` returns when the TCP handshake is over. On loopback that "
                            "is almost at once; across an ocean, we would have slept here.",
                            f"The socket of {who} connects, with a handshake of its own.")
        if self.sockets[lane] == "connecting":
            return self.say("connecting",
                            "`connect` starts the handshake and does not wait for it. "
                            "`EINPROGRESS` is no failure: it means that the kernel is on the job.",
                            f"The handshake for {who} starts too, and nobody waits for it.")
        return self.say("connected",
                        "Calling `connect` again asks how the handshake went. It has succeeded, "
                        f"so the state of {who} moves on to `SENDING`.",
                        f"Socket {call.fd} is connected as well: {who} moves on to `SENDING`.")

    def on_getsockopt(self, call: Call, lane: int, who: str) -> str:
        self.sockets[lane] = "connected"
        return self.say("getsockopt",
                        "Writable means only that the handshake is over, well or badly. The "
                        "socket remembers which, and `SO_ERROR` says 0: it is connected.",
                        f"No error on socket {call.fd}: {who} is connected.")

    def on_send(self, call: Call, lane: int, who: str) -> str:
        self.sockets[lane] = "request sent"
        pending = self.sockets.count("request sent")
        return self.say("send",
                        f"`send` copies the request's {call.result} bytes into the kernel's "
                        "buffer, and returns. It does not wait for the server to read them.",
                        f"The request for {who} goes out" + (
                            f". Now {pending} are in flight, and their waits overlap."
                            if pending > 1 else f", {self.time:.0f} ms after the start."))

    def on_recv(self, call: Call, lane: int, who: str) -> str:
        if call.error:
            return self.say("again",
                            f"No reply for {who} yet. Stage 01 slept here; this `recv` says "
                            "`EAGAIN`, try again later, and we are free to ask the next socket.",
                            f"Nothing on socket {call.fd} either, so its state stays as it was.",
                            f"Nor on socket {call.fd}. That was one whole round, for nothing.")
        if call.result == 0:
            self.sockets[lane] = "closed by the server"
            return self.say("end", "`recv` returns 0: the server has closed the connection. That "
                            "is how an HTTP/1.0 reply ends.",
                            f"`recv` returns 0, so the reply for {who} is complete.")
        self.sockets[lane] = f"{call.result} bytes read"
        how = {1: "The reply arrives, and the kernel wakes the program.",
               2: f"At last, a reply: {who} did not have to wait for user 1."}.get(
                   self.stage, "This `recv` has no need to wait, as `select` promised.")
        return self.say("reply", f"{how} We get {call.result} bytes, and cannot know yet whether "
                        "that is all.",
                        f"The reply for {who}: {call.result} bytes, {self.time:.0f} ms after the "
                        "start.")

    def on_close(self, call: Call, lane: int, who: str) -> str:
        del self.owners[call.fd]
        self.sockets[lane] = "socket closed"
        return self.say("close", f"`close` gives descriptor {call.fd} back to the kernel.",
                        f"The socket of {who} is closed.")

    def spin(self, first: int, folded: int = 0) -> None:
        """One step for all the EAGAINs in a row from this call on, and `folded` before it."""
        run = list(takewhile(lambda call: call.error == errno.EAGAIN, self.calls[first:]))
        self.told = first + len(run)
        count = folded + sum(1 + call.folded for call in run)
        if not count:
            return
        took = self.calls[self.told].start / 1000 - self.time
        calls = f"{count:,} more call{'s' * (count > 1)}"
        text = (f"The loop can only keep asking: {calls}, for `EAGAIN`."
                if took * 1000 < SLEEP else self.say(
                    "spin",
                    f"Round and round. This one step stands for {calls} of `recv` in the next "
                    f"{took:.0f} ms, and every one says `EAGAIN`. A core is busy throughout.",
                    f"The spinning goes on: {calls} in {took:.0f} ms, all for nothing.",
                    f"With fewer sockets, the loop spins as hard as ever: {calls} in "
                    f"{took:.0f} ms."))
        self.step(text, skip=("step",), call=f"recv(…) × {count:,}", result="-1 EAGAIN",
                  thread="spinning")

    def select(self, call: Call) -> None:
        def braces(sets: list[list[int]]) -> str:
            return ", ".join(f"{name} {{{', '.join(map(str, fds))}}}"
                             for name, fds in zip(("read", "write"), sets) if fds)

        self.asked, self.ready = descriptor_sets(call.request), [[], []]
        shown, slept = f"select({braces(self.asked)})", call.end - call.start
        if slept > SLEEP:
            idle = "No task can run" if self.stage >= 5 else "Nothing can go on"
            self.step(self.say(
                "asleep",
                f"{idle} until a reply comes, so the program sleeps in `select`, on all its "
                "sockets at once. Unlike stage 02, it uses no CPU meanwhile.",
                "Back to sleep in `select`, on the sockets that are left.",
                f"{idle}, so the program sleeps in `select` again."), call=shown, thread="asleep")
        self.time = call.end / 1000
        self.ready = readable, writable = descriptor_sets(int.from_bytes(call.stored, "little"))
        news = listed([f"{'socket' if len(fds) == 1 else 'sockets'} {listed(list(map(str, fds)))} "
                       f"{'is' if len(fds) == 1 else 'are'} {event}"
                       for fds, event in ((readable, "readable"), (writable, "writable")) if fds])
        if slept > SLEEP:
            text = self.say("awake", f"After {slept / 1000:.0f} ms the kernel wakes us, and says "
                            f"why: {news}. It has crossed the others out of the set.",
                            f"`select` returns after {slept / 1000:.0f} ms: {news}.")
        elif writable:
            text = self.say("writable", f"`select` is asked about every socket in one call, and "
                            f"has no need to sleep: {news}, as a socket is once its handshake "
                            "is over.",
                            f"`select` returns at once: {news}. Here that means that there is "
                            "room in the send buffer.", f"`select` returns at once: {news}.")
        else:
            text = self.say("closing", f"`select` returns at once: {news} again. The end of a "
                            "connection counts as something to read.",
                            f"`select` returns at once: {news} again.")
        self.step(text, call=shown, result=f"{call.result}: {braces(self.ready)}")

    # The program's own doings.

    def stepped(self) -> None:
        """The state changes just after the call, and is shown with it."""
        self.steps[-1]["lanes"] = self.state()["lanes"]

    def watched(self) -> None:
        lane, callback = self.argument_lane(value("arg")), function_name(value("callback"))
        wish = f"`{callback}` when socket {value('fd')} is {str(value('event')).lower()}"
        caller = self.stack()[-2]
        why = {"start": f"The fetch cannot go on yet, so it leaves a note for the loop: call "
                        f"{wish}. Then `start` returns.",
               "on_connected": f"A callback ends by naming the next one: {wish}.",
               "on_writable": f"The next piece is {wish}. Then this callback returns, and its "
                              "locals are gone: all that lasts is in `struct fetch`.",
               "on_readable": f"More may come, and a watcher fires only once, so the callback "
                              f"asks again: {wish}."}[caller]
        self.step(self.say(caller, why, f"For {self.lanes[lane].name}, the loop is to call "
                           f"{wish}."), skip=("watch",), actor=lane)

    def dispatched(self) -> None:
        lane = self.argument_lane(value("watcher.arg"))
        callback, who = function_name(value("watcher.callback")), self.lanes[lane].name
        self.step(self.say(
            "dispatch",
            f"The loop takes the watcher of socket {value('fd')} out of its table, and calls "
            f"`{callback}`. It has no idea that this is about HTTP.",
            f"The loop calls `{callback}` for {who}. Look at the stack: `start`, which asked for "
            "this, returned long ago.",
            f"The loop calls `{callback}` for {who}."), actor=lane)

    def reported(self) -> None:
        lane = self.current_fetch()
        gdb.execute("next")  # So that the line has been printed.
        first = ("Only now can the next fetch begin." if self.stage == 1 else
                 "Results come in the order of the replies, not that of the requests.")
        printed = f"The result for {self.lanes[lane].name} is printed."
        self.step(self.say("report", f"{printed} {first}", printed), skip=("report",), actor=lane)

    def ended(self) -> None:
        calls = sum(1 + call.folded for call in self.calls)
        moral = {1: "the sum of the three waits. The program slept for nearly all of it",
                 2: f"just the longest wait. But it took {calls:,} system calls, and the program "
                    "never slept",
                 3: f"just the longest wait, with {calls} calls on its sockets and no spinning",
                 4: "as in stage 03. The system calls are much the same; what has changed is "
                    "that the loop knows nothing of fetches",
                 5: "as in stage 04, and on the same loop. But each fetch was one plain function, "
                    "which kept its place on its own stack",
                 6: "and never more than two sockets were open. The third fetch waited as a "
                    "parked task, which costs the server nothing"}[self.stage]
        self.step(f"All done after {self.time:.0f} ms, {moral}.")

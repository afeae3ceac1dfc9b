"""Narrates a run of any stage's minimal.c. This runs inside gdb."""

import errno
from dataclasses import asdict
from itertools import takewhile
from typing import Any

from replay.catalog import DELAYS, Run
from replay.debugger import Json, function_name, listed, value
from replay.fetches import Fetches
from replay.log import NAMES, Call, descriptor_sets

SLEEP = 5000  # A call that took this many microseconds is shown as two steps, asleep and awake.


class Fetching(Fetches):
    def __init__(self, run: Run, calls: list[Call]) -> None:
        super().__init__(run)
        self.calls, self.made, self.gathers = calls, 0, "--gather" in run.flags
        self.told = 0  # How many calls the steps so far account for, when that is ahead of `made`.
        self.sent: dict[int, float] = {}  # When each lane's request left.
        self.most_open = 0
        for name in NAMES:
            self.at(f"__wrap_{name}", self.system_call)
        self.inside("report", "printf(", self.reported)
        self.inside("main", "freeaddrinfo", self.ended)
        if self.stage in (2, 3):
            self.inside("step", "}", self.stepped)
        if self.stage == 4:
            self.inside("watch", "}", self.watched)
            for callback in ("on_connected", "on_writable", "on_readable"):
                self.at(callback, self.dispatched)

    def run(self) -> Json:
        recording = super().run()
        return {"requests": [{"lane": lane, "delay": delay, "sent": self.sent[lane]}
                             for lane, delay in DELAYS.items()], **recording}

    def wait(self, tone: str, text: str, mark: str, **fields: Any) -> None:
        """A step in which time passes."""
        self.thread = tone
        self.step(text, mark, **fields)
        self.thread = "run"

    def complete(self, call: Call) -> None:
        """Run to the end of the caller's line, so that its variable has the result."""
        self.resume("finish")
        self.resume("next")
        self.time = call.end / 1000

    # System calls.

    def system_call(self) -> None:
        call = self.calls[self.made]
        self.made += 1
        if self.made <= self.told:
            return
        self.time = call.start / 1000
        if call.error == errno.EAGAIN and self.said["again"] == len(DELAYS):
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
                 "send": f'send({call.fd}, "GET /api/users/{lane}…", {call.request})',
                 "recv": f"recv({call.fd}, piece, {call.request})",
                 "close": f"close({call.fd})"}[call.name]
        who = self.lanes[lane].name
        if self.stage == 1 and call.end - call.start > SLEEP:
            self.wait("sleep", self.say(
                "blocked",
                f"The server has not answered yet, so the kernel puts the whole program to sleep "
                f"inside `{call.name}`. The other two fetches have not even begun.",
                f"Asleep in `{call.name}` again. The server could be working on user 3 right now, "
                "but nobody has asked it to.",
                "Asleep for the third time. No wait overlaps another, so they add up."),
                call.name, call=shown)
        self.complete(call)
        text = getattr(self, f"on_{call.name}")(call, lane, who)
        result = f"-1 {errno.errorcode[call.error]}" if call.error else str(call.result)
        if call.name == "fcntl" and self.said["fcntl"] > 1:  # Told once; then it joins socket.
            self.steps[-1]["text"] += " It is made non-blocking."
        else:
            self.step(text, call.name, call=shown, result=result, actor=lane)
        if call.error == errno.EAGAIN and self.said["again"] == len(DELAYS):
            self.spin(self.made, call.folded)

    def on_socket(self, call: Call, lane: int, who: str) -> str:
        self.owners[call.result], self.progress[lane] = lane, "started"
        self.most_open = max(self.most_open, len(self.owners))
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
        self.progress[lane] = "connected" if call.error in (0, errno.EISCONN) else "connecting"
        if self.stage == 1:
            return self.say("connect",
                            "`connect` returns when the TCP handshake is over. On loopback that "
                            "is almost at once; across an ocean, we would have slept here.",
                            f"The socket of {who} connects, with a handshake of its own.")
        if self.progress[lane] == "connecting":
            return self.say("connecting",
                            "`connect` starts the handshake and does not wait for it. "
                            "`EINPROGRESS` is no failure: it means that the kernel is on the job.",
                            f"The handshake for {who} starts too, and nobody waits for it.")
        return self.say("connected",
                        "Calling `connect` again asks how the handshake went. It has succeeded, "
                        f"so the state of {who} moves on to `SENDING`.",
                        f"Socket {call.fd} is connected as well: {who} moves on to `SENDING`.")

    def on_getsockopt(self, call: Call, lane: int, who: str) -> str:
        self.progress[lane] = "connected"
        return self.say("getsockopt",
                        "Writable means only that the handshake is over, well or badly. The "
                        "socket remembers which, and `SO_ERROR` says 0: it is connected.",
                        f"No error on socket {call.fd}: {who} is connected.")

    def on_send(self, call: Call, lane: int, who: str) -> str:
        self.progress[lane] = "waiting"
        self.sent[lane] = self.time
        pending = list(self.progress.values()).count("waiting")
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
            self.progress[lane] = "all read"
            return self.say("end", "`recv` returns 0: the server has closed the connection. That "
                            "is how an HTTP/1.0 reply ends.",
                            f"`recv` returns 0, so the reply for {who} is complete.")
        self.progress[lane] = "reading"
        how = {1: "The reply arrives, and the kernel wakes the program.",
               2: f"At last, a reply: {who} did not have to wait for user 1."}.get(
                   self.stage, "This `recv` has no need to wait, as the socket was ready.")
        return self.say("reply", f"{how} We get {call.result} bytes, and cannot know yet whether "
                        "that is all.",
                        f"The reply for {who}: {call.result} bytes, {self.time:.0f} ms after the "
                        "start.")

    def on_close(self, call: Call, lane: int, who: str) -> str:
        del self.owners[call.fd]
        self.progress[lane] = "done"
        self.called_back = []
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
        self.wait("spin", text, "recv", call=f"recv(…) × {count:,}", result="-1 EAGAIN")

    def select(self, call: Call) -> None:
        def braces(sets: list[list[int]]) -> str:
            return ", ".join(f"{name} {{{', '.join(map(str, fds))}}}"
                             for name, fds in zip(("read", "write"), sets) if fds)

        self.asked, self.ready = descriptor_sets(call.request), [[], []]
        shown, took = f"select({braces(self.asked)})", call.end - call.start
        sleeps = took > SLEEP and not self.asked[1]  # On loopback, only a reply is ever slow.
        if sleeps:
            idle = "No task can run" if self.stage >= 5 else "Nothing can go on"
            self.wait("sleep", self.say(
                "asleep",
                f"{idle} until a reply comes, so the program sleeps in `select`, on every "
                "open socket. Unlike stage 02, it uses no CPU meanwhile.",
                "Back to sleep in `select`, on the sockets that are left.",
                f"{idle}, so the program sleeps in `select` again."), "select", call=shown)
        self.complete(call)
        self.ready = readable, writable = descriptor_sets(int.from_bytes(call.stored, "little"))
        news = listed([f"{'socket' if len(fds) == 1 else 'sockets'} {listed(list(map(str, fds)))} "
                       f"{'is' if len(fds) == 1 else 'are'} {event}"
                       for fds, event in ((readable, "readable"), (writable, "writable")) if fds])
        if sleeps:
            crossed = " It has crossed the others out of the set." * (self.stage == 3)
            text = self.say("awake", f"After {took / 1000:.0f} ms the kernel wakes us, and says "
                            f"why: {news}.{crossed}",
                            f"`select` returns after {took / 1000:.0f} ms: {news}.")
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
        self.step(text, "select", call=shown, result=f"{call.result}: {braces(self.ready)}")

    # The program's own doings.

    def stepped(self) -> None:
        """The state changes just after the call, and is shown with it."""
        self.look_at_fetches()
        self.steps[-1]["lanes"][1:] = map(asdict, self.lanes[1:])

    def watched(self) -> None:
        lane, callback = self.argument_lane(value("arg")), function_name(value("callback"))
        wish = f"`{callback}` when socket {value('fd')} is {str(value('event')).lower()}"
        caller, self.called_back = self.names()[-2], []
        self.ready = [[fd for fd in fds if fd != value("fd")] for fds in self.ready]
        why = {"start": f"The fetch cannot go on yet, so it leaves a note for the loop: call "
                        f"{wish}. Then `start` returns.",
               "on_connected": f"A callback ends by naming the next one: {wish}.",
               "on_writable": f"The next piece is {wish}. Then this callback returns, and its "
                              "locals are gone: all that lasts is in `struct fetch`.",
               "on_readable": f"More may come, and a watcher fires only once, so the callback "
                              f"asks again: {wish}."}[caller]
        self.step(self.say(caller, why, f"For {self.lanes[lane].name}, the loop is to call "
                           f"{wish}."), "watch", actor=lane)

    def dispatched(self) -> None:
        lane, callback = self.argument_lane(value("arg")), self.names()[-1]
        self.called_back, who = [lane], self.lanes[lane].name
        self.step(self.say(
            "dispatch",
            f"The loop takes the watcher of {who} out of its table, and calls `{callback}`. "
            "The function that asked for this left the stack long ago.",
            f"The loop calls `{callback}` for {who}. It has no idea that this is about HTTP.",
            f"The loop calls `{callback}` for {who}."), "watcher.callback", actor=lane)

    def reported(self) -> None:
        lane = self.current_fetch()
        first = ("Only now can the next fetch begin." if self.stage == 1 else
                 "Results come in the order of the requests, so all have waited for the slowest."
                 if self.gathers else "Results come in the order in which the fetches end.")
        printed = f"The result for {self.lanes[lane].name} is printed."
        self.step(self.say("report", f"{printed} {first}", printed), "report",
                  **({"actor": lane} if self.stage < 5 else {}))
        self.resume("next")
        self.steps[-1]["output"] = self.output.read_text()
        if self.stage == 1:  # Its struct was a local variable.
            del self.structs[lane]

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
                 6: f"and the most in flight at once was {self.most_open}: the number of permits",
                 }[self.stage]
        self.step(f"All done after {self.time:.0f} ms, {moral}.",
                  "run" if self.stage >= 5 else "fetch_all")

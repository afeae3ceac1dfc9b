"""Teaches gdb about the monitor's tasks. It runs inside gdb: `make debug` loads it."""

import os
import re
import signal
from contextlib import contextmanager
from typing import Any, Iterator

import gdb
from gdb.FrameDecorator import FrameDecorator

PLUMBING = re.compile(r"tools/course/(monitor|harness)/|libsanitizer|sysdeps|csu/")

# The registers in a jmp_buf, in order; the frame pointer's name; and the least that a call takes.
X86_64 = ["rbx", "", "r12", "r13", "r14", "r15"], "rbp", 1
ARM64 = [f"x{number}" for number in range(19, 29)], "x29", 4


def is_shown(frame: Any) -> bool:
    symtab = frame.find_sal().symtab
    return bool(symtab) and not (gdb.solib_name(frame.pc()) or PLUMBING.search(symtab.fullname()))


def shown_frames() -> Iterator[Any]:
    frame = gdb.newest_frame()
    while frame:
        if is_shown(frame):
            yield frame
        frame = frame.older()


class HidePlumbing:
    """Leaves libc, the sanitizers and the monitor out of a backtrace."""
    name, priority, enabled = "monitor", 100, True

    def filter(self, frames: Iterator[FrameDecorator]) -> Iterator[FrameDecorator]:
        return (frame for frame in frames if is_shown(frame.inferior_frame()))


def tasks() -> Iterator[Any]:
    task = main = gdb.parse_and_eval("&monitor_main")
    while True:
        yield task
        if (task := task["next"]) == main:
            return


def is_running(task: Any) -> bool:
    return bool(task == gdb.parse_and_eval("monitor_running")
                and not gdb.parse_and_eval("monitor_switching"))


def set_registers(values: dict[str, int]) -> None:
    for name, value in values.items():
        gdb.newest_frame().select()
        gdb.execute(f"set language c\nset var ${name} = {value}")


@contextmanager
def visiting(task: Any) -> Iterator[None]:
    """Puts the task's registers in the processor for a while, so that gdb sees its stack."""
    level = gdb.selected_frame().level()
    values = {}
    if not is_running(task):
        saved, frame_pointer, call = (
            ARM64 if "aarch64" in gdb.newest_frame().architecture().name() else X86_64)
        frame = task["paused_frame"].cast(gdb.lookup_type("long").pointer())
        values = {name: int(task["registers"][0]["__jmpbuf"][index])
                  for index, name in enumerate(saved) if name}
        values |= {frame_pointer: int(frame[0]), "pc": int(frame[1]) - call,
                   "sp": int(task["paused_stack_pointer"])}
    before = {name: int(gdb.newest_frame().read_register(name)) for name in values}
    try:
        set_registers(values)
        yield
    finally:
        set_registers(before)
        gdb.execute(f"select-frame {level}")


def describe(task: Any) -> str:
    if not task["started"]:
        return "not started"
    what = task["waiting_for"].string(errors="replace")
    with visiting(task):
        stack = " > ".join(reversed([frame.name() for frame in shown_frames()]))
    state = "running" if is_running(task) else f"parked for {what}" if what else "paused"
    return f"{state}: {stack}"


class Tasks(gdb.Command):  # type: ignore[misc]
    """List the tasks, each with its chain of calls. Number 0 is the main stack."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        for task in tasks():
            print(f"{'*' if is_running(task) else ' '} {int(task['number'])}  {describe(task)}")


class Task(gdb.Command):  # type: ignore[misc]
    """Show a task's backtrace, or run a command on its stack.
    Usage: task NUMBER [COMMAND], as in "task 2" or "task 2 backtrace -full"."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        number, _, command = argument.strip().partition(" ")
        task = next((task for task in tasks() if str(int(task["number"])) == number), None)
        if task is None:
            raise gdb.GdbError('Give the number of a task, as in "task 2". "tasks" lists them.')
        if not task["started"]:
            raise gdb.GdbError(f"Task {number} has not started.")
        with visiting(task):
            gdb.execute(command or "backtrace")


def show_fault() -> None:
    """Goes up from the monitor's frames to the reader's."""
    print()
    if frame := next(shown_frames(), None):
        gdb.execute(f"frame {frame.level()}")
    print('"backtrace" shows this stack, "tasks" lists all, "task 2" shows one, and "quit" ends.')


def on_stop(event: Any) -> None:
    if end_of_report in getattr(event, "breakpoints", ()):
        show_fault()


def attach(pid: int, moment: str) -> None:
    """To a program that debugger.c has stopped."""
    gdb.execute("set suppress-cli-notifications on")
    gdb.execute(f"attach {pid}", to_string=True)
    gdb.execute("set suppress-cli-notifications off")
    if moment == "fault":
        show_fault()
    else:
        os.kill(pid, signal.SIGCONT)
        gdb.execute("tbreak main", to_string=True)
        gdb.execute("continue")


Tasks("tasks", gdb.COMMAND_STACK)
Task("task", gdb.COMMAND_STACK)
gdb.frame_filters["monitor"] = HidePlumbing()
gdb.events.stop.connect(on_stop)
end_of_report = gdb.Breakpoint("monitor_end", internal=True)
end_of_report.silent = True
# The monitor's handlers print the report first.
gdb.execute("handle SIGSEGV SIGBUS SIGFPE SIGILL SIGABRT SIGPIPE SIGQUIT noprint pass",
            to_string=True)
gdb.execute("handle SIGSTOP SIGCONT noprint nopass", to_string=True)
for setting in ("confirm off", "pagination off", "print inferior-events off",
                "print thread-events off", "print entry-values no",
                "filename-display basename", "startup-with-shell off", "debuginfod enabled off"):
    gdb.execute(f"set {setting}")

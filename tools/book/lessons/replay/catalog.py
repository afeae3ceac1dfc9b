"""Which runs are recorded, and the key moments of each."""

from dataclasses import dataclass
from pathlib import Path

from page import Rot

DELAYS = {1: 360, 2: 120, 3: 180}  # The milliseconds that the server takes over each user.
USERS = "The server takes 360, 120 and 180 ms over users 1, 2 and 3."


@dataclass(frozen=True)
class Moment:
    title: str
    words: str  # It is the first step, after the moment before, whose sentence has these.
    question: str = ""  # Asked just before. The step's sentence is the answer.


@dataclass(frozen=True)
class Run:
    title: str
    source: Path
    moments: tuple[Moment, ...]
    note: str = USERS
    choice: str = ""  # What sets it apart from the other runs of its source.
    flags: tuple[str, ...] = ()
    permits: int = 0  # If the program has a semaphore.

    @property
    def stage(self) -> int:
        return int(self.source.parts[0][:2])

    @property
    def fetches(self) -> bool:
        return self.source.name == "minimal.c"

    def code(self) -> str:
        text, limit = self.source.read_text(encoding="utf-8"), "MAX_IN_FLIGHT = 5"
        if self.permits and limit not in text:
            raise Rot(f"{self.source} no longer has '{limit}'")
        return text.replace(limit, f"MAX_IN_FLIGHT = {self.permits}")


END = Moment("The end", "All done")
SWITCH = Moment("The first switch", "switches to its stack")


def limited(title: str, permits: int, *moments: Moment) -> Run:
    return Run(title, Path("06_semaphore/minimal.c"),
               (Moment("A permit", "takes it"), *moments, END),
               f"{USERS} `MAX_IN_FLIGHT` is lowered from 5.",
               f"{permits} permit{'s' * (permits > 1)}", permits=permits)


CONTENDED = (Moment("None left", "No permit is left"),
             Moment("A release", "goes straight to",
                    "This task is about to give its permit back. How many will be free then?"),
             Moment("The wait is over", "returns at last"))

# A run without a hyphen in its name is a replay: it has a transcript, and a place in a lesson.
RUNS = {
    "01": Run("One after another", Path("01_blocking/minimal.c"), (
        Moment("A request", "copies the request"),
        Moment("The wait", "whole program to sleep",
               "The server needs 360 ms for user 1. What happens to user 2 meanwhile?"),
        Moment("A reply", "The reply arrives"), Moment("The next wait", "Asleep in"), END)),
    "02": Run("Round and round", Path("02_nonblocking/minimal.c"), (
        Moment("Non-blocking", "becomes non-blocking"), Moment("Not yet", "try again later"),
        Moment("The wait", "Round and round",
               "The first reply is 120 ms away. How many calls will the loop make until then?"),
        Moment("A reply", "At last"), END)),
    "03": Run("One place to sleep", Path("03_select_loop/minimal.c"), (
        Moment("One call for all", "every socket in one call"), Moment("Asleep", "sleeps in"),
        Moment("Awake", "the kernel wakes us",
               "Three sockets are in the read set. Which are left in it when `select` returns?"),
        Moment("A result", "is printed"), END)),
    "04": Run("A loop and its callbacks", Path("04_callbacks/minimal.c"), (
        Moment("A watcher", "leaves a note"),
        Moment("A callback", "The loop takes",
               "The loop is about to call back for user 1. Will the function that asked for "
               "that be on the stack?"),
        Moment("The next piece", "its locals"), Moment("Asleep", "sleeps in"), END)),
    "05": Run("Tasks take turns", Path("05_coroutines/minimal.c"), (
        SWITCH, Moment("A task parks", "Only this task stops"),
        Moment("The loop's turn", "the one callback",
               "The sockets are ready, and their tasks are parked. Does the loop run them now?"),
        Moment("A task resumes", "simply returned"), Moment("A result", "is printed")),
        choice="as_completed"),
    "05-gather": Run("Tasks take turns", Path("05_coroutines/minimal.c"), (
        SWITCH, Moment("Asleep", "sleeps in"),
        Moment("A child ends", "only counts",
               "The first to finish is user 2. When is its result printed?"),
        Moment("A result", "is printed"), END), choice="gather", flags=("--gather",)),
    "cancel": Run("A failure cancels a tree", Path("05_coroutines/examples/groups.c"), (
        Moment("The tree", "five tasks"), Moment("A failure", "no use now"),
        Moment("Cancelled", "in one go"),
        Moment("Cleaning up", "Nobody else",
               "`cat.png` has been cancelled, with its socket open. Who closes that?"),
        Moment("The end", "left behind")), "The times are those of its virtual clock."),
    "06-1": limited("Three tasks, one permit", 1, *CONTENDED),
    "06": limited("Three tasks, two permits", 2, *CONTENDED),
    "06-3": limited("Three tasks, three permits", 3, Moment("The last permit", "last permit"),
                    Moment("Asleep", "sleeps in"),
                    Moment("A release", "becomes free",
                           "This task is about to give its permit back. Who gets it?")),
}
REPLAYS = {name: run for name, run in RUNS.items() if "-" not in name}


def choices(name: str) -> list[str]:
    """The runs of the same program, this one among them."""
    return [other for other, run in RUNS.items() if run.source == RUNS[name].source]

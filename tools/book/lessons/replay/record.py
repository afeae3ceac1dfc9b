"""Records a replay from the real program. The steps come from a narrator, inside gdb."""

import json
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import terminal
from page import Rot
from replay import log

HERE = Path(__file__).resolve().parent
PATHS = ["/api/users/1?delay=360", "/api/users/2?delay=120", "/api/users/3?delay=180"]
USERS = "The server takes 360, 120 and 180 ms over users 1, 2 and 3."
LIBRARY = [Path("04_callbacks/lib"), Path("05_coroutines/lib/task")]
TIMEOUT = 60


@dataclass
class Replay:
    title: str
    source: Path
    note: str
    edit: tuple[str, str] = ("", "")  # A change to the source, which the note must own up to.

    def code(self) -> str:
        text = self.source.read_text(encoding="utf-8")
        if self.edit[0] not in text:
            raise Rot(f"{self.source} no longer has '{self.edit[0]}'")
        return text.replace(*self.edit)


REPLAYS = {
    "01": Replay("One after another", Path("01_blocking/minimal.c"), USERS),
    "02": Replay("Round and round", Path("02_nonblocking/minimal.c"), USERS),
    "03": Replay("One place to sleep", Path("03_select_loop/minimal.c"), USERS),
    "04": Replay("A loop and its callbacks", Path("04_callbacks/minimal.c"), USERS),
    "05": Replay("Tasks take turns", Path("05_coroutines/minimal.c"), USERS),
    "cancel": Replay("A failure cancels a tree", Path("05_coroutines/examples/groups.c"),
                     "The times are those of its virtual clock."),
    "06": Replay("Three tasks, two permits", Path("06_semaphore/minimal.c"),
                 f"{USERS} `MAX_IN_FLIGHT` is lowered from 5 to 2, so that one has to wait.",
                 ("MAX_IN_FLIGHT = 5", "MAX_IN_FLIGHT = 2")),
}


def run(command: list[str], folder: Path) -> str:
    try:
        done = subprocess.run(command, cwd=folder, env=terminal.environment(), text=True,
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Rot(f"cannot record: {error}") from error
    if done.returncode:
        raise Rot("\n".join([f"{command[0]} failed:", *done.stderr.splitlines()[-12:]]))
    return done.stdout


def build(replay: Replay, folder: Path, more: list[str]) -> None:
    """Unoptimized, so that every line and variable is there to see."""
    (folder / replay.source.name).write_text(replay.code(), encoding="utf-8")
    run(["gcc", "-O0", "-g", "-o", "program", replay.source.name, *more], folder)


def narrate(folder: Path, module: str, narrator: str, arguments: list[str]) -> list[Any]:
    script = f"""if True:
        import json, sys
        from pathlib import Path
        sys.path.insert(0, {str(HERE.parent)!r})
        from replay.log import Call
        from replay.{module} import *
        narrator = {narrator}
        narrator.run()
        Path("steps").write_text(json.dumps(narrator.steps))
    """
    run(["gdb", "-batch", "-nx", "-iex", "set debuginfod enabled off",
         "-ex", "set environment PLAY_CALLS=calls", "-ex", "set exec-wrapper stdbuf -oL",
         "-ex", f"set args {shlex.join(arguments)} >output 2>&1",
         "-ex", f"python exec({script!r})", "program"], folder)
    return list(json.loads((folder / "steps").read_text(encoding="utf-8")))


def record_cancellation(replay: Replay, folder: Path) -> dict[str, Any]:
    library = [str(path.resolve()) for part in LIBRARY for path in sorted(part.glob("*.[cS]"))]
    build(replay, folder, ["-D_GNU_SOURCE", *(f"-I{part.resolve()}" for part in LIBRARY),
                           *library, "-pthread", "-lm"])
    narrator = f"Cancelling(Path({replay.source.name!r}), Path('output'))"
    return {"steps": narrate(folder, "cancelling", narrator, [])}


def record_fetches(replay: Replay, folder: Path, earlier: dict[str, Any] | None) -> dict[str, Any]:
    build(replay, folder, [str(HERE / "calls.c"), *(f"-Wl,--wrap={name}" for name in log.NAMES)])
    if earlier:
        port, calls = earlier["port"], list(map(log.Call.parse, earlier["calls"]))
    else:
        command = ("echo $PRACTICE_PORT; RECORD_CALLS=calls ./program 127.0.0.1 $PRACTICE_PORT "
                   + shlex.join(PATHS))
        port = run(["build/practice-server", "--", "sh", "-c", command], folder).split()[0]
        calls = log.fold(list(map(log.Call.parse, (folder / "calls").read_text().splitlines())))
    (folder / "calls").write_text("".join(call.line(with_folded=False) + "\n" for call in calls))
    lines, stage = [call.line() for call in calls], int(replay.source.parts[0][:2])
    kind = "Tasks" if stage >= 5 else "Fetching"
    narrator = (f"{kind}(Path({replay.source.name!r}), Path('output'), {stage}, "
                f"list(map(Call.parse, {lines!r})))")
    return {"port": port, "calls": lines,
            "steps": narrate(folder, kind.lower(), narrator, ["127.0.0.1", port, *PATHS])}


def record(replay: Replay, earlier: dict[str, Any] | None = None) -> dict[str, Any]:
    """Given an earlier recording, today's program gets the answers that the kernel gave then."""
    with terminal.scratch_root() as folder:
        if replay.source.name == "minimal.c":
            return record_fetches(replay, folder, earlier)
        return record_cancellation(replay, folder)

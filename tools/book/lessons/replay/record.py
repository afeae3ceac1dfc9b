"""Records a replay from the real program. The steps come from a narrator, inside gdb."""

import json
import shlex
import subprocess
from pathlib import Path
from typing import Any

import terminal
from page import Rot
from replay import log
from replay.catalog import DELAYS, RUNS, Moment, Run

HERE = Path(__file__).resolve().parent
PATHS = [f"/api/users/{user}?delay={delay}" for user, delay in DELAYS.items()]
LIBRARY = [Path("04_callbacks/lib"), Path("05_coroutines/lib/task")]
TIMEOUT = 120

Json = dict[str, Any]


def execute(command: list[str], folder: Path) -> str:
    try:
        done = subprocess.run(command, cwd=folder, env=terminal.environment(), text=True,
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Rot(f"cannot record: {error}") from error
    if done.returncode:
        raise Rot("\n".join([f"{command[0]} failed:", *done.stderr.splitlines()[-12:]]))
    return done.stdout


def build(run: Run, folder: Path, more: list[str]) -> None:
    """Unoptimized, so that every line and variable is there to see."""
    (folder / run.source.name).write_text(run.code(), encoding="utf-8")
    execute(["gcc", "-O0", "-g", "-o", "program", run.source.name, *more], folder)


def narrate(folder: Path, module: str, narrator: str, arguments: list[str]) -> Json:
    script = f"""if True:
        import json, sys
        from pathlib import Path
        sys.path.insert(0, {str(HERE.parent)!r})
        from replay.catalog import RUNS
        from replay.log import Call
        from replay.{module} import *
        Path("steps").write_text(json.dumps({narrator}.run()))
    """
    execute(["gdb", "-batch", "-nx", "-iex", "set debuginfod enabled off",
             "-iex", "set auto-solib-add off",
             "-ex", "set environment PLAY_CALLS=calls", "-ex", "set exec-wrapper stdbuf -oL",
             "-ex", f"set args {shlex.join(arguments)} >output 2>&1",
             "-ex", f"python exec({script!r})", "program"], folder)
    return dict(json.loads((folder / "steps").read_text(encoding="utf-8")))


def record_cancellation(run: Run, folder: Path) -> Json:
    library = [str(path.resolve()) for part in LIBRARY for path in sorted(part.glob("*.[cS]"))]
    build(run, folder, ["-D_GNU_SOURCE", *(f"-I{part.resolve()}" for part in LIBRARY),
                        *library, "-pthread", "-lm"])
    return narrate(folder, "cancelling", f"Cancelling(Path({run.source.name!r}))", [])


def record_fetches(name: str, folder: Path, earlier: Json | None) -> Json:
    run = RUNS[name]
    build(run, folder, [str(HERE / "calls.c"), *(f"-Wl,--wrap={call}" for call in log.NAMES)])
    if earlier:
        port, calls = earlier["port"], list(map(log.Call.parse, earlier["calls"]))
    else:
        command = (f"echo $PRACTICE_PORT; RECORD_CALLS=calls ./program {shlex.join(run.flags)} "
                   f"127.0.0.1 $PRACTICE_PORT {shlex.join(PATHS)}")
        port = execute(["build/practice-server", "--", "sh", "-c", command], folder).split()[0]
        calls = log.fold(list(map(log.Call.parse, (folder / "calls").read_text().splitlines())))
    (folder / "calls").write_text("".join(call.line(with_folded=False) + "\n" for call in calls))
    lines = [call.line() for call in calls]
    kind = "Tasks" if run.stage >= 5 else "Fetching"
    narrator = f"{kind}(RUNS[{name!r}], list(map(Call.parse, {lines!r})))"
    return {"port": port, "calls": lines,
            **narrate(folder, kind.lower(), narrator, [*run.flags, "127.0.0.1", port, *PATHS])}


def mark_moments(steps: list[Json], moments: tuple[Moment, ...]) -> None:
    """A question is a step of its own, with the picture of the step before."""
    at = 0
    for moment in moments:
        at = next((n for n in range(at, len(steps)) if moment.words in steps[n]["text"]), -1)
        if at < 0:
            raise Rot(f"no step says '{moment.words}', for the moment '{moment.title}'")
        if moment.question:
            steps.insert(at, steps[at - 1] | {"text": moment.question, "question": True})
        steps[at]["moment"] = moment.title
        at += 1


def record(name: str, earlier: Json | None = None) -> Json:
    """Given an earlier recording, today's program gets the answers that the kernel gave then."""
    run = RUNS[name]
    with terminal.scratch_root() as folder:
        recording = (record_fetches(name, folder, earlier) if run.fetches else
                     record_cancellation(run, folder))
    mark_moments(recording["steps"], run.moments)
    return recording

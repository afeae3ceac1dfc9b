"""What make learn says to a reader who has finished."""
import csv
import shlex
from pathlib import Path

import catalog
from project import Project
from settings import make_command

# From make bench-yours: a scenario, the reader's program, its peer, and what to call the two.
COMPARISONS = [("cost", "yours", "aiohttp", "fetch", "aiohttp"),
               ("server", "your-server", "uvloop-server", "chat", "asyncio")]


def sizes(project: Project) -> list[str]:
    def lines(names: list[str]) -> int:
        return sum(project.files[name].count(b"\n") for name in names)

    parts = {"the runtime": [name for name in project.sources() if name != "fetch.c"],
             "fetch": [name for name in project.sources() if name == "fetch.c"]}
    parts |= {step.program.name: project.sources(step.program.name)
              for step in catalog.steps() if step.program}
    return [f"  {label:12} {lines(names):5,} lines" for label, names in parts.items()]


def figures(results: Path) -> list[str]:
    rows = csv.DictReader(results.read_text().splitlines() if results.is_file() else [])
    cpu = {(row["scenario"], row["contestant"]): float(row["cpu_us_per_request"])
           for row in rows if row.get("cpu_us_per_request")}
    return [f"  {label:12} {cpu[scenario, ours]:5.1f} µs of CPU for a request"
            + (f", where {peer_label} takes {cpu[scenario, peer]:.1f}"
               if (scenario, peer) in cpu else "")
            for scenario, ours, peer, label, peer_label in COMPARISONS if (scenario, ours) in cpu]


def describe(work: Path, build: Path) -> str:
    folder, bench = work / "project", make_command("bench-yours")
    measured = figures(build / "bench-yours/results.csv")
    return "\n".join([
        "",
        "You have built an async runtime: an event loop, timers, a context switch, a scheduler,",
        "groups with cancellation, a semaphore and a queue. On it run a fetcher, a chat server",
        "and a crawler that speaks HTTPS.",
        "",
        *sizes(Project.read(folder)),
        "",
        *([f"At the last {bench}:", "", *measured] if measured
          else [f"For its speed beside asyncio's: {bench}, and then come back here."]),
        "",
        "It needs nothing else of the course. To make it a repository of your own:",
        "",
        f"  cp -r {shlex.quote(str(folder))} ~/my-runtime && cd ~/my-runtime",
        "  git init && git add . && git commit -m 'An async runtime in C'"])

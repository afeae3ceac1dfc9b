"""What make learn says to a reader who has finished."""
from pathlib import Path

from settings import make_command


def describe(work: Path, build: Path) -> str:
    return (f"You have finished: {work / 'project'} is an async runtime of your own.\n"
            f"See it beside asyncio: {make_command('bench')}")

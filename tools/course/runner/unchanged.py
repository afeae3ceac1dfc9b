"""Spares make step the checks that have passed before on the very same program.

A check of the runtime is one program that needs nothing else, and the cache names it by all that
went into it. A case depends on servers too, so it always runs. make grade uses none of this.
"""
from dataclasses import replace
from pathlib import Path

import files
from checks import Check, Result, Suite, Verdict


def marker(check: Check) -> Path | None:
    if not check.command or check.kind == "case":
        return None
    return check.command.program.with_name(f"passed-{files.digest(check)}")


def skipping(suite: Suite) -> Suite:
    return lambda: [replace(check, command=None) if (path := marker(check)) and path.exists()
                    else check for check in suite()]


def remember(result: Result) -> None:
    if result.verdict is Verdict.PASSED and (path := marker(result.check)):
        path.touch()

"""make hint, solution and diff. They only print."""
import difflib
import os
import re

import catalog
import files
import snapshots
import starters
from catalog import Item, Step
from files import Files
from project import Project
from settings import BUILD, COURSE, WORK, CourseError, make_command


def hints(item: Item) -> list[str]:
    if not isinstance(item, Step):
        return [files.read_text(COURSE / f"exercises/hints/{item.name}.txt").strip()]
    sections = re.split(r"^== (\d+)\n", files.read_text(COURSE / "steps/hints.txt"), flags=re.M)
    return sections[sections.index(item.name) + 1].strip().split("\n\n")


def show_hint(item: Item, asked: str) -> None:
    """How many have been shown is kept under build/, so that the reader's folder never changes."""
    texts = hints(item)
    if asked and asked not in map(str, range(1, len(texts) + 1)):
        raise CourseError(f"There is no hint {asked!r}: {item.kind} {item.name} has {len(texts)}.")
    counter = BUILD / f"course/hints/{files.digest(os.path.realpath(WORK), item.name)}"
    if asked:
        shown = int(asked)
    else:
        shown = min(len(texts), int(counter.read_text()) + 1 if counter.exists() else 1)
        files.write(counter.parent, {counter.name: str(shown).encode()})
    print(*(f"Hint {number} of {len(texts)}:\n" * (len(texts) > 1) + text
            for number, text in enumerate(texts[:shown], 1)), sep="\n\n")
    if shown < len(texts):
        following = {"HINT": shown + 1} if asked else {}
        print(f"\nFor the next: {make_command('hint', N=item.name, **following)}")


def changes(name: str, before: Files, after: Files) -> list[str]:
    old, new = (each.get(name, b"").decode(errors="replace").splitlines()
                for each in (before, after))
    return list(difflib.unified_diff(old, new, f"a/{name}", f"b/{name}", lineterm=""))


def show_solution(item: Item) -> None:
    """A file that is new or largely rewritten is shown whole, and any other as a diff."""
    if not isinstance(item, Step):
        print(files.read_text(starters.solution(item)), end="")
        return
    after = starters.reference(item.number)
    before = starters.reference(item.number - 1)
    for name in sorted(after, key=lambda name: (not name.endswith(".h"), name)):
        lines = [re.sub("^@@.*", "@@", line) for line in changes(name, before, after)[3:]]
        if len(lines) >= after[name].count(b"\n"):
            print(f"==== {name} ====\n{after[name].decode()}")
        elif lines:
            print(f"==== {name}: lines marked + are new, and - are gone ====", *lines, "", sep="\n")


def show_diff(step: Step | None) -> None:
    """Since the step last passed. One that has not is compared with the last before it that has."""
    passed = [each for each in snapshots.passed(WORK) if not step or each.number <= step.number]
    if not passed:
        raise CourseError("No step has passed yet, so there is nothing to compare with.")
    after = Project.read(WORK / "project").files
    handed_out = starters.sources(len(catalog.steps()))
    untouched = {name: data for name, data in after.items() if handed_out.get(name) == data}
    before = untouched | snapshots.read(WORK, passed[-1]).files
    lines = [line for name in sorted(before | after) for line in changes(name, before, after)]
    since = f"since step {passed[-1].number} last passed"
    print(f"What has changed {since}:" if lines else f"Nothing has changed {since}.")
    for line in lines:
        print(line)

"""Run the commands in console blocks, and keep the output shown true."""

import difflib
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import terminal
from outputs import ELISION, matches, shorten
from page import Directive, Fence, Page, Rot, fenced

PROMPT = re.compile(r"(practice)?\$ ")
AT_ONCE = 4  # The commands mostly wait.
TIMEOUT = 30


@dataclass
class Step:
    typed: list[str]
    shown: list[str]


def steps_in(text: str) -> list[Step]:
    steps: list[Step] = []
    continued = False
    for line in text.rstrip("\n").split("\n"):
        prompt = PROMPT.match(line)
        if continued:
            steps[-1].typed.append(line)
        elif prompt:
            steps.append(Step([line], []))
        elif steps:
            steps[-1].shown.append(line)
        else:
            raise Rot("a console block starts with '$ ' or 'practice$ '")
        continued = bool(continued or prompt) and line.endswith(("\\", "|", "&&"))
    return steps


class Block:
    def __init__(self, page: Page, fence: Fence, directive: Directive) -> None:
        self.page, self.fence, self.directive = page, fence, directive
        self.steps = steps_in(fence.text)
        prompts = {step.typed[0].partition("$")[0] for step in self.steps}
        if len(prompts) > 1:
            raise Rot("a block is one shell, so it cannot mix '$ ' and 'practice$ '")
        self.practice = prompts == {"practice"}

    def verify(self, refresh: bool) -> None:
        """Run the block once. Where its output has changed, rewrite it or raise Rot."""
        number = self.directive.number
        commands = [PROMPT.sub("", "\n".join(step.typed), count=1) for step in self.steps]
        with terminal.scratch_root() as root:
            if setup := self.directive.options.get("setup"):
                terminal.expect_status(terminal.run([setup], root, False, TIMEOUT), 0)
            results = terminal.run(commands, root, self.practice, number("timeout", TIMEOUT))
        terminal.expect_status(results, number("status", 0))
        head, tail = number("head", 0), number("tail", 0)
        lines, changed = [], False
        for step, result in zip(self.steps, results):
            output = step.shown
            if not matches(step.shown, result.lines, self.directive.options):
                output, changed = shorten(result.lines, head, tail), True
                # Only the author knows what a hand-placed elision was meant to hide.
                by_hand = not head + tail and ELISION in map(str.strip, step.shown)
                if by_hand or not refresh:
                    changes = difflib.unified_diff(step.shown, output, "page", "real", lineterm="")
                    raise Rot("\n".join([f"output differs: {step.typed[0]}", *list(changes)[:60]]))
            lines += step.typed + output
        if changed:
            block = self.page.indented(self.fence.start, fenced("console", lines))
            self.page.edits.append((self.fence.start, self.fence.end, block))

    def passes(self) -> bool:
        try:
            self.verify(refresh=False)
        except Rot:
            return False
        return True


def reason_to_skip(directive: Directive) -> str:
    """Why this machine cannot run a block, or nothing if it can."""
    needed = directive.options.get("needs")
    if needed and not shutil.which(needed):
        return f"{needed} is not installed"
    if "skip-if" not in directive.options:
        return ""
    with terminal.scratch_root() as root:
        results = terminal.run([directive.options["skip-if"]], root, False, TIMEOUT)
    terminal.expect_status(results, 0)
    return " ".join(results[0].lines)


def blocks_of(page: Page) -> list[Block]:
    directives = {}
    for directive in page.directives:
        if directive.kind == "run":
            with page.blame(directive.start):
                fence = page.fence_after(directive.end)
                if not fence or fence.language != "console":
                    raise Rot("a run directive stands just before a console block")
                directives[fence.start] = directive
    blocks = []
    for fence in page.fences:
        directive = directives.get(fence.start, Directive(fence.start, fence.start, "run", [], {}))
        with page.blame(fence.start):
            if reason := reason_to_skip(directive):
                print(f"{page.path}:{fence.start + 1}: skipped, because {reason}")
            elif fence.language == "console":
                blocks.append(Block(page, fence, directive))
            elif fence.language not in ("console", "markdown") and PROMPT.match(fence.text):
                raise Rot("a command with its output belongs in a console block, which is checked")
    return blocks


def check(pages: list[Page], refresh: bool) -> None:
    def passes_in_a_crowd(block: Block) -> bool:
        return "alone" not in block.directive.options and block.passes()

    blocks = [block for page in pages for block in blocks_of(page)]
    with ThreadPoolExecutor(AT_ONCE) as pool:
        verdicts = list(pool.map(passes_in_a_crowd, blocks))
    # A busy machine can upset a true lesson, so the rest get two tries with it to themselves.
    for block, passed in zip(blocks, verdicts):
        if not passed and not block.passes():
            with block.page.blame(block.fence.start):
                block.verify(refresh)

"""Turns a failure into what the reader is told."""
import re
import shlex
import textwrap

import catalog
from build import undefined_in
from catalog import Step
from checks import Result, Verdict
from project import Project
from settings import ROOT, make_command
from toolchain import BuildError

DEBUGGING_CHAPTER = "05_coroutines/project/debugging.md"
MAX_LINES = 140
MAX_COMPILER_LINES = 40
MAX_COLUMNS = 600
SCREEN_LINES = 20

# The first line of a report of the monitor's.
FAULT = re.compile(r"^It (hung|crashed|leaks|closed|exited)\b.*", re.MULTILINE)

# The lines of a sanitizer's report that are not about the reader's code.
NOISE = re.compile(r"""ASan\ (doesn't\ fully|is\ ignoring) | False\ positive\ error
    | For\ details\ see | DEADLYSIGNAL | ABORTING | ^SUMMARY: | ^HINT: | longjmp\ and | ^=+$
    | ^\ *\#\d+\ .*(libsanitizer | sysdeps | csu/ | lib(c|asan)\.so | _start\ | harness\.c)
    | ^Shadow\ byte | ^(=>|\ *)0x[0-9a-f]+:\  | ^\ \ [A-Z][A-Za-z\ ]+:\ +[0-9a-f]{2}(\ |$)""", re.X)

MEANINGS = {
    Verdict.CRASH: "It crashed, or did something that C leaves undefined. In a report above, look "
                   'for the first line that names your file. "buffer-overflow" is a step outside '
                   'an array; "SEGV", a bad pointer; "use-after-free" and "use-after-return", '
                   "memory that has gone.",
    Verdict.LEAK: "It leaks: memory from malloc was never freed. The report above shows where it "
                  "was allocated. Free it on every path, the failing ones too.",
    Verdict.EXITED: "It exited before the check had finished. exit and _exit do that, and so does "
                    "a context whose function returns with no uc_link.",
}
HANG = ("It hung. Look for a loop that never ends, or a call that waits for something that will "
        "never come.")
NO_PERMIT = ("A task waits in aw_semaphore_acquire. If no task above holds a permit, one has ended "
             "without aw_semaphore_release. Release on every path, the failing ones too.")


def paragraph(text: str) -> str:
    return textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False)


def tidy(output: str) -> str:
    """Short, and safe to show on a terminal."""
    lines = [line[:MAX_COLUMNS] for line in output.replace(f"{ROOT}/", "").split("\n")
             if not NOISE.search(line)]
    if len(lines) > MAX_LINES:
        lines = [f"({len(lines) - MAX_LINES} lines are left out)", *lines[-MAX_LINES:]]
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", "\n".join(lines)).strip("\n")


def compiler_output(text: str, folder: object) -> str:
    """The compiler was given a copy, and ./ for each of the reader's files."""
    head = "\n".join(text.splitlines()[:MAX_COMPILER_LINES])
    return tidy(re.sub(r"(^|from )(\./)+", lambda found: f"{found[1]}{folder}/", head, flags=re.M))


def unbuilt(text: str, folder: object) -> str:
    missing = undefined_in(BuildError(text))
    if missing:
        return paragraph(f"It does not link, because these are not defined: {', '.join(missing)}. "
                         'Write each in a .c or .S file of yours, without "static".')
    if re.search("multiple definition of .main'", text):
        return paragraph("There are two mains. In the project only fetch.c has one, and programs "
                         "of your own go in examples/. An exercise has none.")
    return (f"{compiler_output(text, folder)}\n"
            "It does not compile yet. Start with the compiler's first error, above.")


def what_happened(result: Result, folder: object) -> list[str]:
    check = result.check
    output = tidy(result.output)
    if result.verdict is Verdict.UNCOMPILED:
        return [unbuilt(result.output, folder)]
    if check.command:
        program = shlex.quote(f"{folder}/{check.command.program.name}")
        output = re.sub(rf"\S*/course/cache/\w+/{check.command.program.name}\b",
                        lambda _: program, output)
    if check.source and check.expected is not None and result.verdict is Verdict.WRONG:
        return [f"On libawait, {check.source.relative_to(ROOT)} prints:\n"
                f"{textwrap.indent(check.expected, '    ')}On your runtime it prints:\n"
                f"{textwrap.indent(output, '    ')}\nTo run it yourself: "
                f"make -C {shlex.quote(str(folder))} build/{check.source.stem}"]
    if result.verdict is Verdict.STOPPED and "still running" in output:
        return [output, HANG]
    return [output, paragraph(MEANINGS.get(result.verdict, ""))]


def exercise_failure(result: Result, folder: object) -> str:
    parts = what_happened(result, folder)
    if "but got -ENOSYS" in result.output:
        parts.append('-ENOSYS is the starter\'s way to say "not written yet".')
    if result.check.command:
        parts.append(f"The check that failed: {result.check.name.replace('_', ' ')}.")
    return "\n\n".join(filter(None, parts))


def blamed(result: Result, step: Step) -> Step:
    """The step whose page and hints are about the fault. Each part of the runtime has its own, but
    the program is rewritten as the steps go, so its faults belong to the last that changed it."""
    own = catalog.step(result.check.step) if result.check.step else step
    if result.check.kind != "case" or own.program:
        return own
    return [each for each in catalog.steps()[:step.number] if each.changes_fetch][-1]


def step_failure(result: Result, step: Step, project: Project) -> str:
    check = result.check
    parts = what_happened(result, project.folder)
    if check.kind == "build":
        return parts[0]
    # A case's cause is about one mistake in its own step, and fits no hang, crash or later change.
    culprit = blamed(result, step).number
    if check.cause and result.verdict is Verdict.WRONG and culprit == check.step:
        parts.append(paragraph(f"What this check depends on: {check.cause}"))
    if check.kind == "case" and "It hung" in parts[0] and "aw_semaphore_acquire" in parts[0]:
        parts.append(paragraph(NO_PERMIT))
    if parts[0].count("\n") > SCREEN_LINES and (fault := FAULT.search(parts[0])):
        parts.append(f'Read the report from its start: "{fault[0]}"')
    where = f" It is in {check.source.relative_to(ROOT)}." if check.source else ""
    parts.append(f"The check that failed, of step {check.step}: {check.name.replace('_', ' ')}."
                 f"{where}\nTo fail in the same way:\n"
                 f"$ {make_command('step', N=culprit, CASE=check.name)}")
    if check.command:
        parts[-1] += ("\nTo look inside it, put debug or trace in place of step. "
                      f"See {DEBUGGING_CHAPTER}.")
    return "\n\n".join(filter(None, parts))

"""How the reader's code is compiled and run, so that its faults show."""
import shutil
from functools import cache as memoize
from pathlib import Path

import cache
import files
import toolchain
from settings import COURSE

MONITOR = COURSE / "monitor"

LANGUAGE = ["-std=c11", "-D_GNU_SOURCE", "-U_FORTIFY_SOURCE", "-g", "-pthread"]
WARNINGS = ["-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror=implicit-function-declaration",
            "-Werror=return-type"]

STEP_FLAGS = [*LANGUAGE, *WARNINGS, *files.read_text(MONITOR / "compile.flags").split()]
STEP_LINK_FLAGS = [*STEP_FLAGS, *files.read_text(MONITOR / "link.flags").split(), "-lm"]
STEP_ENVIRONMENT = {"MONITOR_HANG_SECONDS": "2"}
# For a program that a case starts, and that talks to the case's servers.
CASE_ENVIRONMENT = {"MONITOR_PEERS": "parent", "MONITOR_SMALL_BUFFERS": "1"}

EXERCISE_FLAGS = [*LANGUAGE, *WARNINGS, "-Wshadow", "-fsanitize=address,undefined",
                  "-fno-sanitize-recover=all"]
# Without -no-pie, older sanitizers crash at random on kernels that randomise more address bits.
EXERCISE_LINK_FLAGS = [*EXERCISE_FLAGS, "-no-pie", "-Wl,--wrap=select,--wrap=send", "-lm"]
# At the end, a pointer on a stack or in a register is a stale one, and must not hide a leak. The
# fast unwinder cannot walk a task's stack, and memory allocated from nowhere is never a leak.
EXERCISE_ENVIRONMENT = {
    "ASAN_OPTIONS": "abort_on_error=1:detect_leaks=1:detect_stack_use_after_return=1",
    "LSAN_OPTIONS": "use_stacks=0:use_registers=0:fast_unwind_on_malloc=0:malloc_context_size=6",
    "UBSAN_OPTIONS": "abort_on_error=1",
}


@memoize
def monitor() -> Path:
    """It has no sanitizer, and must not be optimised."""
    sources = [*MONITOR.glob("*.c"), COURSE / "support/descendants.c"]
    objects = toolchain.compile_files(sources, [*LANGUAGE, "-O0", "-ffunction-sections"])
    return cache.entry("monitor.o", objects,
                       lambda path: toolchain.run("ld", "-r", "-o", path, *objects))


def interposed(object_file: Path) -> Path:
    """An object of the reader's, with its calls pointed at the monitor."""
    script = MONITOR / "interpose.sh"

    def make(path: Path) -> None:
        shutil.copytree(object_file.parent, path.parent, dirs_exist_ok=True)
        toolchain.run("sh", script, monitor(), path)

    return cache.entry(object_file.name, (object_file, monitor(), files.read(script)), make)

"""Each kind of rot turns the checker red, in a small repository made for the test."""

import contextlib
import io
import os
import random
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import check
import links
from outputs import matches
from regions import extract

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")
PAGE = Path("01_stage/README.md")
SOURCE = Path("01_stage/one.c")
CODE = """\
#define TWICE(x) \\
    (2 * (x))

typedef void (*callback)(int);
static int add(int a, int b);
enum { SMALL, LARGE };
static const char *names[] = {"a", "}"};

/* A place,
   in two numbers. */
typedef struct point {
    int x, y;
} point_t;

// Adds { two numbers.
__attribute__((noinline)) static int add(int a, int b) {
    if (a == '}') {
        // region: odd
        return 0;
        // endregion
    }
    return a + b;
}
"""


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def console(text, options=""):
    PAGE.write_text(f"<!-- run: {options} -->\n```console\n{text}\n```\n")


class InRepository(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="a lesson ")
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)
        os.environ["BUILD"] = str(BUILD)
        for name in ("01_stage/examples", "docs/figures"):
            Path(name).mkdir(parents=True)
        SOURCE.write_text(CODE)

    def run_checker(self, *arguments):
        links.anchors.cache_clear()
        with mock.patch.object(sys, "argv", ["check.py", *arguments]), \
                contextlib.redirect_stdout(io.StringIO()) as output:
            return check.main(), output.getvalue()

    def green(self, *arguments):
        status, output = self.run_checker(*arguments)
        self.assertEqual(status, 0, output)

    def red(self, reason, *arguments):
        status, output = self.run_checker(*arguments)
        self.assertEqual(status, 1, output)
        self.assertIn(reason, output)

    def refresh(self):
        self.green("--refresh")
        self.green()


class Checker(InRepository):
    def test_c_regions_are_found_by_name(self):
        for name, first, count in [("TWICE", "#define", 2), ("callback", "typedef void", 1),
                                   ("LARGE", "enum", 1), ("names", "static const", 1),
                                   ("point", "/* A place", 5), ("point_t", "/* A place", 5),
                                   ("add", "// Adds", 7), ("odd", "return 0;", 1)]:
            lines = extract(SOURCE, [name], bare=False)
            self.assertEqual((lines[0][:len(first)], len(lines)), (first, count), name)

    def test_a_test_with_settings_hides_nothing_after_it(self):
        SOURCE.write_text("Test(suite, name, .timeout = 1) {\n}\n\nint later(void) {\n}\n")
        self.assertEqual(extract(SOURCE, ["later"], False), ["int later(void) {", "}"])

    def test_python_regions_are_found_by_name(self):
        path = Path("01_stage/one.py")
        path.write_text("class A:\n    @wraps\n    async def f(self):\n        pass\n\n    x = 1\n")
        self.assertEqual(extract(path, ["A.f"], False),
                         ["@wraps", "async def f(self):", "    pass"])

    def test_a_snippet_follows_its_source(self):
        PAGE.write_text("- item\n\n  <!-- snippet: 01_stage/one.c add -->\n\nAfter.\n")
        self.refresh()
        self.assertIn("[`01_stage/one.c`](one.c)", PAGE.read_text())
        edit(SOURCE, "a + b", "b + a")
        self.red("differs from its source")
        self.refresh()
        self.assertTrue(PAGE.read_text().endswith("      return b + a;\n  }\n  ```\n\nAfter.\n"))
        edit(SOURCE, "add", "sum")
        self.red("defines no 'add'", "--refresh")

    def test_a_snippet_can_be_part_of_a_function(self):
        PAGE.write_text("<!-- snippet: 01_stage/one.c add from='if (' to=} -->\n")
        self.refresh()
        self.assertIn("```c\nif (a == '}') {\n    return 0;\n}\n```", PAGE.read_text())

    def test_a_diff_follows_both_sides(self):
        other = Path("01_stage/two.c")
        other.write_text(CODE.replace("a + b", "a - b"))
        PAGE.write_text("<!-- diff: 01_stage/one.c:add 01_stage/two.c:add -->\n")
        self.refresh()
        self.assertIn("-    return a + b;\n+    return a - b;", PAGE.read_text())
        edit(other, "a - b", "a * b")
        self.red("differs from its source")

    def test_what_would_escape_the_check_is_refused(self):
        Path("docs/loose.c").write_text("int x;\n")
        for text, reason in [("```c\nint x;\n```", "no source"),
                             ("> ```Python\n> x = 1\n> ```", "no source"),
                             ("```text\n$ true\n```", "belongs in a console block"),
                             ("<!-- snipet: a.c -->", "unknown directive"),
                             ("<!-- run: sorted -->", "does not take"),
                             ("<!-- run: numbers -->\ntext", "just before a console block"),
                             ("<!-- snippet: docs/loose.c -->", "built and tested")]:
            PAGE.write_text(text)
            self.red(reason)

    def test_an_output_follows_its_command(self):
        console("$ word=one\n$ echo $word \\\n    >&2; touch litter")
        self.red("output differs")
        self.refresh()
        self.assertIn("touch litter\none\n```", PAGE.read_text())
        self.assertFalse(Path("litter").exists())
        edit(PAGE, "word=one", "word=two")
        self.red("output differs")

    def test_a_refresh_keeps_an_output_that_still_matches(self):
        console("$ echo took 0.25 s\ntook 10.5 s")
        before = PAGE.read_text()
        self.refresh()
        self.assertEqual(PAGE.read_text(), before)

    def test_a_refresh_keeps_elisions(self):
        console("$ seq 9", "head=1 tail=2")
        self.refresh()
        self.assertIn("\n1\n...\n8\n9\n", PAGE.read_text())
        console("$ seq 9\n0\n...")
        self.red("output differs", "--refresh")

    def test_the_exit_status_counts(self):
        console("$ false")
        self.red("exit status 1, not 0", "--refresh")
        console("$ false\n$ echo $?\n1", "status=1")
        self.green()
        console("$ true", "status=1")
        self.red("exit status 0, not 1")

    def test_a_setup_command_runs_first_and_must_succeed(self):
        console("$ cat made\nhello", "setup='echo hello >made'")
        self.green()
        console("$ true", "setup=false")
        self.red("exit status 1")

    def test_a_block_is_skipped_only_if_what_it_needs_is_missing(self):
        console("$ false", "needs=sh")
        self.red("exit status 1, not 0")
        console("$ false", "needs=no-such-tool")
        status, output = self.run_checker()
        self.assertEqual(status, 0, output)
        self.assertIn("skipped, because no-such-tool is not installed", output)

    def test_a_block_is_skipped_only_if_its_probe_gives_a_reason(self):
        console("$ false", "skip-if=true")
        self.red("exit status 1, not 0")
        console("$ true", "skip-if=false")
        self.red("exit status 1, not 0")
        console("$ false", "skip-if='echo it rains'")
        status, output = self.run_checker()
        self.assertEqual(status, 0, output)
        self.assertIn("skipped, because it rains", output)

    def test_a_command_that_hangs_is_stopped(self):
        console("$ sleep 60", "timeout=1")
        self.red("still running")

    def test_only_the_practice_prompt_has_a_server(self):
        console("practice$ echo $PRACTICE_URL\nhttp://127.0.0.1:1")
        self.green()
        edit(PAGE, "practice$", "$")
        self.red("output differs")

    def test_each_option_forgives_only_its_own_kind_of_change(self):
        for shown, actual, options in [("a|b", "b|a", {"unordered": ""}),
                                       ("a...|ab", "ab|ac", {"unordered": ""}),
                                       ("9 polls", "1,200 polls", {"numbers": ""}),
                                       ("a|b", "a|poll 0|b", {"ignore": "poll 0"}),
                                       ("fd=3 200", "fd=4 200", {"vary": r"fd=\d"})]:
            shown, actual = shown.split("|"), actual.split("|")
            self.assertTrue(matches(shown, actual, options))
            self.assertFalse(matches(shown, actual, {}))
            self.assertFalse(matches(shown, actual + actual[:1], options))
        self.assertTrue(matches(["tv_nsec=9 at a.c:7"], ["tv_nsec=80 at a.c:12"], {}))
        self.assertFalse(matches(["200 in 1 ms"], ["404 in 1 ms"], {}))

    def test_any_elision_of_an_output_matches_it_until_a_line_changes(self):
        chance = random.Random(1)
        for _ in range(300):
            actual = chance.choices("abc", k=chance.randint(1, 8))
            shown = [chance.choice([line, "..."]) for line in actual]
            for options in ({}, {"unordered": ""}):
                self.assertTrue(matches(shown, actual, options))
                wrong = shown.copy()
                wrong[chance.randrange(len(wrong))] = "z"
                self.assertFalse(matches(wrong, actual, options))

    def test_links_anchors_and_images(self):
        Path("docs/a b.md").write_text("# The `aw_run` call!\n# Again\n# Again\n")
        PAGE.write_text("[a](../docs/a%20b.md#the-aw_run-call) [b](</docs/a b.md#again-1>)\n"
                        "[c](one.c#L1-L3) [d](https://example.org/) `[e](gone)`\n")
        self.green()
        for link in ("[a](gone.md)", "[a](#gone)", "![a](gone.svg)", '<img src="gone.png">',
                     "[a](one.c#L999)", "[a](../..)", "[a][b]\n\n[b]: gone", "|a|\n|-|\n|[a](b)|"):
            PAGE.write_text(link)
            self.red("broken link")

    def test_an_example_must_be_used(self):
        Path("01_stage/examples/sleep.c").touch()
        PAGE.write_text("examples/sleepy")
        self.red("no lesson uses")
        PAGE.write_text("[Sleep](examples/sleep.c)")
        self.green()

    def test_a_diagram_follows_its_source(self):
        source = Path("docs/figures/loop.dot")
        source.write_text("digraph { wait -> run }")
        self.red("out of date")
        self.refresh()
        edit(source, "run", "call")
        self.red("out of date")
        edit(source, "}", "")
        self.red("cannot draw", "--refresh")

    def test_a_timeline_follows_its_command(self):
        Path("bench").symlink_to(ROOT / "bench")
        PAGE.write_text("<!-- timeline: command='build/03_select_loop/fetch' -->\n"
                        "![Ten users](../docs/figures/ten.svg)\n")
        self.green("--refresh", str(PAGE))
        self.assertIn("Ten users", Path("docs/figures/ten.svg").read_text())
        self.green(str(PAGE))
        edit(PAGE, "/fetch", "/fetch --gone")
        self.red("out of date", str(PAGE))
        self.red("exit status 2", "--refresh", str(PAGE))

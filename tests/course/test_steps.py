"""Right answers pass the steps' checks, and wrong ones fail at the step that made them."""
import os
import re
import subprocess
import tempfile
import unittest
from itertools import islice
from pathlib import Path

import catalog
import execute
import files
import hints
import plan
import starters
from assess import whole_step
from build import Build
from checks import Verdict
from designs import HERE, second_design
from project import Project
from settings import BUILD, CC, COURSE


def build(sources):
    return Build(Project(Path("project"), sources))


def edited(sources, name, script):
    changed = (files.read(HERE / "mistakes" / script[2:]) if script.startswith("< ")
               else subprocess.check_output(["sed", script], input=sources[name]))
    assert changed != sources[name], f"{script} changes nothing in {name}"
    return sources | {name: changed}


def rows(name):
    return [line.split(" ", 3) for line in files.read_text(HERE / name).splitlines()
            if line[:1].isdigit()]


class Case(unittest.TestCase):
    def expect_pass(self, sources, number):
        built = build(sources)
        failure = whole_step(built, catalog.step(number))
        self.assertIsNone(failure, failure and failure.output)
        self.assertEqual(built.compiler_output(), "")

    def expect_success(self, *command, **options):
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                              **options)
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout}")
        return done.stdout


class References(Case):
    def test_each_passes_and_has_three_hints(self):
        for step in catalog.steps():
            with self.subTest(step.number):
                self.expect_pass(starters.reference(step.number), step.number)
                self.assertEqual(len(hints.hints(step)), 3)

    def test_the_step_before_is_not_enough(self):
        for step in catalog.steps():
            with self.subTest(step.number):
                before = build(starters.sources(step.number) | starters.reference(step.number - 1))
                self.assertFalse(before.project.has_started(step))
                self.assertIsNotNone(execute.first_failure(plan.own_suites(before, step)))

    def test_as_the_reader_builds_it_fetch_conforms(self):
        """The example has the name of one of their own files."""
        folder = BUILD / "reference"
        self.expect_success("make", "-C", folder, "build/semaphore")
        self.expect_success(folder / "build/semaphore")
        self.expect_success("make", "conform", f"PROGRAM={folder}/fetch",
                            "TRAITS=limit keep-alive sleeps one-thread")


class Designs(Case):
    def test_the_second_design_passes(self):
        for number in range(12, len(catalog.steps()) + 1):
            with self.subTest(number):
                self.expect_pass(second_design(number), number)

    def test_other_choices_pass(self):
        for number, label, name, script in rows("choices.txt"):
            with self.subTest(label):
                built = build(edited(starters.reference(int(number)), name, script))
                failure = execute.first_failure(plan.own_suites(built, catalog.step(int(number))))
                self.assertIsNone(failure, failure and failure.output)


class Arm64(Case):
    def test_the_reference_passes(self):
        """qemu-user has threads of its own, and is too slow for all the scenarios."""
        with tempfile.TemporaryDirectory() as folder:
            sources = starters.project(11, flat=True) | starters.reference(11)
            files.write(Path(folder), sources)
            self.expect_success(
                "aarch64-linux-gnu-gcc", "-O2", "-D_GNU_SOURCE", "-static", "-o", "checks",
                "-iquote.", "-iquotegiven", f"-iquote{COURSE}/harness", "given/clock.c",
                *(name for name in Project(Path(), sources).sources()
                  if name.endswith((".c", ".S")) and name != "fetch.c"),
                *COURSE.glob("harness/*.c"), *COURSE.glob("steps/scenarios/*.c"),
                *(catalog.step(number).runtime_checks for number in range(6, 12)),
                HERE.absolute() / "no_monitor.c", cwd=folder)
            program = ("qemu-aarch64", f"{folder}/checks")
            for name in self.expect_success(*program, "--list").split():
                if not re.search("one_thread|scenarios_with_(?!switches|tasks)", name):
                    self.assertIn("FINISHED", self.expect_success(*program, name, timeout=100))


class Mistakes(Case):
    def test_each_is_caught_by_its_check(self):
        def suite(numbers, check, name, script):
            made, _, checked = numbers.partition(":")
            design, _, name = name.rpartition(":")
            sources = second_design() if design else starters.reference(int(made))
            return lambda: plan.named(build(edited(sources, name, script)),
                                      catalog.step(int(checked or made)), check)

        mistakes = rows("mistakes/mistakes.txt")
        results = list(execute.results([suite(*row) for row in mistakes], past_failures=True))
        self.assertEqual(len(results), len(mistakes))
        for (numbers, *row), result in zip(mistakes, results):
            with self.subTest(" ".join([numbers, *row])):
                self.assertFalse(result.ok)
                self.assertNotEqual(result.verdict, Verdict.UNCOMPILED, result.output)
                self.assertEqual(str(result.check.step), numbers.rpartition(":")[2])

    def test_the_earliest_fault_is_blamed(self):
        """A later step's checks would fail too, and give the wrong cause."""
        wrong = edited(starters.reference(7), "loop.c", "/memset(watches/d")
        self.assertEqual(whole_step(build(wrong), catalog.step(7)).check.step, 4)


class Scenarios(Case):
    def printed(self, folder, sources, most=None):
        """What the saved program prints on a runtime, built as the report says."""
        files.write(folder, sources)
        output = self.expect_success("make", "-B", "-C", folder, "build/scenario", f"CC={CC[0]}",
                                     "CFLAGS=-O0", "GIVEN=given/internal/clock.c")
        self.assertNotIn("warning", output)
        with subprocess.Popen(["timeout", "60", folder / "build/scenario"], text=True,
                              stdout=subprocess.PIPE) as program:
            lines = sorted(line.strip() for line in islice(program.stdout, most))
            program.terminate()
        return lines

    def expect_shrunk(self, number, name, script, words):
        right = starters.reference(number)
        wrong = edited(right, name, script)
        with tempfile.TemporaryDirectory(prefix="it's a ") as temporary:
            folder = Path(temporary)
            files.write(folder, starters.project(number))
            built = Build(Project(folder, wrong, writable=True))
            report = execute.first_failure(
                [lambda: plan.named(built, catalog.step(number), "random_scenarios_*")]).output
            self.assertIn(words, report)
            program = files.read_text(folder / "given/examples/scenario.c")
            self.assertIn(program, report)
            self.assertLessEqual(program.count("\n"), 30, program)
            should, did = (sorted(re.findall(r"\d+ s, .*", part)) for part in
                           report.partition("It should print")[2].split("On your runtime"))
            self.assertEqual(self.printed(folder, right), should, report)
            most = len(did) if "hung" in words else None
            self.assertEqual(self.printed(folder, wrong, most), did, report)

    def test_timers_that_fire_out_of_order(self):
        self.expect_shrunk(5, "heap.c", "s/a->order < b->order/a->order > b->order/", "marked")

    def test_a_list_that_is_last_in_first_out(self):
        self.expect_shrunk(6, "list.c", "s/^void aw_list_append.*/& list = list->next;/", "marked")

    def test_a_wrong_result(self):
        self.expect_shrunk(10, "cancel.c", "s/ && !aw_checkpoint()//", "-ETIMEDOUT")

    def test_a_crash(self):
        self.expect_shrunk(10, "group.c", "/^void aw_cancel/,/^}/{/if (task/d}", "It crashed")

    def test_a_spin(self):
        self.expect_shrunk(10, "group.c", r's/aw_suspend(\(.*\));/aw_park(\1, "", 0);/', "hung")

    def test_a_sleep_that_never_ends(self):
        self.expect_shrunk(11, "semaphore.c", "s/aw_wake(.*/pause();/; 1a int pause();", "hung")


if __name__ == "__main__":
    os.environ.pop("MAKEFLAGS", None)
    unittest.main()

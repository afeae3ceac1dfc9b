"""Every starter fails, every solution passes, and each known wrong answer gets its verdict."""
import re
import subprocess
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

import catalog
import execute
import hints
import plan
import starters
import toolchain
from settings import COURSE


def verdict(name, text, seconds=10):
    exercise = catalog.choose(name)

    def suite():
        with tempfile.TemporaryDirectory() as folder:
            answer = Path(folder, exercise.file)
            answer.write_bytes(text)
            return [replace(check, command=replace(check.command, seconds=seconds))
                    for check in plan.exercise_checks(exercise, answer) if check.command]

    failure = execute.first_failure([suite])
    return (failure.verdict.value, failure.output) if failure else ("passed", "")


def solution(name):
    return starters.solution(catalog.choose(name)).read_bytes()


class Exercises(unittest.TestCase):
    def expect(self, rows):
        """Each row is an exercise, the verdict that it must get, the answer, and what that is."""
        got = toolchain.parallel(
            lambda row: verdict(row[0], row[2], 1 if row[1] == "hang" else 10), rows)
        self.assertTrue(rows)
        for (name, wanted, _, label), (actual, output) in zip(rows, got):
            with self.subTest(f"{name}: {label}"):
                self.assertRegex(actual, f"^({wanted.replace('hang', 'stopped')})$", output)

    def test_every_starter_fails(self):
        self.expect([(each.name, "wrong", each.starter.read_bytes(), "the starter")
                     for each in catalog.exercises()])

    def test_every_solution_passes(self):
        self.expect([(each.name, "passed", solution(each.name), "the solution")
                     for each in catalog.exercises()])

    def test_every_exercise_has_a_hint(self):
        for each in catalog.exercises():
            self.assertTrue(hints.hints(each)[0])

    def test_known_mistakes_are_caught(self):
        text = (COURSE / "exercises/mistakes.txt").read_text()
        rows = re.findall(r"^(0\S+) (\S+) (.*)", text, re.M)
        self.expect([(name, wanted, subprocess.check_output(["sed", edit], input=solution(name)),
                      edit) for name, wanted, edit in rows])

    def test_a_global_of_the_readers_may_have_any_name_of_ours(self):
        names = b"int note, say, add_check, check_fail, send_limit, real_seconds;\n"
        self.expect([("01-1", "passed", solution("01-1") + names, "the solution, with globals")])


if __name__ == "__main__":
    unittest.main()

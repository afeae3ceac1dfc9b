"""A replay goes stale with its program, keeps its invariants, and loses nothing by folding."""

import copy
import errno
import random
import shutil
import unittest
from pathlib import Path
from unittest import mock

import replays
from replay import invariants
from replay.catalog import RUNS
from replay.log import Call, fold
from test_checker import PAGE, ROOT, InRepository, edit

MINIMAL = Path("03_select_loop/minimal.c")


class Staleness(InRepository):
    def setUp(self):
        super().setUp()
        for path in (MINIMAL, *replays.files("03", {"steps": []})):
            path.parent.mkdir(exist_ok=True)
            shutil.copy(ROOT / path, path)

    def test_the_directive_leaves_a_link(self):
        PAGE.write_text("<!-- replay: 03 -->\n\nMore.\n")
        self.red("the link to the replay is missing")
        self.refresh()
        self.assertRegex(PAGE.read_text(), r"-->\n\*\*Replay.*\(../docs/replays/03.md\).*\n\nMore")
        PAGE.write_text("<!-- replay: 07 -->\n")
        self.red("with one of 01, 02")

    def test_lines_that_moved_are_recorded_again_with_the_same_times(self):
        before = replays.load("03")
        edit(MINIMAL, "#include <errno.h>", "\n#include <errno.h>")
        self.red("03.json: the replay is out of date")
        self.refresh()
        self.assertEqual([(step["time"], step["line"] + 1) for step in before["steps"]],
                         [(step["time"], step["line"]) for step in replays.load("03")["steps"]])

    def test_other_system_calls_need_a_new_run(self):
        edit(MINIMAL, "piece[4096]", "piece[2048]")
        self.red("a call that is not in the log: recv")
        self.refresh()
        self.assertIn("piece, 2048)", Path("docs/replays/03.md").read_text())
        self.assertGreaterEqual(replays.load("03")["steps"][-1]["time"], 360)

    def test_a_refresh_does_not_write_a_wrong_picture(self):
        with mock.patch.object(invariants, "SUBJECTS", [("is printed", "printf")]):
            self.red("the marked line does not match printf", "--refresh")


def steps_of(name):
    run = replays.load(name)
    return [step | {key: [run[key][number] for number in step[key]] for key in ("lanes", "panels")}
            for step in run["steps"]]


def items(step, title):
    return next((panel["items"] for panel in step["panels"] if panel["title"] == title), [])


def lanes(step, tone):
    return [n for n, lane in enumerate(step["lanes"]) if lane["tone"] == tone]


class Invariants(unittest.TestCase):
    """Each test spoils real steps in one way, wherever that can be done."""

    def assert_caught(self, complaint, spoil, applies=lambda step: True):
        dice, tried = random.Random(1), 0
        for name, run in RUNS.items():
            steps = list(filter(applies, steps_of(name)))
            for step in dice.sample(steps, min(len(steps), 12)):
                step = copy.deepcopy(step)
                self.assertEqual(invariants.problems(run, [step]), [])
                spoil(step)
                self.assertRegex("\n".join(invariants.problems(run, [step])), complaint,
                                 (name, step["text"]))
                tried += 1
        self.assertGreater(tried, 0)

    def test_exactly_one_runs(self):
        self.assert_caught("exactly one", lambda s: s["lanes"][s["running"] - 1].update(tone="run"))
        self.assert_caught("exactly one", lambda s: s["lanes"][s["running"]].update(tone="wait"))

    def test_every_task_is_in_exactly_one_place(self):
        for spoil in (lambda s: items(s, "Run queue").pop(),
                      lambda s: items(s, "Running").append(items(s, "Run queue")[0]),
                      lambda s: items(s, "Running").append(items(s, "Run queue").pop())):
            self.assert_caught("its places are", spoil, lambda s: items(s, "Run queue"))

    def test_held_and_free_permits_add_up(self):
        for spoil in (lambda s: items(s, "Permits").append({"text": "free"}),
                      lambda s: items(s, "Permits").pop()):
            self.assert_caught("held or free", spoil, lambda s: items(s, "Permits"))

    def test_no_task_fetches_without_a_permit(self):
        self.assert_caught("without a permit",
                           lambda s: [item.pop("lane", 0) for item in items(s, "Permits")],
                           lambda s: items(s, "Permits") and items(s, "Watchers"))

    def test_a_finished_task_holds_nothing(self):
        for title in ("Permits", "Open sockets", "Watchers", "Read set"):
            self.assert_caught(
                f"is done, but still has .*{title}",
                lambda s: items(s, title)[-1].update(lane=lanes(s, "done")[0], mark=""),
                lambda s: items(s, title) and lanes(s, "done"))

    def test_the_marked_line_is_the_one_that_the_sentence_speaks_of(self):
        self.assert_caught("marked line", lambda s: s.update(line=s["line"] + 1),
                           lambda s: "is printed" in s["text"] and "question" not in s)
        self.assert_caught("marked line", lambda s: s.update(line=3), lambda s: "question" not in s)
        self.assert_caught("does not say which line", lambda s: s.update(text="Something new."),
                           lambda s: "call" not in s and "question" not in s)

    def test_what_a_sentence_names_is_drawn(self):
        for more in ("`write_request`", "user 4", "sockets 3 and 9"):
            self.assert_caught("is not drawn", lambda s: s.update(text=f"{s['text']} {more}"))
        self.assert_caught("no panel has 'set'", lambda s: s.update(text=s["text"] + " The set."),
                           lambda s: items(s, "Watchers"))

    def test_a_cancelled_task_is_seen_to_close_its_socket(self):
        held = [[(item["text"], item.get("mark")) for item in items(step, "Open sockets")]
                for step in steps_of("cancel") if step["lanes"][4]["detail"] == "cancelled"]
        self.assertEqual(held[0], [("cat.png", None), ("dog.png", None)])
        self.assertIn([("cat.png", "removed"), ("dog.png", None)], held)
        self.assertEqual(held[-1], [("dog.png", None)])


class Folding(unittest.TestCase):
    def test_unfolding_gives_the_calls_back(self):
        dice = random.Random(1)
        for _ in range(200):
            calls = []
            for _ in range(dice.randrange(4)):
                fds = dice.sample([3, 4, 5], dice.randint(1, 3))
                calls += [Call("recv", fds[i % len(fds)], 0, 0, 0, -1, errno.EAGAIN, b"")
                          for i in range(dice.randrange(30))]
                calls.append(Call("recv", 9, 0, 0, 0, 1, 0, b"x"))
            kept, unfolded = [Call.parse(call.line()) for call in fold(calls)], []
            for call in kept:
                unfolded.append(call.fd)
                if call.folded:
                    per_round = unfolded[len(unfolded) - unfolded[::-1].index(9):] \
                        if 9 in unfolded else unfolded[:]
                    unfolded += per_round * (call.folded // len(per_round))
            self.assertEqual(unfolded, [call.fd for call in calls])
            self.assertLessEqual(len(kept), 3 * 6)

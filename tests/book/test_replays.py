"""A replay goes stale with its program, and folding its log loses nothing."""

import errno
import random
import shutil
import unittest
from pathlib import Path

import replays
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

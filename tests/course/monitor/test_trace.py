"""The page of make trace: what it says of a run, and that it plays in a browser from the disk."""
import json
import re
import tempfile
import unittest
from pathlib import Path

import debug
import fixtures
import trace_page
from browser import browser
from settings import BUILD


def page_of(name):
    check = fixtures.reference_checks()[name]
    with tempfile.NamedTemporaryFile() as recording:
        result = debug.run(check, MONITOR_TRACE=recording.name)
        return trace_page.render(name, Path(recording.name), check.command.program, result.output,
                                 debug.ending(result))


def replay_in(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page)[1])["run"]


def lanes_at(replay, step):
    return {lane["name"]: lane for lane in (replay["lanes"][index] for index in step["lanes"])}


def line_at(replay, step):
    return "".join(text for _, text in replay["sources"][step["source"]]["lines"][step["line"] - 1])


class Trace(unittest.TestCase):
    def test_it_has_each_switch_and_call_and_ends_at_the_fault(self):
        replay = replay_in(page_of("blocks"))
        steps = replay["steps"]
        starts = [step["text"] for step in steps if step["text"].endswith("starts.")]
        self.assertEqual(starts, ["Task 1 starts.", "Task 2 starts.", "Task 3 starts."])
        for step in steps:
            states = [lane["state"] for lane in lanes_at(replay, step).values()]
            self.assertLessEqual(states.count("running"), 1, step)
            if " switches to " in step["text"]:
                self.assertIn("aw_context_switch(", line_at(replay, step))
        queues = [[item["text"] for item in panel["items"]] for panel in replay["panels"]]
        self.assertIn(["task 2", "task 3"], queues)
        self.assertEqual((steps[-2]["call"], steps[-2]["result"]), ("poll(0, no timeout)", ""))
        self.assertIn("It hung, asleep", steps[-1]["text"])
        self.assertIn("@blocks", line_at(replay, steps[-1]))
        bystander = lanes_at(replay, steps[-1])["task 2"]
        self.assertEqual((bystander["state"], bystander["detail"]), ("parked", "for a timer"))
        self.assertEqual([frame["name"] for frame in bystander["frames"][1:4]],
                         ["bystander", "aw_sleep", "aw_park"])

    def test_a_huge_run_is_cut_but_keeps_its_fault(self):
        page = page_of("dead_frame_after_a_thousand_tasks")
        replay = replay_in(page)
        self.assertLess(len(page), 2_000_000)
        self.assertIn("The trace is full", replay["steps"][-2]["text"])
        self.assertIn("@read_later", line_at(replay, replay["steps"][-1]))
        self.assertEqual(lanes_at(replay, replay["steps"][-1])["task 1"]["state"], "paused")

    def test_tasks_that_never_run_are_in_the_ready_queue(self):
        replay = replay_in(page_of("right_many_tasks"))
        queue = replay["panels"][replay["steps"][-3]["panels"][0]]["items"]
        self.assertEqual([item["text"] for item in queue[:2]], ["task 4", "task 5"])

    def test_a_check_that_passes_has_a_page_too(self):
        with tempfile.TemporaryDirectory() as work:
            fixtures.command(work, "catch-up", N="7")
            printed = fixtures.command(work, "trace", N="7", CASE="tasks_take_turns_in_order")
        self.assertIn(f"Open {BUILD}/traces/tasks_take_turns_in_order.html", printed)
        replay = replay_in((BUILD / "traces/tasks_take_turns_in_order.html").read_text())
        self.assertEqual(replay["steps"][-1]["text"], "The check passes.")

    def test_it_plays_from_the_disk_and_the_source_stays_text(self):
        page = page_of("failed_expectation")
        replay = replay_in(page)
        with tempfile.NamedTemporaryFile("w", suffix=".html") as file, browser() as chromium:
            print(page, file=file, flush=True)
            chromium.driver.get(Path(file.name).as_uri())
            player = chromium.find(".replay-player")
            for step in replay["steps"][1:]:
                player.send_keys("\ue014")  # The right arrow.
                shown, line = chromium.run("return [arguments[0].textContent, "
                                           "document.querySelector('.replay-here').textContent]",
                                           player)
                self.assertIn(step["text"].replace("`", ""), shown)
                self.assertIn(step.get("call", ""), shown)
                self.assertEqual(line, line_at(replay, step))
            self.assertIn("<b>Why</b></script>", chromium.find(".replay-here").text)
            self.assertIn("<b>Why</b></script>", chromium.find("pre").text)
            self.assertRegex(player.text, r"(?s)task 2\s+parked.*bystander.*aw_sleep")
            self.assertEqual(chromium.run("return performance.getEntriesByType('resource')"), [])
            self.assertEqual(chromium.driver.get_log("browser"), [])

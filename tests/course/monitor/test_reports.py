"""Each wrong program gets a report that names its fault and its line, and no right one gets any."""
import re
import unittest

import execute
import fixtures
from checks import Verdict

BYSTANDER = ["Task 2, parked for a timer:", "@bystander"]
# What each report has, in this order. "@name" is the line of programs.c with that mark.
REPORTS = {
    "dead_frame_of_another_task": ["function that has returned", "`gone`", "@gone", "@read_later"],
    "dead_frame_after_a_thousand_tasks": ["function that has returned", "`gone`", "@read_later"],
    "loop_variable_as_argument": ["after the end of its block", "&i", "`i`", "@i", "@read_later"],
    "overrun_after_a_switch": ["outside an array", "next to `word`", "@word", *BYSTANDER],
    "use_after_free": ["has been freed", "@allocated", "@freed", "@read_later"],
    "list_without_init": ["never had aw_list_init", "@zeroed", "the global `", "zeroed"],
    "large_local": ["the stack overflowed", "large_local_body", *BYSTANDER],
    "endless_recursion": ["the stack overflowed", "descend at", "calling itself"],
    "endless_recursion_that_yields": ["the stack overflowed", "descend at", "calling itself"],
    "null_callback": ["no code", "callback", "@callback", *BYSTANDER],
    "crash_inside_libc": ["Segmentation fault", "@libc", *BYSTANDER],
    "failed_assertion": ["An assertion failed", "@assertion"],
    "failed_expectation": ["expected 3, but got 2", "Task 3 is running", "@expectation"],
    "exit_halfway": ["It exited", "@exit", *BYSTANDER],
    "entry_returns": ["an entry function returned"],
    "switch_to_nothing": ["in the middle of a switch", "@nothing"],
    "frees_its_own_stack": ["standing on", "@own"],
    "blocks": ["It hung, asleep", "Task 3 is running", "@blocks", *BYSTANDER, "has not returned"],
    "polls": ["It hung, asleep", "@polls", "timeout 20 ms) = 0"],
    "spins": ["It hung, spinning", "never ends", "@spins", *BYSTANDER],
    "yields_for_ever": ["It hung, spinning", "never sleeps", "yields_for_ever_body"],
    "works_for_ever": ["It hung: it keeps working", "works_for_ever_body"],
    "link_in_two_lists": ["It hung, spinning", "still in a list", "@two_lists"],
    "close_without_unwatch": ["It hung", "no aw_unwatch", "@watched"],
    "closes_twice": ["is not open", "@first_close", "@second_close"],
    "leaks_a_socket": ["It leaks descriptors", "@socket"],
    "leaks_memory": ["It leaks memory", "@malloc"],
    "leaks_a_mapping": ["It leaks mappings: 1 is", "@map", "leaks_a_mapping_body"],
    "leaves_a_guard": ["It leaks mappings", "64 KiB was left behind", "@guard"],
    "unmaps_too_much": ["had not mapped", "@too_much"],
}


def pattern(piece):
    if piece.startswith("@"):
        return rf"programs\.c:{fixtures.line_of(piece[1:])}\b"
    return re.escape(piece)


class Reports(unittest.TestCase):
    def check_all(self, checks):
        self.assertEqual({name for name in checks if not name.startswith("right_")}, set(REPORTS))
        for result in execute.results([lambda: list(checks.values())], past_failures=True):
            with self.subTest(result.check.name):
                pieces = REPORTS.get(result.check.name)
                if not pieces:
                    self.assertEqual((result.verdict, result.output), (Verdict.PASSED, ""))
                    continue
                self.assertIs(result.verdict, Verdict.REPORTED, result.output)
                self.assertTrue(re.search(".*".join(map(pattern, pieces)), result.output, re.S),
                                f"expected {pieces} in:\n{result.output}")
                self.assertNotIn("course/monitor/tasks.c", result.output)

    def test_on_assembly_and_mapped_stacks(self):
        self.check_all(fixtures.reference_checks())

    def test_on_ucontext_and_malloc_in_one_file(self):
        self.check_all(fixtures.checks_on(fixtures.one_file_on_ucontext()))

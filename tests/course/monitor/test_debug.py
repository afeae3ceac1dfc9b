"""make debug and make fetch-debug, as a reader uses them."""
import signal
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from fixtures import command, spoiled

FAULTS = "05_coroutines/project/faults"


class Debugging(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.work = Path(scratch.name, "my work")

    def test_it_stops_at_a_failed_expectation(self):
        spoiled(self.work, 7, "task.c", r"return fiber->data;", 'return "wrong";')
        session = command(self.work, "debug", "tasks\ntask 99\n",
                          N="7", CASE="wake_hands_over_a_result_and_runs_nothing")
        self.assertRegex(session, r"woke-wrong")
        self.assertRegex(session, r"\n\d+\s+expect_notes\(|\n\d+\s+\"aw_wake returns")
        self.assertRegex(session, r"\* 1  running: fiber_main > ")
        self.assertIn("Give the number of a task", session)

    def test_a_paused_task_has_its_variables_and_the_fault_is_selected_again_afterwards(self):
        command(self.work, "catch-up", N="6")
        session = command(self.work, "debug", "tasks\ntask 2\ntask 2 backtrace\ninfo frame\n",
                          FILE=f"{FAULTS}/corrupt_list.c", MONITOR_HANG_SECONDS="0.3")
        self.assertIn("1  paused: entry > race > park", session)
        self.assertEqual(session.count("in park (waiters=0x"), 2, session)
        self.assertRegex(session, r"in race \(name=0x.*\) at corrupt_list.c:\d+")
        self.assertRegex(session, r"rip = \w+ in (wake_all|aw_list_\w+)|pc = ")
        self.assertNotIn("__wrap_", session)

    def test_it_attaches_to_a_fetch_that_hangs_against_a_server(self):
        spoiled(self.work, 4, "fetch.c", r"aw_unwatch\(.*\);", ";")
        session = command(self.work, "debug", "backtrace\n", N="4",
                          CASE="json_reports_each_url_as_given")
        self.assertIn("with no aw_unwatch", session)
        self.assertRegex(session, r"(?s)\(gdb\) .* aw_loop_turn\s+\(loop=0x.* main\s+\(argc=")

    def test_a_wrong_result_stops_at_main_with_the_server_still_there(self):
        spoiled(self.work, 1, "fetch.c", r"while \(!error && !job_complete\(job\)\)", "if (!error)")
        session = command(self.work, "debug", "break job_feed\ncontinue\n", N="1",
                          CASE="a_reply_may_be_split_at_every_byte")
        self.assertRegex(session, r'(?s)Expected .*, main \(.*Breakpoint 2, job_feed .*"H')

    def test_fetch_debug_watches_the_stacks_and_lists_its_tasks(self):
        command(self.work, "catch-up", N="8")
        project = self.work / "project"
        subprocess.run(["make", "-s", "-C", project, "fetch-debug"], check=True,
                       capture_output=True)
        with socket.create_server(("127.0.0.1", 0)) as silent, subprocess.Popen(
                [project / "fetch-debug", f"http://127.0.0.1:{silent.getsockname()[1]}/"],
                stderr=subprocess.PIPE, text=True) as fetch:
            silent.settimeout(60)
            with silent.accept()[0] as connection:
                connection.recv(1)
                while Path(f"/proc/{fetch.pid}/stat").read_text().split()[2] == "R":
                    continue
                fetch.send_signal(signal.SIGQUIT)
                report = fetch.communicate(timeout=60)[1]
        self.assertRegex(report, r"(?s)Task 2, parked for a socket:.* aw_recv at .*socket.c:\d+")

"""The runner's commands on a reader's folder: progress, blame, older folders and setting up."""
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import catalog
import ending
import files
import folder
import given
import programs
import starters
from checks import without_times
from settings import BUILD, COURSE, ROOT

LAST_FETCH = max(step.number for step in catalog.steps() if not step.program)


class FolderTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.home = Path(scratch.name, "Ada's course")
        self.work = self.home / "work"
        self.project = self.work / "project"

    def start(self, command, **settings):
        return subprocess.Popen([sys.executable, "-B", COURSE / "runner/main.py", command],
                                env={**os.environ, "WORK": str(self.work), **settings}, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def command(self, command, status=0, **settings):
        with self.start(command, **settings) as process:
            output = process.stdout.read()
        self.assertEqual(process.returncode, status, output)
        return output

    def reference(self, number):
        files.write(self.project, starters.reference(number))

    def edit(self, name, old, new):
        text = (self.project / name).read_text()
        self.assertIn(old, text)
        (self.project / name).write_text(text.replace(old, new))

    def append(self, name, text):
        with (self.project / name).open("a") as file:
            file.write(text)

    def graded(self, **settings):
        items = json.loads(self.command("grade", **settings))["items"]
        return sorted(int(item["name"][5:]) for item in items
                      if item["ok"] and item["name"].startswith("step"))

    def make(self, *targets):
        done = subprocess.run(["make", "-C", self.project, "CFLAGS=-O0", *targets], text=True,
                              env={"PATH": os.environ["PATH"]}, capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr)


class Progress(FolderTest):
    def test_a_step_stays_passed_and_diff_shows_what_broke_it(self):
        self.reference(2)
        self.command("step", N="2")
        self.append("fetch.c", "a typo\n")
        self.assertIn("does not compile", self.command("step", 1, N="2"))
        self.assertIn("\n+a typo\n", self.command("diff", N="2"))
        self.assertIn("Next: step 3.", self.command("learn"))
        self.assertEqual(self.graded(WORK=str(self.home)), [1, 2])

    def test_grade_trusts_no_snapshot(self):
        self.reference(0)
        for number in (1, 2, 3):
            files.write(self.work / f"snapshots/{number:02}", starters.reference(1))
        self.assertEqual(self.graded(), [1])

    def test_without_snapshots_a_late_fault_costs_only_its_step(self):
        self.reference(LAST_FETCH)
        self.append("pool.c", "__attribute__((destructor)) static void bug(void) { abort(); }\n")
        self.assertEqual(self.graded(), list(range(1, LAST_FETCH)))
        self.append("semaphore.c", "a typo\n")
        self.assertIn("Next: step 11.", self.command("learn"))

    def test_naming_every_step_earns_none(self):
        self.reference(0)
        self.append("fetch.c", "".join(f"// {step.word}\n" for step in catalog.steps()))
        self.assertEqual(self.graded(), [])

    def test_learn_has_an_ending(self):
        for step in catalog.steps():
            (self.work / f"snapshots/{step.number:02}").mkdir(parents=True)
        files.write(self.project, {"chat/chat.c": b"\n" * 1234})
        output = self.command("learn")
        self.assertNotIn("Next: step", output)
        self.assertRegex(output, r"chat +1,234 lines")

    def test_the_ending_gives_only_figures_that_were_measured(self):
        files.write(self.home, {"results.csv": b"scenario,contestant,cpu_us_per_request\n"
                                b"cost,yours,\nserver,your-server,4.26\nserver,uvloop-server,12\n"})
        (line,) = ending.figures(self.home / "results.csv")
        self.assertRegex(line, r"chat +4\.3 µs .* asyncio takes 12\.0")

    def test_watch_checks_again_at_each_save(self):
        with self.start("watch") as watch:
            self.addCleanup(watch.kill)

            def next_round():
                return "".join(iter(watch.stdout.readline, "Waiting for a save. Ctrl-C stops.\n"))

            self.assertIn("Step 1 is not started", next_round())
            for text, target, news in [
                    (starters.reference(1)["fetch.c"], self.project / "fetch.c", "Step 1 passes"),
                    (b"oops", self.work / catalog.exercises()[0].path, "does not compile")]:
                (self.home / "saved").write_bytes(text)
                (self.home / "saved").rename(target)
                self.assertIn(news, next_round())
            watch.terminate()


class Feedback(FolderTest):
    def test_an_earlier_case_that_this_step_broke_gets_this_steps_hint(self):
        self.reference(4)
        self.edit("fetch.c", "aw_unwatch(", "(void)(")
        output = self.command("step", 1, N="4")
        self.assertIn("It hung", output)
        self.assertIn("make hint N=4", output)
        for cause in catalog.step(1).cases.values():
            self.assertNotIn(cause[:40], output)

    def test_a_part_passes_before_the_next_is_written(self):
        self.reference(7)
        self.edit("group.c", "int aw_spawn(", "int aw_spawn_later(")
        self.assertIn("Part 1 passes", self.command("step", N="7", PART="1"))
        self.assertIn("aw_spawn, which is not written", self.command("step", 1, N="7", PART="3"))
        self.assertIn("parts 1 to", self.command("step", 2, N="7", PART="9"))

    def test_a_global_may_have_any_name_and_a_file_may_come_from_windows(self):
        self.reference(4)
        self.append("loop.c", "int add_check, monitor_fail, url_parse, record_write;\n"
                              "int note(void) { return 0; }\n")
        self.append("aw_loop.h", "int note(void);\nstruct pair { int left; };\n")
        for path in self.project.iterdir():
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
        self.command("step", N="4")
        self.make()


class OlderFolder(FolderTest):
    """As release 0.2.0 left it: all of given/ in one folder, and a record made by cksum."""

    def setUp(self):
        super().setUp()
        old = files.under("given", given.tree([], flat=True)) | starters.sources(0)
        old["Makefile"] = (ROOT / "tests/course/version2/starter.mk").read_bytes()
        old["given/gone.c"] = b"#error no longer in the course\n"
        files.write(self.project, old)
        record = subprocess.check_output(["cksum", *files.under("project", old)], cwd=self.work)
        (self.work / ".starters").write_bytes(record)
        self.reference(1)

    def test_an_untouched_makefile_is_brought_up_to_date(self):
        self.assertIn("Next: step 2.", self.command("learn"))
        self.assertEqual(list(self.project.glob("given/*.c")), [])
        self.assertFalse((self.work / "backups").exists())
        self.make()

    def test_an_edited_makefile_stays_and_builds(self):
        self.append("Makefile", "# mine\n")
        self.command("step", N="1")
        self.assertIn("# mine", (self.project / "Makefile").read_text())
        self.make()

    def test_it_goes_on_to_the_last_step_and_can_be_taken_away(self):
        self.append("Makefile", "# mine\n")
        self.reference(len(catalog.steps()))
        self.command("start")
        self.project = Path(shutil.move(self.project, self.home / "moved"))
        for program in (".", "chat", "crawl"):
            self.make("-C", program)

    def test_the_checksum_is_that_of_cksum(self):
        generator = random.Random(1)
        for size in (0, 1, 255, 256, 70000):
            data = generator.randbytes(size)
            self.assertEqual(folder.cksum("", data).strip(),
                             subprocess.check_output("cksum", input=data).decode().strip())


class SettingUp(FolderTest):
    def compiler(self, script):
        files.write(self.home, {"cc": f'#!/bin/sh\n{script}\nexec cc "$@"\n'.encode()})
        (self.home / "cc").chmod(0o755)
        link = self.home.parent / "other-cc"
        link.symlink_to(self.home / "cc")
        return str(link)

    def test_another_compiler_is_used_at_once(self):
        name = catalog.exercises()[0].name
        self.command("exercise", 1, N=name)
        other = self.compiler('case "$*" in *short_write*) echo "the other compiler" ;; esac')
        self.assertIn("the other compiler", self.command("exercise", 1, N=name, CC=other))

    def test_missing_sanitizers_are_blamed_on_the_machine(self):
        self.reference(1)
        broken = self.compiler('case "$*" in *-fsanitize*) exit 1 ;; esac')
        tools = self.home.parent / "bin"  # without apt-get, so that nothing is installed
        tools.mkdir()
        for path in Path("/usr/bin").iterdir():
            if not path.name.startswith("apt"):
                (tools / path.name).symlink_to(path)
        output = self.command("step", 2, N="1", CC=broken, PATH=str(tools))
        self.assertIn("sanitizers", output)
        self.assertNotIn("does not compile", output)

    def test_the_project_builds_wherever_it_is_moved(self):
        self.command("start")
        self.assertLess(len(list(self.project.glob("given/*.[ch]"))), 12)
        self.project = Path(shutil.move(self.project, self.home / "moved"))
        self.make()

    def test_an_editor_finds_every_header(self):
        self.command("start")
        sources = [self.project / "fetch.c", self.work / catalog.exercises()[-1].path,
                   ROOT / "05_coroutines/fetch.c", ROOT / "05_coroutines/project/cancel.c",
                   ROOT / "06_semaphore/examples/chat_server.c"]
        for source in sources:
            done = subprocess.run(["clangd", f"--check={source}", "--check-lines=1"],
                                  capture_output=True, text=True)
            self.assertIn("All checks completed, 0 errors", done.stderr)


class Machinery(unittest.TestCase):
    def test_limits_on_time_and_processes(self):
        for seconds, script, reason in [
                ("0", "sleep 60", "still running"),
                ("60", "for i in $(seq 250); do sleep 60 & done; wait", "200 processes")]:
            done = subprocess.run([programs.limit(), seconds, "1024", "sh", "-c", script],
                                  capture_output=True, text=True)
            self.assertIn(reason, done.stdout)

    def test_the_stored_output_of_each_example_is_what_libawait_prints(self):
        paths = [BUILD / path for step in catalog.steps() for path in step.examples]
        subprocess.run(["make", "-s", *paths], check=True, stdout=subprocess.DEVNULL)
        for path, process in [(path, subprocess.Popen(path, stdout=subprocess.PIPE, text=True))
                              for path in paths]:
            stored = (COURSE / f"steps/examples/{path.name}.txt").read_text()
            self.assertEqual(without_times(process.communicate()[0]), without_times(stored))


if __name__ == "__main__":
    unittest.main()

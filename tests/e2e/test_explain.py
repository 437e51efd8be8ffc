"""`microflow explain`: what it measures, whose streams are whose, its folder, and how it stops."""
import gzip
import json
import os
import pty
import resource
import shlex
import signal
import subprocess

from campaigns import rows, wait_until
from host import host_guest, require_recorder
from runs import result_of
from support import MICROFLOW, Case, call, guest, microflow, table

# Of counted.S, by hand: all of it, and its loop.
COUNTED, COUNTED_LOOP = 5066, 5000
SMALL_REGIONS = ["--instructions", "10K", "--max-regions", 2]


class Explaining(Case):
    def setUp(self):
        self.directory = self.new_directory("a stüdy")

    def explain(self, *words, **options):
        return microflow("explain", *words, cwd=self.directory, **options)

    def explained(self, *words, **options):
        return json.loads(self.explain("--format", "json", *words, **options).stdout)

    def start(self, *words, **options):
        process = subprocess.Popen([str(word) for word in (MICROFLOW, "explain", *words)], cwd=self.directory,
                                   **{"stderr": subprocess.PIPE, "text": True, **options})
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def assert_refused_at_once(self, words, *options):
        self.assertIn(words, self.explain(*options, status=2).stderr)
        self.assertEqual(list(self.directory.iterdir()), [])


class RiscV(Explaining):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = guest("campaign/echoes.c")

    def test_a_short_program_is_simulated_whole_and_the_next_commands_work(self):
        done = self.explain("--machine", "small", "--", self.program)
        _, whole = self.sim("--elf", self.program, "--machine", "small")
        folder = self.directory / f"results/explain-{self.program.name}"
        self.assertEqual(rows(folder, "runs")[0]["cycles"], str(whole["cycles"]))
        self.assertEqual(done.stdout, "")
        self.assertIn(microflow("diagnose", folder).stdout, done.stderr)
        self.assertTrue((folder / "summary/report.html").exists())
        self.assertEqual(table("query", folder, "select count(*) n from retired"),
                         [{"n": whole["retired_instructions"]}])
        for line in done.stderr.split("\nNext ")[1].splitlines():
            microflow(*shlex.split(line, comments=True)[1:], cwd=self.directory)

    def test_it_has_its_input_its_output_and_the_files_that_it_names(self):
        (self.directory / "near.txt").write_text("near ")
        far = self.new_file("far.tar", "far ")
        done = self.explain("--env", "MAKE=1", "-o", "out", "--", self.program, "near.txt", far, "-", input="piped")
        self.assertEqual(done.stdout, "near far piped")
        self.assertTrue((self.directory / "out/program/work/made.txt").exists())
        self.assertIn("out/program/work", done.stderr)

    def test_an_open_pipe_that_the_program_never_reads_is_not_waited_for(self):
        with self.start("--", self.program, stdin=subprocess.PIPE) as process:
            self.assertEqual(process.wait(120), 0)

    def test_a_reader_that_has_gone_does_not_end_it(self):
        reader, writer = os.pipe()
        os.close(reader)
        with self.start("--", self.program, self.new_file("text", "unread"), stdout=writer) as process:
            os.close(writer)
            self.assertIn("\nWhat ", process.stderr.read())

    def test_a_long_program_gets_regions(self):
        explained = self.explained(*SMALL_REGIONS, "--env", "ROUNDS=50000", "--env", "END=3", "--", self.program)
        _, whole = self.sim("--elf", self.program, "--env", "ROUNDS=50000", "--env", "END=3", "--expect-exit", 3)
        self.assertEqual((explained["regions"], explained["program_instructions"]), (2, whole["retired_instructions"]))
        self.assertAlmostEqual(explained["cycles"] / whole["cycles"], 1, delta=0.25)
        self.assertIn("the program exited with status 3", explained["notes"])

    def test_a_program_that_crashes_is_explained_up_to_there(self):
        for rounds, regions in (100, 0), (50000, 2):
            explained = self.explained(*SMALL_REGIONS, "--env", f"ROUNDS={rounds}", "--env", "END=crash", "--",
                                       self.program)
            self.assertEqual((explained["status"], explained["regions"]), ("region", regions))
            self.assertIn("did not finish", " ".join(explained["notes"]))

    def test_markers_give_the_window_that_sim_measures(self):
        markers = ["--start-pc", "work", "--stop-pc", "after_work"]
        _, window = self.sim("--elf", self.program, *markers)
        self.assertEqual(self.explained(*markers, "--", self.program)["retired_instructions"],
                         window["retired_instructions"])
        self.assertEqual(self.explained("--skip-to", "work", "--instructions", 99, "--",
                                        self.program)["retired_instructions"], 99)

    def test_confirm_measures_fixes(self):
        explained = self.explained("--confirm", "--machine", "small", "--", self.program)
        self.assertTrue(list((self.directory / explained["run"] / "measured").iterdir()))
        self.assertEqual(explained["diagnosis"], microflow("diagnose", explained["results"], cwd=self.directory).stdout)

    def test_a_second_explanation_removes_nothing(self):
        folders = [self.explained("--", self.program)["results"] for _ in range(2)]
        self.assertEqual(folders[1], f"{folders[0]}-2")
        self.explain("-o", folders[0], "--env", "ROUNDS=200", "--", self.program)
        self.assertEqual(len(list((self.directory / folders[0] / "superseded").iterdir())), 1)

    def test_a_file_of_the_users_is_not_replaced(self):
        for name in "explain.json", "campaign.json":
            file = self.new_file(name, '{"name": "mine"}')
            self.assertIn("choose another", self.explain("-o", file.parent, "--", self.program, status=2).stderr)
            self.assertEqual([path.read_text() for path in file.parent.iterdir()], ['{"name": "mine"}'])

    def test_bad_input_leaves_nothing(self):
        self.assert_refused_at_once("-- PROGRAM ARGS")
        self.assert_refused_at_once("golden-cove", "--machine", "golden-cave", "--", self.program)
        self.assert_refused_at_once("l2.size", "--set", "l2.sise=1M", "--", self.program)
        self.assert_refused_at_once("wrok", "--skip-to", "wrok", "--", self.program)
        self.assert_refused_at_once("--thread needs", "--thread", 2, "--", self.program)
        self.assert_refused_at_once("abort was not reached", "--skip-to", "abort", "--", self.program)

    def test_an_interrupt_of_the_first_pass_leaves_nothing(self):
        with self.start("--", guest("campaign/unruly.c"), "spin", stdin=subprocess.DEVNULL) as process:
            process.stderr.readline()
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(60), 75)
        self.assertEqual(list(self.directory.iterdir()), [])

    def test_an_interrupt_of_the_simulation_says_how_to_resume(self):
        with self.start("--env", "ROUNDS=1500000", "--", self.program, stdin=subprocess.DEVNULL) as process:
            self.assertTrue(any("simulating" in line for line in iter(process.stderr.readline, "")))
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(60), 75)
            folder = process.stderr.read().split()[-1]
        self.assertNotIn("at work", microflow("status", folder, cwd=self.directory, status=75).stdout)

    def test_a_terminal_gets_a_bar_that_is_gone_in_the_end(self):
        ours, theirs = pty.openpty()
        process = self.start("--", self.program, stdin=subprocess.DEVNULL, stderr=theirs,
                             env={**os.environ, "TERM": "xterm"})
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as terminal:
            while b"microflow whatif" not in shown:
                shown += terminal.read(4096)
            self.assertEqual(process.wait(60), 0)
        self.assertRegex(shown, rb"\r\033\[K\[[-#]+\] \d+:\d\d simulating")
        self.assertTrue(shown.rsplit(b"\033[K", 1)[1].startswith(b"What "))


class Recorded(Explaining):
    @classmethod
    def setUpClass(cls):
        require_recorder()
        super().setUpClass()
        cls.counted, cls.behaviours = host_guest("counted.S"), host_guest("behaviours.c")

    def test_a_short_program_is_simulated_whole_however_it_ends(self):
        for program, instructions, note in [(self.counted, COUNTED, "exited with status 7"),
                                            (host_guest("counted.S", "-DFAULT=ud2"), COUNTED - 1, "signal 4")]:
            explained = self.explained("--", program)
            self.assertEqual((explained["retired_instructions"], explained["regions"]), (instructions, 0))
            self.assertIn(note, " ".join(explained["notes"]))

    def test_markers_give_the_window(self):
        explained = self.explained("--start-pc", "window_begin", "--stop-pc", "window_end", "--", self.counted)
        self.assertEqual(explained["retired_instructions"], COUNTED_LOOP)

    def test_an_error_names_the_marker_that_was_given(self):
        for option in "--start-pc", "--skip-to":
            self.assert_refused_at_once(f"{option}: the program has no symbol", option, "wrok", "--", self.counted)
        self.assert_refused_at_once("put '--' before the program", self.counted, "-l")

    def test_work_that_cannot_be_written_is_resumed(self):
        microflow("record", "-o", "whole", "--", self.counted, cwd=self.directory, status=7)
        limit = (20_000, 20_000)  # on a file's size; explain.json is smaller, and the report is larger
        done = self.explain("-o", "out", "--", "whole", status=1,
                            preexec_fn=lambda: (signal.signal(signal.SIGXFSZ, signal.SIG_IGN),
                                                resource.setrlimit(resource.RLIMIT_FSIZE, limit)))
        [resume] = [line for line in done.stderr.splitlines() if line.startswith("  microflow run")]
        done = microflow(*shlex.split(resume)[1:], cwd=self.directory)
        self.assertIn("note: in runs of recordings, the wrong path is inferred", done.stderr)
        self.assertNotIn("warning", done.stderr)

    def test_an_installed_program_runs_once_and_keeps_its_binary_output(self):
        text = b"".join(b"line %d\n" % (number * number) for number in range(3000))
        done = subprocess.run([MICROFLOW, "explain", *map(str, SMALL_REGIONS), "-o", "out", "--", "gzip"], input=text,
                              capture_output=True, cwd=self.directory, check=True)
        self.assertEqual(gzip.decompress(done.stdout), text)
        self.assertRegex(done.stderr, rb"\nWhat ")
        (self.directory / "out").rename(self.directory / "moved")
        microflow("whatif", self.directory / "moved", "--set", "core.rob=64", "--confirm")

    def test_a_recording_is_explained_on_standard_output(self):
        microflow("record", "-o", "whole", "--", self.counted, cwd=self.directory, status=7)
        microflow("record", "-o", "cut", "--skip", 1000, "--instructions", 500, "--", self.counted, cwd=self.directory,
                  status=7)
        self.assertTrue(self.explain("--recording", "whole").stdout.startswith("What "))
        self.assertEqual(self.explained("--", "cut")["retired_instructions"], 500)
        self.assertEqual(self.explained("--skip-to", "window_end", "--", "whole")["retired_instructions"],
                         COUNTED - 2 - COUNTED_LOOP)
        self.assertEqual(self.explained("--instructions", 1000, "--max-regions", 2, "--", "whole")["regions"], 2)

    def test_the_busiest_thread_is_explained_unless_another_is_chosen(self):
        for options, thread in ([], 4), (["--thread", 2], 2):
            explained = self.explained(*SMALL_REGIONS, *options, "--", self.behaviours, "threads", 100_000)
            self.assertEqual(result_of(self.directory / explained["run"])["recording"]["thread"], thread)
            self.assertAlmostEqual(explained["program_instructions"], 200_000 * (thread - 1), delta=5000)
            self.assertIn(f"thread {thread} of 4", " ".join(explained["notes"]))

    def test_nothing_runs_after_a_mistake(self):
        self.assert_refused_at_once("not in PATH", "--", "no-such-program")
        self.assert_refused_at_once("l2.size", "--set", "l2.sise=1M", "--", "touch", "ran")
        self.assert_refused_at_once("--files", "--files", self.counted, "--", "touch", "ran")

    def test_an_interrupt_keeps_the_recording_and_says_how_to_resume(self):
        script = "echo > started; read line"
        with self.start(*SMALL_REGIONS, "--", "sh", "-c", script, stdin=subprocess.PIPE) as process:
            wait_until((self.directory / "started").exists, "the program runs")
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(60), 75)
            resume = shlex.split(process.stderr.read().splitlines()[-1])
        call(MICROFLOW, *resume[1:], cwd=self.directory)
        self.assertIn("What ", microflow("diagnose", resume[-1], cwd=self.directory).stdout)

"""Campaigns whose benchmarks are recordings, or commands that are recorded once."""
import json
import os
import shutil
import signal
import tarfile

from campaigns import BUDGET, CampaignCase, Launch, rows, run, stamps, statuses, summaries, wait_until, write_campaign
from host import host_guest, require_recorder
from runs import result_of
from support import call, microflow, table

# Of counted.S, by hand.
COUNTED = 5066
ONE_MACHINE = [{"name": "m", "machine": "small"}]
WINDOW = {"skip": "20K", "instructions": "5K"}


class Recorded(CampaignCase):
    @classmethod
    def setUpClass(cls):
        require_recorder()
        super().setUpClass()
        cls.counted = str(host_guest("counted.S"))

    def shell(self, script, *words, **keys):
        """A benchmark whose every execution adds a line to self.log."""
        self.log = self.directory / "log"
        return {"name": "sh", "record": ["sh", "-c", f'echo >> "$0"; {script}', str(self.log), *words], **WINDOW,
                **keys}

    def executions(self):
        return len(self.log.read_text())

    def recording(self):
        (file,) = self.results.glob("recordings/*/program.recording")
        return file


class Files(Recorded):
    def record(self, name, *options):
        microflow("record", "-o", self.directory / name, *options, "--", self.counted, status=7)

    def test_a_recording_gives_what_sim_gives_and_regions_cover_all_of_it(self):
        self.record("whole")
        self.record("kept", "--regions", "auto", "--instructions", 500, "--max-regions", 2, "--warm", 100)
        (self.directory / "two.simpoints").write_text("1 0\n3 1\n")
        (self.directory / "two.weights").write_text("0.5 0\n0.5 1\n")
        self.launch([{"name": "window", "recording": "whole", "skip": 1000, "instructions": 500},
                     {"name": "auto", "recording": "whole", "regions": "auto", "instructions": 500, "max_regions": 2},
                     {"name": "file", "recording": "whole", "regions": "two.simpoints", "instructions": 500},
                     {"name": "kept", "recording": "kept"}], ONE_MACHINE, defaults={"trace": True})
        window, *estimated = rows(self.results, "runs")
        _, alone = self.sim("--recording", self.directory / "whole", "--machine", "small", "--skip", 1000,
                            "--instructions", 500)
        self.assertEqual((window["cycles"], window["retired_micro_ops"]),
                         (str(alone["cycles"]), str(alone["retired_micro_ops"])))
        for row in estimated:
            self.assertEqual(row["regions"], "2")
            self.assertAlmostEqual(int(row["retired_instructions"]), COUNTED, delta=COUNTED // 50)
            self.assertGreaterEqual(int(row["retired_micro_ops"]), 0.8 * COUNTED)
        summary = (self.results / "summary/summary.md").read_text()
        self.assertEqual([summary.count(words) for words in ("a slot holds", "wrong path is inferred")], [1, 1])

    def test_regions_that_a_recording_cannot_serve_are_refused(self):
        self.record("cut", "--skip", 1000, "--instructions", 500)
        self.record("kept", "--regions", "auto", "--instructions", 500)
        self.assert_preflight_refuses("only a window",
                                      [{"name": "b", "recording": "cut", "regions": "auto", "instructions": 100}])
        self.assert_preflight_refuses("regions of 500 instructions",
                                      [{"name": "b", "recording": "kept", "instructions": 100}])


class Commands(Recorded):
    def test_one_recording_serves_every_machine_and_every_later_launch(self):
        benchmarks = [self.shell("true")]
        machines = [{"name": "m", "machine": "small", "set": {"core.rob": [32, 64]}}]
        plan = table("run", write_campaign(self.directory, benchmarks, machines), "-o", self.results, "--dry-run")
        self.assertEqual(([row["run_id"] for row in plan], self.log.exists()), ([None, None], False))
        self.launch(benchmarks, machines)
        before = stamps(self.results)
        self.launch(benchmarks, [*machines, {"name": "big"}])
        self.assertEqual(self.executions(), 1)
        self.assertEqual(list(statuses(self.results).values()), ["region"] * 3)
        self.assertLess(before.items(), stamps(self.results).items())
        self.assertFalse((self.results / "superseded").exists())

    def test_the_results_do_not_depend_on_the_launchs_variables_or_directory(self):
        campaign = write_campaign(self.directory, [{"name": "b", "record": ["true"], **WINDOW}], ONE_MACHINE)
        run(campaign, self.results)
        run(campaign, self.directory / "other results", variables={"LONG": "x" * 1000})
        self.assertEqual(summaries(self.results), summaries(self.directory / "other results"))

    def test_a_changed_input_is_recorded_again_and_the_users_files_stay(self):
        outside = self.new_file("outside", "1\n")
        inputs = [self.directory / name for name in ("named", "staged", "input")] + [outside]
        for file in inputs:
            file.write_text("1\n")
        script = 'read a < $1; read b < staged; read c; read d < "$2"; echo $a$b$c$d$E; echo spoilt > $1'
        benchmarks = [self.shell(script, "named", str(outside), files=["staged"], stdin="input", env={"E": "e"})]
        self.launch(benchmarks, ONE_MACHINE)
        self.assertEqual((self.recording().parent / "stdout.txt").read_text(), "1111e\n")
        self.assertEqual(inputs[0].read_text(), "1\n")
        for count, file in enumerate(inputs, 2):
            file.write_text("2\n")
            self.launch(benchmarks, ONE_MACHINE)
            self.assertEqual(self.executions(), count)

    def test_a_damaged_or_missing_recording_is_made_again_and_no_old_run_stays(self):
        # Each execution reads a longer log, so no two recordings are the same.
        benchmarks = [self.shell('while read line; do :; done < "$0"')]
        self.launch(benchmarks)

        def flip():
            content = bytearray(self.recording().read_bytes())
            content[100] ^= 1
            self.recording().write_bytes(content)

        digests = set()
        for count, damage in enumerate([flip, lambda: self.recording().unlink()], 2):
            damage()
            self.assertIn("recorded again", self.launch(benchmarks).stderr)
            (digest,) = {result_of(path)["inputs"]["recording"] for path in self.results.glob("runs/*/*")}
            digests.add(digest)
            self.assertEqual((self.executions(), len(digests)), (count, count - 1))

    def test_a_command_that_fails_gives_each_run_its_status_while_the_rest_go_on(self):
        good = {"name": "good", "record": [self.counted], "expect_exit": 7}
        benchmarks = [{"name": "exits", "record": [self.counted]}, good, {**good, "name": "lost", "thread": 5},
                      {"name": "spins", "record": [str(host_guest("behaviours.c")), "spins", "1000000000000"],
                       "max_instructions": "1M"}]
        self.launch(benchmarks, status=1)
        found = {(row["benchmark"], row["status"]) for row in table_of_status(self.results)}
        self.assertEqual(found,
                         {("exits", "failed"), ("good", "passed"), ("lost", "failed"), ("spins", "instruction-limit")})
        first = table_of_status(self.results)[0]
        self.assertIn("exited with status 7, not 0", first["reason"])
        self.assertRegex(first["replay"], "^microflow record .*counted")

    def test_a_timeout_is_tried_again_only_once_it_is_raised(self):
        benchmarks = [self.shell('while [ ! -e "$0.gate" ]; do :; done')]
        for _ in range(2):
            self.launch(benchmarks, ONE_MACHINE, budget={**BUDGET, "timeout_seconds": 2}, status=1)
            self.assertEqual(statuses(self.results), {("sh", "m"): "timeout"})
        before = self.executions() if self.log.exists() else 0
        self.assertLessEqual(before, 1)
        (self.directory / "log.gate").touch()
        self.launch(benchmarks, ONE_MACHINE)
        self.assertEqual(self.executions(), before + 1)
        self.assertFalse((self.results / "superseded").exists())

    def test_a_kill_while_recording_leaves_no_process_and_resumes(self):
        campaign = write_campaign(self.directory,
                                  [self.shell('echo $$ > "$0.pid"; while [ ! -e "$0.gate" ]; do :; done')],
                                  ONE_MACHINE)
        pid = self.directory / "log.pid"
        self.addCleanup((self.directory / "log.gate").touch)
        with Launch(campaign, self.results) as launch:
            wait_until(lambda: pid.exists() and pid.read_text(), "the command runs")
            launch.process.send_signal(signal.SIGKILL)
            launch.finish()
        wait_until(lambda: not os.path.exists(f"/proc/{pid.read_text().strip()}/cwd"), "the command has ended", 20)
        microflow("status", self.results, status=75)
        (self.directory / "log.gate").touch()
        run(campaign, self.results)
        self.assertEqual([path.name for path in self.recording().parent.glob("*recording*")], ["program.recording"])

    def test_regions_are_recorded_and_the_folder_can_be_moved_and_packed(self):
        shutil.copy(self.counted, self.directory / "counted")
        benchmarks = [{"name": "b", "record": ["./counted"], "expect_exit": 7, "regions": "auto", "instructions": 500,
                       "max_regions": 2, "trace": True}]
        self.launch(benchmarks, ONE_MACHINE)
        self.assertEqual(rows(self.results, "runs")[0]["regions"], "2")
        before = stamps(self.results), summaries(self.results), self.recording().stat().st_mtime_ns
        self.directory = self.directory.rename(self.new_path("moved"))
        self.results = self.directory / "results"
        microflow("whatif", self.results, "--set", "core.rob=16", "--confirm")
        self.launch(benchmarks, ONE_MACHINE)
        self.assertEqual((stamps(self.results), summaries(self.results), self.recording().stat().st_mtime_ns), before)
        for options, has_recording in ([], True), (["--no-mfir"], False):
            microflow("pack", self.results, "-o", self.directory / "packed.tar", *options)
            with tarfile.open(self.directory / "packed.tar") as archive:
                self.assertEqual(any(name.endswith(".recording") for name in archive.getnames()), has_recording)

    def test_mistakes_are_found_before_anything_runs(self):
        good = self.shell("true")
        for words, benchmark, machine in [
                ("not in PATH", {"name": "b", "record": ["no-such-program"]}, {}),
                ("list of words", {"name": "b", "record": "gzip big.txt"}, {}),
                ("no words", {"name": "b", "record": []}, {}),
                ("only one workload", {**good, "name": "b", "workload": "sort"}, {}),
                ("cannot go with", {**good, "name": "b", "regions": "auto"}, {}),
                ('needs "record"', {"name": "b", "workload": "sort", "process": 2}, {}),
                ("belongs in the benchmark", None, {"warmup": 100}),
                ("out-of-order", None, {"core": "single", "period": "auto"}),
                ("l2", None, {"set": {"l2.size": "1000"}})]:
            with self.subTest(words):
                self.assert_preflight_refuses(words, [good] + [benchmark] * bool(benchmark), [{"name": "m", **machine}])
        self.assertFalse(self.log.exists())

    def test_a_missing_recorder_is_found_before_anything_runs(self):
        alone = self.new_path("microflow")
        shutil.copy(microflow("--version").args[0], alone)
        campaign = write_campaign(self.directory, [self.shell("true")])
        self.assertIn("recorder is missing", call(alone, "run", campaign, "-o", self.results, status=2).stderr)
        self.assertFalse(self.results.exists())


def table_of_status(results):
    return json.loads(microflow("status", results, "--format", "json", status=1).stdout)

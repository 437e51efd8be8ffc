"""Nothing replaces a campaign's records: not -o, a second launch, or one that was suspended."""
import os
import shutil
import signal
import subprocess

from campaigns import KERNELS, CampaignCase, Launch, command, run, stamps, statuses, wait_until, write_gated_campaign
from random_faults import ANOTHER_HOST, can_play_another_host, send, without_flock
from runs import result_of
from support import MICROFLOW, guest, microflow


def contents(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


class Outputs(CampaignCase):
    def setUp(self):
        super().setUp()
        self.launch(KERNELS[2:], [{"name": "m"}], defaults={"trace": True})
        self.traced = self.results / "runs/calls/m"

    def test_no_command_writes_over_a_record(self):
        (self.directory / "link").symlink_to(self.traced)
        before = contents(self.results)
        files = [self.traced / "result.json", self.traced / "mfir/manifest.json", self.traced / "mfir/report.html",
                 self.directory / "link/run.json", self.traced / "mfir/../diagnosis.txt",
                 self.results / "campaign.json", self.results / "summary/runs.csv"]
        places = [self.traced, self.directory / "link", self.traced / "mfir", self.results / "runs/calls/other",
                  self.results / "summary"]
        commands = [(words, path) for path in files for words in (
            ["export", self.traced, "--to", "kanata"], ["report", self.results], ["pack", self.results])]
        commands += [(words, path) for path in places for words in (
            ["sim", "--program", 1], ["run", self.directory / "study.json"], ["import", self.traced / "run.json"])]
        commands += [(["sim", "--program", 1], self.results), (["export", self.traced, "--to", "kanata"],
                                                               self.results / "summary/report.html")]
        for words, path in commands:
            with self.subTest(command=words[0], path=path):
                self.assertRegex(microflow(*words, "-o", path, status=2).stderr, "choose another")
        self.assertEqual(contents(self.results), before)

    def test_other_names_beside_the_records_are_the_users(self):
        microflow("export", self.traced, "--to", "kanata", "-o", self.traced / "chain.log")
        microflow("report", self.results, "-o", self.results / "summary/report.html")
        microflow("report", self.traced, "-o", self.traced / "report.html")
        microflow("sim", "--program", 1, "-o", self.traced / "replay")
        microflow("export", self.traced, "--to", "perfetto", "-o", self.directory / "result.json")

    def test_a_campaign_does_not_replace_a_summary_that_it_did_not_write(self):
        own = self.new_directory() / "summary/summary.md"
        own.parent.mkdir()
        own.write_text("mine")
        done = run(self.directory / "study.json", own.parents[1], status=2)
        self.assertIn("summary.md was not written by a campaign", done.stderr)
        self.assertEqual(contents(own.parents[1]), {own: b"mine"})

    def test_a_campaign_of_another_name_keeps_the_former_ones_records(self):
        before = contents(self.results / "summary")[self.results / "summary/runs.csv"]
        done = self.launch(KERNELS[:1], [{"name": "m"}], name="other")
        self.assertIn("superseded/campaign-study", done.stderr)
        self.assertEqual((self.results / "superseded/campaign-study/summary/runs.csv").read_bytes(), before)
        self.assertTrue((self.results / "superseded/campaign-study/campaign.json").exists())
        self.assertEqual(result_of(self.traced)["status"], "passed")


class Interrupts(CampaignCase):
    def test_an_interrupted_simulation_leaves_no_temporary_directory(self):
        temporary = self.new_directory()
        for number in (signal.SIGINT, signal.SIGTERM):
            with subprocess.Popen([MICROFLOW, "sim", "--elf", guest("campaign/unruly.c"), "--", "spin"],
                                  env={**os.environ, "TMPDIR": str(temporary)},
                                  preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
                wait_until(lambda: any(temporary.glob("*/stdout.txt")), "the simulation starts")
                process.send_signal(number)
            self.assertEqual((process.returncode, os.listdir(temporary)), (-number, []))


class Leases(CampaignCase):
    def setUp(self):
        super().setUp()
        self.campaign, self.gate = write_gated_campaign(self.directory)

    def await_held_run(self):
        wait_until(lambda: (self.results / "runs/free/other/diagnosis.txt").exists() and
                   (self.results / "runs/held/other/stdout.txt").exists(), "one run is done and one is held")

    def test_a_suspended_launch_keeps_its_directory_on_its_own_host_without_flock(self):
        with Launch(self.campaign, self.results, "-j2", variables=without_flock()) as launch:
            self.await_held_run()
            pids = list(launch.processes())
            send(pids, signal.SIGSTOP)
            self.assertIn("in use by another launch", run(self.campaign, self.results, status=2,
                                                          variables=without_flock()).stderr)
            self.gate.touch()
            send(pids, signal.SIGCONT)
            self.assertEqual(launch.finish(), 0)

    def test_a_copy_of_a_live_campaign_is_free(self):
        with Launch(self.campaign, self.results, "-j2") as launch:
            self.await_held_run()
            send(launch.processes(), signal.SIGSTOP)
            copy = shutil.copytree(self.results, self.directory / "copy")
            microflow("reduce", copy, status=75)
            self.assertEqual(statuses(copy)["free", "other"], "passed")

    def test_a_suspended_launch_that_another_host_replaced_writes_nothing_more(self):
        if not can_play_another_host():
            self.skipTest("cannot make a namespace here")
        with Launch(self.campaign, self.results, "-j2") as launch:
            self.await_held_run()
            finished, pids = stamps(self.results)["free/other"], list(launch.processes())
            send(pids, signal.SIGSTOP)
            self.gate.touch()
            subprocess.run([*ANOTHER_HOST, *command(self.campaign, self.results)], capture_output=True, check=True)
            before = contents(self.results)
            send(pids, signal.SIGCONT)
            self.assertEqual(launch.finish(), 75)
            self.assertIn("another launch took it over", launch.log.read_text())
        self.assertEqual(contents(self.results), before)
        self.assertEqual(stamps(self.results)["free/other"], finished)

    def test_a_directory_that_is_moved_under_a_launch_is_named_and_resumes_there(self):
        moved = self.directory / "moved"
        with Launch(self.campaign, self.results, "-j2") as launch:
            self.await_held_run()
            shutil.move(self.results, moved)
            self.assertEqual(launch.finish(), 75)
            self.assertIn("it was moved", launch.log.read_text())
        self.assertFalse(self.results.exists())
        self.gate.touch()
        self.assertIn("1 done already", run(self.campaign, moved).stderr)
        self.assertEqual(set(statuses(moved).values()), {"passed"})

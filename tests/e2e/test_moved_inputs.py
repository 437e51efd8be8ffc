"""whatif finds a run's inputs again after their folder has moved, and takes no other files for them."""
import json
import os
import shlex
import shutil
import signal
import subprocess

from campaigns import run, wait_until, write_campaign
from support import MICROFLOW, Case, guest, microflow, table

CONFIRM = ["--set", "core.rob=16", "--confirm"]
WINDOW = {"skip": "20K", "instructions": "3K"}


class Moved(Case):
    def setUp(self):
        self.old = self.new_directory("old")
        self.new = self.old.with_name("new place")
        for folder in ("bin", "data/folder"):
            (self.old / folder).mkdir(parents=True)
        shutil.copy(guest("campaign/phases.c"), self.old / "bin/program")
        for name in ("data/input", "data/folder/file"):
            (self.old / name).write_text(name)
        (self.old / "machine.json").write_text(json.dumps({"core.width": 2}))

    def trace(self):
        microflow("sim", "--elf", "bin/program", "--stdin", "data/input", "--files", "data/folder", "--machine",
                  "machine.json", "--skip", "20K", "--instructions", "3K", "--checkpoints", "saved", "--trace", "-o",
                  "out/run", cwd=self.old)
        return table("whatif", self.old / "out/run", *CONFIRM)

    def test_a_plain_run_is_confirmed_where_it_is_now(self):
        before = self.trace()
        self.old.rename(self.new)
        self.assertEqual(table("whatif", self.new / "out/run", *CONFIRM), before)
        printed = microflow("whatif", self.new / "out/run", "--set", "l2.ways=4", status=2).stderr.splitlines()[-1]
        self.assertEqual(json.loads(microflow(*shlex.split(printed)[1:]).stdout)["status"], "region")
        self.assertIn(str(self.new / "machine.json"), shlex.split(printed))
        self.assertFalse(self.old.exists())

    def test_a_file_with_the_same_name_and_other_contents_is_passed_over(self):
        before = self.trace()
        self.old.rename(self.new)
        shutil.copytree(self.new / "data", self.new / "out/data")
        (self.new / "out/data/input").write_text("another")
        self.assertEqual(table("whatif", self.new / "out/run", *CONFIRM), before)
        (self.new / "data/input").write_text("another")
        self.assertIn("old/data/input", microflow("whatif", self.new / "out/run", *CONFIRM, status=2).stderr)

    def test_the_recorded_machine_is_confirmed_whatever_became_of_its_file(self):
        before = self.trace()
        (self.old / "machine.json").write_text(json.dumps({"core.width": 1}))
        self.assertEqual(table("whatif", self.old / "out/run", *CONFIRM), before)
        (self.old / "machine.json").unlink()
        self.assertEqual(table("whatif", self.old / "out/run", *CONFIRM), before)

    def test_a_resumed_campaign_leads_to_inputs_that_are_nowhere_near_its_results(self):
        results = self.new_path("results")
        benchmark = {"name": "b", "elf": "../bin/program", "files": ["../data/folder"], "trace": True, **WINDOW}
        run(write_campaign(self.old / "campaigns", [benchmark], [{"name": "m"}]), results)
        before = table("whatif", results / "runs/b/m", *CONFIRM)
        elsewhere = self.new_path("elsewhere")
        self.old.rename(elsewhere)
        microflow("whatif", results / "runs/b/m", *CONFIRM, status=2)
        run(elsewhere / "campaigns/study.json", results)
        self.assertEqual(table("whatif", results / "runs/b/m", *CONFIRM), before)

    def test_an_interrupted_confirmation_leaves_no_temporary_directory(self):
        traced = self.sim("--elf", guest("campaign/unruly.c"), "--skip", "20M", "--instructions", "2K", "--trace", "--",
                          "spin")[0]
        temporary = self.new_directory()
        changes = [f"--scenario=core.rob={size}" for size in range(100, 350)]
        with subprocess.Popen([MICROFLOW, "whatif", traced, "--confirm", *changes], stdout=subprocess.DEVNULL,
                              env={**os.environ, "TMPDIR": str(temporary)}) as process:
            wait_until(lambda: any(temporary.glob("*/stdout.txt")) or process.poll() is not None, "it simulates")
            process.send_signal(signal.SIGINT)
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertEqual(list(temporary.iterdir()), [])

"""Campaigns under a real Slurm and across two hosts, all inside namespaces that nothing else can reach."""
import fcntl
import os
import pty
import shlex
import signal
import subprocess
import sys
import tempfile
import time
import unittest

from campaigns import (KERNELS, MPI_ENVIRONMENT, OTHER_SIMULATOR, TRACED, CampaignCase, command, run, stamps, statuses,
                       summaries, wait_until, write_campaign, write_gated_campaign, write_script)
from support import MICROFLOW, ROOT, call, require

ISOLATED = ["unshare", "--net", "--uts", "--pid", "--fork", "--mount-proc", "--kill-child"]
ENVIRONMENT = {**os.environ, **MPI_ENVIRONMENT, "MICROFLOW": str(MICROFLOW)}
INSIDE_SLURM = "MICROFLOW_TEST_SLURM" in os.environ


def require_namespaces():
    require("unshare", "ip")
    if subprocess.run([*ISOLATED, "ip", "link", "add", "type", "veth"], capture_output=True).returncode:
        raise unittest.SkipTest("cannot make network namespaces here; that takes root")


class Cluster(CampaignCase):
    def test_the_shipped_scripts_under_slurm(self):
        require("slurmctld", "slurmd", "sbatch", "munged")
        require_namespaces()
        with tempfile.TemporaryDirectory() as state:
            call(*ISOLATED, ROOT / "tests/support/with-slurm", state, sys.executable, "-B", __file__, "InsideSlurm",
                 env={**ENVIRONMENT, "MICROFLOW_TEST_SLURM": "1"})

    def test_a_campaign_spans_two_hosts(self):
        require("nsenter")
        require_namespaces()
        # Each run waits until both hosts have begun one, or a quick host could do them all.
        seen = f"'{self.directory}'/seen"
        meet = f"hostname; touch {seen}-$(hostname); until [ -e {seen}-first ] && [ -e {seen}-second ]; do sleep 0.05; done"
        write_script(self.directory / "other", OTHER_SIMULATOR.replace("shift\n", f"shift; {meet}\n"))
        words = ["./other", "{trace}", "--workload", "{workload}", "--iterations", "{iterations}"]
        campaign = write_campaign(self.directory, KERNELS, [{"name": "other", "command": words}, {"name": "ours"}],
                                  defaults=TRACED)
        call(*ISOLATED, ROOT / "tests/support/with-two-hosts", "mpirun", "--bind-to", "none", "--host",
             "192.0.2.1,192.0.2.2", *command(campaign, self.results), env=ENVIRONMENT, timeout=120)
        self.assertEqual({path.read_text() for path in self.results.glob("runs/*/other/stdout.txt")}, {"first\n", "second\n"})
        run(campaign, self.directory / "alone")
        self.assertEqual(summaries(self.results), summaries(self.directory / "alone"))


if INSIDE_SLURM:
    class InsideSlurm(CampaignCase):
        def describe(self, job):
            return dict(word.split("=", 1) for word in call("scontrol", "show", "job", job).stdout.split() if "=" in word)

        def stop_and_requeue(self, script):
            campaign, gate = write_gated_campaign(self.directory)
            log = self.scratch / f"{script}.log"
            job = call("sbatch", "--parsable", "--ntasks=2", f"--output={log}", ROOT / "slurm" / script, campaign, "-o",
                       self.results).stdout.strip()
            wait_until(lambda: log.exists() and "free on other" in log.read_text(), "one run is done", 60)
            before = stamps(self.results)
            # What Slurm does a minute before the time limit.
            call("scancel", "--batch", "--signal=USR1", job)
            wait_until(lambda: self.describe(job)["Restarts"] == "1", "the job is requeued", 60)
            gate.touch()
            wait_until(lambda: self.describe(job)["JobState"] in ("COMPLETED", "FAILED"), "the job ends", 180)
            self.assertEqual(self.describe(job)["ExitCode"], "0:0", log.read_text())
            self.assertRegex(log.read_text(), r"(?s)2 tasks at a time.*stopped with work left.*1 done already")
            self.assertEqual(set(statuses(self.results).values()), {"passed"})
            self.assertEqual(stamps(self.results)["free/other"], before["free/other"])

        def test_mpirun(self):
            self.stop_and_requeue("mpirun.sbatch")

        def test_srun(self):
            self.stop_and_requeue("srun.sbatch")

        def test_srun_without_mpi_is_refused(self):
            done = call("srun", "--ntasks=2", "--mpi=none", *command(write_campaign(self.directory), self.results), status=2)
            self.assertIn("--mpi=pmix", done.stderr)

        def test_a_task_of_an_array_requeues_only_itself(self):
            campaign, _ = write_gated_campaign(self.directory)
            program = self.directory / "each"
            write_script(program, f"#!/bin/sh\nexec '{MICROFLOW}' \"$@\" -o '{self.results}'-$SLURM_ARRAY_TASK_ID\n")
            job = call("sbatch", "--parsable", "--array=1-2", "--ntasks=1", f"--output={self.scratch}/array-%a.log",
                       ROOT / "slurm/srun.sbatch", campaign, env={**os.environ, "MICROFLOW": str(program)}).stdout.strip()
            self.addCleanup(call, "scancel", job)
            wait_until(lambda: len(list(self.directory.glob("results-*/runs/held/other/stdout.txt"))) == 2, "both run")
            self.assertEqual(self.describe(f"{job}_2")["JobId"], job)
            call("scancel", "--batch", "--signal=USR1", f"{job}_2")
            wait_until(lambda: self.describe(f"{job}_2")["Restarts"] == "1", "the last task is requeued", 60)
            first = self.describe(f"{job}_1")
            self.assertEqual((first["JobState"], first["Restarts"]), ("RUNNING", "0"))

        def test_an_interactive_step_runs_on_local_cores_and_can_still_start_ranks(self):
            campaign = write_campaign(self.directory, machines=[{"name": "m"}])
            line = shlex.join(command(campaign, self.results, "--jobs", 3))
            for mpi in "none", "pmix":
                lines = [line, line, f"srun --overlap --ntasks=2 --mpi=pmix {line}"]
                log = self.scratch / f"interactive-{mpi}.log"
                keyboard, terminal = pty.openpty()
                self.addCleanup(os.close, keyboard)
                self.addCleanup(os.close, terminal)
                write_script(self.directory / "typed", " &&\n".join(lines))
                os.write(keyboard, f"source '{self.directory}/typed' >'{log}' 2>&1 </dev/null; exit\n".encode())
                done = subprocess.run(["srun", "--ntasks=4", "--wait=0", f"--mpi={mpi}", "--pty", "bash", "--norc"],
                                      stdin=terminal, stdout=terminal, stderr=terminal, timeout=120)
                self.assertEqual(done.returncode, 0, log.read_text())
                self.assertRegex(log.read_text(), r"(?s)3 tasks at a time.*3 tasks at a time.*6 tasks at a time")

        def test_no_rank_ends_before_the_summary_is_out(self):
            # A full pipe holds rank 0 as it prints the summary, for longer than WaitTime.
            campaign = write_campaign(self.directory)
            os.mkfifo(self.directory / "pipe")
            with open(self.directory / "pipe", "r+b", buffering=0) as pipe:
                filling = pipe.write(bytes(fcntl.fcntl(pipe, fcntl.F_GETPIPE_SZ)))
                with subprocess.Popen(["srun", "--ntasks=2", "--mpi=pmix", "sh", "-c", 'exec "$@" >"$0"', pipe.name,
                                       *command(campaign, self.results)]) as step:
                    wait_until((self.results / "summary/runs.csv").exists, "the summary is begun")
                    time.sleep(3)
                    self.assertIsNone(step.poll())
                    pipe.read(filling)
            self.assertEqual(step.returncode, 0)

        def test_srun_ends_when_a_rank_is_given_up(self):
            campaign, _ = write_gated_campaign(self.directory)
            log = self.scratch / "stalled.log"
            program = self.directory / "noted"
            write_script(program, f"#!/bin/sh\necho $$ >'{self.directory}'/rank-$SLURM_PROCID\nexec '{MICROFLOW}' \"$@\"\n")
            job = call("sbatch", "--parsable", "--ntasks=3", f"--output={log}", ROOT / "slurm/srun.sbatch", campaign, "-o",
                       self.results, "--stall-seconds", 3, env={**os.environ, "MICROFLOW": str(program)}).stdout.strip()
            self.addCleanup(call, "scancel", job)
            wait_until((self.results / "runs/held/other/stdout.txt").exists, "a run begins")
            os.kill(int((self.directory / "rank-1").read_text()), signal.SIGSTOP)
            wait_until(lambda: self.describe(job)["JobState"] == "FAILED", "the job ends", 60)
            self.assertEqual(self.describe(job)["ExitCode"], "75:0", log.read_text())
            self.assertIn("rank 1 on localhost has not answered", log.read_text())


if __name__ == "__main__":
    unittest.main()

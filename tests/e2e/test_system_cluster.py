"""Campaigns under a real Slurm and across two hosts, all inside namespaces that nothing else can reach."""
import os
import subprocess
import sys
import tempfile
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


if __name__ == "__main__":
    unittest.main()

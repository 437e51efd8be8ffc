"""Seeded faults in a campaign, each followed by a resume that must leave no sign of it."""
import os
import random
import signal
import subprocess
import time

from campaigns import KERNELS, TRACED, Launch, command, run, stamps, summaries, wait_until, write_campaign
from support import call

VICTIMS = ("child", "worker rank", "rank 0", "mpirun")
SIGNALS = (signal.SIGTERM, signal.SIGUSR1, signal.SIGKILL)
RANKS = 3

# The disk is a tmpfs that only this mount namespace sees.
FULL_DISK = """disk=$1 size=$2 copies=$3; shift 3
mount -t tmpfs -o size="$size" none "$disk" || exit
"$@"; echo $? >"$copies/status"
cp -a "$disk/results" "$copies/cut"
mount -o remount,size=1g "$disk" && "$@" && cp -a "$disk/results" "$copies/resumed"
"""


def can_make_a_small_disk(directory):
    probe = ["unshare", "--map-root-user", "--mount", "mount", "-t", "tmpfs", "none", directory]
    return subprocess.run(probe, capture_output=True).returncode == 0


class Trials:
    def __init__(self, directory):
        self.directory = directory
        self.campaign = write_campaign(directory, KERNELS, defaults=TRACED)
        self.undisturbed = directory / "undisturbed"
        start = time.monotonic()
        run(self.campaign, self.undisturbed, "--jobs", RANKS)
        self.seconds = time.monotonic() - start
        self.expected = summaries(self.undisturbed)
        self.kib = int(call("du", "-sk", self.undisturbed).stdout.split()[0])

    def judge(self, finished, results, fault):
        assert summaries(results) == self.expected, f"{fault}: the summary differs"
        after = stamps(results)
        assert {name: after[name] for name in finished} == finished, f"{fault}: a finished run was repeated"

    @staticmethod
    def find(launch, victim):
        if victim == "mpirun":
            return [launch.process.pid] if launch.process.poll() is None else []
        return sorted(pid for pid, (name, rank) in launch.processes().items()
                      if (name == "microflow-task" if victim == "child" else
                          name == "microflow" and (rank == 0) == (victim == "rank 0")))

    def kill(self, seed, victim, number):
        """True if the signal came in time to leave work undone."""
        chance = random.Random(seed)
        results = self.directory / f"kill-{seed}"
        with Launch(self.campaign, results, ranks=RANKS) as launch:
            wait_until((results / "campaign.json").exists, "the launch begins")
            time.sleep(chance.uniform(0, 0.7 * self.seconds))
            sent = False
            while not sent and launch.process.poll() is None:
                try:
                    os.kill(chance.choice(self.find(launch, victim)), number)
                    sent = True
                except (IndexError, ProcessLookupError):
                    time.sleep(0.005)
            launch.finish()
        finished = stamps(results)
        disturbed = len(stamps(results, "diagnosis.txt")) < len(stamps(self.undisturbed))
        run(self.campaign, results, "--jobs", 2)
        self.judge(finished, results, f"seed {seed}, {number.name} to {victim}")
        return disturbed

    def fill_disk(self, seed):
        copies = self.directory / f"full-{seed}"
        disk = copies / "disk"
        disk.mkdir(parents=True)
        size = f"{int(random.Random(seed).uniform(0.05, 0.85) * self.kib)}k"
        call("unshare", "--map-root-user", "--mount", "sh", "-c", FULL_DISK, "sh", disk, size, copies,
             *command(self.campaign, disk / "results", "--jobs", 2))
        assert (copies / "status").read_text() == "1\n", f"a disk of {size} did not give exit status 1"
        self.judge(stamps(copies / "cut"), copies / "resumed", f"a disk of {size}")

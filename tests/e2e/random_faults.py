"""Seeded kills, suspensions and flipped bits in a campaign that has every kind of task. Each is followed by one resume,
which must give the undisturbed summary. tests/bench/disturbances.py runs a thousand."""
import contextlib
import os
import random
import shutil
import signal
import subprocess
import time

from campaigns import BUDGET, KERNELS, TRACED, Launch, rows, run, summaries, wait_until, write_campaign
from support import BUILD, MICROFLOW, guest, microflow, suspendable

TIMEOUT_SECONDS = 8
KINDS = ("kill", "suspension", "flip")
LATE = "too late"
ANOTHER_HOST = ["unshare", "--map-root-user", "--uts", "sh", "-c", 'hostname elsewhere && exec "$@"', "sh"]


def without_flock():
    """Variables under which flock fails in every process."""
    options = os.environ.get("ASAN_OPTIONS", "")
    return {"LD_PRELOAD": str(BUILD / "no-flock.so"), "ASAN_OPTIONS": f"{options}:verify_asan_link_order=0"}


def can_play_another_host():
    return subprocess.run([*ANOTHER_HOST, "true"], capture_output=True, check=False).returncode == 0


def flip_bit(path, bit):
    data = bytearray(path.read_bytes())
    data[bit // 8] ^= 1 << bit % 8
    path.write_bytes(data)


def send(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


class Disturbances:
    def __init__(self, directory, timeout_seconds=TIMEOUT_SECONDS):
        self.directory, self.timeout_seconds = directory, timeout_seconds
        regions = {"name": "phases", "elf": str(guest("campaign/phases.c")), "args": ["100"], "regions": "auto",
                   "max_regions": 2, "instructions": "4K", "warmup": "1K", "partition_events": 20000, "confirm": 1}
        benchmarks = [{**KERNELS[0], "confirm": 1}, {**KERNELS[2], "repetitions": 1}, regions]
        self.campaign = write_campaign(directory, benchmarks, [{"name": "m", "machine": "small"}], defaults=TRACED,
                                       budget={**BUDGET, "timeout_seconds": timeout_seconds})
        self.undisturbed = directory / "undisturbed"
        start = time.monotonic()
        run(self.campaign, self.undisturbed, "--jobs", 2)
        self.seconds = time.monotonic() - start
        self.expected = summaries(self.undisturbed)
        self.has_another_host = can_play_another_host()

    def trial(self, seed, kind, variables):
        """Says what it did, or raises."""
        results = self.directory / f"{kind}-{seed}"
        what = getattr(self, kind)(random.Random(seed), results, variables)
        try:
            run(self.campaign, results, "--jobs", 2, variables=variables)
            assert summaries(results) == self.expected, "the summary differs"
            for manifest in results.glob("runs/**/mfir/manifest.json"):
                microflow("check", manifest.parents[1])
        except AssertionError as error:
            raise AssertionError(f"seed {seed}, {what}: {error}") from error
        shutil.rmtree(results)
        return what

    @contextlib.contextmanager
    def under_way(self, chance, results, variables):
        """A launch at a random moment, and some of its processes: all, or one of a kind."""
        ranks = 2 if chance.random() < 0.25 else None
        with Launch(self.campaign, results, "--jobs", 1 if ranks else 2, ranks=ranks, variables=variables) as launch:
            wait_until((results / "campaign.json").exists, "the launch begins")
            time.sleep(chance.uniform(0, 0.8 * self.seconds))
            name = chance.choice(["all", "microflow", "microflow-slot", "microflow-task"])
            pids = []
            while not pids and launch.process.poll() is None:
                pids = sorted(pid for pid, (own, _) in launch.processes().items() if name in ("all", own))
            yield launch, name, pids if name == "all" or not pids else [chance.choice(pids)]

    def kill(self, chance, results, variables):
        with self.under_way(chance, results, variables) as (launch, name, pids):
            number = chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM])
            send(pids, number)
            launch.finish()
        return LATE if not pids else f"{number.name} to {name}"

    def suspension(self, chance, results, variables):
        """Meanwhile, nothing happens, or more than the timeout passes, or readers come, or another host's launch."""
        meanwhile = chance.choices(["briefly", "past the timeout", "with readers", "with a takeover"],
                                   [10, 2, 6, 2 * self.has_another_host])[0]
        variables = suspendable(variables)
        with self.under_way(chance, results, variables) as (launch, name, pids):
            send(pids, signal.SIGSTOP)
            others = self.start_others(meanwhile, results, variables)
            seconds = {"past the timeout": self.timeout_seconds + 1, "with a takeover": 5}.get(meanwhile, 0)
            time.sleep(seconds + chance.uniform(0, self.seconds))
            send(pids, signal.SIGCONT)
            launch.finish()
            for other in others:
                other.wait(300)
        return LATE if not pids else f"STOP to {name} {meanwhile}"

    def start_others(self, meanwhile, results, variables):
        commands = []
        if meanwhile == "with readers":
            commands = [[MICROFLOW, "diagnose", path] for path in results.glob("runs/*/m")]
        elif meanwhile == "with a takeover":
            commands = [[*ANOTHER_HOST, MICROFLOW, "run", self.campaign, "-o", results]]
        return [subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                                 env={**os.environ, **variables}) for words in commands]

    def flip(self, chance, results, variables):
        """In a finished campaign, or one that was killed. Each sort of file is as likely as another."""
        finished = chance.random() < 0.7
        if finished:
            shutil.copytree(self.undisturbed, results)
        else:
            self.kill(chance, results, variables)
        sorts = {}
        for path in sorted(results.rglob("*")):
            if path.is_file() and path.stat().st_size and path.parent.name != "summary":
                sorts.setdefault(path.suffix if path.suffix not in (".json", ".txt") else path.name.split("-")[0],
                                 []).append(path)
        sort = chance.choice(sorted(sorts))
        path = chance.choice(sorts[sort])
        flip_bit(path, chance.randrange(8 * path.stat().st_size))
        if finished:
            self.assert_no_wrong_figure(results, path)
        return f"a bit in {sort}"

    def assert_no_wrong_figure(self, results, path):
        """Before the repair, a summary may lack rows, but may not have other ones."""
        done = microflow("reduce", results, status=None)
        assert done.returncode or summaries(results) == self.expected, f"a bit in {path} changed the summary"
        for name in ("tma", "causes", "symptoms", "diagnosis", "findings", "fixes"):
            good = rows(self.undisturbed, name)
            assert all(row in good for row in rows(results, name)), f"a bit in {path} changed {name}.csv"

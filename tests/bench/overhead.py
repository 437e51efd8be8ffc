#!/usr/bin/env python3
"""What the runner itself costs: 10,000 tiny runs, a resume with nothing to do, and an idle rank."""
import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from campaigns import Launch, run, wait_until, write_campaign, write_gated_campaign
from support import call, cpu_seconds

SIDE, IDLE_SECONDS = 100, 10
TARGET_RUN_MS, TARGET_RESUME_SECONDS, TARGET_IDLE_SHARE = 30, 5, 0.02


def own_cpu_seconds(pid):
    """Of all the process's threads, and none of its children."""
    return sum(int((task / "schedstat").read_text().split()[0]) for task in Path(f"/proc/{pid}/task").iterdir()) / 1e9


def find_ranks(launch):
    return {rank: pid for pid, (name, rank) in launch.processes().items() if name == "microflow"}


def launch_and_watch(campaign, results):
    """The CPU time of rank 0 itself, as last seen."""
    seconds = 0
    with Launch(campaign, results, ranks=2) as launch:
        wait_until(lambda: 0 in find_ranks(launch), "rank 0 starts")
        leader = find_ranks(launch)[0]
        while launch.process.poll() is None:
            try:
                seconds = max(seconds, own_cpu_seconds(leader))
            except OSError:
                pass
            time.sleep(0.1)
        assert launch.finish() == 0
    return seconds


def measure_many(directory):
    runs, results = SIDE * SIDE, directory / "results"
    benchmarks = [{"name": f"b{seed}", "workload": "scan", "iterations": 2, "seed": seed} for seed in range(SIDE)]
    campaign = write_campaign(directory, benchmarks, [{"name": "m", "set": {"core.rob": list(range(64, 64 + SIDE))}}])
    leader, total = cpu_seconds(launch_and_watch, campaign, results)
    start = time.monotonic()
    done, resume_cpu = cpu_seconds(run, campaign, results, ranks=2)
    resume = time.monotonic() - start
    assert f"{runs} done already" in done.stderr
    entries = sum(len(folders) + len(files) for _, folders, files in os.walk(results))
    print(f"{runs} runs: {1000 * total / runs:.1f} ms of CPU each (target {TARGET_RUN_MS}), {1000 * leader / runs:.2f} ms of it "
          f"in rank 0; {entries / runs:.1f} files and {int(call('du', '-sk', results).stdout.split()[0]) / runs:.0f} KiB each")
    print(f"a resume with nothing to do: {resume:.1f} s, {resume_cpu:.1f} s of CPU (target {TARGET_RESUME_SECONDS})")
    return 1000 * total / runs <= TARGET_RUN_MS and resume < TARGET_RESUME_SECONDS


def measure_idle(directory):
    campaign, gate = write_gated_campaign(directory)
    with Launch(campaign, directory / "results", ranks=3) as launch:
        wait_until(lambda: "free on other" in launch.log.read_text(), "only the held run is left")
        ranks = find_ranks(launch)
        before = {rank: own_cpu_seconds(pid) for rank, pid in ranks.items()}
        time.sleep(IDLE_SECONDS)
        share = max(own_cpu_seconds(pid) - before[rank] for rank, pid in ranks.items()) / IDLE_SECONDS
        gate.touch()
        assert launch.finish() == 0
    print(f"an idle rank: at most {share:.2%} of a core (target {TARGET_IDLE_SHARE:.0%})")
    return share < TARGET_IDLE_SHARE


def main():
    with tempfile.TemporaryDirectory() as scratch:
        return 0 if all([measure_many(Path(scratch, "many")), measure_idle(Path(scratch, "idle"))]) else 1


if __name__ == "__main__":
    sys.exit(main())

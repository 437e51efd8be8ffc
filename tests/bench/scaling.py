#!/usr/bin/env python3
"""Two ranks beside one, by the clock, with one core for each rank. It needs an otherwise idle machine."""
import os
import tempfile
import time
from pathlib import Path

from measure import QUICKSTART, Targets
from campaigns import command, environment, summaries
from support import call, cpu_seconds

TARGET, REPEATS = 1.8, 3


def launch(results, ranks):
    """Seconds by the clock, and of CPU."""
    start = time.monotonic()
    cpu = cpu_seconds(call, *command(QUICKSTART, results, ranks=ranks), env=environment(ranks))[1]
    return time.monotonic() - start, cpu


def main():
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        print("scaling: skipped, since it needs two cores")
        return
    times = {1: [], 2: []}
    for _ in range(REPEATS):
        with tempfile.TemporaryDirectory() as scratch:
            for ranks in times:
                # A traced simulation has a second thread, so one rank would otherwise use more than one core.
                os.sched_setaffinity(0, cores[:ranks])
                times[ranks].append(launch(Path(scratch, str(ranks)), ranks))
            assert summaries(Path(scratch, "1")) == summaries(Path(scratch, "2"))
    targets = Targets()
    for ranks, trials in times.items():
        print(f"{ranks} ranks:", "; ".join(f"{clock:.1f} s, {cpu:.1f} s of CPU" for clock, cpu in trials))
    targets.report(f"speedup, by the least of {REPEATS}", min(times[1])[0] / min(times[2])[0], "x", least=TARGET)
    targets.finish()


if __name__ == "__main__":
    main()

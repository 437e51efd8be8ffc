#!/usr/bin/env python3
"""Two ranks beside one, by the clock, with one core for each rank. It needs an otherwise idle machine."""
import os
import tempfile
import time
from pathlib import Path

from measure import Targets
from campaigns import command, environment, summaries
from support import ROOT, call

TARGET = 1.8


def main():
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        print("scaling: skipped, since it needs two cores")
        return
    seconds = {}
    with tempfile.TemporaryDirectory() as scratch:
        for ranks in (1, 2):
            # A traced simulation has a second thread, so one rank would otherwise use more than one core.
            os.sched_setaffinity(0, cores[:ranks])
            start = time.monotonic()
            call(*command(ROOT / "campaigns/quickstart.json", Path(scratch, str(ranks)), ranks=ranks), env=environment(ranks))
            seconds[ranks] = time.monotonic() - start
        assert summaries(Path(scratch, "1")) == summaries(Path(scratch, "2"))
    targets = Targets()
    targets.report("quickstart on 1 rank", seconds[1], "s")
    targets.report("quickstart on 2 ranks", seconds[2], "s")
    targets.report("speedup", seconds[1] / seconds[2], "x", least=TARGET)
    targets.finish()


if __name__ == "__main__":
    main()

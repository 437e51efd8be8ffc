#!/usr/bin/env python3
"""`diagnose` against an earlier build's, each on its own run. MICROFLOW_RELEASE names that build's program."""
import os
import tempfile
from pathlib import Path

from measure import MINCOST, MINCOST_ARGUMENTS, Targets, cost_of
from support import BUILD, MICROFLOW

PROGRAMS = {"mincost": [*MINCOST, *MINCOST_ARGUMENTS],
            **{name: ["--elf", BUILD / "workloads" / name] for name in ("playout", "interpreter", "compress")}}


def seconds(microflow, run, options):
    cost_of(microflow, "sim", "--instructions", "2M", "--trace", "-o", run, *options)
    cost_of(microflow, "compile", run)
    return min(cost_of(microflow, "diagnose", run).seconds for _ in range(5))


def main():
    release = os.environ.get("MICROFLOW_RELEASE")
    if not release:
        print("skipped: set MICROFLOW_RELEASE to the microflow of the last release")
        return
    targets = Targets()
    for name, options in PROGRAMS.items():
        with tempfile.TemporaryDirectory() as scratch:
            before = seconds(release, Path(scratch) / "before", options)
            now = seconds(MICROFLOW, Path(scratch) / "now", options)
        targets.report(f"{name}: diagnose, over the release's ({before:.2f} s)", now / before, "x", most=1.5)
    targets.finish()


if __name__ == "__main__":
    main()

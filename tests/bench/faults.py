#!/usr/bin/env python3
"""Fifty seeded kills and ten full disks, each followed by a resume."""
import itertools
import tempfile
from pathlib import Path

from measure import Targets
from trials import SIGNALS, VICTIMS, Trials, can_make_a_small_disk

KILLS, FULL_DISKS = 50, 10


def main():
    """A trial raises unless its resume gives the same summary, with no run repeated and no process left."""
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        trials = Trials(Path(scratch))
        faults = itertools.cycle(itertools.product(VICTIMS, SIGNALS))
        disturbed = sum(trials.kill(seed, *next(faults)) for seed in range(KILLS))
        targets.report(f"of {KILLS} kills that resumed well, those that left work", disturbed)
        if can_make_a_small_disk(scratch):
            for seed in range(FULL_DISKS):
                trials.fill_disk(seed)
            targets.report("full disks that resumed well", FULL_DISKS)
        else:
            print("full disks: skipped, since a mount namespace cannot be made here")
    targets.finish()


if __name__ == "__main__":
    main()

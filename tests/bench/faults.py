#!/usr/bin/env python3
"""Fifty seeded kills and ten full disks, each followed by a resume."""
import itertools
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from trials import SIGNALS, VICTIMS, Trials, can_make_a_small_disk

KILLS, FULL_DISKS = 50, 10


def main():
    with tempfile.TemporaryDirectory() as scratch:
        trials = Trials(Path(scratch))
        faults = itertools.cycle(itertools.product(VICTIMS, SIGNALS))
        disturbed = sum(trials.kill(seed, *next(faults)) for seed in range(KILLS))
        print(f"{KILLS} of {KILLS} kills resumed to the same summary, with no run repeated and no process left "
              f"(target: all); {disturbed} of them had left work undone")
        if not can_make_a_small_disk(scratch):
            print("full disks: skipped, since a mount namespace cannot be made here")
            return
        for seed in range(FULL_DISKS):
            trials.fill_disk(seed)
        print(f"{FULL_DISKS} of {FULL_DISKS} full disks resumed to the same summary (target: all)")


if __name__ == "__main__":
    main()

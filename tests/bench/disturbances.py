#!/usr/bin/env python3
"""A thousand seeded kills, suspensions and flipped bits, half of them where flock fails, each followed by a resume.

TRIALS and FIRST_SEED choose others."""
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import Targets

from random_faults import KINDS, LATE, Disturbances, without_flock

TRIALS, FIRST_SEED = int(os.environ.get("TRIALS", "1000")), int(os.environ.get("FIRST_SEED", "0"))


def attempt(disturbances, seed):
    """A signal that comes after the work is done proves nothing, so an earlier moment is tried."""
    try:
        while (what := disturbances.trial(seed, KINDS[seed % len(KINDS)], without_flock() if seed % 2 else {})) == LATE:
            disturbances.seconds *= 0.97
        return what
    except AssertionError as error:
        print(error, file=sys.stderr, flush=True)
        return "failed"


def main():
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2 * len(os.sched_getaffinity(0))) as pool:
        disturbances = Disturbances(Path(scratch))
        done = Counter(pool.map(lambda seed: attempt(disturbances, seed), range(FIRST_SEED, FIRST_SEED + TRIALS)))
    for what, count in sorted(done.items()):
        print(f"{count:5} {what}")
    targets.report("faults", sum(done.values()))
    targets.report("resumes that did not give the undisturbed summary", done["failed"], most=0)
    targets.finish()


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Simulated cycles a second of the in-order cores, with the oracle on. The time is the whole process's CPU time."""
import json

from measure import Targets
from support import cpu_seconds, microflow

# Fidelity, passes of the sort kernel, and the target in cycles a second.
ROWS = [("behavioral", 20000, 10_000_000), ("reference", 40, 2000)]


def speed(*options):
    done, seconds = cpu_seconds(microflow, "sim", *options)
    result = json.loads(done.stdout)
    assert result["verified"]
    return result["cycles"] / seconds


def main():
    targets = Targets()
    for fidelity, passes, target in ROWS:
        for core in ("single", "baseline", "advanced"):
            best = max(speed("--core", core, "--fidelity", fidelity, "--workload", "sort", "--iterations", passes)
                       for _ in range(3))
            targets.report(f"{core}, {fidelity}", best / 1000, "kHz", least=target // 1000)
    targets.finish()


if __name__ == "__main__":
    main()

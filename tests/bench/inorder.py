#!/usr/bin/env python3
"""Simulated cycles a second of the in-order cores, with the oracle on. The time is the whole process's CPU time."""
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from support import cpu_seconds, microflow

# Fidelity, passes of the sort kernel, and the target in cycles a second.
ROWS = [("behavioral", 20000, 10_000_000), ("reference", 40, 2000)]


def speed(*options):
    done, seconds = cpu_seconds(microflow, "sim", *options)
    result = json.loads(done.stdout)
    assert result["verified"]
    return result["cycles"] / seconds


def main():
    met = True
    for fidelity, passes, target in ROWS:
        for core in ("single", "baseline", "advanced"):
            best = max(speed("--core", core, "--fidelity", fidelity, "--workload", "sort", "--iterations", passes)
                       for _ in range(3))
            print(f"{core:8} {fidelity:10} {best:12,.0f} cycles a second (target {target:,})")
            met &= best >= target
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())

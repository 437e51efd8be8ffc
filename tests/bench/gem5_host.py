#!/usr/bin/env python3
"""A real gem5 with the listeners, on the whole of each planted case: the counts, the critical path, and the cost.

gem5_host.py [DIRECTORY [CASE...]] keeps the runs in DIRECTORY/CASE. GEM5 names the binary."""
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import Targets, cost_of
from gem5_runs import PLANTED, dumps, gem5_counts, mfir_counts, names_culprit, run_py, unknown_share
from support import guest

TARGET_UNKNOWN_PERCENT, TARGET_SLOWDOWN = 5, 1.3


def differing(ours, theirs):
    return sum(ours.get(name) != theirs.get(name) for name in ours.keys() | theirs.keys())


def measure(targets, name, directory):
    program, run, bare = guest(f"cases/{name}.c"), directory / name, directory / f"{name}-bare"
    # At the same time, so that a change in the host's speed meets both.
    with ThreadPoolExecutor() as pool:
        traced, plain = pool.map(lambda words: cost_of(*words).seconds,
                                 (run_py(program, run), run_py(program, bare, "trace=false")))
    [statistics], [bare_statistics] = dumps(run), dumps(bare)
    # numCycles counts a cycle twice if the core falls idle and is woken in it.
    counts = gem5_counts(statistics)
    counts["cycles"] = int(statistics["simTicks"]) // int(statistics["system.clk_domain.clock"]) + 1
    print(f"{name}: {counts['instructions']} instructions, {counts['cycles']} cycles (numCycles "
          f"{statistics['system.cpu.numCycles']}), {counts['mispredictions']} mispredictions, "
          f"{counts['l1d_misses']} L1D misses; {plain:.1f} s bare, {traced:.1f} s traced")
    targets.report(f"  of {len(counts)} counts, those that MFIR misses", differing(mfir_counts(run), counts), most=0)
    targets.report(f"  of {len(statistics)} statistics, those that tracing changes",
                   differing(statistics, bare_statistics), most=0)
    targets.report("  critical path that is unknown", 100 * unknown_share(run), "%", most=TARGET_UNKNOWN_PERCENT)
    if PLANTED[name][1]:
        targets.report("  the culprit is named", names_culprit(run, name, program), least=1)
    targets.report("  CPU time, traced over bare", traced / plain, "x", most=TARGET_SLOWDOWN)


def main():
    if not os.environ.get("GEM5"):
        print("skipped: GEM5 does not name a RISC-V gem5 that was built with tracer/hosts/gem5")
        return
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[2:] or PLANTED:
            measure(targets, name, Path(sys.argv[1] if sys.argv[1:] else scratch).absolute())
    targets.finish()


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Tracing a real ChampSim: its cost, and MFIR against ChampSim's own statistics.

CHAMPSIM is a binary with Microflow's watchers, CHAMPSIM_BARE the same without them (or else the first runs untraced),
and TRACES a folder of *.champsimtrace.*"""
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import Targets, cost, cost_of, mfir_bytes

from real_champsim import command, counts_of_champsim, counts_of_mfir, environment, statistics_in
from runs import sql_value

WARMUP = int(os.environ.get("WARMUP", 1_000_000))
INSTRUCTIONS = int(os.environ.get("INSTRUCTIONS", 1_000_000))
REPEATS = int(os.environ.get("REPEATS", 3))


def side_by_side(*jobs):
    """The costs of commands, each with its environment, that take turns on one processor.

    Other work on a shared host changes a run's CPU time by more than tracing does, and so it slows them alike."""
    def run(job):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        return cost_of(*job[0], env=job[1])

    with ThreadPoolExecutor(len(jobs)) as threads:
        return list(threads.map(run, jobs))


def measure(trace, run, targets):
    bare_file, traced_file = run / "bare.json", run / "traced.json"
    bare_command = command(trace, WARMUP, INSTRUCTIONS, os.environ.get("CHAMPSIM_BARE"))
    pairs = [side_by_side(([*bare_command, "--json", bare_file], environment()),
                          ([*command(trace, WARMUP, INSTRUCTIONS), "--json", traced_file], environment(run)))
             for _ in range(REPEATS)]
    bare, traced = sorted(pairs, key=lambda pair: pair[1].seconds / pair[0].seconds)[REPEATS // 2]
    compiling = cost("compile", run, repeats=1)
    theirs, ours = counts_of_champsim(statistics_in(bare_file)), counts_of_mfir(run)
    print(f"{trace.name}: {theirs['cycles']:,} cycles; bare {bare.seconds:.1f} s and {bare.mib:.0f} MiB, traced "
          f"{traced.seconds:.1f} s and {traced.mib:.0f} MiB, compiling {compiling.seconds:.2f} s, "
          f"{mfir_bytes(run) / theirs['instructions']:.1f} bytes an instruction")
    targets.report("  traced, against bare", traced.seconds / bare.seconds, "x", most=1.2)
    targets.report("  statistics that tracing changes", statistics_in(bare_file) != statistics_in(traced_file), most=0)
    targets.report(f"  of ChampSim's {len(theirs)} counts, those that MFIR has otherwise",
                   sum(theirs.get(name) != ours.get(name) for name in theirs | ours), most=0)
    unknown = sql_value(run, "SELECT total(cycles) FROM causes WHERE cause IN ('unknown', 'memory')")
    targets.report("  unknown on the critical path", 100 * unknown / theirs["cycles"], "%", most=5)


def main():
    traces = sorted(Path(os.environ.get("TRACES", ".")).glob("*.champsimtrace.*"))
    if not os.environ.get("CHAMPSIM") or not traces:
        print("skipped: it needs CHAMPSIM=BINARY and TRACES=FOLDER")
        return
    targets = Targets()
    for trace in traces:
        with tempfile.TemporaryDirectory() as run:
            measure(trace, Path(run), targets)
    targets.finish()


if __name__ == "__main__":
    main()

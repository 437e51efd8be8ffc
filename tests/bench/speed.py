#!/usr/bin/env python3
"""The cost of simulating, tracing and diagnosing the four programs that run library code, beside gem5 if there is one.

GEM5 is its binary, which then runs our run.py; or a whole command line, with {elf} for the program."""
import os
import shlex
import tempfile
from pathlib import Path
from statistics import geometric_mean

from measure import Targets, cost, cost_of, mfir_bytes
from runs import result_of
from support import ROOT, guest

PROGRAMS = ["format", "sort", "squeeze", "stencil"]
GEM5 = shlex.split(os.environ.get("GEM5", ""))
if len(GEM5) == 1:
    GEM5 = [os.path.abspath(GEM5[0]), "--listener-mode=off", str(ROOT / "tracer/hosts/gem5/run.py"), "{elf}", "run",
            "trace=false"]


def measure(name, scratch):
    program, run = guest(f"cases/{name}.c"), scratch / name
    row = {"untraced": cost("sim", "--elf", program).seconds}
    passes = [(cost("sim", "--elf", program, "--trace", "-o", run, repeats=1).seconds,
               cost("compile", run, repeats=1).seconds) for _ in range(3)]
    row["traced"], row["compile"] = map(min, zip(*passes))
    row["diagnose"] = cost("diagnose", run).seconds
    row["all"] = row["traced"] + row["compile"] + row["diagnose"]
    if GEM5:
        row["gem5"] = cost_of(*(word.replace("{elf}", str(program)) for word in GEM5), cwd=scratch).seconds
    instructions = result_of(run)["retired_instructions"]
    row = {key: 1e9 * seconds / instructions for key, seconds in row.items()}
    print(f"{name:8} ns an instruction:", ", ".join(f"{key} {value:.0f}" for key, value in row.items()), flush=True)
    return {**row, "bytes": mfir_bytes(run) / instructions}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        rows = [measure(name, Path(scratch)) for name in PROGRAMS]
    mean, targets = {key: geometric_mean(row[key] for row in rows) for key in rows[0]}, Targets()
    targets.report("untraced", 1e3 / mean["untraced"], "M/s")
    targets.report("simulate, trace, compile and diagnose", 1e3 / mean["all"], "M/s")
    targets.report("traced over untraced", mean["traced"] / mean["untraced"], "x", most=2.4)
    targets.report("MFIR for a retired instruction", mean["bytes"], "bytes", most=75)
    if GEM5:
        targets.report("untraced, against gem5", mean["gem5"] / mean["untraced"], "x", least=15)
        targets.report("everything, against gem5 with no tracing", mean["gem5"] / mean["all"], "x", least=3)
    targets.finish()


if __name__ == "__main__":
    main()

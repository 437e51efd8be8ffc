#!/usr/bin/env python3
"""Replay's predictions against simulation, on the test cases and on the quickstart's workloads."""
import tempfile
from pathlib import Path
from statistics import median

from measure import Targets, quickstart_benchmarks
from support import GUESTS, WINDOW, guest, microflow, scenarios, table

CHANGES = ["ideal.branch=true", "ideal.l1d=true", "latency.div=10", "l1d.latency=3", "l1d.mshrs=24", "core.rob=128"]


def errors(programs):
    """In per cent: of the changes that move the cycles by over 5%, and of the others."""
    matter, others = [], []
    for name, options in programs.items():
        with tempfile.TemporaryDirectory() as scratch:
            run = Path(scratch) / "run"
            microflow("sim", *options, "--trace", "-o", run)
            for row in table("whatif", run, "--confirm", *scenarios(*CHANGES)):
                matters = abs(row["simulated_cycles"] / row["baseline_cycles"] - 1) > 0.05
                (matter if matters else others).append(100 * abs(row["error"]))
                if abs(row["error"]) > 0.05:
                    print(f"{name:12} {row['scenario']:18} {row['error']:+.1%}", flush=True)
    return matter, others


def main():
    cases = {source.stem: ["--elf", guest(f"cases/{source.name}"), *WINDOW,
                           *["--set", "fetch.ftq=0"] * (source.stem == "footprint")]
             for source in sorted((GUESTS / "cases").glob("*.c"))}
    workloads = {each["name"]: ["--elf", each["elf"], "--skip", each["skip"], "--warmup", "500K", "--instructions", "2M"]
                 for each in quickstart_benchmarks()}
    targets = Targets()
    for group, programs, limits in (("cases", cases, (3, 15, 5)), ("workloads", workloads, (3, None, 5))):
        matter, others = errors(programs)
        targets.report(f"{group}: median error of {len(matter)} changes that matter", median(matter), "%", most=limits[0])
        targets.report(f"{group}: their worst", max(matter), "%", most=limits[1])
        targets.report(f"{group}: worst of the {len(others)} others", max(others), "%", most=limits[2])
    targets.finish()


if __name__ == "__main__":
    main()

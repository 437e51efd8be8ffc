#!/usr/bin/env python3
"""Whether replay's large errors come with a caution, over many changes. TRACES names a folder of ChampSim traces."""
import os
import tempfile
from pathlib import Path
from statistics import median

from measure import Targets, quickstart_benchmarks
from support import GUESTS, guest, microflow, scenarios, table

CHANGES = ["ideal.branch=true", "ideal.l1d=true", "ideal.l1i=true", "latency.div=5", "latency.mul=6", "l1d.latency=8",
           "l1d.mshrs=6", "l1d.mshrs=48", "core.rob=48", "core.rob=768", "core.width=3", "core.iq=24", "core.lq=20",
           "core.sq=12", "fetch.redirect=8", "l2.latency=30", "llc.latency=90", "dram.controller_ps=5000"]
LARGE = 0.1


def programs():
    for source in sorted((GUESTS / "cases").glob("*.c")):
        yield source.stem, ["--elf", guest(f"cases/{source.name}"), "--start-pc", "roi_begin"]
    for each in quickstart_benchmarks():
        yield each["name"], ["--elf", each["elf"], "--skip", each["skip"], "--warmup", "500K"]
    for trace in sorted(Path(os.environ["TRACES"]).glob("*trace.xz")) if "TRACES" in os.environ else []:
        yield trace.name[:20], ["--champsim", trace, "--warmup", "100K"]


def main():
    plain, cautioned = [], []
    for name, options in programs():
        for machine in "golden-cove", "small":
            with tempfile.TemporaryDirectory() as scratch:
                run = Path(scratch) / "run"
                microflow("sim", *options, "--instructions", "400K", "--machine", machine, "--trace", "-o", run)
                for row in table("whatif", run, "--confirm", *scenarios(*CHANGES)):
                    (cautioned if row["caution"] else plain).append(abs(row["error"]))
                    if abs(row["error"]) > LARGE:
                        print(f"{name:20} {machine:12} {row['scenario']:24} {row['error']:+6.0%} {row['caution'] or ''}",
                              flush=True)
    targets = Targets()
    for group, errors in ("without a caution", plain), ("with one", cautioned):
        targets.report(f"{len(errors)} predictions {group}: median error", 100 * median(errors), "%")
        targets.report("  worst", 100 * max(errors), "%")
        targets.report(f"  errors of over {LARGE:.0%}", sum(error > LARGE for error in errors))
    targets.finish()


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Whether replay's large errors come with a caution, over many programs and changes.

    cautions.py [tuned | held-out]

TRACES names a folder of ChampSim traces, and CASES a further folder of programs like those of tests/guests/cases.
CACHE names a folder that keeps the traces and the simulated cycles, so that a later sweep only replays; empty it when
the simulator or a program changes."""
import json
import os
import shutil
import sys
import tempfile
from collections import Counter, namedtuple
from pathlib import Path
from statistics import median

from measure import Targets, quickstart_benchmarks
from support import GUESTS, guest, microflow, scenarios, settings, table

Sweep = namedtuple("Sweep", "programs instructions most_cautioned changes")
MACHINES = "golden-cove", "small"
KERNELS = "triad", "histogram", "transpose", "multiply", "heap", "hash_set", "search_graph", "edit_distance"
# The machines on which these programs show their cause.
SETTINGS = {"rules": ["fetch.ftq=0"], "pollute": ["l2.prefetcher=next-line"],
            "firehose": ["l1d.mshrs=48", "l2.mshrs=64", "llc.mshrs=64"]}
LARGE = 0.1


def files(variable, pattern):
    return sorted(Path(os.environ[variable]).glob(pattern)) if variable in os.environ else []


def real_programs(workload_warmup, trace_warmup):
    for each in quickstart_benchmarks():
        yield each["name"], ["--elf", each["elf"], "--skip", each["skip"], "--warmup", workload_warmup]
    for trace in files("TRACES", "*trace.xz"):
        yield trace.name[:20], ["--champsim", trace, "--warmup", trace_warmup]


def tuned_programs():
    sources = {source.stem: source for source in [*files("CASES", "*.c"), *(GUESTS / "cases").rglob("*.c")]}
    for name, source in sorted(sources.items()):
        program = guest(source, "-I", str(GUESTS / "cases"))
        yield name, ["--elf", program, "--start-pc", "roi_begin", *settings(*SETTINGS.get(name, []))]
    yield from real_programs("500K", "100K")


def held_out_programs():
    options = ["--elf", guest("replay/kernels.c"), "--start-pc", "roi_begin"]
    for name in KERNELS:
        yield name, [*options, "--", name]
    yield "triad-stride", [*options, *settings("l2.prefetcher=stride"), "--", "triad"]
    yield from real_programs("200K", "20K")


SWEEPS = {
    "tuned": Sweep(tuned_programs, "400K", 15, [
        "ideal.branch=true", "ideal.l1d=true", "ideal.l1i=true", "latency.div=5", "latency.mul=6", "l1d.latency=8",
        "l1d.mshrs=6", "l1d.mshrs=48", "core.rob=48", "core.rob=768", "core.width=3", "core.iq=24", "core.lq=20",
        "core.sq=12", "fetch.redirect=8", "l2.latency=30", "llc.latency=90", "dram.controller_ps=5000"]),
    # This one scores what was tuned on the other.
    # Its short, cold windows earn more cautions, so their share has no limit.
    "held-out": Sweep(held_out_programs, "80K", None, [
        "ideal.branch=true ideal.l1i=true", "l1d.latency=2", "l1d.mshrs=20", "core.rob=80", "core.width=2",
        "core.sq=200", "units.load=1", "latency.alu=2", "l2.latency=6", "llc.latency=20", "dram.controller_ps=45000",
        "core.rob=1024 core.iq=388 core.lq=288 core.sq=224 core.int_registers=896 core.fp_registers=800"]),
}


def predictions(folder, options, changes):
    """Rows of `whatif`, each with its error. Only what the folder does not hold yet is simulated."""
    run, kept = folder / "run", folder / "cycles.json"
    if not kept.exists():
        shutil.rmtree(run, ignore_errors=True)
        microflow("sim", "--trace", "-o", run, *options)
    cycles = json.loads(kept.read_text()) if kept.exists() else {}
    if missing := [change for change in changes if change not in cycles]:
        cycles |= {row["scenario"]: row["simulated_cycles"]
                   for row in table("whatif", run, "--confirm", *scenarios(*missing))}
        kept.write_text(json.dumps(cycles))
    return [{**row, "error": row["predicted_cycles"] / cycles[row["scenario"]] - 1}
            for row in table("whatif", run, *scenarios(*changes))]


def score(targets, title, sweep, cache):
    rows = []
    for name, options in sweep.programs():
        for machine in MACHINES:
            folder = cache / title / f"{name}.{machine}"
            folder.mkdir(parents=True, exist_ok=True)
            for row in predictions(folder, ["--instructions", sweep.instructions, "--machine", machine, *options],
                                   sweep.changes):
                rows.append(row)
                if abs(row["error"]) > LARGE:
                    print(f"{name:20} {machine:12} {row['scenario'][:32]:32} {row['error']:+6.0%}",
                          row["caution"] or "", flush=True)
    plain = [abs(row["error"]) for row in rows if not row["caution"]]
    cautioned = [abs(row["error"]) for row in rows if row["caution"]]
    print(title, dict(Counter(row["caution"] for row in rows if row["caution"])))
    targets.report(f"{title}: share of {len(rows)} predictions with a caution", 100 * len(cautioned) / len(rows), "%",
                   most=sweep.most_cautioned)
    for group, errors, limit in ("without one", plain, 100 * LARGE), ("with one", cautioned, None):
        targets.report(f"  {len(errors)} {group}: median error", 100 * median(errors or [0]), "%")
        targets.report("    worst", 100 * max(errors, default=0), "%", most=limit)
        targets.report(f"    errors of over {LARGE:.0%}", sum(error > LARGE for error in errors))


def main():
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        for title in sys.argv[1:] or SWEEPS:
            score(targets, title, SWEEPS[title], Path(os.environ.get("CACHE", scratch)))
    targets.finish()


if __name__ == "__main__":
    main()

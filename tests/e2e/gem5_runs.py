"""Running a real gem5, and setting its own statistics beside what MFIR holds."""
import json
import os
import re
import unittest
from pathlib import Path

from runs import cycles_by, sql_value
from support import GUESTS, ROOT, guest, microflow, symbol, table

HOST = ROOT / "tracer/hosts/gem5"
# For each planted case: its largest top-down bucket, and what the critical path may spend most on at its culprit.
PLANTED = {"coin": ("bad-speculation", {"mispredict"}), "dispatch": ("bad-speculation", {"mispredict"}),
           "evictor": ("backend", {"l2"}), "gather": ("backend", {"mshr", "dram"}), "chase": ("backend", {"dram"}),
           "decoy": ("backend", {"dram"}), "divide": ("backend", {"execute"}), "footprint": ("frontend", {"icache"}),
           "ideal": ("retiring", None)}
CACHES = {level: f"system.{level}" for level in ("l1i", "l1d", "l2", "llc")}
EVICTIONS = ("WritebackDirty", "WritebackClean", "WriteClean", "CleanEvict")


def binary():
    if not os.environ.get("GEM5"):
        raise unittest.SkipTest("GEM5 does not name a RISC-V gem5 that was built with tracer/hosts/gem5")
    return Path(os.environ["GEM5"]).resolve()


def command(run, *words, options=()):
    """gem5's own files go to RUN/gem5."""
    return [binary(), "--listener-mode=off", f"--outdir={run / 'gem5'}", *options, *words]


def run_py(program, run, *words, options=()):
    return command(run, HOST / "run.py", program, run, *words, options=options)


def marked_case(name):
    return guest(f"cases/{name}.c", "-DTIMED", GUESTS / "gem5/markers.c")


def mixed(*flags):
    return guest("gem5/mixed.c", "-nostdlib", "-Wl,--entry=start,--no-relax", f"-ffile-prefix-map={ROOT}=.",
                 "-fdebug-prefix-map=" + os.getcwd() + "=.", *flags)


def dumps(run):
    """Each dump of gem5's statistics, without those that measure the host."""
    sections = (run / "gem5/stats.txt").read_text().split("Begin Simulation Statistics")[1:]
    return [dict(re.findall(r"^(?!host)(\w\S*) +(\S+)", section, re.M)) for section in sections]


def gem5_counts(statistics, cpu="system.cpu", caches=CACHES):
    def total(pattern):
        return sum(int(value) for name, value in statistics.items() if re.fullmatch(pattern, name))

    counts = {"cycles": int(statistics[f"{cpu}.numCycles"]),
              "instructions": int(statistics[f"{cpu}.commitStats0.numInsts"]),
              "micro_ops": int(statistics[f"{cpu}.commitStats0.numOps"]),
              "mispredictions": total(rf"{cpu}\.branchPred\.mispredicted_0::total"),
              "dispatched": total(rf"{cpu}\.iew\.dispatchedInsts")}
    for level, name in caches.items():
        counts[f"{level}_misses"] = total(rf"{name}\.(?!{'|'.join(EVICTIONS)})\w+\.mshrMisses::total")
        counts[f"{level}_replacements"] = total(rf"{name}\.replacements")
    return counts


def mfir_counts(run, caches=CACHES):
    start, end = (description(run)[key] for key in ("start_cycle", "end_cycle"))

    def count(rows):
        return sql_value(run, f"select count(*) from {rows}")

    counts = {"cycles": sum(row["cycles"] for row in table("analyze", run, "causes")),
              "instructions": count("retired where micro_op is null"), "micro_ops": count("retired"),
              # gem5's predictor counts a branch in the cycle after its commit.
              "mispredictions": count(f"retired where mispredict != 'none' and commit_cycle < {end - 1}"),
              "dispatched": sum(count(f"{rows} where dispatch_cycle >= {start}") for rows in ("retired", "squashed"))}
    for level in caches:
        counts[f"{level}_misses"] = count(f"requests where cache = '{level}' and acquire_cycle >= {start}")
        counts[f"{level}_replacements"] = count(f"replacements where cache = '{level}'")
    return counts


def description(run):
    microflow("check", run)
    return json.loads((run / "mfir/manifest.json").read_text())["description"]


def unknown_share(run):
    causes = cycles_by(table("analyze", run, "causes"), "cause")
    return causes["unknown"] / sum(causes.values())


def names_culprit(run, name, program):
    """Whether the critical path spends most at the planted place, on the planted cause."""
    rows, place = table("analyze", run, "causes"), "function" if name == "footprint" else "pc"
    (where, cause), _ = cycles_by(rows, place, "cause").most_common(1)[0]
    return where == ("sprawl" if name == "footprint" else symbol(program, "culprit")) and cause in PLANTED[name][1]

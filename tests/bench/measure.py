"""What the benchmarks share: CPU time and peak memory of a command, and figures beside their targets.

Importing it also makes the modules of tests/e2e importable, so it comes before them."""
import json
import os
import subprocess
import sys
import tempfile
from collections import namedtuple
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from support import BUILD, MICROFLOW

Cost = namedtuple("Cost", "seconds mib")
# The minimum-cost-flow workload, in its pricing loop, with enough work left for the longest window.
MINCOST = ["--elf", BUILD / "workloads/mincost", "--skip", "100M"]
MINCOST_ARGUMENTS = ["--", 20000]
# The copy that names this build's workloads.
QUICKSTART = BUILD / "campaigns/quickstart.json"


def quickstart_benchmarks():
    return [{**benchmark, "elf": str(QUICKSTART.parent / benchmark["elf"])}
            for benchmark in json.loads(QUICKSTART.read_text())["benchmarks"]]


def cost_of(*command, **options):
    errors = tempfile.TemporaryFile()
    child = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=errors, **options)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        errors.seek(0)
        sys.exit(f"{command} ended with {child.returncode}: {errors.read()[-2000:].decode(errors='replace')}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def cost(*words, repeats=3):
    """Of a microflow command: the least of several runs, since other work only ever adds to it."""
    return min(cost_of(MICROFLOW, *words) for _ in range(repeats))


def mfir_bytes(run):
    return sum(file.stat().st_size for file in (run / "mfir").iterdir())


class Targets:
    def __init__(self):
        self.missed = 0

    def report(self, name, value, unit="", least=None, most=None):
        met = (least is None or value >= least) and (most is None or value <= most)
        target = f"at least {least}" if least is not None else f"at most {most}" if most is not None else ""
        print(f"{name:58} {value:9.3f} {unit:6} {target}{'' if met else '  MISSED'}", flush=True)
        self.missed += not met

    def finish(self):
        sys.exit(1 if self.missed else 0)

#!/usr/bin/env python3
"""A warmed window's CPI beside that of the same window in a run that is detailed from the program's start."""
import json
import statistics

from measure import Targets
from support import BUILD, cpu_seconds, microflow

SIZES = {"compress": 3400, "interpreter": 38000, "mincost": 14000, "nbody": 1700, "playout": 13500}
MACHINES = ("golden-cove", "small")
STARTS = ("3M", "12M")
WINDOW = "1M"
TARGET_ERROR_PERCENT, TARGET_SPEEDUP = 2, 5


def simulate(name, *options):
    done, seconds = cpu_seconds(microflow, "sim", "--elf", BUILD / "workloads" / name, *options, "--", SIZES[name])
    return json.loads(done.stdout), seconds


def millions_a_second(result, seconds):
    return (result["window"]["instructions_before"] + result["retired_instructions"]) / seconds / 1e6


def main():
    targets, errors = Targets(), []
    for name in SIZES:
        detailed = {}
        for machine in MACHINES:
            for start in STARTS:
                window = ["--machine", machine, "--instructions", WINDOW]
                whole, seconds = simulate(name, *window, "--warmup", start)
                detailed[machine] = millions_a_second(whole, seconds)
                warmed, cold = (100 * (simulate(name, *window, "--skip", start, "--warm", warm)[0]["cpi"] / whole["cpi"]
                                       - 1) for warm in ("all", 0))
                errors.append(abs(warmed))
                targets.report(f"{name}, {machine}, at {start}: error ({cold:+.1f}% when cold)", errors[-1], "%",
                               most=TARGET_ERROR_PERCENT)
        speed = millions_a_second(*simulate(name, "--skip", "30M", "--warm", "all", "--instructions", 1))
        targets.report(f"{name}: warming, at {speed:.0f}M a second, over detailed speed", speed / detailed[MACHINES[0]],
                       least=TARGET_SPEEDUP)
    targets.report("mean error", statistics.mean(errors), "%")
    targets.finish()


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Whether the costs for an instruction stay flat from 1M to 100M, on Go playouts, whose behaviour does not change."""
import tempfile
from pathlib import Path

from measure import Targets, cost, mfir_bytes
from support import BUILD

STEPS = ["untraced", "traced", "compile", "diagnose"]


def measure(count, repeats):
    """For each step, CPU seconds and peak MiB; and MFIR's bytes."""
    sim = ["sim", "--elf", BUILD / "workloads/playout", "--warmup", "1M", "--instructions", count]
    passes = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as scratch:
            run = Path(scratch) / "run"
            commands = [[*sim, "--", 10000], [*sim, "--trace", "-o", run, "--", 10000], ["compile", run], ["diagnose", run]]
            passes.append([cost(*command, repeats=1) for command in commands])
            size = mfir_bytes(run)
    return dict(zip(STEPS, map(min, zip(*passes)))), size


def main():
    targets, (fixed, _) = Targets(), measure(1, 7)  # start-up and warm-up, which no instruction of the window causes
    figures = {}
    for count, repeats in ((10**6, 7), (10**7, 2), (10**8, 1)):
        costs, size = measure(count, repeats)
        each = {step: 1e9 * (costs[step].seconds - fixed[step].seconds) / count for step in STEPS}
        figures[count] = {"time": sum(each.values()), "bytes": size / count, "mib": max(cost.mib for cost in costs.values())}
        print(f"{count:>11,}:", ", ".join(f"{step} {each[step]:.0f} ns, {costs[step].mib:.0f} MiB" for step in STEPS),
              f"; {size / count:.2f} bytes", flush=True)
    first, last = figures[10**6], figures[10**8]
    targets.report("time for an instruction, 100M over 1M", last["time"] / first["time"], "x", most=1.1)
    targets.report("bytes for an instruction, 100M over 1M", last["bytes"] / first["bytes"], "x", most=1.1)
    targets.report("peak memory at 100M", last["mib"], "MiB", most=512)
    targets.finish()


if __name__ == "__main__":
    main()

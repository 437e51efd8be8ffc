#!/usr/bin/env python3
"""Whether the costs for an instruction stay flat from 1M to 100M, on Go playouts, whose behaviour does not change."""
import tempfile
from pathlib import Path
from statistics import mean

from measure import Targets, cost, mfir_bytes
from support import BUILD

STEPS = ["untraced", "traced", "compile", "diagnose"]


def one_pass(count):
    """For each step, CPU seconds and peak MiB; and MFIR's bytes."""
    sim = ["sim", "--elf", BUILD / "workloads/playout", "--warmup", "1M", "--instructions", count]
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch) / "run"
        commands = [[*sim, "--", 10000], [*sim, "--trace", "-o", run, "--", 10000], ["compile", run], ["diagnose", run]]
        return [cost(*command, repeats=1) for command in commands], mfir_bytes(run)


def main():
    # A long run averages over the host's changes of speed, so the short ones are averaged too, from both sides of it.
    # One instruction measures start-up and warm-up, which no instruction of the window causes.
    short = [1, 10**6] * 6
    passes = {}
    for count in [*short, 10**7, 10**8, 10**7, *short]:
        passes.setdefault(count, []).append(one_pass(count))
    seconds = {count: [mean(costs[step].seconds for costs, _ in runs) for step in range(len(STEPS))]
               for count, runs in passes.items()}
    targets, figures = Targets(), {}
    for count in (10**6, 10**7, 10**8):
        each = [1e9 * (whole - fixed) / count for whole, fixed in zip(seconds[count], seconds[1])]
        costs, size = passes[count][0]
        figures[count] = {"time": sum(each), "bytes": size / count, "mib": max(used.mib for used in costs)}
        print(f"{count:>11,}:",
              ", ".join(f"{step} {ns:.0f} ns, {used.mib:.0f} MiB" for step, ns, used in zip(STEPS, each, costs)),
              f"; {size / count:.2f} bytes", flush=True)
    first, last = figures[10**6], figures[10**8]
    targets.report("time for an instruction, 100M over 1M", last["time"] / first["time"], "x", most=1.1)
    targets.report("bytes for an instruction, 100M over 1M", last["bytes"] / first["bytes"], "x", most=1.1)
    targets.report("peak memory at 100M", last["mib"], "MiB", most=512)
    targets.finish()


if __name__ == "__main__":
    main()

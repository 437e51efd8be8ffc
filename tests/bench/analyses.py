#!/usr/bin/env python3
"""The modules and replay, on windows of 2M and 20M instructions of the minimum-cost-flow workload."""
import tempfile
from pathlib import Path

from measure import MINCOST, MINCOST_ARGUMENTS, Targets, cost
from runs import result_of
from support import scenarios

CHANGES = ["ideal.branch=true", "ideal.l1d=true", "latency.div=10", "l1d.latency=3", "l1d.mshrs=24", "core.rob=128",
           "core.width=6", "core.iq=64"]
COMMANDS = {"symptoms": ["analyze", "symptoms"], "chain": ["analyze", "chain"], "causes": ["analyze", "causes"],
            "diagnose": ["diagnose"],
            "eight scenarios": ["whatif", *scenarios(*CHANGES)]}


def measure(run, instructions, repeats):
    cost("sim", *MINCOST, "--instructions", instructions, "--trace", "-o", run, *MINCOST_ARGUMENTS, repeats=1)
    assert result_of(run)["status"] == "region"
    cost("compile", run, repeats=1)
    return {name: cost(command, run, *rest, repeats=repeats) for name, (command, *rest) in COMMANDS.items()}


def main():
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        short, long = measure(Path(scratch) / "short", "2M", 3), measure(Path(scratch) / "long", "20M", 2)
    # The fast-forward is no part of the window's simulation.
    with_window, without = (cost("sim", *MINCOST, "--instructions", count, *MINCOST_ARGUMENTS) for count in ("2M", 1))
    untraced = with_window.seconds - without.seconds
    targets.report("2M: untraced simulation", untraced, "s")
    targets.report("2M: symptoms", short["symptoms"].seconds, "s", most=0.2)
    targets.report("2M: chain", short["chain"].seconds, "s", most=0.5)
    targets.report("2M: causes, over the untraced simulation", short["causes"].seconds / untraced, "x", most=0.333)
    targets.report("2M: eight scenarios, over the untraced simulation", short["eight scenarios"].seconds / untraced, "x", most=2)
    for name in COMMANDS:
        targets.report(f"20M: {name}, over ten times 2M ({short[name].seconds:.2f} s)",
                       long[name].seconds / short[name].seconds / 10, "x", most=1.1)
        targets.report(f"20M: {name}, peak memory", long[name].mib, "MiB", most=512)
    targets.finish()


if __name__ == "__main__":
    main()

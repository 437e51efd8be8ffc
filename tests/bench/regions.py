#!/usr/bin/env python3
"""Automatic regions beside the full simulation of three long programs with phases: CPI, and CPU time."""
import tempfile
from pathlib import Path

from measure import Targets
from campaigns import run, write_campaign
from runs import result_of
from support import BUILD, cpu_seconds, guest

REGIONS = {"regions": "auto", "instructions": "1M"}
BUDGET = {"max_cycles": "100G", "timeout_seconds": 7200}
LEAST_MILLIONS, TARGET_ERROR_PERCENT, TARGET_COST_PERCENT = 500, 3, 10


def measure(directory, benchmark):
    campaign = write_campaign(directory, [{"name": "b", **benchmark}], [{"name": "m"}], budget=BUDGET)
    _, seconds = cpu_seconds(run, campaign, directory / "results", "--jobs", 1, timeout=None)
    return result_of(directory / "results/runs/b/m"), seconds


def main():
    programs = {"compress": (BUILD / "workloads/compress", 3400), "mincost": (BUILD / "workloads/mincost", 14000),
                "phases": (guest("campaign/phases.c"), 380000)}
    targets = Targets()
    for name, (program, size) in programs.items():
        with tempfile.TemporaryDirectory() as scratch:
            benchmark = {"elf": str(program), "args": [str(size)]}
            estimate, cheap = measure(Path(scratch, "regions"), {**benchmark, **REGIONS})
            full, dear = measure(Path(scratch, "full"), benchmark)
        targets.report(f"{name}: instructions", full["retired_instructions"] / 1e6, "M", least=LEAST_MILLIONS)
        targets.report(f"{name}: error of CPI {estimate['cpi']:.4f} for {full['cpi']:.4f}",
                       100 * abs(estimate["cpi"] / full["cpi"] - 1), "%", most=TARGET_ERROR_PERCENT)
        targets.report(f"{name}: cost, {cheap:.1f} s for {dear:.1f} s", 100 * cheap / dear, "%", most=TARGET_COST_PERCENT)
    targets.finish()


if __name__ == "__main__":
    main()

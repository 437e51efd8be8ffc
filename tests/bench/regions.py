#!/usr/bin/env python3
"""Automatic regions beside the full simulation of three long programs with phases: CPI, and CPU time."""
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from campaigns import result_of, run, write_campaign
from support import BUILD, cpu_seconds, guest

REGIONS = {"regions": "auto", "instructions": "1M", "warmup": "2500K"}
BUDGET = {"max_cycles": "100G", "timeout_seconds": 7200}
LEAST_INSTRUCTIONS, TARGET_ERROR, TARGET_COST = 500e6, 0.03, 0.1


def measure(directory, benchmark):
    campaign = write_campaign(directory, [{"name": "b", **benchmark}], [{"name": "m"}], budget=BUDGET)
    _, seconds = cpu_seconds(run, campaign, directory / "results", "--jobs", 1, timeout=None)
    return result_of(directory / "results/runs/b/m"), seconds


def main():
    programs = {"compress": (BUILD / "workloads/compress", 3400), "mincost": (BUILD / "workloads/mincost", 14000),
                "phases": (guest("campaign/phases.c"), 380000)}
    met = True
    for name, (program, size) in programs.items():
        with tempfile.TemporaryDirectory() as scratch:
            benchmark = {"elf": str(program), "args": [str(size)]}
            estimate, cheap = measure(Path(scratch, "regions"), {**benchmark, **REGIONS})
            full, dear = measure(Path(scratch, "full"), benchmark)
        error = estimate["cpi"] / full["cpi"] - 1
        print(f"{name:9} {full['retired_instructions'] / 1e6:.0f}M instructions: CPI {estimate['cpi']:.4f} for "
              f"{full['cpi']:.4f}, {error:+.1%} (target {TARGET_ERROR:.0%}); {cheap:.1f} s for {dear:.1f} s, "
              f"{cheap / dear:.3f} of the cost (target {TARGET_COST})", flush=True)
        met &= (full["retired_instructions"] >= LEAST_INSTRUCTIONS and abs(error) <= TARGET_ERROR and
                cheap / dear <= TARGET_COST)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())

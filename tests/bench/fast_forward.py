#!/usr/bin/env python3
"""The speed of --skip beside qemu-riscv64's, in CPU time, on whole runs of about 1G instructions."""
import json
import re
import statistics

from measure import Targets
from support import BUILD, call, cpu_seconds, microflow

SIZES = {"compress": 6400, "interpreter": 38000, "mincost": 20000, "nbody": 1700, "playout": 13500}
TARGET = 1 / 8


def main():
    ratios = []
    for name, size in SIZES.items():
        program = BUILD / "workloads" / name
        _, theirs = cpu_seconds(call, "qemu-riscv64", program, size)
        done, ours = cpu_seconds(microflow, "sim", "--elf", program, "--skip", "1T", "--", size, status=1)
        result = json.loads(done.stdout)
        assert result["exit_code"] == 0
        instructions = int(re.search(r"ends after (\d+) instructions", result["reason"])[1])
        ratios.append(theirs / ours)
        print(f"{name:12} {instructions / 1e9:.2f}G instructions, {instructions / ours / 1e6:4.0f}M a second: "
              f"{ratios[-1]:.2f} of qemu's speed")
    targets = Targets()
    targets.report("fast-forward over qemu's speed, geometric mean", statistics.geometric_mean(ratios))
    targets.report("fast-forward over qemu's speed, at worst", min(ratios), least=TARGET)
    targets.finish()


if __name__ == "__main__":
    main()

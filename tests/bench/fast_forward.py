#!/usr/bin/env python3
"""The speed of --skip beside qemu-riscv64's, in CPU time, on whole runs of about 1G instructions."""
import json
import re
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from support import BUILD, call, cpu_seconds, microflow

SIZES = {"compress": 6400, "interpreter": 38000, "mincost": 20000, "nbody": 1700, "playout": 13500}
TARGET, AIM = 1 / 8, 1 / 3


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
    print(f"fast-forward: {statistics.geometric_mean(ratios):.2f} of qemu's speed, at worst {min(ratios):.2f} "
          f"(target {TARGET:.3f}, aim {AIM:.2f})")
    return 0 if min(ratios) >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())

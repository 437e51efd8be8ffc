#!/usr/bin/env python3
"""Whole-program cycles against those of gem5 24.0.0.1's O3 core in gem5.tsv. docs/validation.md describes that machine."""
import csv
import json
from pathlib import Path
from statistics import mean

from measure import Targets
from support import guest, microflow, settings

LIKE_GEM5 = ["fetch.ftq=0", "l1i.latency=1"]


def simulate(name, *changes):
    return json.loads(microflow("sim", "--elf", guest(f"cases/{name}.c"), *settings(*LIKE_GEM5, *changes)).stdout)


def main():
    ratios, responses, targets = {}, [], Targets()
    with open(Path(__file__).with_name("gem5.tsv"), newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        name, changes, theirs = row["name"], [row["set"]] * (row["set"] != "-"), int(row["cycles"])
        result = simulate(name, *changes)
        line = f"{name:10} {row['set']:16} {result['cycles']:>9}, gem5 {theirs:>9} {result['cycles'] / theirs - 1:+7.1%}"
        if changes:
            responses.append(abs(result["cycles"] / theirs / ratios[name] - 1))
        else:
            ratios[name] = result["cycles"] / theirs
        if int(row["mispredicts"]) > 10000:
            simple = simulate(name, "branch.predictor=bimodal")
            line += (f"; mispredictions {result['observations']['mispredicts']}, gem5 {row['mispredicts']}; "
                     f"bimodal {simple['observations']['mispredicts']}, {simple['cycles'] / theirs - 1:+.1%}")
        print(line, flush=True)
    errors = [100 * abs(ratio - 1) for ratio in ratios.values()]
    targets.report("mean error", mean(errors), "%", most=15)
    targets.report("worst error", max(errors), "%", most=35)
    targets.report("worst error in the response to a setting", 100 * max(responses), "%", most=15)
    targets.finish()


if __name__ == "__main__":
    main()

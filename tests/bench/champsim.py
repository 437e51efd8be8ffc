#!/usr/bin/env python3
"""ChampSim and Microflow side by side. CHAMPSIM is the former's binary, and TRACES a folder of *.champsimtrace.*"""
import os
from pathlib import Path
from statistics import geometric_mean

from measure import Targets, cost, cost_of

WARMUP = INSTRUCTIONS = 1_000_000


def main():
    peer, traces = os.environ.get("CHAMPSIM"), sorted(Path(os.environ.get("TRACES", ".")).glob("*.champsimtrace.*"))
    if not peer or not traces:
        print("skipped: it needs CHAMPSIM=BINARY and TRACES=FOLDER")
        return
    ratios, targets = [], Targets()
    for trace in traces:
        theirs = cost_of(peer, "--warmup-instructions", WARMUP, "--simulation-instructions", INSTRUCTIONS, trace).seconds
        ours = cost("sim", "--champsim", trace, "--machine", "champsim", "--warmup", WARMUP,
                    "--instructions", INSTRUCTIONS).seconds
        ratios.append(theirs / ours)
        print(f"{trace.name:44} ChampSim {theirs:5.1f} s, Microflow {ours:.2f} s", flush=True)
    targets.report("untraced, against ChampSim", geometric_mean(ratios), "x", least=20)
    targets.finish()


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""RISC-V programs as recordings, whose wrong path is inferred or left out, beside the same programs as they execute.

CASES names folders of further C programs with roi_begin, separated by colons. ONLY names some programs."""
import json
import os
import statistics
import tempfile
from pathlib import Path

from measure import Targets
from support import GUESTS, call, microflow

LEAD, LENGTH = "100000", os.environ.get("INSTRUCTIONS", "1M")
TARGET_MEAN_PERCENT = 5


def sources():
    folders = [Path(name) for name in os.environ.get("CASES", "").split(":") if name]
    found = {source.stem: source for folder in (GUESTS / "cases", *folders) for source in sorted(folder.glob("*.c"))}
    only = os.environ.get("ONLY")
    return [source for name, source in found.items() if not only or name in only.split(",")]


def errors_of(source, scratch):
    """In percent of the executed cycles: with the inferred wrong path, and with none."""
    program, recording = scratch / "program", scratch / "recording"
    call("riscv64-linux-gnu-gcc", "-O2", "-g", "-static", "-I", source.parent.parent, "-I", GUESTS / "cases",
         "-idirafter", "/usr/include", source, "-o", program, "-lm")
    window = ["--skip-to", "roi_begin", "--warm", "10M", "--warmup", LEAD, "--instructions", LENGTH]
    microflow("record", "-o", recording, *window, "--", program)
    executed, *replayed = (json.loads(microflow("sim", *workload, *window).stdout)["cpi"] for workload in (
        ["--elf", program], ["--recording", recording], ["--recording", recording, "--no-wrong-path"]))
    return [100 * (cpi / executed - 1) for cpi in replayed]


def main():
    targets, inferred, left_out = Targets(), [], []
    with tempfile.TemporaryDirectory() as scratch:
        for source in sources():
            error, without = errors_of(source, Path(scratch))
            inferred.append(abs(error))
            left_out.append(abs(without))
            targets.report(f"{source.stem}: error ({without:+.1f}% with no wrong path)", error, "%")
    targets.report(f"worst error ({max(left_out):.1f}% with no wrong path)", max(inferred), "%")
    targets.report(f"mean error ({statistics.mean(left_out):.1f}% with no wrong path)", statistics.mean(inferred), "%",
                   most=TARGET_MEAN_PERCENT)
    targets.finish()


if __name__ == "__main__":
    main()

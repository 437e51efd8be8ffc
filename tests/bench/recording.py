#!/usr/bin/env python3
"""Recording installed x86-64 programs: its speed, its size, and its counts against those of Valgrind's own tools."""
import json
import os
import random
import shutil
import tempfile
from pathlib import Path

from measure import Targets
from host import Counts, recorded_counts, simulated_counts, valgrind_counts
from support import cpu_seconds, microflow

SIMULATED = 10_000_000
# Valgrind preloads a library, which adds about 40,000 instructions to its counts. Python's hashes are to repeat.
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "PYTHONHASHSEED": "0"}


def write_text(path, size):
    generator = random.Random(1)
    words = ["".join(generator.choices("etaoinshrdlucmfw", k=generator.randint(2, 9))) for _ in range(5000)]
    path.write_text(" ".join(generator.choices(words, [1 / rank for rank in range(1, 5001)], k=size // 5))[:size])
    return path


def commands(scratch, scale):
    """At scale 1, each runs some tens of millions of instructions. Node's threads make its counts vary."""
    text = write_text(scratch / "text", 200_000 * scale)
    every = {
        "gzip": ["gzip", "-c", text],
        "xz": ["xz", "-1", "-T1", "-c", text],
        "sqlite3": ["sqlite3", ":memory:", "create table t(a); create index i on t(a); insert into t select "
                    f"value * 7919 % 100003 from generate_series(1, {6000 * scale}); select count(distinct a) from t"],
        "python3": ["python3", "-S", "-c", f"print(len(sorted({{str(i * 7919): i for i in range({15000 * scale})}})))"],
    }
    if scale > 1:
        every["node"] = ["node", "-e", f"const m = new Map(); for (let i = 0; i < {200000 * scale}; i++) "
                         "m.set(i * 7919 % 100003, [i]); console.log(m.size)"]
    return {name: words for name, words in every.items() if shutil.which(words[0], path=ENVIRONMENT["PATH"])}


def record(file, command, *options):
    """The instructions that ran, and the CPU seconds of all processes."""
    done, seconds = cpu_seconds(microflow, "record", "-o", file, *options, "--", *command, env=ENVIRONMENT)
    return recorded_counts(done.stderr)[1], seconds


def measure_speed(targets, file, name, command):
    instructions, seconds = record(file, command, "--instructions", 1000)
    targets.report(f"{name}: skipped in a CPU second, of {instructions / 1e9:.1f}G", instructions / seconds / 1e6, "M",
                   least=100)
    instructions, seconds = record(file, command)
    targets.report(f"{name}: recorded in a CPU second", instructions / seconds / 1e6, "M", least=20)
    targets.report(f"{name}: size of an instruction", os.path.getsize(file) / instructions, "bytes", most=2)
    done, seconds = cpu_seconds(microflow, "sim", "--recording", file, "--skip", instructions // 3, "--instructions",
                                SIMULATED)
    simulated = json.loads(done.stdout)["retired_instructions"]
    targets.report(f"{name}: simulated in a CPU second", simulated / seconds / 1e6, "M", least=3)


def compare_counts(targets, scratch, name, command):
    record(scratch / "recording", command)
    pairs = zip(Counts._fields, simulated_counts(scratch / "recording", scratch / name),
                valgrind_counts(*command, env=ENVIRONMENT), strict=True)
    for kind, ours, theirs in pairs:
        targets.report(f"{name}: {ours} {kind}, against {theirs}", abs(ours / theirs - 1) * 100, "%", most=0.5)
    shutil.rmtree(scratch / name)


def main():
    targets = Targets()
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        for name, command in commands(scratch, 40).items():
            measure_speed(targets, scratch / "recording", name, command)
        for name, command in commands(scratch, 1).items():
            compare_counts(targets, scratch, name, command)
    targets.finish()


if __name__ == "__main__":
    main()

"""x86-64 programs for tests: building them, recording them, and counting with Valgrind's own tools."""
import hashlib
import json
import os
import platform
import re
import tempfile
import unittest
from collections import namedtuple
from pathlib import Path

from support import BUILD, GUESTS, call, microflow, require, table

Counts = namedtuple("Counts", "instructions loads stores branches")


def require_recorder():
    if platform.machine() != "x86_64" or "MICROFLOW_RECORDER:BOOL=OFF" in (BUILD / "CMakeCache.txt").read_text():
        raise unittest.SkipTest("this build has no recorder")
    require("valgrind")


def host_guest(name, *flags, compiler="gcc"):
    """Builds tests/guests/x86/NAME for this host, once for each content. Assembly gets no C library."""
    source = GUESTS / "x86" / name
    digest = hashlib.sha256(source.read_bytes() + repr((flags, compiler)).encode()).hexdigest()
    built = BUILD / "guests" / f"x86-{digest[:12]}" / source.stem
    if not built.exists():
        built.parent.mkdir(parents=True, exist_ok=True)
        partial = built.with_suffix(f".{os.getpid()}")
        bare = ["-static", "-nostdlib"] if source.suffix == ".S" else []
        call(compiler, "-O2", "-g", *bare, source, *flags, "-o", partial)
        partial.rename(built)
    return built


def recorded_counts(stderr):
    """From the summary of `record`: the instructions that were kept, and those that ran."""
    kept, ran = re.search(r"microflow: recorded (\d+)(?: of (\d+))? instructions", stderr).groups()
    return int(kept), int(ran or kept)


def valgrind(tool, *words, **options):
    """Runs a tool of Valgrind's with no chasing, which would count instructions that are jumped over."""
    return call("valgrind", f"--tool={tool}", "--vex-guest-chase=no", *words, **options)


def valgrind_counts(*command, **options):
    """Cachegrind counts a read and a write of one place as one read, so Callgrind, which counts it as one write, gives
    the stores. Branches are the conditional ones."""
    def totals(tool, *flags):
        with tempfile.TemporaryDirectory() as directory:
            file = Path(directory, "out")
            valgrind(tool, f"--{tool}-out-file={file}", "--cache-sim=yes", *flags, *command, **options)
            fields = dict(re.findall(r"^(events|summary): (.*)", file.read_text(), re.M))
        return dict(zip(fields["events"].split(), map(int, fields["summary"].split()), strict=False))

    reads = totals("cachegrind", "--branch-sim=yes")
    return Counts(reads["Ir"], reads["Dr"], totals("callgrind")["Dw"], reads["Bc"])


def simulated_counts(recording, run):
    """Of a whole recording. Valgrind takes each round of a string instruction for a conditional branch."""
    result = json.loads(microflow("sim", "--recording", recording, "--trace", "--domains", "core", "-o", run).stdout)
    [row] = table("query", run, "select count(*) as n from retired where control = 'conditional'")
    seen = result["observations"]
    return Counts(result["retired_instructions"], seen["loads"], seen["stores"], row["n"] + seen["string_rounds"])

#!/usr/bin/env python3
"""The size of a report of 1,000 traced runs, and the time from opening it to its first view in headless Chromium.

Five runs of the quickstart's programs are simulated, and their stored tables stand in for the others. Each run's
detail is packed by itself, so equal runs take no less room than different ones."""
import json
import shutil
import statistics
import tempfile
import time
import unittest
from pathlib import Path

from measure import Targets, quickstart_benchmarks
from browser import Browser, run_address
from campaigns import run, write_campaign
from support import microflow

COPIES, SIZES = 10, range(64, 704, 32)
TARGET_MB, TARGET_SECONDS, OPENINGS = 20, 2, 5


def simulate(directory):
    run(write_campaign(directory, quickstart_benchmarks(), [{"name": "m"}], confirm=2,
                       defaults={"trace": True, "warmup": "100K", "instructions": "500K"}), directory / "few")
    return directory / "few"


def multiply(few, many):
    campaign = json.loads((few / "campaign.json").read_text())
    del campaign["checksum"]
    [machine] = campaign["machines"]
    machines = [{"name": f"m+core.rob={size}", "options": {"set": {"core.rob": str(size)}},
                 "settings": {**machine["settings"], "core.rob": size}} for size in SIZES]
    benchmarks, runs = [], []
    for copy in range(COPIES):
        for benchmark, planned in zip(campaign["benchmarks"], campaign["runs"]):
            benchmarks.append({**benchmark, "name": f"{benchmark['name']}-{copy}"})
            for point in machines:
                runs.append({**planned, "benchmark": benchmarks[-1]["name"], "machine": point["name"]})
                shutil.copytree(few / "runs" / benchmark["name"] / "m",
                                many / "runs" / benchmarks[-1]["name"] / point["name"],
                                ignore=shutil.ignore_patterns("mfir", "work"))
    (many / "campaign.json").write_text(json.dumps({**campaign, "benchmarks": benchmarks, "machines": machines,
                                                    "runs": runs, "baseline": machines[0]["name"]}))
    return runs


def time_opening(page, addresses):
    browser = Browser()
    try:
        seconds = [statistics.median(browser.open(page, address) for _ in range(OPENINGS)) / 1000
                   for address in addresses]
        assert browser.find("#chain svg") and not browser.complaints(), "the last run is not shown in full"
        return seconds
    finally:
        browser.close()


def main():
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        many = Path(scratch, "many")
        runs = multiply(simulate(Path(scratch)), many)
        start = time.monotonic()
        page = Path(microflow("report", many).stdout.strip())
        targets.report(f"writing a report of {len(runs):,} runs", time.monotonic() - start, "s")
        targets.report("its size", page.stat().st_size / 1e6, "MB", most=TARGET_MB)
        try:
            campaign, one = time_opening(page, ["", run_address(runs[-1]["benchmark"], runs[-1]["machine"])])
            targets.report(f"opening it at the campaign, median of {OPENINGS}", campaign, "s", most=TARGET_SECONDS)
            targets.report(f"opening it at a run, median of {OPENINGS}", one, "s", most=TARGET_SECONDS)
        except unittest.SkipTest as lack:
            print(f"opening it: skipped; {lack}")
    targets.finish()


if __name__ == "__main__":
    main()

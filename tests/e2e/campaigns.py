"""What the tests and benchmarks of campaigns share: campaign files, launchers and the reading of results."""
import csv
import json
import os
import signal
import subprocess
import time
import uuid
from pathlib import Path

from runs import result_of
from support import MICROFLOW, Case, call

BUDGET = {"max_cycles": "100M", "timeout_seconds": 300}
MPI_ENVIRONMENT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMPI_MCA_pml": "ob1",
                   "OMPI_MCA_btl": "self,vader", "OMPI_MCA_oob_tcp_if_include": "lo",
                   # Open MPI does not free what it allocates.
                   "ASAN_OPTIONS": "detect_leaks=0"}
MPIRUN = ["mpirun", "--oversubscribe", "--bind-to", "none"]
KERNELS = [{"name": name, "workload": name, "iterations": 6} for name in ("sort", "crc32", "calls")]
TWO_MACHINES = [{"name": "big", "machine": "golden-cove"}, {"name": "little", "machine": "small"}]
TRACED = {"trace": True, "partition_events": 2000}

# Another simulator, as far as a campaign can tell. With $GATE, it waits until that file exists.
OTHER_SIMULATOR = f"""#!/bin/sh
trace=$1; shift
while [ -n "$GATE" ] && [ ! -e "$GATE" ]; do sleep 0.05; done
'{MICROFLOW}' sim --trace -o inner "$@" >/dev/null && mv inner/trace/* "$trace"
"""


def write_campaign(directory, benchmarks=KERNELS, machines=TWO_MACHINES, **keys):
    directory.mkdir(parents=True, exist_ok=True)
    path = directory / "study.json"
    path.write_text(json.dumps({"name": "study", "budget": BUDGET, "benchmarks": benchmarks, "machines": machines,
                                **keys}, indent=1))
    return path


def write_script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def write_gated_campaign(directory):
    """Two runs, of which `held` cannot end until the returned file is made."""
    gate = directory / "gate"
    write_script(directory / "other", OTHER_SIMULATOR)
    benchmarks = [{"name": "held", "args": ["--workload", "crc32", "--iterations", "4"], "env": {"GATE": str(gate)}},
                  {"name": "free", "args": ["--workload", "calls", "--iterations", "4"]}]
    return write_campaign(directory, benchmarks, [{"name": "other", "command": ["./other", "{trace}", "{args}"]}]), gate


def command(campaign, results, *options, ranks=None):
    launcher = [*MPIRUN, "-n", ranks] if ranks else []
    return [str(word) for word in (*launcher, MICROFLOW, "run", campaign, "-o", results, *options)]


def environment(ranks, variables=None):
    merged = {**os.environ, **(variables or {})}
    if ranks:
        merged.update(MPI_ENVIRONMENT, ASAN_OPTIONS=f"{merged.get('ASAN_OPTIONS', '')}:{MPI_ENVIRONMENT['ASAN_OPTIONS']}")
    return merged


def run(campaign, results, *options, ranks=None, status=0, variables=None, **more):
    return call(*command(campaign, results, *options, ranks=ranks), status=status, env=environment(ranks, variables),
                **more)


def rows(results, name):
    with open(results / "summary" / f"{name}.csv", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def statuses(results):
    return {(row["benchmark"], row["machine"]): row["status"] for row in rows(results, "runs")}


def summaries(results):
    """The files that must not depend on how the campaign ran."""
    return {path.name: path.read_bytes() for path in (results / "summary").iterdir()
            if path.suffix in (".csv", ".md", ".tex") and path.name != "host.csv"}


def stamps(results, name="result.json"):
    """When each finished simulation wrote its file; a repeated one shows as a new time."""
    return {str(path.parent.relative_to(results / "runs")): path.stat().st_mtime_ns
            for path in results.glob(f"runs/**/{name}") if result_of(path.parent)["status"] in ("passed", "region")}


def wait_until(holds, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting until {what}")
        time.sleep(0.02)


class Launch:
    """A launch in the background. A mark in the environment tells its processes from all others."""

    def __init__(self, campaign, results, *options, ranks=None, variables=None):
        self.mark = uuid.uuid4().hex
        self.log = Path(f"{results}.log")
        with open(self.log, "w") as log:
            self.process = subprocess.Popen(command(campaign, results, *options, ranks=ranks), stdin=subprocess.DEVNULL,
                                            stdout=log, stderr=log,
                                            env={**environment(ranks, variables), "LAUNCH_MARK": self.mark})

    def processes(self):
        """For each live process: its name, and its rank or None."""
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                variables = dict(item.split(b"=", 1) for item in (entry / "environ").read_bytes().split(b"\0")
                                 if b"=" in item)
                if variables.get(b"LAUNCH_MARK") == self.mark.encode():
                    rank = variables.get(b"OMPI_COMM_WORLD_RANK")
                    found[int(entry.name)] = (entry / "comm").read_text().strip(), rank and int(rank)
            except OSError:
                pass
        return found

    def finish(self):
        """The exit status, once no process is left."""
        status = self.process.wait(300)
        wait_until(lambda: not self.processes(), "the launch's processes are gone", 20)
        return status

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for pid in self.processes():
            try:
                os.kill(pid, signal.SIGKILL)
            except ProcessLookupError:
                pass
        self.process.wait()


class CampaignCase(Case):
    def setUp(self):
        self.directory = self.new_directory("a stüdy")
        self.results = self.directory / "results"

    def launch(self, *lists, status=0, **keys):
        """Writes the campaign and runs it."""
        return run(write_campaign(self.directory, *lists, **keys), self.results, "--jobs", 2, status=status)

    def assert_preflight_refuses(self, words, *lists, **keys):
        self.assertRegex(self.launch(*lists, status=2, **keys).stderr, words)
        self.assertFalse(self.results.exists())

#!/usr/bin/env python3
"""SQL on windows of 2M and 20M instructions of the minimum-cost-flow workload: CPU time and peak memory."""
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from support import BUILD, MICROFLOW, microflow, table

TARGET_SECONDS, TARGET_MIB, JOIN_CYCLES, REPEATS = 0.2, 512, 10000, 3
JOIN = "events to flows, 10,000 cycles"
QUERIES = {
    JOIN: "select f.kind, f.wrong_path, count(*) from events e join flows f on f.id = e.flow where e.{window} group by 1, 2",
    "MSHR tenants to instructions, the same": "select l.pc, count(*) from tenancies t join flows f on f.id = t.flow join "
        "lifecycles l on l.seq = f.seq where t.kind = 'l1d.mshr' and t.start_{window} group by 1",
    "a sum over all retired loads": "select sum(writeback_cycle - issue_cycle) from retired where unit = 'load'",
}


def measure(run, sql):
    child = subprocess.Popen([MICROFLOW, "query", run, sql], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    assert child.returncode == 0, sql
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    met = True
    for instructions in "2M", "20M":
        with tempfile.TemporaryDirectory() as scratch:
            run = Path(scratch) / "run"
            microflow("sim", "--elf", BUILD / "workloads/mincost", "--skip", "100M", "--instructions", instructions,
                      "--trace", "-o", run, "--", 20000)
            middle = table("query", run, "select start_cycle + cycles / 2 as middle from runs")[0]["middle"]
            window = f"cycle between {middle} and {middle + JOIN_CYCLES - 1}"
            events = table("query", run, f"select count(*) as events from events where {window}")[0]["events"]
            print(f"{instructions} instructions; {events} events in the {JOIN_CYCLES} cycles")
            for name, sql in QUERIES.items():
                seconds, mib = min(measure(run, sql.format(window=window)) for _ in range(REPEATS))
                target = f" (target {TARGET_SECONDS} s)" if name == JOIN else ""
                print(f"  {name:40} {seconds:6.2f} s{target:15} {mib:4.0f} MiB (target {TARGET_MIB})")
                met &= mib <= TARGET_MIB and (name != JOIN or seconds <= TARGET_SECONDS)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())

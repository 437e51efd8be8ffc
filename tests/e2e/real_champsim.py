"""Running a ChampSim that was built with tracer/hosts/champsim, and setting its statistics beside a run's MFIR."""
import json
import os
import unittest
from pathlib import Path

from runs import sql_rows, sql_value
from support import call

CACHES = {"l1i": "cpu0_L1I", "l1d": "cpu0_L1D", "l2": "cpu0_L2C", "llc": "LLC"}
BRANCHES = {"BRANCH_DIRECT_JUMP": "jump", "BRANCH_INDIRECT": "indirect-jump", "BRANCH_CONDITIONAL": "conditional",
            "BRANCH_DIRECT_CALL": "call", "BRANCH_INDIRECT_CALL": "indirect-call", "BRANCH_RETURN": "return"}


def require_champsim():
    if not os.environ.get("CHAMPSIM"):
        raise unittest.SkipTest("set CHAMPSIM to a ChampSim that was built as docs/champsim.md says")


def command(trace, warmup, instructions, binary=None):
    return [binary or os.environ["CHAMPSIM"], "--warmup-instructions", warmup,
            "--simulation-instructions", instructions, trace]


def environment(run=None, **more):
    """Traces into the run, if there is one."""
    plain = {name: value for name, value in os.environ.items() if not name.startswith("MICROFLOW_")}
    return {**plain, **({"MICROFLOW_TRACE": str(Path(run) / "trace")} if run else {}), **more}


def statistics_in(file):
    return json.loads(Path(file).read_text())[0]["roi"]


def simulate(words, file, run=None):
    """ChampSim's statistics of the simulation phase, which it also leaves in `file`."""
    call(*words, "--json", file, env=environment(run))
    return statistics_in(file)


def description_of(run):
    return json.loads((run / "mfir" / "manifest.json").read_text())["description"]


def access_type(cache, kind):
    """As ChampSim calls a request in that cache."""
    if kind == "store":
        return "WRITE" if cache == "l1d" else "RFO"
    return {"load": "LOAD", "fetch": "LOAD", "prefetch": "PREFETCH", "writeback": "WRITE",
            "page-walk": "TRANSLATION"}[kind]


def counts_of_champsim(statistics):
    """Without those that are zero."""
    [core] = statistics["cores"]
    counts = {"cycles": core["cycles"], "instructions": core["instructions"]}
    counts |= {f"mispredicted {BRANCHES[kind]}": count for kind, count in core["mispredict"].items()}
    for cache, name in CACHES.items():
        counts[f"{cache} useless prefetches"] = statistics[name]["useless prefetch"]
        for kind in ("LOAD", "RFO", "PREFETCH", "WRITE", "TRANSLATION"):
            accesses = statistics[name][kind]
            counts[f"{cache} {kind} misses"] = sum(accesses["miss"]) - sum(accesses["mshr_merge"])
    return {name: count for name, count in counts.items() if count}


def counts_of_mfir(run):
    """The same, from the rows. ChampSim counts a misprediction when it is made, and a miss when it gets its MSHR."""
    counts = {"cycles": sql_value(run, "SELECT sum(cycles) FROM causes"),
              "instructions": sql_value(run, "SELECT count(*) FROM retired")}
    every = " UNION ALL ".join(f"SELECT control, mispredict FROM {name}"
                               for name in ("retired", "squashed", "discarded"))
    counts |= {f"mispredicted {control}": count for control, count in
               sql_rows(run, f"SELECT control, count(*) FROM ({every}) WHERE mispredict != 'none' GROUP BY 1")}
    counts |= {f"{cache} useless prefetches": count for cache, count in
               sql_rows(run, "SELECT cache, sum(unused_prefetch) FROM replacements GROUP BY 1")}
    for cache, kind, count in sql_rows(run, "SELECT cache, kind, count(*) FROM requests WHERE cache != 'dram' AND "
                                            f"acquire_cycle >= {description_of(run)['start_cycle']} GROUP BY 1, 2"):
        name = f"{cache} {access_type(cache, kind)} misses"
        counts[name] = counts.get(name, 0) + count
    return {name: count for name, count in counts.items() if count}

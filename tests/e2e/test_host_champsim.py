"""A real ChampSim with the watchers of tracer/hosts/champsim. Expected values are ChampSim's own statistics, and what
was planted in the programs.

Stored traces are always checked, and the rest runs if CHAMPSIM names a binary of table4.json. CHAMPSIM_OTHERS may list
more binaries, of any configuration with one core, separated by colons, and CHAMPSIM_TWO_CORES one with two cores.
`python3 test_host_champsim.py` stores the traces again."""
import csv
import json
import lzma
import os
import random

from real_champsim import (CACHES, command, counts_of_champsim, counts_of_mfir, description_of, environment,
                           require_champsim, simulate)
from runs import assert_chain_follows_edges, cycles_by, module_names, sql_rows, sql_value, top_down
from support import ROOT, Case, call, guest, microflow, symbol, table
from traces import FLAGS, IP, SP, record

STORED = ROOT / "tests" / "stored" / "hosts" / "champsim"
# ChampSim reads ahead of what it retires, and starts a trace again at its end.
SPARE = 2000
# A page's first use costs more than a miss. These many instructions touch nearly all the pages of `chase` and `decoy`.
CHASE_WARMUP, DECOY_WARMUP = 30_000, 150_000


def export_case(name, directory, instructions):
    """The start of a planted case's window as a ChampSim trace, and the program."""
    program, recording, trace = guest(f"cases/{name}.c"), directory / "recording", directory / f"{name}.champsimtrace"
    window = ["--start-pc", "roi_begin", "--instructions", instructions + SPARE]
    microflow("record", "-o", recording, *window, "--", program)
    microflow("export", recording, "--to", "champsim", "-o", trace)
    return trace, program


def address(pc):
    return int(pc, 16) if isinstance(pc, str) else pc


def shares(run):
    causes = cycles_by(table("analyze", run, "causes"), "cause")
    return {cause: causes[cause] / causes.total() for cause in causes}


def largest(values):
    return max(values, key=values.get)


class Checks(Case):
    def assert_agrees(self, run, statistics):
        microflow("check", run)
        self.assertEqual(counts_of_mfir(run), counts_of_champsim(statistics))
        self.assertFalse({"unknown", "memory"} & set(shares(run)))
        self.assertEqual(sql_value(run, "SELECT total(wrong_path_misses) FROM evictions"), 0)
        self.assertEqual(sql_value(run, "SELECT total(slots) FROM tma WHERE node LIKE '%squashed%'"), 0)
        if any(statistics[name]["prefetch issued"] for name in CACHES.values()):
            self.assertIsNone(sql_value(run, "SELECT sum(prefetches) FROM objects"))
        else:  # ChampSim starts a miss's time again when a demand joins a prefetch
            for cache, latency in sql_rows(run, "SELECT cache, avg(end_cycle - acquire_cycle - 1) FROM requests "
                                                "WHERE cache != 'dram' AND end_cycle IS NOT NULL GROUP BY 1"):
                self.assertAlmostEqual(latency, statistics[CACHES[cache]]["miss latency"], places=2)
        # ChampSim counts a read when it takes the bus, so one in each channel may straddle an end of the window.
        for state, rows in (("HIT", "'hit'"), ("MISS", "'closed', 'conflict'")):
            ours = sql_value(run, f"SELECT count(*) FROM requests WHERE row_state IN ({rows}) AND kind != 'writeback' "
                                  "AND end_cycle IS NOT NULL")
            theirs = sum(channel[f"RQ ROW_BUFFER_{state}"] for channel in statistics["DRAM"])
            self.assertAlmostEqual(ours, theirs, delta=len(statistics["DRAM"]))

    def assert_blames(self, run, pc, causes):
        by_place = cycles_by(table("analyze", run, "causes"), "pc", "cause")
        (worst, cause), _ = by_place.most_common(1)[0]
        self.assertEqual(address(worst), address(pc))
        self.assertIn(cause, causes)


class StoredRun(Checks):
    folder = None

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.traced = cls.new_path()
        (cls.traced / "trace").mkdir(parents=True)
        for file in (STORED / cls.folder).glob("*.xz"):
            (cls.traced / "trace" / file.stem).write_bytes(lzma.decompress(file.read_bytes()))
        cls.expected = json.loads((STORED / cls.folder / "expected.json").read_text())
        cls.statistics = cls.expected["statistics"]
        microflow("compile", cls.traced)
        cls.start = description_of(cls.traced)["start_cycle"]


def waits():
    """Jumps through a table that misses, then more loads that miss than the load queue holds, then stores."""
    rng, records = random.Random(1), []
    for turn in range(100):
        target = 0x2000 + 8 * rng.randrange(8)
        records += [record(0x1000, [IP], [1], loads=[0x100000 + 64 * turn], taken=True),
                    record(target, [2], [3]), record(target + 4, [IP], [IP], taken=True)]
    records += [record(0x3000 + 4 * (n % 16), loads=[0x200000 + 64 * n]) for n in range(400)]
    return records + [record(0x4000 + 4 * (n % 16), stores=[0x300000 + 64 * n]) for n in range(500 + SPARE)]


class StoredWaits(StoredRun):
    folder = "waits"

    def causes_between(self, low, high):
        rows = table("analyze", self.traced, "causes")
        return cycles_by([row for row in rows if row["pc"] and low <= address(row["pc"]) < high], "cause")

    def test_mfir_has_champsims_counts(self):
        self.assert_agrees(self.traced, self.statistics)

    def test_a_branch_that_loads_its_target_is_not_blamed_for_its_miss(self):
        at_jump = self.causes_between(0x1000, 0x2000)
        mispredictions = self.statistics["cores"][0]["mispredict"]["BRANCH_INDIRECT"]
        self.assertGreater(mispredictions, 50)
        self.assertLess(at_jump["mispredict"] / mispredictions, 15)
        self.assertGreater(at_jump["dram"] / mispredictions, 80)
        self.assertEqual(sql_rows(self.traced, """
            SELECT DISTINCT source.cycle - jump.writeback_cycle FROM retired AS jump
            JOIN edges ON edges.src = jump.seq AND edges.dst = jump.seq + 1 AND edges.kind = 'squash'
            JOIN events AS source ON source.id = edges.src_event WHERE jump.mispredict = 'indirect'"""), [(0,)])

    def test_a_full_load_queue_waits_for_a_load_to_get_its_data(self):
        # ChampSim frees the entry when the data is back, and completes the load in its next cycle.
        self.assertEqual(sql_rows(self.traced, """
            SELECT DISTINCT load.writeback_cycle - held.dispatch_cycle FROM retired AS held
            JOIN retired AS load ON load.seq = held.dispatch_source WHERE held.dispatch_bound = 'lq'"""), [(1,)])
        causes = self.causes_between(0x3000, 0x4000)
        waiting = sum(causes[cause] for cause in ("mshr", "dram", "dram-queue", "translation"))
        self.assertGreater(waiting / causes.total(), 0.8)

    def test_stores_that_miss_wait_for_mshrs(self):
        causes = self.causes_between(0x4000, 0x5000)
        self.assertGreater((causes["mshr"] + causes["translation"]) / causes.total(), 0.8)
        levels = sql_rows(self.traced, "SELECT DISTINCT level FROM drains WHERE level IS NOT NULL")
        self.assertEqual(levels, [("dram",)])


class StoredDecoy(StoredRun):
    """The case `decoy`: a chase through DRAM, with cheap work in its shadow."""
    folder = "decoy"

    def test_mfir_has_champsims_counts(self):
        self.assert_agrees(self.traced, self.statistics)

    def test_the_culprit_is_named(self):
        self.assert_blames(self.traced, self.expected["culprit"], {"dram"})
        first = table("analyze", self.traced, "findings")[0]
        self.assertEqual(first["mechanism"], "pointer-chase")
        self.assertEqual(address(first["pc"]), address(self.expected["culprit"]))
        self.assertIn(self.expected["culprit"], microflow("diagnose", self.traced).stdout)

    def test_each_miss_of_the_tlb_is_named_and_not_blamed_on_memory(self):
        [(loads, waited)] = sql_rows(self.traced, "SELECT count(*), sum(translation_wait) FROM retired WHERE "
                                                  f"translation_wait > 0 AND issue_cycle >= {self.start}")
        tlb = self.statistics["cpu0_DTLB"]
        self.assertAlmostEqual(loads, sum(tlb["LOAD"]["miss"]), delta=2)
        # The TLB's own latency leaves out the ways to it and back, and the second tag check.
        self.assertTrue(0 <= waited / loads - tlb["miss latency"] <= 6, (waited / loads, tlb["miss latency"]))
        # Every load of the chase is on the critical path, and at the ROB's head while it waits.
        causes = cycles_by(table("analyze", self.traced, "causes"), "cause")
        self.assertAlmostEqual(causes["translation"] / waited, 1, delta=0.05)
        tree = table("analyze", self.traced, "tma")
        [slots] = [row["slots"] for row in tree if row["node"] == "backend/memory/translation"]
        self.assertAlmostEqual(slots / 12 / waited, 1, delta=0.1)
        nodes = [row["node"] for row in tree]
        self.assertLess(nodes.index("backend/memory/translation"), nodes.index("backend/core"))
        self.assertIn("tlb-miss", [row["mechanism"] for row in table("analyze", self.traced, "findings")])

    def test_a_chain_goes_through_the_tlb_and_down_to_a_bank(self):
        [(seq, issue, wait, consumer)] = sql_rows(self.traced, """
            SELECT load.seq, load.issue_cycle, load.translation_wait, next.seq AS consumer
            FROM retired AS next JOIN retired AS load ON load.seq = next.issue_source
            WHERE load.level = 'dram' AND next.unit = 'load'
            ORDER BY load.translation_wait DESC, load.seq DESC LIMIT 1""")
        hops = [hop for hop in table("analyze", self.traced, "chain", "--seq", consumer) if hop["seq"] == seq]
        self.assertIn(("translation", issue, issue + wait),
                      [(hop["cause"], hop["from_cycle"], hop["to_cycle"]) for hop in hops])
        [bank] = [hop for hop in hops if hop["resource"] == "dram.bank"]
        self.assertGreater(bank["from_cycle"], issue + wait)
        assert_chain_follows_edges(self.traced)

    def test_every_module_and_the_report_work(self):
        for module in module_names(self.traced):
            done = microflow("analyze", self.traced, module, status=None)
            self.assertIn(done.returncode, (0, 2), done.stderr)
        page = self.new_path("report.html")
        microflow("report", self.traced, "-o", page)
        self.assertGreater(page.stat().st_size, 0)
        self.assertEqual(largest(top_down(self.traced)), "backend")

    def test_it_says_what_it_cannot_show_and_is_not_replayed(self):
        self.assertIn("the wrong path", description_of(self.traced)["cannot_show"])
        self.assertNotEqual(microflow("whatif", self.traced, "--scenario", "core.rob=64", status=None).returncode, 0)


class Live(Checks):
    @classmethod
    def setUpClass(cls):
        require_champsim()
        super().setUpClass()

    def trace(self, trace, warmup, instructions, binary=None):
        run = self.new_directory()
        return run, simulate(command(trace, warmup, instructions, binary), run / "statistics.json", run)

    def trace_records(self, records, warmup=0):
        """Of records that may repeat."""
        run, statistics = self.trace(self.new_file("trace", b"".join(records)), warmup, len(records) - warmup - SPARE)
        self.assert_agrees(run, statistics)
        return run


class PlantedCases(Live):
    def case(self, name, warmup=5000, instructions=15000):
        trace, self.program = export_case(name, self.new_directory(), warmup + instructions)
        run, statistics = self.trace(trace, warmup, instructions)
        self.assert_agrees(run, statistics)
        return run

    def assert_names_culprit(self, run, node, causes, mechanisms):
        culprit = symbol(self.program, "culprit")
        self.assert_blames(run, culprit, causes)
        self.assertEqual(largest(top_down(run)), node)
        first = table("analyze", run, "findings")[0]
        self.assertEqual(address(first["pc"]), address(culprit))
        self.assertIn(first["mechanism"], mechanisms)

    def test_coin(self):
        self.assert_names_culprit(self.case("coin"), "bad-speculation", {"mispredict"}, {"unpredictable-branch"})

    def test_dispatch(self):
        self.assert_names_culprit(self.case("dispatch"), "bad-speculation", {"mispredict"}, {"indirect-target"})

    def test_chase(self):
        self.assert_names_culprit(self.case("chase", CHASE_WARMUP, 3000), "backend", {"dram"}, {"pointer-chase"})

    def test_decoy(self):
        self.assert_names_culprit(self.case("decoy", DECOY_WARMUP), "backend", {"dram"}, {"pointer-chase"})

    def test_gather(self):
        self.assert_names_culprit(self.case("gather", 100_000), "backend", {"mshr"}, {"mshr-limit"})

    def test_gather_on_pages_that_are_new(self):
        self.assert_names_culprit(self.case("gather"), "backend", {"translation"}, {"tlb-miss"})

    def test_divide_is_a_chain_though_champsim_does_not_know_a_division(self):
        run = self.case("divide")
        self.assertGreater(shares(run)["execute"], 0.95)
        by_pc = {address(pc): cycles for pc, cycles in cycles_by(table("analyze", run, "causes"), "pc").items()}
        self.assertEqual(by_pc[address(symbol(self.program, "culprit"))], max(by_pc.values()))

    def test_evictor(self):
        run = self.case("evictor", 30000, 40000)
        self.assert_names_culprit(run, "backend", {"l2"}, {"evicted", "pointer-chase"})
        culprit, evictor = (address(symbol(self.program, label)) for label in ("culprit", "evictor"))
        evictions = [row for row in table("analyze", run, "evictions") if address(row["victim_pc"]) == culprit]
        self.assertEqual([address(row["evictor_pc"]) for row in evictions], [evictor])

    def test_footprint(self):
        self.assertEqual(largest(shares(self.case("footprint", 60000, 40000))), "icache")


class MadeTraces(Live):
    """Each has one bottleneck by construction."""

    def test_loads_and_stores_that_miss(self):
        found = shares(self.trace_records(waits()))
        self.assertGreater(sum(found[cause] for cause in ("mshr", "dram", "dram-queue", "translation")), 0.85)

    def test_a_value_that_passes_through_memory_has_its_store(self):
        turn = [record(0x1000, [], [1], stores=[0x8000]), record(0x1004, [1], [], loads=[0x8000])]
        run = self.trace_records(turn * 3000, warmup=1000)
        self.assertEqual(sql_rows(run, "SELECT DISTINCT level, seq - store_producer FROM retired WHERE unit = 'load'"),
                         [("store-forward", 1)])

    def test_loads_that_hit_queue_for_the_two_ports(self):
        run = self.trace_records([record(0x1000 + 4 * (n % 16), loads=[0x8000 + 64 * (n % 64)]) for n in range(12000)],
                                 warmup=2000)
        self.assertEqual(sql_value(run, "SELECT max(n) FROM (SELECT count(*) AS n FROM retired WHERE fetch_cycle >= "
                                        f"{description_of(run)['start_cycle']} GROUP BY issue_cycle)"), 2)
        self.assertEqual(largest(shares(run)), "port")


def mixture(instructions):
    """Every kind of record, on code and data that miss each cache and TLB."""
    rng, records, pc = random.Random(2), [], 0x400000
    branches = [([IP], [IP, FLAGS]), ([IP], [IP]), ([IP], [3]), ([IP, SP], [IP, SP]), ([IP, SP], [IP, SP, 3]),
                ([IP, SP], [SP])]

    def addresses(most):
        return [0x10000000 + 8 * rng.choice([rng.randrange(64), len(records),
                                             rng.randrange(1 << rng.randrange(12, 20))])
                for _ in range(rng.randint(1, most) if rng.random() < 0.2 else 0)]

    while len(records) < instructions:
        if rng.random() < 0.06:
            records.append(record(pc, *rng.choice(branches), loads=addresses(1), taken=rng.random() < 0.8))
            pc = 0x400000 + 4 * rng.randrange(1 << rng.randrange(4, 16))
        else:
            registers = [rng.sample([1, 2, 3, 4, 5, 7, 8, FLAGS], rng.randint(0, most)) for most in (2, 4)]
            records.append(record(pc, *registers, stores=addresses(2), loads=addresses(4)))
            pc += 4
    return b"".join(records)


class Watching(Live):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.file = cls.new_file("mixture", mixture(12000))

    def test_tracing_changes_no_statistic_whatever_the_modules(self):
        for binary in [os.environ["CHAMPSIM"], *filter(None, os.environ.get("CHAMPSIM_OTHERS", "").split(":"))]:
            with self.subTest(binary):
                run, statistics = self.trace(self.file, 4000, 6000, binary)
                self.assertEqual(statistics, simulate(command(self.file, 4000, 6000, binary), self.new_path("json")))
                self.assert_agrees(run, statistics)

    def test_the_budget_seals_the_trace(self):
        run = self.new_directory()
        call(*command(self.file, 1000, 9000), env=environment(run, MICROFLOW_MAX_CYCLES="5000"))
        microflow("compile", run)
        described = description_of(run)
        self.assertEqual(described["stopped"], "cycle-limit")
        self.assertEqual(described["end_cycle"] - described["start_cycle"], 5001)

    def test_a_campaign_has_champsims_own_figures(self):
        campaign = {"name": "real", "defaults": {"trace": True, "warmup": 1000, "instructions": 2000},
                    "budget": {"max_cycles": "10M", "timeout_seconds": 300},
                    "benchmarks": [{"name": "mixture", "champsim": str(self.file)}],
                    "machines": [{"name": "champsim", "host": "champsim", "binary": os.environ["CHAMPSIM"]}]}
        results = self.new_path("results")
        microflow("run", self.new_file("campaign.json", json.dumps(campaign)), "-o", results)
        [row] = csv.DictReader((results / "summary" / "runs.csv").read_text().splitlines())
        theirs = counts_of_champsim(simulate(command(self.file, 1000, 2000), self.new_path("json")))
        self.assertEqual(int(row["cycles"]), theirs["cycles"])
        self.assertEqual(int(row["l1d_misses"]), theirs["l1d LOAD misses"] + theirs["l1d WRITE misses"])
        self.assertEqual(int(row["llc_misses"]), theirs["llc LOAD misses"] + theirs["llc RFO misses"])

    def test_several_cores_are_refused_but_run_untraced(self):
        if not os.environ.get("CHAMPSIM_TWO_CORES"):
            self.skipTest("set CHAMPSIM_TWO_CORES to such a binary")
        run, words = self.new_path(), [*command(self.file, 0, 200, os.environ["CHAMPSIM_TWO_CORES"]), self.file]
        self.assertIn("has 2 cores", call(*words, env=environment(run), status=1).stderr.splitlines()[-1])
        self.assertFalse(run.exists())
        self.assertIn("completed all CPUs", call(*words, env=environment()).stdout)

    def test_bad_settings_are_refused_at_once(self):
        taken = self.new_file("file", "kept")
        for words, env in (("MICROFLOW_MAX_CYCLES is '1e6'", environment(self.new_path(), MICROFLOW_MAX_CYCLES="1e6")),
                           (str(taken), environment(taken))):
            done = call(*command(self.file, 0, 1000), env=env, status=1)
            self.assertIn(words, done.stderr.splitlines()[-1])
            self.assertNotIn("Warmup finished", done.stdout)
        self.assertEqual(taken.read_text(), "kept")


def store(folder, words, **expected):
    run = Case.new_directory()
    expected["statistics"] = simulate(words, run / "statistics.json", run)
    (STORED / folder).mkdir(exist_ok=True)
    for file in (run / "trace").iterdir():
        (STORED / folder / f"{file.name}.xz").write_bytes(lzma.compress(file.read_bytes()))
    (STORED / folder / "expected.json").write_text(json.dumps(expected) + "\n")


def store_all():
    Case.setUpClass()
    trace, program = export_case("decoy", Case.scratch, DECOY_WARMUP + 2500)
    store("decoy", command(trace, DECOY_WARMUP, 2500), culprit=symbol(program, "culprit"))
    store("waits", command(Case.new_file("waits", b"".join(waits())), 0, len(waits()) - SPARE))
    Case.doClassCleanups()


if __name__ == "__main__":
    store_all()

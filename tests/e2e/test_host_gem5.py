"""The listeners inside a real gem5. Expected values are gem5's own statistics and logs, or follow from the program.

Only StoredTrace and Keys run without GEM5. To make the stored run again: GEM5=... python3 test_host_gem5.py"""
import importlib.util
import json
import os
import random
import re
import shutil
import sys
import tempfile
from pathlib import Path

import gem5_runs as gem5
from gem5_runs import PLANTED, description, dumps, gem5_counts, mfir_counts
from runs import assert_chain_follows_edges, cycles_by, module_names, sql_rows, sql_value, top_down
from support import GUESTS, ROOT, Case, call, guest, microflow, symbol, table

STORED = ROOT / "tests/stored/hosts/gem5"
MIXED_STATUS, MIXED_LINES, MIXED_ROUNDS = 7, 48, 24
SMALL = ["core.width=4", "core.rob=32", "core.iq=16", "core.sq=8", "l1d.mshrs=4", "l1d.size=2K", "l1d.ways=2"]


def store_run():
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch)
        call(*gem5.run_py(gem5.mixed("-DMARKED"), run, *SMALL), status=MIXED_STATUS)
        shutil.rmtree(STORED, ignore_errors=True)
        shutil.copytree(run / "trace", STORED / "trace")
        (STORED / "gem5.json").write_text(json.dumps(gem5_counts(dumps(run)[0]), indent=2) + "\n")


class MixedProgram:
    """What must hold of gem5/mixed.c between its markers, on the SMALL machine."""

    def at(self, label, columns, relation="retired"):
        return sql_rows(self.traced, f"select {columns} from {relation} where pc = {symbol(self.program, label)}")

    def test_the_counts_are_those_of_gem5(self):
        self.assertEqual(mfir_counts(self.traced), self.counts)
        self.assertNotIn(0, [self.counts[name] for name in ("mispredictions", "llc_misses", "l1d_replacements")])
        counters = description(self.traced)["counters"]
        self.assertEqual((counters["mispredicts"], counters["l1d_misses"]),
                         (self.counts["mispredictions"], self.counts["l1d_misses"]))
        self.assertEqual(counters["branches"], sql_value(self.traced, "select sum(control != 'none') from retired"))

    def test_every_slot_and_nearly_every_cycle_has_a_reason(self):
        self.assertEqual(sum(top_down(self.traced).values()), 4 * self.counts["cycles"])
        self.assertLess(gem5.unknown_share(self.traced), 0.05)

    def test_a_chase_waits_for_dram_at_its_own_addresses(self):
        first = int(symbol(self.program, "chain"), 16)
        self.assertEqual(self.at("chased", "level, data_address, data_bytes"),
                         [("dram", hex(first + 64 * line), 8) for line in range(MIXED_LINES)])
        (pc, cause), _ = cycles_by(table("analyze", self.traced, "causes"), "pc", "cause").most_common(1)[0]
        self.assertEqual((pc, cause), (symbol(self.program, "chased"), "dram"))
        self.assertRegex(microflow("diagnose", self.traced).stdout, r"[Ii]n chase\b")
        assert_chain_follows_edges(self.traced)

    def test_misses_fill_the_mshrs_and_then_wait(self):
        self.assertGreater(sum(wait > 0 for wait, in self.at("gathered", "mshr_wait")), MIXED_LINES / 2)
        self.assertEqual(4, sql_value(self.traced, """
            select max((select count(*) from requests b where b.cache = 'l1d' and b.acquire_cycle <= a.acquire_cycle
                        and b.end_cycle > a.acquire_cycle)) from requests a where a.cache = 'l1d'"""))

    def test_stores_that_miss_fill_the_store_queue(self):
        drains = sql_rows(self.traced, "select d.level, r.dispatch_bound from drains d join retired r using (seq) "
                                       f"where r.pc = {symbol(self.program, 'scattered')}")
        self.assertEqual([level for level, _ in drains], ["dram"] * MIXED_LINES)
        self.assertGreater(sum(bound == "sq" for _, bound in drains), 4)

    def test_a_load_is_tied_to_the_store_that_wrote_its_data(self):
        for store, load in (("stored", "forwarded"), ("narrow", "wide")):
            self.assertEqual(self.at(load, "store_producer"), self.at(store, "seq"))
        self.assertGreater(self.at("forwarded", "level, issue_bound").count(("store-forward", "memory-order")),
                           MIXED_ROUNDS / 2)
        self.assertGreater(self.at("wide", "issue_bound").count(("store-forward",)), MIXED_ROUNDS / 2)

    def test_squashes_name_their_sources(self):
        self.assertEqual(set(self.at("stored", "cause", "squashes")), {("memory-order",)})
        self.assertIn(("conditional",), self.at("tossed", "cause", "squashes"))
        self.assertEqual(0, sql_value(self.traced, """
            select count(*) from squashed v where v.squash_cause != 'unknown' and not exists (
                select * from squashes s where s.seq = v.squash_source and v.seq between first_seq and last_seq)"""))

    def test_an_atomic_is_three_micro_ops(self):
        self.assertEqual(self.at("counted", "micro_op, unit"), [(None, "system"), (1, "atomic"), (2, "system")])

    def test_every_module_runs(self):
        for module in module_names(self.traced):
            microflow("analyze", self.traced, module)
        microflow("report", self.traced, "-o", self.new_path("report.html"))


class StoredTrace(MixedProgram, Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.traced, cls.program = shutil.copytree(STORED, cls.new_path()), STORED / "trace/program.elf"
        cls.counts = json.loads((STORED / "gem5.json").read_text())


class Keys(Case):
    """run.py reads its command line before it needs gem5."""

    @classmethod
    def setUpClass(cls):
        spec = importlib.util.spec_from_file_location("run", gem5.HOST / "run.py")
        cls.script = sys.modules["run"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(cls.script)

    def test_the_defaults_are_those_of_the_preset_but_for_the_front_end(self):
        preset = json.loads((ROOT / "campaigns/machines/golden-cove.json").read_text())
        given = [f"{group}.{name}={preset[group][name]}" for key in self.script.KEYS if "." in key
                 for group, name in [key.split(".")] if key not in ("fetch.ftq", "l1i.latency")]
        self.assertEqual(self.script.parse(["a", "b", *given]).values, self.script.parse(["a", "b"]).values)

    def test_values_are_read_as_microflow_reads_them(self):
        job = self.script.parse(["a", "b", "l1d.size=48K", "l1d.ways=12", "llc.size=1.5MiB", "llc.ways=24",
                                 "branch.btb=4K", "instructions=2K", "core.frequency_mhz=2.5GHz", "env.A=b=c", "--",
                                 "x=1", "--"])
        self.assertEqual([job.values[key] for key in ("l1d.size", "llc.size", "branch.btb", "instructions",
                                                      "core.frequency_mhz")], [49152, 1572864, 4096, 2000, 2500])
        self.assertEqual((job.environment, job.arguments), ({"A": "b=c"}, ["x=1", "--"]))

    def test_bad_input_is_refused_with_its_cause(self):
        for word, message in (("l1d.mshr=4", "did you mean l1d.mshrs"), ("core.width=13", "from 1 to 12, not '13'"),
                              ("core.rob=1.5", "core.rob must be a whole number"), ("branch.btb=3", "a power of two"),
                              ("l2.size=768K", "l2.size must be l2.ways"), ("fetch.ftq=24", "must be 0"),
                              ("trace=no", "true or false"), ("input.txt", "arguments come after --")):
            with self.subTest(word):
                self.assertIn(message, call(sys.executable, gem5.HOST / "run.py", "a", "b", word, status=2).stderr)

    def test_any_text_gives_a_value_in_range_or_a_refusal(self):
        generator, accepted = random.Random(1), 0
        for _ in range(20000):
            name, key = generator.choice(list(self.script.KEYS.items()))
            text = "".join(generator.choices("0112248..KMGiBHz-+e _\n\u0663", k=generator.randrange(5)))
            value = key.parse(text)
            accepted += value is not None
            self.assertTrue(value is None or value in key.words or key.least <= value <= key.most, (name, text))
        self.assertGreater(accepted, 100)


class WithGem5(Case):
    @classmethod
    def setUpClass(cls):
        gem5.binary()
        super().setUpClass()

    @classmethod
    def simulate(cls, program, *words, status=0, options=(), **environment):
        run = cls.new_path()
        call(*gem5.run_py(program, run, *words, options=options), status=status, env={**os.environ, **environment})
        return run

    def configure(self, script, *words, status=0):
        """A user's own script, which finds its trace's directory in the environment or as TRACE among its words."""
        run = self.new_path()
        words = [run / "trace" if word == "TRACE" else word for word in words]
        done = call(*gem5.command(run, GUESTS / "gem5" / script, *words), status=status,
                    env={**os.environ, "MICROFLOW_TRACE": str(run / "trace")})
        return run, done.stderr


class FreshTrace(MixedProgram, WithGem5):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = gem5.mixed("-DMARKED")
        cls.traced = cls.simulate(cls.program, *SMALL, status=MIXED_STATUS,
                                  options=["--debug-flags=O3PipeView", "--debug-file=pipe.log"])
        cls.counts = gem5_counts(dumps(cls.traced)[0])

    def test_the_stages_are_those_of_gem5s_own_log(self):
        period = round(1e6 / description(self.traced)["frequency_mhz"])
        pattern = r"fetch:(\d+):\w+:\d+:(\d+):.*\n.*:(\d+)\n.*\n.*:(\d+)\n.*:(\d+)\n.*\n.*retire:(\d+)"
        logged = {int(seq): [int(tick) // period for tick in (fetch, *ticks)]
                  for fetch, seq, *ticks in re.findall(pattern, (self.traced / "gem5/pipe.log").read_text())}
        rows = sql_rows(self.traced, "select seq, fetch_cycle, decode_cycle, dispatch_cycle, issue_cycle + "
                                     "coalesce(mshr_wait, 0), commit_cycle from retired")
        self.assertEqual({seq: cycles for seq, *cycles in rows}, {seq: logged[seq] for seq, *_ in rows})


class PlantedCases(WithGem5):
    """The start of each window. tests/bench/gem5_host.py runs the whole programs."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.words = ["fast_forward=work-begin", "instructions=40K"]
        # The ideal program is so quick that it needs more to outweigh its first misses.
        cls.runs = {name: cls.simulate(gem5.marked_case(name), *cls.words, *["instructions=400K"] * (name == "ideal"))
                    for name in PLANTED}

    def test_the_counts_are_those_of_gem5(self):
        for name, run in self.runs.items():
            with self.subTest(name):
                self.assertEqual(mfir_counts(run), gem5_counts(dumps(run)[0]))
                self.assertEqual(description(run)["stopped"], "instructions")

    def test_tracing_changes_no_statistic(self):
        for name in ("coin", "gather", "footprint"):
            with self.subTest(name):
                bare = self.simulate(gem5.marked_case(name), *self.words, "trace=false")
                self.assertEqual(dumps(bare), dumps(self.runs[name]))
                self.assertFalse((bare / "trace").exists())

    def test_each_culprit_is_named_and_little_is_unknown(self):
        for name, run in self.runs.items():
            with self.subTest(name):
                slots = top_down(run)
                self.assertEqual(max(slots, key=slots.get), PLANTED[name][0])
                self.assertLess(gem5.unknown_share(run), 0.05)
                self.assertTrue(name == "ideal" or gem5.names_culprit(run, name, gem5.marked_case(name)))

    def test_the_evictor_is_named(self):
        program = gem5.marked_case("evictor")
        rows = [row for row in table("analyze", self.runs["evictor"], "evictions")
                if (row["cache"], row["victim_pc"]) == ("l1d", symbol(program, "culprit"))]
        self.assertEqual(max(rows, key=lambda row: row["misses"])["evictor_pc"], symbol(program, "evictor"))


class Runs(WithGem5):
    def test_without_markers_the_window_is_the_whole_run(self):
        run = self.simulate(gem5.mixed(), status=MIXED_STATUS)
        [statistics] = dumps(run)
        self.assertEqual(mfir_counts(run), gem5_counts(statistics))
        self.assertEqual(description(run)["start_cycle"], 0)
        self.assertNotIn("stopped", description(run))

    def test_prefetches_are_requests_too(self):
        run = self.simulate(gem5.mixed(), "l1d.prefetcher=next-line", "l2.prefetcher=stride", status=MIXED_STATUS)
        self.assertEqual(mfir_counts(run), gem5_counts(dumps(run)[0]))
        self.assertGreater(sql_value(run, "select count(*) from requests where kind = 'prefetch'"), 0)

    def test_a_budget_stops_the_run_and_seals_its_trace(self):
        run = self.simulate(guest("cases/coin.c"), MICROFLOW_MAX_CYCLES="3000")
        self.assertEqual(description(run)["stopped"], "cycle-limit")
        self.assertEqual(mfir_counts(run), gem5_counts(dumps(run)[0]))
        self.assertTrue(3000 < description(run)["end_cycle"] < 4000)

    def test_page_faults_are_not_taken_for_system_calls(self):
        source = ('#include <unistd.h>\nint main(void) { volatile char *pages = sbrk(1 << 24);\n'
                  'for (int i = 0; i < 1 << 22; i += 4096) pages[i] = 1; }')
        run = self.simulate(self.executable("touch.c", source, "riscv64-linux-gnu-gcc", "-O2", "-static"))
        first = table("analyze", run, "findings")[0]
        self.assertEqual((first["mechanism"], first["function"]), ("serialization", "main"))
        self.assertIn("page fault", first["evidence"])

    def test_the_program_gets_its_arguments_and_environment(self):
        source = ('#include <stdio.h>\n#include <stdlib.h>\n'
                  'int main(int n, char **v) { printf("%s %s\\n", v[1], getenv("A")); return n; }')
        program, output = self.executable("echo.c", source, "riscv64-linux-gnu-gcc", "-static"), self.new_path("out")
        self.simulate(program, f"stdout={output}", "env.A=b c", "--", "x=1", status=2)
        self.assertEqual(output.read_text(), "x=1 b c\n")

    def test_bad_input_is_refused_with_its_cause(self):
        blocked = self.new_file("file", "")
        for program, run, words, message in (
                (self.new_path("absent"), self.new_path(), [], "cannot read"),
                (self.new_file("text", "text"), self.new_path(), [], "not a 64-bit ELF"),
                (gem5.mixed(), self.new_path(), ["fast_forward=work-begin"], "was not reached"),
                (gem5.mixed(), blocked / "run", [], str(blocked))):
            with self.subTest(message):
                done = call(*gem5.command(self.new_path(), gem5.HOST / "run.py", program, run, *words), status=None)
                self.assertNotEqual(done.returncode, 0)
                self.assertIn(message, done.stderr.splitlines()[-1])
                self.assertFalse((run / "trace/description.json").exists())


class UsersScripts(WithGem5):
    CPU = "board.processor.cores.core"

    def test_a_board_is_traced_between_its_markers(self):
        run, _ = self.configure("board.py", gem5.mixed("-DMARKED"), "o3")
        caches = {level: f"board.cache_hierarchy.{name}"
                  for level, name in (("l1i", "l1icaches"), ("l1d", "l1dcaches"), ("l2", "l2cache"))}
        self.assertEqual(mfir_counts(run, caches), gem5_counts(dumps(run)[0], self.CPU, caches))
        described = description(run)
        self.assertEqual((described["settings"]["l2.size"], described["frequency_mhz"]), (256 << 10, 2000))

    def test_without_classic_caches_no_level_is_guessed(self):
        run, errors = self.configure("board.py", gem5.mixed("-DMARKED"), "no-caches")
        self.assertIn("no classic caches", errors)
        self.assertIn("no classic caches", " ".join(description(run)["cannot_show"]))
        self.assertEqual(mfir_counts(run, {}), gem5_counts(dumps(run)[0], self.CPU, {}))
        self.assertEqual(set(sql_rows(run, "select distinct level from retired")), {(None,), ("store-forward",)})

    def test_another_kind_of_core_is_refused(self):
        _, errors = self.configure("board.py", gem5.mixed(), "in-order", status=1)
        self.assertIn("only O3 cores can be traced, and this system has RiscvTimingSimpleCPU", errors)

    def test_each_core_gets_its_own_trace(self):
        run, _ = self.configure("two_cores.py", gem5.mixed(), "TRACE")
        for number, traced in enumerate((run, run / "core1")):
            cpu = f"system.cpu{number}"
            caches = {"l1i": f"{cpu}.icache", "l1d": f"{cpu}.dcache"}
            self.assertEqual(mfir_counts(traced, caches), gem5_counts(dumps(run)[0], cpu, caches))
            self.assertLess(gem5.unknown_share(traced), 0.05)

    def test_a_run_that_the_script_cuts_short_says_so(self):
        run, _ = self.configure("two_cores.py", gem5.mixed(), "TRACE", 2_000_000)
        self.assertEqual(description(run)["stopped"], "instructions")

    def test_markers_that_do_not_leave_the_simulation_loop_set_the_window(self):
        program = gem5.mixed("-DMARKED")
        run, _ = self.configure("two_cores.py", program, "TRACE")
        tosses = [sql_value(traced, f"select count(*) from retired where pc = {symbol(program, 'tossed')}")
                  for traced in (run, run / "core1")]
        self.assertEqual(min(tosses), MIXED_ROUNDS)

    def test_stores_that_go_one_at_a_time_are_charged_their_misses(self):
        program = gem5.mixed()
        run, _ = self.configure("two_cores.py", program, "TRACE")
        store = symbol(program, "scattered")
        causes = cycles_by([row for row in table("analyze", run, "causes") if row["pc"] == store], "cause")
        self.assertGreater(causes["dram"], 0.8 * sum(causes.values()))


if __name__ == "__main__":
    store_run()

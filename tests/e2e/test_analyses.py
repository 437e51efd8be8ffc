"""The analyses find the causes that were planted in the programs of tests/guests/cases."""
import csv
import io
import shutil

from loops import LoopCase
from runs import cycles_by
from support import WINDOW, Case, guest, microflow, settings, symbol, table

# Program, top-down bucket, and what the instruction labelled `culprit` may be charged with.
PLANTED = {"coin": ("bad-speculation", {"mispredict"}), "dispatch": ("bad-speculation", {"mispredict"}),
           "evictor": ("backend", {"l2"}), "gather": ("backend", {"mshr"}), "chase": ("backend", {"dram"}),
           "decoy": ("backend", {"dram"}), "divide": ("backend", {"execute"}), "footprint": ("frontend", {"icache"}),
           "ideal": ("retiring", None)}


class Planted(Case):
    @classmethod
    def trace(cls, name, *changes):
        """The window's start, compiled. The ELF is gone afterwards."""
        copy = shutil.copy(guest(f"cases/{name}.c"), cls.new_path("program"))
        run, result = cls.sim("--elf", copy, "--trace", "--start-pc", "roi_begin", "--instructions", "150K",
                              *settings(*changes))
        copy.unlink()
        return run, result

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.runs = {name: cls.trace(name, *["fetch.ftq=0"] * (name == "footprint")) for name in PLANTED}

    def test_the_largest_bucket_and_cause_are_the_planted_ones(self):
        for name, (bucket, causes) in PLANTED.items():
            with self.subTest(name):
                run, result = self.runs[name]
                self.assertEqual(max(result["tma"], key=result["tma"].get), bucket)
                if not causes:
                    continue
                rows = table("analyze", run, "causes")
                place = "function" if name == "footprint" else "pc"
                (where, cause), _ = cycles_by(rows, place, "cause").most_common(1)[0]
                self.assertEqual(where, "sprawl" if name == "footprint" else symbol(guest(f"cases/{name}.c"), "culprit"))
                self.assertIn(cause, causes)
                self.assertLess(cycles_by(rows, "cause")["pipeline"], result["cycles"] / 10)
                function = next(row["function"] for row in rows if row[place] == where)
                self.assertRegex(microflow("diagnose", run).stdout, rf"(?s)Where .*[Ii]n {function}\b.*Try ")

    def test_nothing_is_wrong_with_the_ideal_program(self):
        for name, (run, _) in self.runs.items():
            self.assertEqual("Nothing is wrong" in microflow("diagnose", run).stdout, name == "ideal", name)

    def test_the_evictor_is_named(self):
        program, run = guest("cases/evictor.c"), self.runs["evictor"][0]
        rows = [row for row in table("analyze", run, "evictions")
                if (row["cache"], row["victim_pc"]) == ("l1d", symbol(program, "culprit"))]
        self.assertEqual(max(rows, key=lambda row: row["misses"])["evictor_pc"], symbol(program, "evictor"))

    def test_the_chain_follows_a_miss_down_to_dram(self):
        hops = table("analyze", self.runs["gather"][0], "chain", "--pc", symbol(guest("cases/gather.c"), "culprit"))
        self.assertEqual([hop["resource"] for hop in hops if hop["cause"] == "miss"], ["l1d.mshr", "l2.mshr", "llc.mshr"])
        self.assertIn("dram.bank", [hop["resource"] for hop in hops])

    def test_a_miss_is_split_alike_whichever_domains_were_traced(self):
        def waits(domains):
            run = self.trace_case("gather", 3000, "--domains", domains)[0]
            hops = table("analyze", run, "chain", "--class", "memory")
            return {hop["cause"]: hop["to_cycle"] - hop["from_cycle"] for hop in hops if hop["cause"] in ("mshr", "dram-queue")}
        whole = waits("core,cache,dram")
        self.assertEqual(len(whole), 2)
        self.assertEqual([waits("core"), waits("core,cache")], [whole, whole])

    def test_a_drain_pivots_to_the_head_of_the_reorder_buffer(self):
        hops = table("analyze", self.runs["chase"][0], "chain", "--class", "rob-drain", "--function", "chase")
        self.assertEqual([hop["cause"] for hop in hops[:2]], ["rob-drain", "rob-head"])
        self.assertLess(hops[1]["seq"], hops[0]["seq"])

    def test_all_mshrs_are_held_by_other_iterations_while_a_load_waits_for_one(self):
        run = self.runs["gather"][0]
        rows = [row for row in table("analyze", run, "holders", "--function", "gather") if row["resource"] == "l1d.mshr"]
        self.assertEqual(sum(row["cycles"] for row in rows), 12 * (rows[0]["to_cycle"] - rows[0]["from_cycle"]))
        self.assertEqual(rows[0]["iterations"], rows[0]["holders"])

    def test_a_difference_goes_to_what_changed(self):
        before, after = self.runs["divide"], self.trace("divide", "latency.div=10")
        rows = table("diff", before[0], after[0])
        self.assertEqual((rows[0]["cause"], rows[0]["function"]), ("execute", "divide"))
        self.assertAlmostEqual(rows[0]["change"] / (after[1]["cycles"] - before[1]["cycles"]), 1, delta=0.02)

    def test_csv_and_json_hold_the_same_rows(self):
        run = self.runs["coin"][0]
        rows = list(csv.DictReader(io.StringIO(microflow("analyze", run, "symptoms", "--format", "csv", "--top", 3).stdout)))
        self.assertEqual(len(rows), 3)
        self.assertEqual(rows, [{key: str(value) for key, value in row.items()} for row in table("analyze", run, "symptoms")[:3]])

    def test_bad_requests_are_named(self):
        run = self.runs["coin"][0]
        untraced = self.sim("--elf", guest("cases/coin.c"), *WINDOW)[0]
        unopened = self.new_path()
        microflow("sim", "--program", 5, "--trace", "--skip", "1M", "-o", unopened, status=1)
        for words, message in [(["analyze", run, "symptom"], "did you mean 'symptoms'"),
                               (["diagnose", run, "--function", "tos"], "did you mean 'toss'"),
                               (["analyze", run, "chain", "--seq", "1T"], "no instruction"),
                               (["diagnose", run, "--pc", "0x1"], "no instruction at 0x1"),
                               (["diagnose", untraced], "simulate it with --trace"),
                               (["diagnose", unopened], "it ended as failed"),
                               (["diagnose", self.scratch / "absent"], "absent")]:
            self.assertIn(message, microflow(*words, status=2).stderr)


class Forwarding(LoopCase):
    def test_a_load_that_is_wider_than_its_store_pays_for_the_drain(self):
        program = self.build(".globl wide; wide: ld t0, (s0); addi t0, t0, 1; sb t0, (s0)")
        top = table("analyze", self.trace(program)[0], "causes")[0]
        self.assertEqual((top["pc"], top["cause"]), (symbol(program, "wide"), "store-forward"))
        self.assertEqual(round(top["cycles"] / 1000), 1 + 5)  # from commit to the port, and the L1D's latency

    def test_an_atomic_pays_for_the_drain_of_older_stores_as_serialization(self):
        run = self.trace(self.build("sd s1, 8(s0); amoadd.d t0, s1, (s0)"))[0]
        causes = cycles_by(table("analyze", run, "causes"), "cause")
        self.assertEqual((round(causes["l1d"] / 1000), causes["store-forward"]), (5, 0))

"""The modules that count by data object."""
import shutil
from collections import Counter

from misses import LINE, ROUNDS, KernelCase
from support import ROOT, guest, microflow, table
from test_weighted_whole import RegionsCase


class Objects(KernelCase):
    def test_a_globals_figures_follow_from_its_loop(self):
        """1,024 lines are too many for the L2, and fit the last-level cache."""
        row, loads = self.row_of(self.kernel("sum_field"), "orders"), ROUNDS * 1024
        wanted = {"kind": "global", "bytes": 1024 * 192, "loads": loads, "stores": 0, "l1d_misses": loads,
                  "l2_misses": loads, "llc_misses": 0, "line_use": 8 / LINE, "capacity": loads, "conflict": 0,
                  "cold": 0}
        self.assertEqual({key: row[key] for key in wanted}, wanted)

    def test_objects_have_all_the_critical_paths_cycles_in_misses(self):
        run = self.kernel("descend")
        causes = [row for row in table("analyze", run, "causes")
                  if row["cause"] in ("l2", "llc", "dram", "dram-queue", "mshr")]
        self.assertEqual(sum(row["miss_cycles"] for row in table("analyze", run, "objects")),
                         sum(row["cycles"] for row in causes))

    def test_a_miss_has_its_own_class_in_each_cache(self):
        """A column's 200 lines are more than the L1D has, and fewer than the L2."""
        run = self.kernel("sum_aligned_columns")
        for cache, kind in (("l1d", "capacity"), ("l2", "conflict")):
            row = self.row_of(run, "aligned", "object_misses", cache=cache, requester="demand")
            self.assertEqual(row[kind], row["misses"])
            self.assertAlmostEqual(row["misses"], ROUNDS * 8 * 200, delta=8)

    def test_stores_use_the_lines_that_they_fetch(self):
        row = self.row_of(self.kernel("short_ring_and_buffer"), "buffer")
        self.assertAlmostEqual(row["l1d_misses"], ROUNDS * 16384 // LINE, delta=ROUNDS)
        self.assertAlmostEqual(row["line_use"], 1, places=2)

    def test_an_address_belongs_to_the_block_that_holds_it_at_the_time(self):
        """The allocator's own links in a block count too, at most 4 a call."""
        run = self.kernel("tenants")
        self.assertEqual(table("query", run, "select count(distinct address) as n from allocations "
                               "where bytes = 256 and first_seq is not null"), [{"n": 1}])
        for name, loads in (("heap:first_tenant", 32), ("heap:second_tenant", 8)):
            row = self.row_of(run, name)
            self.assertEqual((row["kind"], row["bytes"], row["blocks"]), ("heap", 256, ROUNDS))
            self.assertIn(row["loads"], range(ROUNDS * loads, ROUNDS * (loads + 4) + 1))
        self.assertGreater(self.row_of(run, "stack")["stores"], 0)

    def test_prefetches_are_not_misses_of_the_load(self):
        run, loads = self.kernel("follow_records", "l2.prefetcher=next-line"), ROUNDS * 384
        row = self.row_of(run, "records")
        self.assertLessEqual(row["l2_misses"], loads)
        self.assertGreaterEqual(row["l2_misses"] + row["wrong_path_misses"], loads * 19 // 20)
        self.assertAlmostEqual(row["prefetches"], loads, delta=loads / 20)
        evictions = [row for row in table("analyze", run, "evictions")
                     if (row["cache"], row["victim_function"]) == ("l2", "follow")]
        self.assertIn(sum(row["misses"] for row in evictions), range(loads * 9 // 10, loads + 1))
        self.assertAlmostEqual(sum(row["prefetches"] for row in evictions), loads, delta=loads / 20)

    def test_the_wrong_path_is_apart(self):
        def wrong(run, module):
            return sum(row["wrong_path_misses"] for row in table("analyze", run, module)
                       if row.get("cache", "l1d") == "l1d")
        run, perfect = self.kernel("descend"), self.kernel("descend", "ideal.branch=true")
        [l1d] = [row for row in table("analyze", run, "wrong_path_memory") if row["level"] == "l1d"]
        self.assertGreater(l1d["wrong_path_requests"], 100)
        self.assertAlmostEqual(wrong(run, "objects"), l1d["wrong_path_requests"], delta=12)
        self.assertGreater(wrong(run, "evictions"), 100)
        self.assertEqual((wrong(perfect, "objects"), wrong(perfect, "evictions")), (0, 0))

    def test_a_run_without_addresses_says_so(self):
        run = shutil.copytree(ROOT / "tests/stored/v1/mfir", self.new_path())
        self.assertEqual(table("analyze", run, "objects"), [])
        self.assertIn("does not record data_address", microflow("analyze", run, "objects").stderr)


class WeightedObjects(RegionsCase):
    def test_the_whole_is_the_weighted_sum_of_its_regions(self):
        weights = {4: 0.25, 7: 0.75}
        whole = self.launch(guest("misses/kernels.c"), weights, args=["sum_field"], instructions="4K", trace=True)
        loads = Counter()
        for number, weight in enumerate(weights.values(), 1):
            for row in table("analyze", whole, "objects", "--region", number):
                loads[row["object"]] += weight * row["loads"]
        found = table("analyze", whole, "objects")
        self.assertEqual((found[0]["object"], found[0]["bytes"]), ("orders", 1024 * 192))
        self.assertAlmostEqual(found[0]["line_use"], 8 / LINE, places=3)
        self.assertAlmostEqual(found[0]["loads"] / sum(row["loads"] for row in found),
                               loads["orders"] / loads.total(), places=3)

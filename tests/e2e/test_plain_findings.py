"""Findings name the data as its author would, advise only what fits it, and claim no more than a change can gain."""
import functools

from loops import RANDOM, SEED, LoopCase, repeat
from misses import CACHES
from support import GUESTS, WINDOW, Case, guest, settings, table
from test_findings import diagnosis, figure, findings
from test_weighted_whole import RegionsCase

SOURCE = "findings/structures.c"


class Structures(Case):
    @classmethod
    @functools.cache
    def kernel(cls, name):
        return cls.sim("--elf", guest(SOURCE), "--trace", *WINDOW, *settings(*CACHES), "--", name)[0]

    def heap_objects(self, name):
        return {row["object"]: row for row in table("analyze", self.kernel(name), "objects") if ":" in row["object"]}

    def test_wrappers_are_passed_over_and_a_constructor_is_not(self):
        self.assertEqual({name: row["blocks"] for name, row in self.heap_objects("table").items()},
                         {"heap:make_table": 1, "heap:new_node": 4096 + 1})

    def test_a_function_that_uses_its_block_is_no_wrapper(self):
        self.assertEqual(set(self.heap_objects("own")), {"heap:with_scratch", "heap:halve"})

    def test_two_calls_of_a_wrapper_in_one_function_are_two_objects(self):
        lines = (GUESTS / SOURCE).read_text().splitlines()
        spare = next(number for number, text in enumerate(lines, 1) if "/* spare */" in text)
        rows = [row for row in table("analyze", self.kernel("columns"), "objects") if row["object"] == "heap:make_rows"]
        self.assertEqual({(row["line"], row["bytes"]) for row in rows}, {(spare - 1, 24 * 8), (spare, 1000)})

    def test_a_helper_from_a_header_is_passed_over_and_the_array_is_named_once(self):
        self.assertEqual(list(self.heap_objects("sorted")), ["heap:make_sorted"])
        row = next(row for row in findings(self.kernel("sorted")) if row["object"])
        self.assertRegex(row["evidence"], r"the 480 KiB array allocated in make_sorted \(structures.c:\d+\)")
        self.assertIn("that array", row["remedy"])
        self.assertEqual(diagnosis(self.kernel("list")).count("allocated in"), 1)

    def test_each_structure_gets_its_own_remedy(self):
        advice = {"table": "open addressing", "tree": "B-tree", "list": "in an array", "sorted": "small index",
                  "columns": "Swap the loops"}
        for name, wanted in advice.items():
            remedies = " ".join(row["remedy"] for row in findings(self.kernel(name)))
            self.assertEqual([words for words in advice.values() if words in remedies], [wanted], name)

    def test_equal_steps_between_blocks_are_no_reason_to_swap_loops(self):
        rows = findings(self.kernel("column"))
        self.assertEqual(rows[0]["object"], "heap:make_rows")
        self.assertNotIn("loops", " ".join(row["remedy"] for row in rows))

    def test_unrelated_library_calls_of_one_function_are_two_findings(self):
        run = self.kernel("libraries")
        shares = {row["function"]: row["share"] for row in table("analyze", run, "callers")}
        rows = {row["via"]: row for row in findings(run) if row["mechanism"] == "work"}
        self.assertEqual(set(rows), {"qsort", "snprintf"})
        for via, row in rows.items():
            self.assertAlmostEqual(row["gain"], shares[via], delta=0.01)

    def test_two_objects_of_one_loop_share_the_gain_of_an_ideal_cache(self):
        """The loop has no branch to mispredict, so all of its findings are misses."""
        options = ["--elf", guest(SOURCE), *WINDOW, *settings(*CACHES)]
        real, ideal = (self.sim(*options, *settings(f"ideal.l1d={flag}"), "--", "pair")[1]["cycles"]
                       for flag in ("false", "true"))
        rows = [row for row in findings(self.kernel("pair")) if row["object"]]
        self.assertEqual([row["basis"] for row in rows], ["estimate"] * 2)
        self.assertAlmostEqual(sum(row["gain"] for row in rows), 1 - ideal / real, delta=0.05)

    def test_the_text_needs_no_manual_and_its_gain_agrees_with_its_first_line(self):
        for name in ("table", "tree", "list", "sorted", "columns", "libraries"):
            text = diagnosis(self.kernel(name))
            lead = text[:text.index(" Try ")]
            self.assertNotRegex(lead, r"\b(window|critical path|L1D|retir|Slots)", name)
            self.assertNotRegex(text, "the window goes|critical path", name)
            lost, gain = figure(r"^What (\d+)%", text), figure(r"Gain [^%]*?(\d+)%", text)
            self.assertLessEqual(gain, lost, name)
            self.assertRegex(text, r"Gain (At most|Removing this cause would save (up to|roughly|at most))")
            if lost - gain > 4:
                self.assertIn(f"less than the {lost:.0f}% above", text)


class Gains(LoopCase):
    def test_misses_with_a_chain_close_behind_gain_only_the_difference(self):
        """Each step through a ring of 128 KiB takes a little longer than the division beside it."""
        ring = ("mv a0, s0; mv t1, s0; li t2, 2047; 2: addi t3, t1, 64; sd t3, (t1); mv t1, t3; addi t2, t2, -1;"
                "bnez t2, 2b; sd s0, (t1)")
        program = self.build("ld a0, (a0); divu a2, a2, s1", setup=ring, data_bytes=1 << 17, iterations=3000)
        run, result = self.trace(program, "l2.latency=24")
        ideal = self.sim("--elf", program, *WINDOW, *settings("l2.latency=24", "ideal.l1d=true"))[1]["cycles"]
        [row] = [row for row in findings(run) if row["mechanism"] == "pointer-chase"]
        self.assertGreater(row["cycles"], 0.9 * result["cycles"])
        self.assertAlmostEqual(row["gain"], 1 - ideal / result["cycles"], delta=0.03)

    def test_the_requests_of_a_long_wait_are_not_said_to_hold_the_slots_at_once(self):
        body = f"{RANDOM}; srli t1, s2, 41; add t1, t1, s0; lb t2, (t1)"
        text = diagnosis(self.trace(self.build(body, setup=SEED, data_bytes=1 << 23, iterations=400))[0])
        self.assertIn("12 slots", text)
        self.assertGreater(figure(r"During that wait, (\d+) requests [^.]*took turns", text), 12)

    def test_code_that_ran_in_the_skipped_part_is_a_cold_start(self):
        def first(*window):
            run, _ = self.sim("--elf", guest("cases/footprint.c"), "--trace", "--instructions", 20000, *window)
            return findings(run)[0]["mechanism"]
        self.assertEqual(first("--skip-to", "roi_begin"), "cold-start")
        self.assertEqual(first("--start-pc", "sprawl"), "cold")
        self.assertEqual(first("--skip-to", "roi_begin", "--warm", "all", *settings("fetch.ftq=0")), "code-footprint")

    def test_an_access_across_two_lines_uses_both(self):
        run, _ = self.trace(self.build(repeat(8, "ld t0, 4(s3)", "addi s3, s3, 8"), setup="mv s3, s0",
                                       data_bytes=1 << 16, iterations=500))
        self.assertAlmostEqual(table("analyze", run, "objects")[0]["line_use"], 1, delta=0.01)


class Spills(Case):
    def unoptimised(self, *changes):
        return self.sim("--elf", guest("findings/spills.c", "-O0"), "--trace", *WINDOW, *settings(*changes))[0]

    def test_a_needless_wait_is_no_finding_while_the_dividers_are_always_busy(self):
        rows = findings(self.unoptimised())
        self.assertEqual([(row["mechanism"], row["function"]) for row in rows], [("unit-contention", "fold")])

    def test_spills_that_the_predictor_ties_together_ask_for_optimisation(self):
        run = self.unoptimised("units.mul=16", "latency.div=80")
        first = findings(run)[0]
        self.assertEqual((first["mechanism"], first["object"]), ("false-dependence", "stack"))
        self.assertIn("-O2", first["remedy"])
        self.assertNotIn("core.store_sets=0", [fix["change"] for fix in table("analyze", run, "fixes")])

    def test_stores_from_before_the_window_miss_no_cache_in_it(self):
        """The array is filled just before the window, whose first cycles still see those stores' misses go down."""
        run, _ = self.sim("--elf", guest("findings/spills.c"), "--trace", *WINDOW)
        for row in table("analyze", run, "objects"):
            self.assertTrue(row["l1d_misses"] >= row["l2_misses"] >= row["llc_misses"], row)


class FewRegions(RegionsCase):
    def test_a_finding_that_rests_on_one_heavy_region_has_a_caution(self):
        def text(points):
            run = self.launch(guest("campaign/phases.c"), points, args=["100"], instructions="4K", trace=True)
            return diagnosis(run)
        self.assertIn("rests on one sample of 4,000 instructions", text({18: 0.97, 30: 0.03}))
        self.assertNotIn("rests on", text({4: 0.25, 8: 0.25, 12: 0.25, 18: 0.25}))

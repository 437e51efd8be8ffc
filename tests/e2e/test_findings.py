"""Each mechanism of the core is found where it is planted, and not in its control. Figures come from arithmetic."""
import random
import re
import shutil

from loops import RANDOM, SEED, LoopCase, repeat
from support import GUESTS, ROOT, WINDOW, guest, microflow, settings, table
from traces import FLAGS, IP, record

COIN = f"{RANDOM}; andi t3, s2, 1; beqz t3, 1f; nop; 1:"


def findings(run, *options):
    return table("analyze", run, "findings", *options)


def mechanisms(run):
    return [row["mechanism"] for row in findings(run)]


def diagnosis(run, *options):
    return " ".join(microflow("diagnose", run, *options).stdout.split())


def figure(pattern, text):
    return float(re.search(pattern, text)[1].replace(",", ""))


def function(name, body):
    return f".type {name}, @function\n{name}: {body}\n.size {name}, . - {name}\n"


class Loops(LoopCase):
    def loop(self, body, *changes, **parts):
        run, result = self.trace(self.build(body, **parts), *changes)
        return run, result["cycles"]

    def first(self, run, mechanism):
        row = findings(run)[0]
        self.assertEqual(row["mechanism"], mechanism, row)
        return row

    def test_a_chain_is_told_by_its_operations(self):
        row = self.first(self.loop("divu a0, a0, s1; mul a0, a0, s1; addi a0, a0, 1")[0], "dependence-chain")
        self.assertIn("24 cycles: 20 in divisions, 3 in multiplications, 1 in simple", row["evidence"])
        self.assertNotIn("second chain", row["evidence"])
        self.assertAlmostEqual(row["gain"], 1 - 1 / 24, delta=0.02)

    def test_a_second_chain_that_is_nearly_as_long_is_named(self):
        row = self.first(self.loop("divu a0, a0, s1;" + repeat(6, "mul a1, a1, s1"))[0], "dependence-chain")
        self.assertEqual(figure(r"second chain.* (\d+) cycles a turn", row["evidence"]), 6 * 3)
        self.assertAlmostEqual(figure(r"first would save (\d+)%", row["evidence"]), 100 * (1 - 18 / 20), delta=1)
        short = self.first(self.loop("divu a0, a0, s1;" + repeat(2, "mul a1, a1, s1"))[0], "dependence-chain")
        self.assertNotIn("second chain", short["evidence"])
        self.assertAlmostEqual(short["gain"], 1 - 6 / 20, delta=0.02)

    def test_independent_divisions_queue_and_form_no_chain(self):
        [row] = findings(self.loop("divu a0, s0, s1; divu a1, s0, s1; divu a2, s0, s1")[0])
        self.assertEqual(row["mechanism"], "unit-contention")
        self.assertIn("60% of the instructions there are divisions. The core has 2 units", row["evidence"])
        self.assertAlmostEqual(row["gain"], 1 - 1 / 30, delta=0.02)

    def test_a_coin_is_mispredicted_half_the_time_and_replay_gives_the_gain(self):
        program = self.build(COIN, setup=SEED, iterations=2000)
        run, result = self.trace(program)
        row = self.first(run, "unpredictable-branch")
        self.assertAlmostEqual(figure(r"mispredicted ([\d,]+) times in 2,000 ", row["evidence"]), 1000, delta=100)
        ideal = self.sim("--elf", program, *WINDOW, *settings("ideal.branch=true"))[1]["cycles"]
        self.assertEqual(row["basis"], "replay")
        self.assertAlmostEqual(row["gain"], 1 - ideal / result["cycles"], delta=0.05)

    def test_mispredictions_in_the_shadow_of_a_chain_are_no_finding(self):
        self.assertEqual(mechanisms(self.loop(f"{COIN}; divu s5, s5, s1; divu s5, s5, s1", setup=SEED)[0]),
                         ["dependence-chain"])

    def test_the_wait_for_a_mispredicted_branch_is_no_second_cause(self):
        # The two loads take about as long as starting again does.
        body = f"{RANDOM}; ld t4, (s0); ld t4, 16(t4); and t3, t4, s2; beqz t3, 1f; nop; 1:"
        run, _ = self.loop(body, "l1d.latency=7", setup=f"{SEED}; sd s0, (s0); sd s1, 16(s0)")
        causes = {cause: sum(row["cycles"] for row in table("analyze", run, "causes") if row["cause"] == cause)
                  for cause in ("mispredict", "l1d")}
        self.assertAlmostEqual(causes["mispredict"] / causes["l1d"], 1, delta=0.1)
        self.assertGreater(self.first(run, "unpredictable-branch")["cycles"], 0.9 * sum(causes.values()))
        self.assertEqual(table("analyze", run, "diagnosis")[0]["verdict"], "bottleneck")
        self.assertNotIn(" tie", diagnosis(run))

    def test_returns_overflow_only_beyond_the_depth_of_the_stack(self):
        def nest(depth):
            calls = [function(f"f{i}", f"addi s0, s0, 8; sd ra, (s0); jal f{i + 1}; ld ra, (s0); addi s0, s0, -8; ret")
                     for i in range(1, depth)]
            return self.loop("jal f1", functions="".join(calls) + function(f"f{depth}", "ret"), iterations=100)[0]
        row = self.first(nest(50), "return-overflow")
        self.assertIn("Calls nest 50 deep, and the processor remembers only the latest 32", row["evidence"])
        self.assertAlmostEqual(figure(r"mispredicted ([\d,]+) times", row["evidence"]), 100 * (50 - 32), delta=100)
        self.assertNotIn("return-overflow", mechanisms(nest(30)))

    def test_a_return_to_somewhere_else_is_no_overflow(self):
        run, _ = self.loop("jal skip; nop", functions=function("skip", "addi ra, ra, 4; ret"))
        self.assertEqual(mechanisms(run), ["return-mismatch"])

    def test_code_that_is_spread_over_many_functions_is_placed_at_their_caller(self):
        def rules(count):
            callees = "".join(function(f"f{i}", repeat(63, "nop") + "; ret") for i in range(count))
            calls = "; ".join(f"jal f{i}" for i in range(count))
            caller = function("caller", f"mv s9, ra; {calls}; mv ra, s9; ret")
            return self.loop("jal caller", "fetch.ftq=0", functions=callees + caller, iterations=4)[0]
        row = self.first(rules(256), "code-footprint")
        self.assertEqual(row["function"], "caller")
        size = 256 * (64 + 1) * 4 // 1024
        self.assertIn(f"{size} KiB of code, and the instruction cache holds 32 KiB", row["evidence"])
        self.assertNotIn("code-footprint", mechanisms(rules(64)))

    def test_more_jumps_than_the_btb_holds(self):
        jumps = repeat(200, "j .+8", "nop")
        row = self.first(self.loop(jumps, "branch.btb=16", iterations=20)[0], "btb-miss")
        self.assertAlmostEqual(figure(r"jumps from (\d+) places", row["evidence"]), 200, delta=3)
        self.assertNotIn("btb-miss", mechanisms(self.loop(jumps, iterations=20)[0]))

    def test_a_load_of_more_than_was_stored_waits_and_a_load_of_as_much_is_a_chain(self):
        row = self.first(self.loop("sw a0, (s0); ld a0, (s0)")[0], "store-forward")
        self.assertRegex(row["evidence"], "loads 8 bytes .* stored 4 bytes")
        row = self.first(self.loop("sd a0, (s0); ld a0, (s0); addi a0, a0, 1")[0], "dependence-chain")
        self.assertIn("stored and loaded again", row["evidence"])

    def test_a_load_that_met_a_store_once_is_held_back_for_ever(self):
        # The store's address is late, and is the load's only in the first iteration.
        body = "ld a0, (s0); mul t0, a0, zero; mul t0, t0, s1; add t0, t0, s3; sd s1, (t0); addi s3, s0, 64"
        program = self.build(body, setup="mv s3, s0")
        run, result = self.trace(program)
        row = self.first(run, "false-dependence")
        self.assertIn("none needed the store's data", row["evidence"])
        free = self.sim("--elf", program, *WINDOW, *settings("core.store_sets=0"))[1]["cycles"]
        self.assertAlmostEqual(row["gain"], 1 - free / result["cycles"], delta=0.05)
        self.assertEqual(findings(self.loop(body, setup="addi s3, s0, 64")[0]), [])

    def test_misses_that_a_false_dependence_held_back_overlap_only_as_far_as_the_core_allows(self):
        # Each load misses, and the store's address needs its data. They meet in the second iteration, or never.
        body = "ld a0, (s0); add t0, a0, s3; sd zero, (t0); addi s0, s0, 64; mv s3, s4;"
        for more, change in (repeat(60, "addi a2, a3, 1"), "core.rob=128"), ("", "l1d.mshrs=2"), ("", "core.sq=3"):
            with self.subTest(change):
                (run, held), (_, free) = (
                    self.loop(body + more, change, setup=f"mv s4, s0; addi s3, s0, {first}", data_bytes=1 << 17)
                    for first in (64, 0))
                gains = {row["mechanism"]: row["gain"] for row in findings(run)}
                self.assertAlmostEqual(gains["false-dependence"], 1 - free / held, delta=0.05)

    def test_a_gain_that_replay_overstates_has_a_caution(self):
        # The branch waits for a miss, and its wrong path begins the next misses, which replay cannot know.
        late = f"ld a0, (s0); addi s0, s0, 64; {RANDOM}; andi t3, s2, 1; add t3, t3, a0; beqz t3, 1f; nop; 1:"
        run, _ = self.loop(late, setup=SEED, data_bytes=1 << 17)
        rank = mechanisms(run).index("unpredictable-branch") + 1
        self.assertRegex(diagnosis(run), rf"the gain of finding [\d, ]*{rank}[\d, ]* may be far off, because loads")
        self.assertNotIn("may be far off", diagnosis(self.loop(COIN, setup=SEED)[0]))

    def test_misses_that_come_in_bursts_do_not_wait_alone(self):
        miss, work = "ld a0, (s0); addi s0, s0, 1088;", repeat(600, "addi a2, a3, 1") + ";"
        for body, alone in ((miss + work) * 8, True), (miss * 8 + work * 8, False):
            run, _ = self.loop(body, iterations=40, data_bytes=1 << 20)
            self.assertEqual("each waits alone" in diagnosis(run), alone)

    def test_without_a_predictor_a_load_passes_its_store_every_time(self):
        body = "mul t0, s0, s1; sd s11, (t0); ld a0, (s0)"
        row = self.first(self.loop(body, "core.store_sets=0")[0], "order-violation")
        self.assertAlmostEqual(figure(r"^([\d,]+) times", row["evidence"]), 1000, delta=2)
        self.assertNotIn("order-violation", mechanisms(self.loop(body)[0]))

    def test_atomics_run_alone(self):
        row = self.first(self.loop("amoadd.d a0, s1, (s0)")[0], "serialization")
        self.assertAlmostEqual(figure(r"([\d,]+) times", row["evidence"]), 1000, delta=2)
        self.assertEqual(row["basis"], "estimate")

    def test_two_causes_are_two_findings_in_the_order_of_their_gains_and_a_filter_picks_one(self):
        steps = {"other": "mul a0, a0, s1; mul a0, a0, s1", "slow": "divu a0, a0, s1"}
        functions = "".join(function(name, f"li t0, 2000; 1: {step}; addi t0, t0, -1; bnez t0, 1b; ret")
                            for name, step in steps.items())
        run, _ = self.loop("jal other; jal slow", functions=functions, iterations=1)
        rows = findings(run)
        self.assertEqual([(row["rank"], row["function"]) for row in rows], [(1, "slow"), (2, "other")])
        for row, period in zip(rows, (20, 6), strict=True):
            self.assertAlmostEqual(row["cycles"], 2000 * period, delta=500)
        self.assertEqual([row["function"] for row in findings(run, "--function", "other")], ["other"])
        self.assertRegex(diagnosis(run, "--function", "other"), "^What .* Where [^.]*[Ii]n other")

    def test_stores_that_miss_are_not_said_to_wait_for_data(self):
        body = f"{RANDOM}; srli t1, s2, 41; add t1, t1, s0; sb s1, (t1);" + repeat(24, "sd s1, (s0)")
        text = diagnosis(self.loop(body, setup=SEED, data_bytes=1 << 23, iterations=400)[0])
        self.assertRegex(text, "^What [^.]*fill the store queue")
        self.assertNotIn("waits for the data", text)

    def test_nothing_stands_out_in_a_loop_that_runs_as_fast_as_it_is_fetched(self):
        for body in ("addi a0, a0, 1; ld a1, (s0)", repeat(20, "addi t0, s1, 1", "addi t1, s1, 2")):
            run, _ = self.loop(body)
            self.assertEqual(findings(run), [])
            self.assertRegex(diagnosis(run), "^What [^.]*nothing stands out")


class Programs(LoopCase):
    SOURCE = "findings/kernels.c"

    def kernel(self, name, *flags):
        return self.sim("--elf", guest(self.SOURCE, *flags), "--trace", *WINDOW, "--", name)[0]

    def assert_first(self, run, mechanism, function, via):
        row = findings(run)[0]
        lines = (GUESTS / self.SOURCE).read_text().splitlines()
        line = next((number for number, text in enumerate(lines, 1) if f"/* {function} */" in text), row["line"])
        self.assertEqual((row["mechanism"], row["function"], row["line"], row["via"]), (mechanism, function, line, via))
        return row

    def test_work_in_a_library_is_placed_at_the_call(self):
        run = self.kernel("lengths")
        row = self.assert_first(run, "work", "lengths", "strlen")
        self.assertIn("161 calls of strlen", row["evidence"])
        text = microflow("diagnose", run).stdout
        self.assertRegex(text, rf"^What .*`strlen`.*\nWhere +In lengths \(kernels.c:{row['line']}\).\nWhy ")
        self.assertLessEqual(len(text.splitlines()), 25)
        self.assert_first(self.kernel("clears"), "work", "clears", "memset")

    def test_stalls_inside_a_library_and_its_callbacks_are_only_symptoms(self):
        run = self.kernel("sorts")
        row = self.assert_first(run, "work", "sorts", "qsort")
        self.assertIn("mispredicted branches, which is only a symptom", row["evidence"])
        self.assertEqual(mechanisms(run), ["work"])

    def test_the_library_calls_of_one_function_are_one_finding(self):
        [row] = findings(self.kernel("allocates"))
        self.assertRegex(row["evidence"], "malloc.*free|free.*malloc")
        self.assertGreater(row["gain"], 0.9)

    def test_a_scan_that_is_repeated_is_the_callers_fault_and_a_search_its_own(self):
        row = self.assert_first(self.kernel("own_lengths"), "work", "own_lengths", "own_length")
        self.assertEqual(figure(r"([\d,]+) loads", row["evidence"]), 161 * 161)
        self.assert_first(self.kernel("searches"), "work", "position", None)

    def test_reading_again_is_no_waste_if_the_data_or_its_company_is_new(self):
        for name in ("multiplies", "updates"):
            self.assertNotIn("work", mechanisms(self.kernel(name)), name)

    def test_calls_through_a_pointer_are_a_finding_only_in_random_order(self):
        row = self.assert_first(self.kernel("dispatches"), "indirect-target", "dispatches", None)
        self.assertIn("4 different targets", row["evidence"])
        self.assertAlmostEqual(figure(r"executions \((\d+)%", row["evidence"]), 75, delta=4)
        self.assertEqual(findings(self.kernel("dispatches_in_order")), [])

    def test_a_program_without_lines_or_symbols_says_what_it_lacks(self):
        text = diagnosis(self.kernel("lengths", "-g0"))
        self.assertRegex(text, "`strlen`.* in lengths.* Lacks The code that ran has no source lines")
        stripped = self.sim("--elf", guest(self.SOURCE, "-s"), "--trace", "--instructions", 20000, "--", "lengths")[0]
        self.assertIn("Lacks The program is stripped", diagnosis(stripped))

    def cxx(self, name, instructions):
        options = ["--trace", "--start-pc", "main", "--instructions", instructions]
        return self.sim("--elf", guest(f"findings/{name}.cc"), *options)[0]

    def test_code_from_a_header_is_diagnosed_at_the_users_line(self):
        text = diagnosis(self.cxx("inline", 80000))
        self.assertIn("In main (inline.cc:10), inside `std::count_if`", text)
        self.assertNotIn(".h:", text)

    def test_a_template_has_a_short_name_and_a_line(self):
        text = diagnosis(self.cxx("templates", 300000))
        self.assertIn("very_long_namespace_name::detail::Store::put (templates.cc:12)", text)
        self.assertNotRegex(text, r"\w<")


class OtherSources(LoopCase):
    def test_a_run_of_an_earlier_release_is_diagnosed_and_says_what_it_lacks(self):
        run = shutil.copytree(ROOT / "tests/stored/v1/mfir", self.new_path())
        self.assertRegex(diagnosis(run), "^What .* Lacks .*An earlier release stored this run")

    def test_a_trace_without_its_program_has_findings_at_addresses(self):
        rng = random.Random(1)
        records = b""
        for _ in range(3000):
            taken = rng.random() < 0.5
            records += record(0x1000, [IP], [IP, FLAGS], taken=taken) + (b"" if taken else record(0x1004, [1], [2]))
            records += record(0x1008, [IP], [IP, FLAGS], taken=True)
        run, _ = self.sim("--champsim", self.new_file("coin.trace", records), "--trace")
        row = findings(run)[0]
        self.assertEqual((row["mechanism"], row["function"], row["pc"]), ("unpredictable-branch", None, "0x1000"))
        self.assertRegex(diagnosis(run), "Where At 0x1000.* Lacks The trace comes without its program")

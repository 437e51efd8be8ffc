"""Replay against arithmetic and against simulation."""
import json
import re
import shlex
import shutil

from loops import RANDOM, SEED, LoopCase, repeat, walk
from support import WINDOW, call, guest, microflow, scenarios, settings, symbol, table


class WhatIf(LoopCase):
    def assert_confirmed(self, run, tolerance, *changes):
        rows = table("whatif", run, "--confirm", *scenarios(*changes))
        self.assertEqual([row["scenario"] for row in rows], list(changes))
        for row in rows:
            self.assertAlmostEqual(row["predicted_cycles"] / row["simulated_cycles"], 1, delta=tolerance, msg=row)
        return [row["gain"] for row in rows]

    def test_parallel_chains_interact_and_serial_ones_do_not(self):
        def rows(body):
            run = self.trace(self.build(body, iterations=10000))[0]
            return table("whatif", run, "--pairs", *scenarios("latency.div=10", "latency.mul=1"))

        def per_iteration(found, key):
            return [round((row[key] or 0) / 10000) for row in found]
        # 20 cycles beside 21: only shortening both helps much.
        parallel = rows("divu a0, a0, s1;" + repeat(7, "mul a1, a1, s1"))
        self.assertEqual(per_iteration(parallel, "predicted_cycles"), [21, 20, 10])
        self.assertEqual(per_iteration(parallel, "interaction_cycles")[2], 11 - 0 - 1)
        serial = rows("divu a0, a0, s1;" + repeat(7, "mul a0, a0, s1"))
        self.assertEqual(per_iteration(serial, "predicted_cycles"), [31, 27, 17])
        self.assertEqual(per_iteration(serial, "interaction_cycles")[2], 0)

    def test_a_mixed_program_is_predicted_for_more_scenarios_than_one_group_of_lanes(self):
        run = self.sim("--elf", guest("ooo/mixer.c"), "--trace", *WINDOW, "--", 3, 600)[0]
        changes = ["ideal.l1d=true", "ideal.l1i=true", "ideal.branch=true", "core.width=2", "core.rob=64", "core.iq=24",
                   "l1d.mshrs=4", "l2.latency=40", "latency.fp_sqrt=60", "dram.controller_ps=60000"]
        rows = table("whatif", run, "--confirm", *scenarios(*changes))
        self.assertEqual([row["scenario"] for row in rows], changes)
        for row in rows:
            self.assertLess(abs(row["error"]), 0.2 if row["caution"] else 0.1, row)

    def test_a_budget_that_was_not_reached_does_not_hinder_a_confirmation(self):
        run, result = self.sim("--workload", "sort", "--trace", "--max-cycles", "1M", "--allow-incomplete")
        self.assertEqual(table("whatif", run, "--confirm")[0]["simulated_cycles"], result["cycles"])

    def test_one_instruction_loop_or_function_can_be_made_ideal(self):
        run, culprit = self.trace_case("coin", "100K")[0], symbol(guest("cases/coin.c"), "culprit")
        gains = self.assert_confirmed(run, 0.03, *(f"ideal.branch=true ideal.at={place}"
                                                   for place in (culprit, f"loop:{culprit}", "toss", "roi_begin")))
        self.assertGreater(min(gains[:3]), 0.6)
        self.assertLess(gains[3], 0.01)

    def test_a_cxx_function_is_found_by_its_name_or_its_symbol(self):
        program = guest("ooo/names.cc")
        run = self.sim("--elf", program, "--trace", *WINDOW)[0]
        listed = re.findall(r"(\w+) (\w+) \w (_ZN4game\w+)", call("riscv64-linux-gnu-nm", "--print-size", program).stdout)
        extents = {name: (int(start, 16), int(size, 16)) for start, size, name in listed}
        plain, overloaded, generic = "_ZN4game5plainEmi", "_ZN4game10overloadedEmi", "_ZN4game7genericILi1EEEmm"
        for name, mangled in [("game::plain", plain), (plain, plain), (overloaded, overloaded), (generic, generic),
                              ("game::overloaded(unsigned long, int)", overloaded), ("game::generic<1>", generic)]:
            with self.subTest(name):
                start, size = extents[mangled]
                named, ranged = table("whatif", run, *scenarios(
                    f"ideal.at={name} ideal.branch=true",
                    f"ideal.branch=true ideal.from_pc={start} ideal.to_pc={start + size}"))
                self.assertEqual(named["predicted_cycles"], ranged["predicted_cycles"])
                self.assertTrue(0.05 < named["gain"] < 0.25, "each of the four takes about a quarter of the time")
        for name, words in [("game::overloaded", "several functions"), ("game::plai", "no function"),
                            ("game::plain ideal.l1d", "'ideal.l1d' is not KEY=VALUE"), ("game::plain rob=3", "setting 'rob'")]:
            done = microflow("whatif", run, *settings("ideal.branch=true", f"ideal.at={name}"), status=2)
            self.assertIn(words, done.stderr)

    def test_no_gain_is_promised_from_mispredictions_that_prefetch(self):
        # Both paths go on to the same loads, so the wrong one fetches what the right one needs.
        parts = walk(1 << 14, 64 * 129)
        body = f"{parts.pop('step')}; ld t4, (a0); {RANDOM}; andi t3, s2, 1; add t3, t3, t4; beqz t3, 1f; nop; 1:"
        program = self.build(body, **{**parts, "setup": f"{SEED}; {parts['setup']}"})
        run = self.trace(program, "l1d.mshrs=4")[0]
        self.assertLess(self.assert_confirmed(run, 0.1, "ideal.branch=true")[0], 0.15)
        self.assertIn("loads after a wrong guess", microflow("whatif", run, "--set", "core.rob=64").stderr)

    def test_no_gain_exceeds_the_bandwidth_of_dram(self):
        program = self.build("ld t0, (s0); addi s0, s0, 64", iterations=2000, data_bytes=64 * 4000)
        run = self.trace(program)[0]
        self.assert_confirmed(run, 0.1, "l1d.mshrs=24", "l1d.mshrs=96")
        self.assertIn("most of DRAM's bandwidth", microflow("whatif", run, "--set", "l1d.mshrs=96").stderr)
        self.assertEqual(microflow("whatif", run, "--set", "ideal.l1d=true").stderr, "")

    def column(self, rows):
        """Loads of `rows` lines that are 8 KiB apart, over and over. They share one set of the L1D, and eight of the L2."""
        return self.build(f"mv a0, s0; li a1, {rows}; 1: ld t0, (a0); add a0, a0, a2; add a3, a3, t0; addi a1, a1, -1; "
                          "bnez a1, 1b", setup="li a2, 8192", iterations=40, data_bytes=rows * 8192)

    def test_a_window_that_holds_two_passes_over_a_thrashing_set_joins_their_misses(self):
        twice = "core.rob=1024 core.iq=388 core.lq=288 core.int_registers=896"
        self.assertGreater(self.assert_confirmed(self.trace(self.column(200))[0], 0.05, twice)[0], 0.4)

    def test_a_window_that_no_longer_holds_two_passes_costs_misses_and_gets_a_caution(self):
        run = self.trace(self.column(60))[0]
        self.assertLess(table("whatif", run, "--set", "core.lq=40")[0]["gain"], -0.2)
        self.assert_cautions(run, {"core.lq=40": "miss-order", "latency.div=10": None})

    def test_the_mshrs_of_the_lower_caches_limit_what_more_in_the_l1d_gain(self):
        run = self.trace(self.column(200), "l1d.mshrs=8", "l2.mshrs=16")[0]
        self.assert_confirmed(run, 0.05, "l1d.mshrs=24", "l1d.mshrs=48")
        stream = self.build("ld t0, (s0); addi s0, s0, 64", iterations=2000, data_bytes=64 * 4000)
        self.assert_confirmed(self.trace(stream, "l1d.mshrs=4", "llc.mshrs=6")[0], 0.05, "l1d.mshrs=24")
        self.assert_confirmed(self.trace(stream, "l1d.mshrs=24", "llc.mshrs=6")[0], 0.05, "l1d.mshrs=4")

    def test_a_stream_that_fills_drams_bus_gains_nothing_from_a_narrower_core(self):
        program = self.build("ld t0, (s0); addi s0, s0, 64; add t0, t0, s11; or a0, a0, t0", iterations=8000,
                             data_bytes=64 * 16000)
        run = self.sim("--elf", program, "--trace", *WINDOW, "--machine", "small",
                       *settings("l1d.mshrs=48", "l2.mshrs=64", "llc.mshrs=64"))[0]
        gains = self.assert_confirmed(run, 0.05, "core.width=2", "fetch.redirect=8", "l1d.mshrs=6", "core.rob=48")
        self.assertLess(max(gains), 0.01)

    def test_loads_take_their_data_from_stores_that_a_faster_front_end_leaves_in_the_queue(self):
        # 64 KiB of code, with a chain through memory on which each link waits for a miss of the L1I.
        program = self.build(".rept 512; ld a0, (s0); addi a0, a0, 1; sd a0, (s0); .rept 29; nop; .endr; .endr",
                             iterations=4)
        self.assertGreater(self.assert_confirmed(self.trace(program, "fetch.ftq=0")[0], 0.05, "ideal.l1i=true")[0], 0.7)

    def test_a_change_that_retrains_the_dependence_predictor_is_predicted_or_gets_a_caution(self):
        run = self.trace_case("sort", "400K")[0]
        for row in table("whatif", run, "--confirm", *scenarios("ideal.branch=true", "llc.latency=90")):
            self.assertTrue(row["caution"] == "store-sets" or abs(row["error"]) < 0.06, row)

    def test_a_smaller_window_does_not_speed_up_a_saturated_divider(self):
        body = repeat(3, "fadd.d f2, f1, f1", "fsqrt.d f2, f2", "fmul.d f2, f2, f1", "fdiv.d f2, f1, f2",
                      "fmadd.d f3, f2, f2, f3")
        self.assert_confirmed(self.trace(self.build(body))[0], 0.06, "core.rob=64", "core.iq=40")

    def test_a_change_that_replay_cannot_model_is_refused_with_the_command_that_answers_it(self):
        run = self.trace(self.build("nop"))[0]
        command = microflow("whatif", run, "--set", "l1d.size=32KiB", status=2).stderr.splitlines()[-1]
        self.assertIn('"l1d.size": 32768', microflow(*shlex.split(command)[1:]).stdout)
        self.assertIn("did you mean 'core.rob'", microflow("whatif", run, "--set", "core.rbo=1", status=2).stderr)

    def test_a_run_that_was_cut_short_is_labelled_and_not_confirmed(self):
        run = self.new_path()
        microflow("sim", "--elf", self.build("nop"), "--trace", "--max-cycles", 900, "-o", run, status=1)
        words = "whatif", run, "--set", "core.width=1"
        self.assertIn("status is cycle-limit", microflow(*words, "--format", "csv").stderr)
        self.assertIn("would not measure the same instructions", microflow(*words, "--confirm", status=2).stderr)

    def test_two_values_of_a_key_are_never_combined(self):
        run = self.trace(self.build("nop"))[0]
        self.assertIn("core.rob twice", microflow("whatif", run, *settings("core.rob=8", "core.rob=9"), status=2).stderr)
        rows = table("whatif", run, "--pairs", *scenarios("core.rob=8", "core.rob=9", "core.iq=4"))
        self.assertEqual([row["scenario"] for row in rows[3:]], ["core.rob=8 core.iq=4", "core.rob=9 core.iq=4"])

    def test_a_scoped_ideal_is_never_paired_with_another_ideal(self):
        run = self.trace(self.build("nop"))[0]
        for scope in "ideal.at=_start", "ideal.from_pc=0x10000\tideal.to_pc=0x20000":
            scoped = f"ideal.branch=true {scope}"
            rows = table("whatif", run, "--pairs", *scenarios(scoped, "ideal.l1d=true", "core.iq=4"))
            self.assertEqual([row["scenario"] for row in rows[3:]], [f"{scoped} core.iq=4", "ideal.l1d=true core.iq=4"])

    def assert_cautions(self, run, expected):
        done = microflow("whatif", run, "--format", "json", *scenarios(*expected))
        self.assertEqual({row["scenario"]: row["caution"] for row in json.loads(done.stdout)}, expected)
        self.assertEqual(set(re.findall(r"warning: ([\w-]+):", done.stderr)), set(expected.values()) - {None})

    def test_only_the_changes_that_alter_how_far_fetch_runs_ahead_get_its_caution(self):
        # 128 KiB of straight code misses the L1I on every line, and the L2 serves it.
        program = self.build(".rept 32768; addi a0, a1, 1; .endr", iterations=2)
        changes = {"core.width=2": "hidden-misses", "l2.latency=40": "hidden-misses", "latency.div=10": None,
                   "ideal.l1i=true": None, "ideal.l1i=true core.width=2": None}
        self.assert_cautions(self.trace(program)[0], changes)
        self.assert_cautions(self.trace(program, "fetch.ftq=0")[0], dict.fromkeys(changes))
        cold = self.sim("--elf", program, "--trace", "--instructions", 20000)[0]
        self.assert_cautions(cold, {"ideal.l1i=true": "shared-dram", "latency.div=10": None})
        best = table("analyze", cold, "suggestions")[0]
        self.assertEqual((best["change"].split()[0], best["caution"]), ("ideal.l1i=true", "shared-dram"))

    def test_only_misses_that_dispute_a_dram_bank_out_of_program_order_get_a_caution(self):
        # Addresses 256 KiB apart are in two rows of one bank, and a store reaches it after younger loads.
        def copy(distance):
            return self.trace(self.build("ld t0, (s0); add t1, s0, a2; sd t0, (t1); addi s0, s0, 16",
                                         setup=f"li a2, {distance}", iterations=6000, data_bytes=1 << 20))[0]
        self.assert_cautions(copy(256 << 10), {"core.rob=48": "dram-rows", "core.width=6": "dram-rows",
                                               "latency.div=10": None, "ideal.l1d=true": None})
        self.assert_cautions(copy((256 + 64) << 10), {"core.rob=48": None})

    def test_a_run_that_trains_the_dependence_predictor_gets_a_caution_unless_nothing_changes(self):
        # Each load is ready long before its store's address, and no load runs twice.
        program = self.build(repeat(50, "divu t0, s0, s1; sd s1, (t0); ld t1, (s0)"), iterations=1)
        run = self.sim("--elf", program, "--trace", *settings("ideal.l1i=true"))[0]
        self.assert_cautions(run, {"latency.div=10": "store-sets", "latency.div=20": None})

    def test_prefetches_that_replay_leaves_out_get_a_warning(self):
        stream = self.build("ld t0, (s0); addi s0, s0, 64", iterations=2000, data_bytes=64 * 4000)
        self.assert_cautions(self.trace(stream, "l2.prefetcher=stride")[0],
                             {"core.rob=8": "prefetcher", "latency.div=10": None, "ideal.l1d=true": None})
        self.assert_cautions(self.trace(self.build("nop"), "l2.prefetcher=stride")[0], {"core.width=1": None})
        cold = self.sim("--elf", guest("cases/coin.c"), "--trace", "--instructions", 3000)[0]
        self.assertIn("fetch would run ahead", microflow("whatif", cold, "--set", "ideal.branch=true").stderr)

    def test_a_diagnosis_cautions_about_the_fixes_that_it_shows_and_no_others(self):
        run = self.sim("--elf", guest("ooo/mixer.c"), "--trace", *WINDOW, *settings("l2.prefetcher=next-line"), "--", 3, 600)[0]
        cautioned = [row["rank"] for row in table("analyze", run, "fixes") if row["caution"]]
        self.assertTrue(cautioned[0] <= 3 < cautioned[-1], cautioned)
        text = " ".join(microflow("diagnose", run).stdout.split())
        self.assertEqual(sorted(re.findall(r"\d", "".join(re.findall(r"confirm ([\d, ]+)by", text)))),
                         [str(rank) for rank in cautioned if rank <= 3])

    def test_replay_needs_only_mfir(self):
        run = self.trace(self.build(repeat(2, "divu a0, a0, s1")))[0]
        microflow("compile", run)
        alone = self.new_path()
        shutil.copytree(run / "mfir", alone / "mfir")
        self.assertEqual(round(table("whatif", alone, *settings("latency.div=7"))[0]["predicted_cycles"], -3), 14000)

    def test_the_best_suggestion_is_the_planted_fix(self):
        run = self.trace(self.build(repeat(2, "divu a0, a0, s1") + "; mul a0, a0, s1"))[0]
        best = table("analyze", run, "suggestions")[0]
        self.assertEqual((best["change"], round(best["predicted_cycles"], -3)), ("latency.div=10", 23000))

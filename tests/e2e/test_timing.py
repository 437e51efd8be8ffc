"""The out-of-order core's timing, against arithmetic. The machine is golden-cove, whose figures docs/machines.md gives."""
import math

from loops import RANDOM, SEED, LoopCase, repeat, walk
from mfir import columns
from support import microflow

LOOP_OVERHEAD = 2  # addi and bnez


class Units(LoopCase):
    def test_a_dependent_chain_takes_the_sum_of_its_latencies(self):
        chains = {"alu": (1, "add a0, a0, s1"), "mul": (3, "mul a0, a0, s1"), "div": (20, "divu a0, a0, s1"),
                  "fp_add": (2, "fadd.d f0, f0, f1"), "fp_mul": (4, "fmul.d f0, f0, f1"),
                  "fp_fused": (5, "fmadd.d f0, f0, f1, f1"), "fp_move": (3, "fsgnj.d f0, f0, f1"),
                  "fp_div": (12, "fdiv.d f0, f0, f1"), "fp_sqrt": (24, "fsqrt.d f0, f0")}
        for name, (latency, line) in chains.items():
            with self.subTest(name):
                self.assert_period(8 * latency, repeat(8, line))
                self.assert_period(8 * 7, repeat(8, line), f"latency.{name}=7")

    def test_independent_instructions_fill_the_width(self):
        for width in (1, 2, 4, 8):
            self.assert_period(64 / width, repeat(64 - LOOP_OVERHEAD, "add t0, s1, s1"), f"core.width={width}")

    def test_independent_instructions_share_their_units(self):
        self.assert_period(60 / 5, repeat(60 - LOOP_OVERHEAD, "add t0, s1, s1"), "units.alu=5")
        self.assert_period(30 / 2, repeat(30, "mul t0, s1, s1"))
        self.assert_period(30 / 3, repeat(30, "ld t0, (s0)"))
        self.assert_period(30 / 2, repeat(30, "sd s1, (s0)"))
        self.assert_period(28 / 4, repeat(28, "fadd.d f0, f1, f1"))

    def test_a_divider_is_not_pipelined(self):
        self.assert_period(4 * 20 / 2, repeat(4, "divu t0, s1, s1"))

    def test_one_entry_of_the_reorder_buffer_serves_one_instruction_at_a_time(self):
        dispatch_to_commit = 1 + 1 + 2
        self.assert_period(8 * dispatch_to_commit, repeat(8 - LOOP_OVERHEAD, "add t0, s1, s1"), "core.rob=1")

    def test_a_load_takes_a_store_s_data_from_the_queue(self):
        store = 1
        for forward in (2, 9):
            self.assert_period(4 * (store + forward), repeat(4, "sd a0, (s0)", "ld a0, (s0)"), f"latency.forward={forward}")


class FrontEnd(LoopCase):
    def test_a_fetch_group_ends_with_its_line(self):
        lines, groups_a_line = 4, math.ceil(16 / 12)
        self.assert_period(lines * groups_a_line, repeat(16 * lines - LOOP_OVERHEAD, "add t0, s1, s1"), "units.alu=12")

    def test_a_fetch_group_ends_with_a_taken_branch(self):
        self.assert_period(5 + 1, repeat(5, "j 1f; nop; 1:"))

    def test_a_misprediction_costs_the_redirect_and_the_refill(self):
        # The return stack never holds this return's target. After it come the loop's branch, and then the next return.
        body, setup = "ret; nop; back:", "lla ra, back"
        fetch_to_issue, loop_group = 4, 1
        for redirect, l1i in ((3, 4), (3, 1), (10, 1)):
            self.assert_period(redirect + l1i + loop_group + fetch_to_issue, body, f"fetch.redirect={redirect}",
                               f"l1i.latency={l1i}", setup=setup)
        self.assert_period(2, body, "ideal.branch=true", setup=setup)


class Memory(LoopCase):
    def assert_chase(self, latency, lines, stride, *changes):
        parts = walk(lines, stride)
        body = parts.pop("step") + "; add a0, a0, t0; ld t0, (a0)"  # what it loads is zero
        self.assert_period(latency + 1, body, *changes, iterations=20 * lines, **parts)

    def test_load_to_use_is_the_sum_of_the_levels_above(self):
        # 16 ways hold 16 lines of one set. A set recurs every 4 KiB in the L1D, 64 KiB in the L2 and 128 KiB in the LLC.
        self.assert_chase(5, 16, 4 << 10)
        self.assert_chase(5 + 3 + 14, 17, 4 << 10)
        self.assert_chase(5 + 3 + 14 + 2 + 44, 18, 64 << 10)
        self.assert_chase(7 + 1 + 9 + 6 + 30, 18, 64 << 10, "l1d.latency=7", "l2.link=1", "l2.latency=9", "llc.link=6",
                          "llc.latency=30")

    def test_a_row_conflict_pays_precharge_activate_and_column_access(self):
        # 32 banks of 8 KiB rows: every 256 KiB is another row of the same bank.
        nanoseconds = 20 + 3 * 14.16 + 3.332
        for gigahertz in (3.5, 2):
            self.assert_chase(68 + math.ceil(nanoseconds * gigahertz), 40, 256 << 10, "dram.trfc_ps=0",
                              f"core.frequency_mhz={int(gigahertz * 1000)}")

    def test_mshrs_limit_the_misses_in_flight(self):
        # Twice the L1D's lines, over and over: each load misses, and holds an MSHR for an L2 hit's 22 cycles.
        parts = walk(2048, 64)
        step = parts.pop("step")
        for mshrs in (1, 2, 4):
            self.assert_period(22 / mshrs, f"{step}; ld t0, (a0)", f"l1d.mshrs={mshrs}", iterations=4096, **parts)
        self.assert_period(22, f"{step}; ld t0, (a0); ld t0, 8(a0); ld t0, 16(a0)", "l1d.mshrs=1", iterations=4096, **parts)

    def test_a_prefetcher_turns_the_misses_that_it_foresees_into_hits(self):
        def period(stride, prefetcher):
            parts = walk(2048, stride)
            program = self.build(parts.pop("step") + "; add a0, a0, t0; ld t0, (a0)" + "; mul t0, t0, s1" * 10,
                                 iterations=4096, **parts)
            return round(self.trace(program, f"l1d.prefetcher={prefetcher}")[1]["cycles"] / 4096) - 1 - 10 * 3
        self.assertEqual([period(64, prefetcher) for prefetcher in ("none", "next-line", "stride")], [22, 5, 5])
        self.assertEqual([period(5 * 64, prefetcher) for prefetcher in ("next-line", "stride")], [22, 5])


class WrongPath(LoopCase):
    def test_nothing_on_the_wrong_path_has_an_effect(self):
        exit_with_7 = "li a0, 7; li a7, 93; ecall"
        for name, harm in {"illegal": ".word 0", "ecall": exit_with_7, "wild load": "ld t1, 8(zero)",
                           "wild store": "sd s1, 8(zero)", "store": "sd s1, (s0)", "wild jump": "jr zero"}.items():
            with self.subTest(name):
                # The jump goes to one of two places at random, after a slow division; neither is `harm`.
                program = self.build(f"""{RANDOM}; andi t0, s2, 4; divu t0, t0, s1; add ra, s3, t0
                                         ret; harm: {harm}; safe: nop; ld t2, (s0); beqz t2, 1f; {exit_with_7}; 1:""",
                                     setup=f"{SEED}; lla s3, safe", iterations=50)
                run, result = self.trace(program)
                self.assertEqual((result["status"], result["verified"]), ("passed", True))
                microflow("compile", run)
                (retired,), (squashed, issue) = columns(run, "retired", "pc"), columns(run, "squashed", "pc issue_cycle")
                harm_pc = min(set(range(retired.min(), retired.max(), 4)) & set(squashed) - set(retired))
                self.assertGreaterEqual((squashed == harm_pc).sum(), 40)
                if name != "illegal":  # which waits to be the oldest, as the call itself does
                    self.assertTrue((issue[squashed == harm_pc] >= 0).all())

"""Each speculation module detects a planted case, and not its control."""
from loops import RANDOM, SEED, LoopCase, repeat, walk
from support import microflow, table

SLOW_COIN = f"{RANDOM}; andi t3, s2, 1; divu t3, t3, s1; divu t3, t3, s1"  # t3 is random, and 40 cycles late
STEADY = SLOW_COIN.replace("andi t3, s2, 1", "andi t3, s2, 0")
FUNCTIONS = """
.type leaf, @function; leaf: ret; .size leaf, 4
.type deep, @function; deep: divu t4, t4, s1; j deep; .size deep, 8
.type first, @function; first: andi t3, s2, 1; beqz t3, 1f; nop; 1: ret; .size first, 16
.type second, @function; second: andi t3, s2, 2; beqz t3, 1f; nop; 1: ret; .size second, 16
"""


class Speculation(LoopCase):
    def run_loop(self, body, *changes, setup="", **parts):
        return self.trace(self.build(body, setup=f"{SEED}; {setup}", **{"functions": FUNCTIONS, **parts}), *changes)

    def figures(self, module, body, *changes):
        return {row["figure"]: row for row in table("analyze", self.run_loop(body, *changes)[0], module)}

    def test_the_wrong_path_fills_the_issue_queue(self):
        body = "{}; beqz t3, 1f; nop; 1:\n" + repeat(20, "add t4, t3, s1")
        planted = self.figures("iq_occupancy", body.format(SLOW_COIN))
        control = self.figures("iq_occupancy", body.format(STEADY))
        self.assertGreater(planted["wrong_path_entries"]["value"], 30)
        self.assertLess(control["wrong_path_entries"]["value"], 1)
        self.assertEqual(planted["dispatch_delay_r"]["basis"], "correlation")

    def test_throttling_cuts_the_wrong_path(self):
        body = f"{SLOW_COIN}; beqz t3, 1f; nop; 1:"
        free, throttled = (self.run_loop(body, f"fetch.throttle={limit}")[1]["observations"]["squashed"] for limit in (0, 1))
        self.assertLess(throttled, free / 3)

    def test_wrong_path_work_goes_to_the_branch_that_spawned_it(self):
        run, result = self.run_loop(f"bnez zero, 1f; 1: {SLOW_COIN}; call first")
        rows = table("analyze", run, "wrong_path")
        self.assertEqual(rows[0]["function"], "first")
        self.assertGreater(rows[0]["share"], 0.98)
        self.assertAlmostEqual(rows[0]["mispredicts"], 500, delta=60)
        self.assertEqual(sum(row["mispredicts"] for row in rows), result["observations"]["mispredicts"])
        steady = table("analyze", self.run_loop(f"{STEADY}; beqz t3, 1f; nop; 1:")[0], "wrong_path")
        self.assertLess(sum(row["mispredicts"] for row in steady), 5)

    def test_the_return_stack_cascade_shows_without_repair_and_goes_with_it(self):
        # Inside `outer`, a rare mistake calls `deep`, which never returns on the wrong path; the next return is outer's.
        functions = FUNCTIONS + f"""
            outer: mv s4, ra; {RANDOM}; andi t3, s2, 4; divu t3, t3, s1; add t5, s3, t3; jr t5
            landing: nop; jal middle; jal t6, 1f; 1: mv ra, s4; ret
            middle: mv s5, ra; divu t3, s1, s1; jal leaf; mv ra, s5; ret"""

        def returns_after_calls(repair):
            run = self.run_loop("call outer", f"branch.ras_repair={repair}", setup="lla s3, landing", functions=functions)[0]
            rows = table("analyze", run, "ras_cascade")[1:]
            return sum(row["next_is_return"] for row in rows) / sum(row["epochs"] for row in rows)
        self.assertGreater(returns_after_calls("none"), 0.3)
        self.assertEqual(returns_after_calls("full"), 0)

    def test_bursts_are_mispredictions_that_follow_closely(self):
        def bursts(body):
            return table("analyze", self.run_loop(f"{RANDOM}; {body}")[0], "bursts")[-1]
        gap = repeat(3, "divu s2, s2, s1")
        across = bursts(f"{gap}; call first; call second")
        within = bursts(f"{gap}; andi t3, s2, 1; beqz t3, 1f; nop; 1: andi t3, s2, 2; beqz t3, 1f; nop; 1:")
        apart = bursts(f"{gap}; call first; {gap}; call second")
        # Each branch is wrong half the time, so half the mispredictions come with the other's.
        self.assertAlmostEqual(across["share"], 0.5, delta=0.08)
        self.assertEqual((across["cross_function_share"], within["cross_function"]), (1, 0))
        self.assertAlmostEqual(within["share"], 0.5, delta=0.08)
        self.assertLess(apart["share"], 0.01)

    def test_wrong_path_loads_hold_mshrs_beyond_their_squash(self):
        def l1d(coin):
            parts = walk(1 << 14, 64 * 7)
            body = f"{coin}; beqz t3, 1f; {parts.pop('step')}; ld t4, (a0); 1: {walk(1, 1)['step']}; ld t4, (a0)"
            return table("analyze", self.run_loop(body, **parts)[0], "wrong_path_memory")[0]
        planted, control = l1d(SLOW_COIN), l1d(STEADY)
        self.assertGreater(planted["share"], 0.3)
        self.assertGreater(planted["outlived_squash"], 200)
        self.assertLess(control["share"], 0.05)

    def test_instructions_are_classed_by_their_longest_phase(self):
        def shares(body):
            return {row["node"]: row["share"] for row in table("analyze", self.run_loop(body)[0], "tma_instructions")}
        self.assertGreater(shares(f"{SLOW_COIN}; beqz t3, 1f; nop; 1:")["bad-speculation"], 0.6)
        self.assertGreater(shares(repeat(10, "divu s2, s2, s1"))["backend-core/iq-wait/dependency"], 0.8)
        self.assertGreater(shares(repeat(10, "divu t4, s1, s1"))["backend-core/iq-wait/structural"], 0.8)
        self.assertGreater(shares(repeat(2, "add t4, s1, s1"))["retiring"], 0.95)

    def test_closeness_to_a_squash_is_not_taken_for_a_cause(self):
        # One chain of divisions bounds the loop, and the mispredictions are resolved in its shadow.
        coin = f"{RANDOM}; andi t3, s2, 1; beqz t3, 1f; nop; 1:"
        hidden = self.figures("mispredict_cost", f"{coin}; divu s5, s5, s1; divu s5, s5, s1")
        exposed = self.figures("mispredict_cost", coin)
        self.assertEqual([hidden[name]["basis"] for name in ("reattributed_cost", "critical_path_cost")],
                         ["correlation", "causal"])
        self.assertGreater(hidden["reattributed_cost"]["value"], 0.5)
        self.assertLess(hidden["critical_path_cost"]["value"], 0.05)
        self.assertGreater(exposed["critical_path_cost"]["value"], 0.4)

    def test_two_equal_causes_tie(self):
        # Four loads that hit, at 5 cycles each, and one division of 20.
        run = self.run_loop(repeat(4, "ld a0, (a0)") + "; divu a0, a0, s1", setup="sd s0, (s0); mv a0, s0")[0]
        self.assertEqual(table("analyze", run, "diagnosis")[0]["verdict"], "tie")
        self.assertIn("40 cycles: 20 in divisions, 20 in loads", " ".join(microflow("diagnose", run).stdout.split()))

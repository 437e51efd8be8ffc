"""The analyses of a host's run. A stand-in hides what Microflow's core knows, so that core has the right answer."""
import json
import shutil

import traces
from loops import RANDOM, SEED, LoopCase
from misses import CACHES
from runs import cycles_by, result_of, sql_value
from stand_in import CANNOT_SHOW, disguise
from support import WINDOW, Case, guest, microflow, settings, table


def diagnosis(run):
    return " ".join(microflow("diagnose", run).stdout.split())


class Hosted(Case):
    def hosted(self, run, **changes):
        """A copy of a run that has not been compiled yet."""
        return disguise(shutil.copytree(run, self.new_path()), **changes)


class Description(Hosted):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.ours = cls.trace_case("chase", 3000)[0]

    def test_what_it_cannot_show_is_said_wherever_a_run_says_what_it_lacks(self):
        run = self.hosted(self.ours)
        words = f"his simulator does not show {'; '.join(CANNOT_SHOW)}"
        self.assertRegex(diagnosis(run), f"Lacks .*{words}")
        self.assertIn(words, microflow("analyze", run, "findings").stderr)
        self.assertNotIn("does not show the", diagnosis(self.hosted(self.ours, cannot_show=[])))

    def test_a_stop_at_the_limit_of_cycles_is_a_caution(self):
        self.assertIn("status is cycle-limit", diagnosis(self.hosted(self.ours, stopped="cycle-limit")))
        self.assertNotIn("status is", diagnosis(self.hosted(self.ours)))

    def test_nothing_is_replayed_and_each_command_says_so(self):
        run = self.hosted(self.ours)
        self.assertIn("cannot be replayed, so its gains are bounds or estimates", diagnosis(run))
        self.assertNotIn("replay", {row["basis"] for row in table("analyze", run, "findings")})
        self.assertEqual(table("analyze", run, "fixes"), [])
        self.assertIn("simulate the change instead",
                      microflow("whatif", run, "--scenario", "core.rob=8", status=2).stderr)
        self.assertIn("no change to the machine is proposed", microflow("diagnose", run, "--confirm").stderr)

    def test_a_simulator_that_used_these_names_before_they_had_a_meaning_still_works(self):
        run = self.hosted(self.ours, cannot_show=None, settings={"predictor": "tage"}, stopped="exit")
        self.assertRegex(diagnosis(run), 'pointer-chase.* is not used, since "predictor" in the trace\'s settings')

    def test_bad_values_are_refused_by_name(self):
        for key, value, words in [
                ("cannot_show", "DRAM", "cannot_show must be an array"), ("cannot_show", ["x"] * 33, "at most 32"),
                ("cannot_show", ["a", "b\nc"], "cannot_show[1]"), ("cannot_show", ["x" * 201], "1 to 200 bytes"),
                ("counters", [1], "counters must be an object"),
                                  ("counters", {"loads": -1}, '"loads" in the trace\'s counters'),
                ("settings", {"l1d.size": "32K"}, '"l1d.size" in the trace\'s settings'),
                ("frequency_mhz", 0, "frequency_mhz must be"), ("frequency_mhz", "3500", "frequency_mhz must be"),
                ("stopped", "tired", "stopped must be")]:
            with self.subTest(key=key, value=value):
                run = self.hosted(self.ours, **{key: value})
                self.assertIn(words, microflow("compile", run, status=2).stderr)
                self.assertTrue((run / "trace/description.json").exists())


class Misses(Hosted):
    def kernel(self, name):
        return self.sim("--elf", guest("misses/kernels.c"), "--trace", *WINDOW, *settings(*CACHES), "--", name)[0]

    def test_the_sizes_of_the_caches_lead_to_the_mechanisms_that_classes_of_misses_do(self):
        for name, mechanism in [("sum_aligned_columns", "cache-conflict"), ("sum_skewed_columns", "poor-line-use"),
                                ("short_ring_and_buffer", "evicted"), ("long_ring_and_buffer", "pointer-chase"),
                                ("gather_by_index", "mshr-limit")]:
            with self.subTest(name):
                ours = self.kernel(name)
                theirs, own = (table("analyze", run, "findings")[0] for run in (self.hosted(ours), ours))
                self.assertEqual(theirs["mechanism"], mechanism)
                for column in "mechanism", "function", "line", "object":
                    self.assertEqual(theirs[column], own[column])

    def test_without_usable_sizes_nothing_is_said_to_fit_or_not(self):
        ours = self.kernel("short_ring_and_buffer")
        sizes = {key: value for key, value in result_of(ours)["machine"].items() if key.endswith(".size")}
        for known, lack in (None, "does not give the sizes of its caches"), ({**sizes, "line_bytes": 128}, "128 bytes"):
            text = diagnosis(self.hosted(ours, settings=known))
            self.assertIn(lack, text)
            self.assertNotRegex(text, r"cache holds|would fit the|too large for|\((evicted|cache-conflict)\)|\b0 bytes")


class Core(LoopCase, Hosted):
    def first(self, run):
        return table("analyze", run, "findings")[0]

    def test_a_queue_for_units_is_told_by_its_waits_unless_the_units_are_described(self):
        ours, result = self.trace(self.build("divu a0, s0, s1; divu a1, s0, s1; divu a2, s0, s1"))
        bare = self.first(self.hosted(ours))
        self.assertEqual(bare["mechanism"], "unit-contention")
        self.assertRegex(bare["evidence"], "^60% of the instructions there are divisions.*does not say which units")
        units = {key: value for key, value in result["machine"].items() if key.startswith(("units.", "latency."))}
        self.assertEqual(self.first(self.hosted(ours, settings=units))["evidence"], self.first(ours)["evidence"])

    def test_returns_overflow_only_a_stack_whose_size_is_given(self):
        calls = "".join(f"f{i}: addi s0, s0, 8; sd ra, (s0); jal f{i + 1}; ld ra, (s0); addi s0, s0, -8; ret\n"
                        for i in range(1, 50))
        ours = self.trace(self.build("jal f1", functions=f"{calls}f50: ret\n", iterations=100))[0]
        self.assertEqual(self.first(self.hosted(ours))["mechanism"], "return-overflow")
        unsure = self.first(self.hosted(ours, settings=None))
        self.assertIn("Calls nest 50 deep. The run does not say", unsure["evidence"])
        self.assertNotIn("longjmp", unsure["remedy"])


class Difference(LoopCase, Hosted):
    def diff(self, *words):
        done = microflow("diff", *words, "--format", "json")
        return json.loads(done.stdout), done.stderr

    def test_more_mispredictions_are_counted(self):
        program = self.build(f"{RANDOM}; andi t3, s2, 1; beqz t3, 1f; nop; 1:", setup=SEED)
        (ideal, few), (real, many) = self.trace(program, "ideal.branch=true", "core.rob=256"), self.trace(program)
        rows, notes = self.diff(ideal, self.hosted(real), "--by", "cause")
        counts = [result["observations"]["mispredicts"] for result in (few, many)]
        self.assertEqual([rows[0][key] for key in ("cause", "events_before", "events_after")], ["mispredict", *counts])
        self.assertEqual(sum(row["change"] for row in rows), many["cycles"] - few["cycles"])
        self.assertIn("these differ: core.rob 256 and 512\n", notes)
        self.assertIn("second run: this simulator does not show the return stack", notes)
        self.assertNotRegex(notes, "different work|windows")
        self.assertIn("({} mispredictions became {})".format(*counts), self.diff(ideal, real)[1])

    def test_what_one_run_does_not_record_is_no_difference(self):
        ours = self.trace_case("gather", 5000)[0]
        for hidden, group in [(["queue_wait"], "dram+dram-queue"), (["mshr_wait"], "mshr"), (["ready_cycle"], "port"),
                              (["mshr_wait", "queue_wait"], "dram+dram-queue+mshr")]:
            with self.subTest(hidden):
                theirs = self.hosted(ours, hidden=hidden)
                for pair in (theirs, self.hosted(ours)), (self.hosted(ours), theirs):
                    rows, notes = self.diff(*pair, "--by", "cause")
                    self.assertEqual({row["change"] for row in rows}, {0}, rows)
                    if group != "port":
                        self.assertTrue(any(group in row["cause"] and "+" in row["cause"] for row in rows), rows)
                        self.assertIn("has no record of", notes)
        own = cycles_by(table("analyze", ours, "causes"), "cause")
        self.assertGreater(min(own["mshr"], own["dram-queue"]), 0)

    def test_a_run_without_its_program_borrows_the_names_of_the_other(self):
        ours = self.trace_case("divide", 3000)[0]
        rows = self.diff(self.hosted(ours, program=False), ours)[0]
        self.assertEqual({row["change"] for row in rows}, {0})
        self.assertIn("divide", {row["function"] for row in rows})

    def test_traces_without_programs_are_matched_by_address(self):
        trace = self.new_file("loop", traces.loop(600))
        fast, slow = (self.sim("--champsim", trace, "--trace", *settings(f"dram.controller_ps={time}"))[0]
                      for time in (10000, 90000))
        slow = self.hosted(slow)
        causes = [row["cause"] for row in self.diff(fast, slow)[0]]
        self.assertEqual(len(causes), len(set(causes)))
        row = next(row for row in self.diff(fast, slow, "--by", "address")[0] if row["cause"] == "dram")
        loads = sql_value(slow, "select count(*) from retired where level = 'dram'")
        self.assertEqual((row["pc"], row["events_after"]), ("0x1000", loads))
        self.assertIn("each comes without its program",
                      microflow("diff", fast, slow, "--by", "function", status=2).stderr)

    def test_windows_of_one_length_in_different_places_are_told_apart(self):
        program = guest("cases/divide.c")
        start, middle = (self.sim("--elf", program, "--trace", "--instructions", 500, *more)[0]
                         for more in ([], ["--start-pc", "roi_begin"]))
        notes = self.diff(start, self.hosted(middle))[1]
        self.assertIn("the windows or the programs differ", notes)
        self.assertNotIn("different work", notes)
        other = self.trace_case("coin", 600)[0]
        self.assertIn("500 and 600 instructions", self.diff(start, other)[1])
        self.assertIn("cannot be compared by address",
                      microflow("diff", start, other, "--by", "address", status=2).stderr)

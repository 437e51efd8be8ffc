"""A cause is told once and whole: when it is spread, when the simulation made it, and when the machine is to blame."""
from host import require_recorder
from logs import LogCase
from loops import RANDOM, SEED, LoopCase, repeat
from support import WINDOW, Case, call, guest, microflow, settings, table
from test_findings import COIN, diagnosis, figure, findings, function


class Spread(LoopCase):
    def in_functions(self, count, body, iterations=20, **parts):
        calls = ";".join(f"call f{number}" for number in range(count))
        functions = "".join(function(f"f{number}", f"{body}; ret") for number in range(count))
        return self.build(calls, functions=functions, iterations=iterations, **parts)

    def test_coins_in_twelve_functions_are_one_finding(self):
        program = self.in_functions(12, COIN, iterations=150, setup=SEED)
        run, result = self.trace(program)
        ideal = self.sim("--elf", program, *WINDOW, *settings("ideal.branch=true"))[1]["cycles"]
        [row] = [row for row in findings(run) if row["mechanism"] == "unpredictable-branch"]
        self.assertIn("12 branches in 12 functions", row["evidence"])
        self.assertAlmostEqual(row["gain"], 1 - ideal / result["cycles"], delta=0.05)

    def test_divisions_that_queue_in_twenty_five_functions_are_one_finding(self):
        run, _ = self.trace(self.in_functions(25, repeat(2, "divu a0, s0, s1", "divu a1, s0, s1")))
        [row] = findings(run)
        self.assertEqual(row["mechanism"], "unit-contention")
        self.assertGreater(figure(r"in (\d+) places", row["evidence"]), 9)
        self.assertGreater(row["gain"], 0.8)

    def test_a_chain_of_its_own_in_each_of_many_functions_is_one_finding(self):
        run, _ = self.trace(self.in_functions(30, "mv a0, s0;" + repeat(40, "mul a0, a0, s1")), "core.rob=32")
        [row] = findings(run)
        self.assertEqual(row["mechanism"], "dependence-chain")
        self.assertGreater(row["gain"], 0.5)


class Targets(LoopCase):
    def dispatch(self, choose):
        """Twelve jumps that are always the same hide the last target from a history of eight."""
        return self.build(f"{choose}; slli t3, t3, 2; lla t4, 1f; add t4, t4, t3; jr t4; 1: nop; nop; nop; nop;"
                          + repeat(12, "j 2f; 2:"), setup=SEED, iterations=1000)

    def test_a_cycle_beyond_the_history_blames_the_machine_and_the_fix_predicts_it(self):
        program = self.dispatch("andi t3, s11, 3")
        run, _ = self.trace(program)
        row = findings(run)[0]
        self.assertIn("fixed pattern: the last 16 branches", row["evidence"])
        self.assertIn("Change nothing in the program", row["remedy"])
        self.assertEqual(table("analyze", run, "fixes")[0]["change"], "branch.indirect_history=16")
        longer = self.sim("--elf", program, *WINDOW, *settings("branch.indirect_history=16"))[1]
        self.assertLess(longer["observations"]["mispredicts"], 10)
        self.assertIn("replay predicts", diagnosis(run))
        self.assertNotIn("replay predicts", diagnosis(run, "--confirm"))

    def test_random_targets_blame_the_program(self):
        row = findings(self.trace(self.dispatch(f"{RANDOM}; andi t3, s2, 3"))[0])[0]
        self.assertEqual(row["mechanism"], "indirect-target")
        self.assertNotIn("pattern", row["evidence"])


class ColdStart(Case):
    def skipped(self, *options):
        return self.sim("--elf", guest("findings/structures.c"), "--trace", "--skip-to", "roi_begin", *options,
                        "--", "libraries")[0]

    def test_code_and_data_have_one_cold_start(self):
        run = self.skipped("--instructions", 5000)
        self.assertEqual([row["rank"] for row in findings(run) if row["mechanism"] == "cold-start"], [1])
        self.assertNotIn("were not warmed", diagnosis(run))
        self.assertNotIn("no classes of misses", diagnosis(run))

    def test_a_run_without_classes_of_misses_says_that_it_may_be_cold(self):
        def text(*options):
            return diagnosis(self.sim("--elf", guest("findings/structures.c"), "--trace", "--domains", "core",
                                      "--skip-to", "roi_begin", "--instructions", 5000, *options,
                                      *settings("l2.size=16KiB", "llc.size=32KiB"), "--", "list")[0])
        self.assertIn("may come from that cold start", text())
        self.assertNotIn("cold start", text("--warm", "all"))


class Unexplained(LogCase):
    def test_a_long_wait_without_a_reason_is_not_nothing(self):
        def instruction(seq, issue):
            stages = {"decode": 2, "rename": 3, "dispatch": 4, "issue": issue, "complete": issue + 1}
            return (f"O3PipeView:fetch:500:0x{0x1000 + 4 * seq:08x}:0:{seq}:add a{seq}, a0, a0\n"
                    + "".join(f"O3PipeView:{stage}:{500 * cycle}\n" for stage, cycle in stages.items())
                    + f"O3PipeView:retire:{500 * (issue + 2)}:store:0\n")
        run, _ = self.imported(instruction(1, 5) + instruction(2, 200))
        note = microflow("analyze", run, "findings").stderr
        self.assertNotIn("nothing stands out", note)
        self.assertGreater(figure(r"though (\d+)%", note), 90)


class Stripped(Case):
    SOURCE = """static unsigned table[1 << 18];
        __attribute__((noinline)) static unsigned chase(unsigned at) {
            for (int i = 0; i < 4000; i++) at = (table[at] + at * 40505 + 1) % (1 << 18);
            return at; }
        __attribute__((noinline)) unsigned entry(unsigned at) { table[at] = 0x40000; return chase(at) + 1; }
        int main(int count, char **words) { return entry(count) == 0; }"""

    def test_an_unnamed_function_has_its_caller_and_unnamed_data_its_module(self):
        require_recorder()
        source, program, file = self.new_path("source"), self.new_path("lookup"), self.new_path("recording")
        source.write_text(self.SOURCE)
        call("gcc", "-O1", "-s", "-rdynamic", "-x", "c", source, "-o", program)
        microflow("record", "-o", file, "--", program)
        text = diagnosis(self.sim("--recording", file, "--trace", "--start-pc", "entry")[0])
        self.assertRegex(text, r"unnamed function \S+ under entry")
        self.assertIn(f"of the global variables of {program.name}", text)

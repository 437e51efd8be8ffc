"""The two fidelities of each in-order core agree on every cycle."""
import copy
from itertools import zip_longest

from bare import CORES, PREDICTORS, BareCase, hazards

TOTALS = ("status", "cycles", "instruction_attempts", "retired_instructions", "observations", "tma", "final_state",
          "period_ticks")


def first_difference(one, other):
    """The first cycle, or else the first total, in which two results differ; None if there is none."""
    for number, (left, right) in enumerate(zip_longest(one["cycle_trace"], other["cycle_trace"])):
        if left != right:
            return f"cycle {number}: {left} and {right}"
    return next((name for name in TOTALS if one[name] != other[name]), None)


class Equivalence(BareCase):
    def pair(self, *options, cycles=1024):
        return [self.on(*options, "--fidelity", fidelity, "--trace-cycles", "--max-cycles", cycles,
                        "--allocation-limit-mib", 512) for fidelity in ("behavioral", "reference")]

    def test_the_46_pairs(self):
        programs = [["--elf", self.assemble(hazards(seed))] for seed in range(4)]
        programs += [["--program", number] for number in (9, 11, 12, 13, 14, 15, 16)]
        programs += [["--elf", self.compile("primes.c")]]
        branches = [["--workload", "branch-pattern", "--pattern", "bursts", "--iterations", 3],
                    ["--workload", "branch-alias", "--predictor-entries", 4, "--iterations", 6]]
        pairs = [[core, *program] for core in CORES for program in programs]
        pairs += [["advanced", "--predictor", name, *kernel] for name in PREDICTORS for kernel in branches]
        self.assertEqual(len(pairs), 46)
        for options in pairs:
            with self.subTest(options):
                behavioral, reference = self.pair(*options)
                self.assertTrue(reference["completed"] and reference["wire_changes"] and reference["cycle_trace"])
                self.assertIsNone(first_difference(behavioral, reference))

    def test_delayed_memories(self):
        program = self.assemble(hazards(4, count=50))
        for memories in ("--memory sram", "--memory dram", "--memory rom --data-memory ff", "--memory nor-flash",
                         "--data-memory dram"):
            with self.subTest(memories):
                self.assertIsNone(first_difference(*self.pair("advanced", "--elf", program, *memories.split(),
                                                              cycles=4096)))

    def test_a_retirement_that_moves_by_a_cycle_is_caught_although_the_totals_stay(self):
        behavioral, reference = self.pair("baseline", "--program", 20)
        moved = copy.deepcopy(reference)
        trace = moved["cycle_trace"]
        at = next(n for n in range(50, 100) if trace[n]["retire"]["valid"] and not trace[n + 1]["retire"]["valid"])
        trace[at]["retire"], trace[at + 1]["retire"] = trace[at + 1]["retire"], trace[at]["retire"]
        self.assertEqual([moved[name] for name in TOTALS], [behavioral[name] for name in TOTALS])
        self.assertIsNone(first_difference(behavioral, reference))
        self.assertRegex(first_difference(behavioral, moved), f"^cycle {at}:")

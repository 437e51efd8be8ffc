"""What the bare-metal cores run: the fixed programs, the kernels, and C with the shipped start-up code."""
from bare import CORES, GCC, KERNELS, KIT, BareCase

TRAPS = {9: "illegal-instruction", 10: "ecall", 11: "load-misaligned", 12: "store-misaligned", 13: "load-fault",
         14: "store-fault", 15: "fetch-misaligned", 16: "fetch-fault"}


def numbered(first, *values):
    return {first + i: value for i, value in enumerate(values)}


class BuiltIn(BareCase):
    def test_the_fixed_programs_end_in_the_state_that_arithmetic_gives(self):
        a, b = -20, 35
        expected = {
            1: {10: 7 - 3 + 250 + 1000 - 54},
            2: numbered(10, a + b, a - b, a & b, a | b, a ^ b, a << 3, a % 2**32 >> 3, a >> 3, 1, 0, a - 2048, a & 127,
                        b | -256, ~a, 0, 1, 1 << 31, 15, a >> 1, b),
            3: numbered(10, 0xE2 - 256, 0xE2, 0x7F, -128, 0x7FE2, 0x80F1 - 65536, 0x80F1, 0x7FE2E244),
            4: {10: 0, 11: 63}, 5: {10: 5 * 3 * 3, 11: 8}, 6: numbered(10, 0xFEDCB000, 4, 0x80000008, 0xFEDCB000),
            7: {10: 144, 11: 233}, 8: {5: 0x87, 13: 0}, 17: numbered(10, 4, 8, 12, 16), 18: {10: 16}, 19: {10: 8 * 5},
            20: {10: 16, 11: 0}, 21: {10: 16 * 17 // 2}, 22: {5: 16},
            **{number: {10: number} for number in TRAPS},
        }
        expected[15][1] = 0  # a misaligned target faults before the link is written
        expected[16][1] = 12  # a target out of range faults at the next fetch
        for number in range(1, 23):
            for core in CORES + ["ooo"]:
                with self.subTest(program=number, core=core):
                    result = self.on(core, "--program", number)
                    state = result["final_state"]
                    self.assertEqual((result["status"], result["verified"], result["terminal_attempts"]),
                                     ("passed", True, 1))
                    self.assertEqual(state["trap"], TRAPS.get(number, "ebreak"))
                    self.assertEqual({n: state["registers"][n] for n in expected[number]},
                                     {n: value % 2**32 for n, value in expected[number].items()})

    def test_alignment_is_checked_before_range(self):
        for access, trap in [("lw", "load-misaligned"), ("sw", "store-misaligned")]:
            result = self.on("advanced", "--elf", self.assemble(f"{access} a0, -2(zero)"), status=1)
            self.assertEqual(result["final_state"]["trap"], trap)

    def test_every_kernel_gives_the_hosts_checksum_in_the_cycles_of_the_formula(self):
        for kernel in KERNELS:
            for size, seed in [(1, 0), (7, 5), (256, 1)]:
                with self.subTest(kernel, size=size):
                    options = ["--workload", kernel, "--size", size, "--seed", seed, "--iterations", 2]
                    single, baseline, advanced = (self.on(core, *options) for core in CORES)
                    attempts, seen = single["cycles"], advanced["observations"]
                    self.assertIn("expected checksum", single["reason"])
                    self.assertEqual(advanced["cycles"], attempts + 4 + seen["stall_cycles"] + 2 * seen["flushes"])
                    seen = baseline["observations"]
                    self.assertEqual(baseline["cycles"], attempts + 4 + seen["stall_cycles"] + 2 * seen["branches"])
                    if size < 256:
                        self.assertEqual(self.on("ooo", *options)["final_state"], single["final_state"])

    def test_kernel_parameters_have_their_effect(self):
        def seen(core, name, *options):
            short, long = (self.on(core, "--workload", *options, "--iterations", n)["observations"][name]
                           for n in (4, 5))
            return long - short

        self.assertEqual([seen("advanced", "stall_cycles", name) for name in ("load-use", "load-scheduled")], [16, 0])
        # Each group of chains waits for the one before it; the loop's branch waits three cycles for its counter.
        self.assertEqual([seen("baseline", "stall_cycles", "dependency", "--distance", d) for d in (1, 2, 4, 8)],
                         [15 * 3 + 3, 7 * 2 + 3, 3, 3])
        # The 16 visits to the inner loop's branch add 15 taken ones, and the outer loop's branch one.
        self.assertEqual([seen("advanced", "resolved_taken", "branch-pattern", "--pattern", name) - 16
                          for name in ("taken", "not-taken", "alternating", "bursts")], [16, 0, 8, 8])
        self.assertEqual([seen("advanced", "mispredicts", "branch-alias", "--size", 2, "--predictor", "one-bit",
                               "--branch-spacing", spacing) for spacing in (16, 64)], [0, 2])


class StartUpCode(BareCase):
    def test_c_programs_run_on_every_core_with_the_start_up_code(self):
        for program in (self.compile("primes.c", "-DLIMIT=100", "-DPRIMES=25"),
                        self.compile("library.c", "-DSTATUS=0")):
            for core in CORES + ["ooo"]:
                self.assertEqual(self.on(core, "--elf", program)["reason"], "tohost = 1")

    def test_a_c_programs_status_is_its_verdict(self):
        for name, flags, words in [("primes.c", ["-DLIMIT=100", "-DPRIMES=24"], "tohost = 3"),
                                   ("library.c", ["-DSTATUS=134"], "failure code 134"),
                                   ("library.c", ["-DSTATUS=INT_MIN"], "tohost = 3")]:
            self.assertIn(words, self.on("single", "--elf", self.compile(name, *flags), status=1)["reason"])

    def test_the_board_support_of_embench_has_markers(self):
        source = self.new_file("main.c", "void start_trigger(void), stop_trigger(void);\n"
                                         "int main(void) { start_trigger(); stop_trigger(); return 0; }\n")
        result = self.on("single", "--elf", self.compile(source, KIT / "embench.c"), "--start-pc", "start_trigger",
                         "--stop-pc", "stop_trigger")
        self.assertEqual(result["retired_instructions"], 2)  # a return and a call

    def test_the_environment_of_riscv_tests_reports_the_failing_test(self):
        for ending, status, words in [("RVTEST_PASS", 0, "tohost = 1"), ("li TESTNUM, 7; RVTEST_FAIL", 1, "code 7"),
                                      ("RVTEST_FAIL", 1, "code 1")]:
            text = f'#include "riscv_test.h"\nRVTEST_RV32U\nRVTEST_CODE_BEGIN\n{ending}\nRVTEST_CODE_END\n'
            program = self.executable("test.S", text, *GCC, "-nostdlib", "-T", KIT / "link.ld", "-I", KIT)
            self.assertIn(words, self.on("baseline", "--elf", program, status=status)["reason"])

"""The in-order cores' timing, memories and workloads, against published figures and arithmetic."""
from bare import CORES, GCC, KERNELS, KIT, PASS, PREDICTORS, BareCase
from support import call

TRAPS = {9: "illegal-instruction", 10: "ecall", 11: "load-misaligned", 12: "store-misaligned", 13: "load-fault",
         14: "store-fault", 15: "fetch-misaligned", 16: "fetch-fault"}
PHASE, GUARD = 32, 64


def numbered(first, *values):
    return {first + i: value for i, value in enumerate(values)}


class Timing(BareCase):
    def lost(self, core, text, *options):
        """The cycles beyond one for each attempt and four to fill the pipeline."""
        result = self.on(core, "--elf", self.assemble(f"li t5, 1; lui t6, 0x40; nop; nop; nop\n{text}\nsw t5, -64(t6)"),
                         *options)
        return result["cycles"] - result["instruction_attempts"] - 4

    def test_the_published_cycles_at_both_fidelities(self):
        targets = [["single"], ["baseline"]] + [["advanced", "--predictor", name] for name in PREDICTORS]
        for fidelity in ("behavioral", "reference"):
            cycles = [self.on(*target, "--program", 20, "--fidelity", fidelity)["cycles"] for target in targets]
            self.assertEqual(cycles, [51, 138, 85, 57, 57, 59, 61])

    def test_baseline_stalls_until_its_producer_has_written_back(self):
        for distance, stalls in [(1, 3), (2, 2), (3, 1), (4, 0)]:
            self.assertEqual(self.lost("baseline", "li a0, 1;" + "nop;" * (distance - 1) + "mv a1, a0"), stalls)

    def test_x0_and_unused_fields_never_stall(self):
        # The immediates hold 10, the number of a0, where rs2 and rs1 would be.
        for core in ("baseline", "advanced"):
            self.assertEqual(self.lost(core, "lw zero, 0(zero); add a1, zero, zero"), 0)
            self.assertEqual(self.lost(core, "lw a0, 0(zero); addi a1, zero, 10; lw a0, 0(zero); lui a2, 10 << 3"), 0)

    def test_every_transfer_costs_baseline_two_cycles(self):
        for text in ("bnez zero, .+4", "beqz zero, .+8; nop", "j .+4"):
            self.assertEqual(self.lost("baseline", text), 2)

    def test_advanced_forwards_all_but_a_load_to_the_next_instruction(self):
        self.assertEqual(self.lost("advanced", "li a0, 1; add a0, a0, a0; add a1, a0, a0; sw a1, 256(zero)"), 0)
        self.assertEqual(self.lost("advanced", "lw a0, 0(zero); add a1, a0, a0"), 1)
        self.assertEqual(self.lost("advanced", "lw a0, 0(zero); nop; add a1, a0, a0"), 0)

    def test_jal_is_always_right_and_jalr_predicts_the_next_address(self):
        self.assertEqual(self.lost("advanced", "j .+8; nop"), 0)
        self.assertEqual(self.lost("advanced", "auipc t0, 0; jalr 12(t0); nop"), 2)
        self.assertEqual(self.lost("advanced", "auipc t0, 0; jalr 8(t0)"), 0)

    def test_a_miss_is_a_wrong_next_pc_and_not_a_wrong_direction(self):
        for offset, misses in [(4, 0), (8, 1)]:
            program = self.assemble(f"beqz zero, .+{offset}; nop; {PASS}")
            result = self.on("advanced", "--predictor", "not-taken", "--elf", program)
            self.assertEqual(result["observations"]["predictor_misses"], misses)

    def test_a_look_up_on_the_edge_of_training_sees_the_old_value(self):
        # The first branch trains the one entry as the second is fetched, or a cycle before.
        text = "beqz zero, .+4; {} bnez zero, .+8; nop"
        options = ["--predictor", "one-bit", "--predictor-entries", 1]
        self.assertEqual(self.lost("advanced", text.format("nop;"), *options), 0)
        self.assertEqual(self.lost("advanced", text.format("nop; nop;"), *options), 2)

    def test_branches_share_an_entry_exactly_when_their_indices_are_equal(self):
        # One branch is always taken and the other, four words on, never; the loop's exit is in another entry.
        text = "li a0, 20; 1: beqz zero, .+8; nop; nop; nop; bnez zero, .+8; addi a0, a0, -1; nop; bnez a0, 1b"
        lost = [self.lost("advanced", text, "--predictor", "one-bit", "--predictor-entries", n) for n in (4, 8, 256)]
        self.assertEqual(lost, [2 * (40 + 2), 2 * (1 + 2), 2 * (1 + 2)])


class Memories(BareCase):
    def waits(self, text, *options):
        """How many cycles each data request waited."""
        result = self.on("advanced", "--elf", self.assemble(f"{text}; {PASS}"), "--trace-cycles", "--max-cycles", 4096,
                         *options)
        marks = "".join("|" if cycle["data"]["ready"] else "w"
                        for cycle in result["cycle_trace"] if cycle["data"]["valid"])
        self.assertEqual(marks.count("w"), result["observations"]["data_wait_cycles"])
        return [len(run) for run in marks.split("|")[:-2]]

    @staticmethod
    def handoff(ticks, period):
        """One cycle to present the request; then the result shows from the first edge after the device is done."""
        return 1 + ticks // period + 1

    def test_device_times_are_ticks_that_end_at_the_next_edge(self):
        for period in (100, 150, 1000):
            waits = self.waits("lw a0, 0(zero); sw a0, 256(zero)", "--data-memory", "sram", "--period", period)
            self.assertEqual(waits, [self.handoff(4 * PHASE + 3 * GUARD, period)] * 2)

    def test_instruction_memories_delay_every_fetch(self):
        for memory, ticks in [("sram", 320), ("rom", 320), ("nor-flash", PHASE + 4 * GUARD)]:
            options = ["--memory", memory, "--period", 100, "--program", 17, "--warmup", 2, "--instructions", 10]
            self.assertEqual(self.on("advanced", *options)["cycles"], 10 * (self.handoff(ticks, 100) + 1))

    def test_dram_keeps_a_row_open(self):
        read, write = 3 * GUARD + PHASE + GUARD, 3 * GUARD + 3 * PHASE + GUARD
        activate = precharge = 3 * GUARD + 3 * PHASE
        text = "lw a0, 0(zero); lw a0, 4(zero); sw a0, 8(zero); lw a0, 2044(zero)"
        self.assertEqual(self.waits(text, "--data-memory", "dram", "--period", 70),
                         [self.handoff(ticks, 70)
                          for ticks in (activate + read, read, write, precharge + activate + read)])

    def test_dram_refreshes_every_ten_thousand_ticks(self):
        waits = self.waits("li a1, 80; 1: lw a0, 0(zero); addi a1, a1, -1; bnez a1, 1b", "--data-memory", "dram",
                           "--period", 100)[1:]
        ticks = 100 * (sum(waits) + 3 * len(waits))
        self.assertEqual(sum(wait > min(waits) for wait in waits), ticks // 10000)

    def test_a_data_wait_freezes_every_stage_and_a_fetch_wait_inserts_bubbles(self):
        options = ["--memory", "sram", "--program", 3, "--trace-cycles", "--max-cycles", 999]
        trace = self.on("advanced", *options)["cycle_trace"]
        frozen = bubbles = 0
        for now, then in zip(trace, trace[1:]):
            if now["data"].get("ready") is False:
                self.assertEqual((then["stages"], now["retire"]["valid"]), (now["stages"], False))
                frozen += 1
            elif now["fetch"].get("ready") is False:
                self.assertEqual((then["stages"]["id"], then["stages"]["wb"]), (None, now["stages"]["mem"]))
                bubbles += 1
        self.assertTrue(frozen and bubbles)


class Workloads(BareCase):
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
        source = self.new_path("main.c")
        source.write_text("void start_trigger(void), stop_trigger(void);\n"
                          "int main(void) { start_trigger(); stop_trigger(); return 0; }\n")
        result = self.on("single", "--elf", self.compile(source, KIT / "embench.c"), "--start-pc", "start_trigger",
                         "--stop-pc", "stop_trigger")
        self.assertEqual(result["retired_instructions"], 2)  # a return and a call

    def test_the_environment_of_riscv_tests_reports_the_failing_test(self):
        for ending, status, words in [("RVTEST_PASS", 0, "tohost = 1"), ("li TESTNUM, 7; RVTEST_FAIL", 1, "code 7"),
                                      ("RVTEST_FAIL", 1, "code 1")]:
            source = self.new_path("test.S")
            source.write_text(f'#include "riscv_test.h"\nRVTEST_RV32U\nRVTEST_CODE_BEGIN\n{ending}\nRVTEST_CODE_END\n')
            call(*GCC, "-nostdlib", "-T", KIT / "link.ld", "-I", KIT, source, "-o", source.with_suffix(""))
            self.assertIn(words, self.on("baseline", "--elf", source.with_suffix(""), status=status)["reason"])

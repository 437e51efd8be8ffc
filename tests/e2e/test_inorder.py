"""The in-order cores' timing and memories, against published figures and arithmetic."""
from bare import PASS, PREDICTORS, BareCase

PHASE, GUARD = 32, 64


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

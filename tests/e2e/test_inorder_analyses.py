"""The in-order cores trace into MFIR, and the analyses find the stalls that their timing rules imply."""
from collections import Counter

from bare import BareCase, hazards
from runs import top_down
from support import microflow, table

MACHINES = ["single", "baseline", "advanced", "advanced --memory dram", "advanced --data-memory sram",
            "advanced --memory nor-flash --data-memory ff"]


class Analyses(BareCase):
    def traced(self, machine, *options, status=0):
        return self.sim("--core", *machine.split(), "--trace", *options, status=status)

    def repeated(self, machine, body, *options, skipped=0):
        """A window of 20 passes over a body whose first instruction is at 0x4, and its cycles by address and cause."""
        program = self.assemble(f"li s0, 30\n1: {body}\naddi s0, s0, -1; nop; nop; nop; bnez s0, 1b; ebreak")
        length = body.count(";") + 6 - skipped
        run, _ = self.traced(machine, "--elf", program, "--warmup", 5 * length - 2, "--instructions", 20 * length,
                             *options)
        return run, Counter({(row["pc"], row["cause"]): row["cycles"] / 20 for row in table("analyze", run, "causes")})

    def test_the_identities_hold_on_every_machine_and_window(self):
        program = ["--elf", self.assemble(hazards(11))]
        workloads = [program, [*program, "--skip", 3, "--warmup", 9, "--instructions", 41], ["--program", 16],
                     [*program, "--max-cycles", 60, "--allow-incomplete"],
                     ["--workload", "calls", "--iterations", 2, "--measure-body", "--training-iterations", 1]]
        for machine in MACHINES:
            for workload in workloads:
                with self.subTest(machine, workload=workload):
                    run, result = self.traced(machine, *workload)
                    microflow("check", run)
                    slots = top_down(run)
                    self.assertEqual((slots, sum(slots.values())), (result["tma"], result["cycles"]))
                    self.assertEqual(sum(row["cycles"] for row in table("analyze", run, "causes")), result["cycles"])
                    self.assertEqual(sum(row["instances"] for row in table("analyze", run, "symptoms")),
                                     result["retired_instructions"])

    def test_neither_the_fidelity_nor_the_partition_size_shows(self):
        workload = ["--workload", "sort", "--iterations", 1, "--size", 6]
        runs = [self.traced("advanced --data-memory sram", *workload, *options)[0]
                for options in ([], ["--fidelity", "reference"], ["--partition-events", 50])]
        for module in ("tma", "symptoms", "causes"):
            first, *others = (table("analyze", run, module) for run in runs)
            self.assertTrue(first)
            self.assertEqual(others, [first, first])

    def test_a_wait_for_a_register_is_the_consumers_symptom_and_the_producers_cause(self):
        # The consumer issues four cycles after its producer: its turn, and three stalls.
        for producer, cause in [("addi a0, a1, 1", "execute"), ("lw a0, 0(zero)", "l1d")]:
            run, causes = self.repeated("baseline", f"{producer}; add a2, a0, a0")
            self.assertEqual(causes["0x4", cause], 1 + 3)
            symptom = table("analyze", run, "symptoms")[0]
            self.assertEqual((symptom["pc"], symptom["iq_wait"], symptom["class"]), ("0x8", 20 * 3, "iq-wait"))

    def test_a_load_use_bubble_is_charged_to_the_load(self):
        run, causes = self.repeated("advanced", "lw a0, 0(zero); add a2, a0, a0")
        self.assertEqual(causes["0x4", "l1d"], 1 + 1)
        self.assertRegex(microflow("diagnose", run).stdout, r"data memory(?s:.*)Where +At 0x4 `lw")

    def test_a_frozen_pipeline_is_charged_to_the_access_whatever_follows_it(self):
        waits = 1 + 320 // 100 + 1
        for body in ("lw a0, 0(zero); nop", "sw a0, 256(zero); nop", "lw a0, 0(zero); add a2, a0, a0"):
            with self.subTest(body):
                _, causes = self.repeated("advanced --data-memory sram", body, "--period", 100)
                self.assertEqual(causes["0x4", "l1d"], waits + 1 + ("add" in body))
                self.assertEqual({cause for (_, cause), cycles in causes.items() if cycles >= 1}, {"l1d", "pipeline"})

    def test_a_redirect_is_charged_to_its_branch(self):
        run, causes = self.repeated("advanced --predictor backward-taken", "beqz zero, .+8; nop", skipped=1)
        self.assertEqual(causes["0x4", "mispredict"], 1 + 2)
        self.assertRegex(microflow("diagnose", run).stdout, r"branches and jumps(?s:.*)Where +At 0x4 `beq")

    def test_a_slow_instruction_memory_is_named_without_talk_of_a_cache_miss(self):
        run, _ = self.repeated("advanced --memory nor-flash --data-memory ff", "nop")
        self.assertRegex(microflow("diagnose", run).stdout,
                         r"What +\d+% of the measured time goes to waiting for instruction memory")

    def test_a_pipeline_that_never_stalls_is_healthy(self):
        self.assertIn("Nothing is wrong", microflow("diagnose", self.repeated("advanced", "nop")[0]).stdout)

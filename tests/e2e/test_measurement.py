"""The measurement contract of docs/in-order.md: a class for each of its parts, and a test for each rule."""
import json

from bare import CORES, PASS, TOHOST, BareCase
from runs import simulated
from support import guest, microflow

LOOP = ["--program", 20]  # li, li, 16 x (addi at `loop`, addi, bne), ebreak at `done`


class Configuration(BareCase):
    def test_each_invalid_combination_is_refused_with_its_rule(self):
        for words, options in [
            ("baseline", "--core dual"),
            ("needs --core advanced", "--core single --predictor taken"),
            ("needs --core advanced", "--core baseline --predictor-entries 4"),
            ("needs --core advanced", "--predictor taken"),
            ("two-bit", "--core advanced --predictor gshare"),
            *(("power of two from 1 to 256", f"--core advanced --predictor-entries {n}") for n in (0, 3, 512)),
            ("reference", "--core single --fidelity gates"),
            *(("needs zero-wait ff", f"--core {core} --memory {memory}") for core in CORES[:2]
              for memory in ("sram", "dram", "rom", "nor-flash")),
            *(("holds instructions only", f"--core advanced --data-memory {memory}")
              for memory in ("rom", "nor-flash")),
            *(("even number of ticks from 4", f"--core single --fidelity reference --period {n}")
              for n in (2, 201, "x")),
            ("below this core's safe period", "--core single --period 4"),
            ("needs an in-order core", "--period 100"),
            ("needs the out-of-order core", "--core single --set core.rob=8"),
            ("only one workload", "--core single --workload sort"),
            ("needs a generated kernel", "--core single --measure-body"),
            ("needs a generated kernel", "--core single --iterations 3"),
            ("needs --max-cycles", "--core single --allow-incomplete"),
            ("needs a Linux program", "--core single --expect-exit 1"),
        ]:
            with self.subTest(options):
                self.assert_refused(words, *LOOP, *options.split())

    def test_each_invalid_workload_is_refused_with_its_rule(self):
        for words, options in [
            ("give a workload", ""), ("22", "--program 0"), ("22", "--program 23"), ("crc32", "--workload crc"),
            ("256", "--workload sort --size 257"), ("--iterations", "--workload sort --iterations 1000001"),
            ("only to --workload dependency", "--workload sort --distance 2"),
            ("only to --workload branch-alias", "--workload sort --branch-spacing 8"),
            ("only to --workload branch-pattern", "--workload sort --pattern taken"),
            ("1, 2, 4 or 8", "--workload dependency --distance 3"),
            ("from 4 to 256", "--workload branch-alias --branch-spacing 2"),
            ("needs --measure-body", "--workload sort --training-iterations 1"),
            ("sets the window itself", "--workload sort --measure-body --warmup 1"),
        ]:
            with self.subTest(options):
                self.assert_refused(words, "--core", "single", *options.split())

    def test_an_executable_that_the_cores_cannot_run_is_refused(self):
        self.assert_refused("use --core ooo", "--core", "single", "--elf", guest("cases/ideal.c"))
        self.assert_refused("compressed instructions", "--core", "single", "--elf",
                            self.assemble(PASS, "-march=rv32ic"))
        self.assert_refused("outside the 256 KiB", "--core", "single", "--elf",
                            self.assemble(PASS, "-Wl,-Ttext=0x80000000"))

    def test_the_defaults_are_behavioral_ff_sixteen_entries_and_the_certified_period(self):
        result = self.on("advanced", *LOOP)
        self.assertEqual([result["options"][key] for key in ("fidelity", "memory", "predictor_entries", "period")],
                         ["behavioral", "ff", "16", "auto"])
        certificate = json.loads(microflow("clock", "--core", "advanced").stdout)
        self.assertEqual(result["period_ticks"], certificate["safe_period_ticks"])


class Initialization(BareCase):
    def final(self, text):
        """The final registers, on which every core and fidelity must agree."""
        program = self.assemble(f"{text}\n{PASS}\n.data\nword: .word 77")
        targets = [[core, "--fidelity", fidelity] for core in CORES for fidelity in ("behavioral", "reference")]
        states = [self.on(*target, "--elf", program)["final_state"]["registers"] for target in targets + [["ooo"]]]
        self.assertEqual(states, states[:1] * len(states))
        return states[0]

    def test_registers_and_memory_start_as_zeros_with_no_stack(self):
        self.assertEqual(self.final("li a0, 0x3fffc; lw a0, 0(a0)")[:30], [0] * 30)

    def test_the_image_survives_reset_and_is_in_both_memories(self):
        registers = self.final("lw a0, 0(zero); lw a1, word")
        self.assertEqual(registers[10:12], [0x00002503, 77])  # the encoding of the first load

    def test_a_store_does_not_patch_instruction_memory(self):
        registers = self.final("la t0, 1f; sw zero, 0(t0); lw a1, 0(t0); .rept 8; nop; .endr; 1: li a0, 5")
        self.assertEqual(registers[10:12], [5, 0])

    def test_each_process_starts_afresh(self):
        options = ["--workload", "branch-pattern", "--pattern", "irregular", "--iterations", 3]
        self.assertEqual(simulated(self.on("advanced", *options)), simulated(self.on("advanced", *options)))

    def test_a_run_keeps_its_counters_but_no_history(self):
        run, result = self.sim("--core", "advanced", "--workload", "sort")
        self.assertNotIn("cycle_trace", result)
        self.assertEqual({path.name for path in run.iterdir()}, {"result.json", "clock.json"})
        self.assertGreater(result["observations"]["stores"], 0)


class Fidelity(BareCase):
    def test_both_fidelities_share_one_clock_and_its_manifest(self):
        runs = [self.sim("--core", "baseline", *LOOP, "--fidelity", name) for name in ("behavioral", "reference")]
        first, second = (json.loads((run / "clock.json").read_text()) for run, _ in runs)
        self.assertEqual(first, second)
        self.assertEqual({result["period_ticks"] for _, result in runs}, {first["safe_period_ticks"]})
        parts = {part["name"]: part for part in first["manifest"]["components"]}
        for name in ("register_file", "instruction_memory", "data_memory"):
            self.assertEqual((parts[name]["gates"], parts[name]["implementation"][:7]), (0, "compact"))
        self.assertEqual(sum(part["gates"] for part in parts.values()), first["manifest"]["gates"])


class Completion(BareCase):
    def verdict(self, text, *options, status):
        program = self.assemble(text)
        results = [self.on(core, "--elf", program, *options, status=status) for core in CORES + ["ooo"]]
        self.assertEqual({(r["status"], r["completed"]) for r in results},
                         {("failed", False) if status else ("passed", True)})
        return results[2]

    def test_tohost_one_passes_and_three_fails(self):
        self.verdict(PASS, status=0)
        self.assertIn("tohost = 3", self.verdict(PASS.replace("t5, 1", "t5, 3"), status=1)["reason"])

    def test_tohost_is_the_symbol_or_else_the_option(self):
        self.verdict("li a0, 1; sw a0, 256(zero); ebreak", "--tohost", 256, status=0)
        self.verdict("li a0, 1; sw a0, tohost, t0; ebreak; .data; tohost: .word 0", "--tohost", 256, status=0)
        self.verdict(f"{PASS}; .data; tohost: .word 0", status=1)

    def test_a_halt_or_a_trap_before_the_verdict_fails(self):
        for ending in ("ebreak", "ecall", ".word 0", "lw a0, 1(zero)"):
            self.assertIn("before the verdict", self.verdict(f"{ending}; {PASS}", status=1)["reason"])

    def test_the_verdict_counts_only_once_its_store_retires(self):
        options = ["--elf", self.assemble(PASS), "--trace-cycles", "--max-cycles"]
        trace = self.on("advanced", *options, 7)["cycle_trace"]
        self.assertEqual((trace[5]["data"]["address"], trace[6]["retire"]["store"]["address"]), (hex(TOHOST),) * 2)
        self.assertEqual(self.on("advanced", *options, 6, status=1)["status"], "cycle-limit")

    def test_a_prefix_is_never_complete(self):
        result = self.on("single", *LOOP, "--max-cycles", 50, "--allow-incomplete")
        self.assertEqual((result["status"], result["completed"], result["cycles"]), ("prefix", False, 50))
        self.assertTrue(self.on("single", *LOOP, "--max-cycles", 51, "--allow-incomplete")["completed"])


class Counters(BareCase):
    def test_attempts_include_the_terminal_one_and_rates_do_not(self):
        result = self.on("baseline", *LOOP)
        names = "cycles whole_program_cycles instruction_attempts retired_instructions terminal_attempts cpi ipc"
        for name, expected in zip(names.split(), [138, 138, 51, 50, 1, 138 / 50, 50 / 138]):
            self.assertAlmostEqual(result[name], expected, msg=name)

    def test_observations_are_the_sums_of_the_settled_cycles(self):
        result = self.on("advanced", "--program", 1, "--data-memory", "sram", "--memory", "nor-flash", "--trace-cycles",
                         "--max-cycles", 4096)
        trace, seen = result["cycle_trace"], result["observations"]
        registers = {"if_id": "id", "id_ex": "ex", "ex_mem": "mem", "mem_wb": "wb"}
        self.assertEqual({name: count for name, count in seen.items() if name.endswith("_valid_cycles")},
                         {f"{name}_valid_cycles": sum(cycle["stages"][stage] is not None for cycle in trace)
                          for name, stage in registers.items()})
        for name, event in [("stall_cycles", "stall"), ("flushes", "flush"), ("predictor_misses", "mispredict")]:
            self.assertEqual(seen[name], sum(cycle["control"][event] for cycle in trace))
        waits = [[cycle[port].get("ready") is False for cycle in trace] for port in ("fetch", "data")]
        self.assertEqual([seen["fetch_wait_cycles"], seen["data_wait_cycles"]], [sum(port) for port in waits])
        self.assertTrue(any(map(all, zip(*waits))), "the waits overlap, so they are no breakdown")
        self.assertEqual([seen[name] for name in ("branches", "loads", "stores", "mispredicts")], [5, 5, 1, 3])

    def test_only_a_certified_clock_gives_modeled_time(self):
        auto, explicit = self.on("single", *LOOP), self.on("single", *LOOP, "--period", 1000)
        self.assertEqual((auto["clock_basis"], auto["modeled_time_ticks"], auto["scheduled_time_ticks"]),
                         ("certified", 51 * auto["period_ticks"], 51 * auto["period_ticks"]))
        self.assertEqual((explicit["clock_basis"], explicit["scheduled_time_ticks"]), ("explicit", 51000))
        self.assertNotIn("modeled_time_ticks", explicit)

    def test_the_out_of_order_core_claims_no_certificate(self):
        run, result = self.sim(*LOOP)
        self.assertEqual((result["clock_basis"], json.loads((run / "clock.json").read_text())["status"]),
                         ("declared", "unknown"))

    def test_host_times_work_and_memory_are_reported_apart(self):
        result = self.on("single", *LOOP, "--fidelity", "reference", "--allocation-limit-mib", 4096)
        self.assertEqual(set(result["host"]), {"setup_seconds", "execution_seconds", "verification_seconds", "checksum"})
        self.assertTrue(0 < result["max_queue_depth"] < result["wire_changes"] < result["processed_events"])
        self.assertGreater(result["evaluations"], result["wire_changes"])
        self.assertTrue(1024 < result["peak_rss_kib"] < 512 * 1024)


class Windows(BareCase):
    def test_a_region_runs_from_before_its_start_to_before_its_stop(self):
        # Of the 85 cycles, the fill, two `li` and the ebreak are outside.
        result = self.on("advanced", *LOOP, "--predictor", "not-taken", "--start-pc", "loop", "--stop-pc", 20)
        names = "status cycles whole_program_cycles instruction_attempts terminal_attempts"
        self.assertEqual([result[name] for name in names.split()], ["passed", 85 - 4 - 2 - 1, 85, 48, 0])

    def test_a_missing_marker_is_an_error(self):
        self.assert_refused("no symbol 'lop'", "--core", "single", *LOOP, "--start-pc", "lop")
        for markers in (["--start-pc", 400], ["--stop-pc", 400], ["--start-pc", "done", "--stop-pc", "loop"]):
            result = self.on("single", *LOOP, *markers, status=1)
            self.assertEqual((result["status"], "was not reached" in result["reason"]), ("failed", True))

    def test_training_is_executed_verified_and_remembered_but_not_measured(self):
        def run(training, iterations):
            return self.on("advanced", "--workload", "load-use", "--size", 3, "--measure-body",
                           "--iterations", iterations, "--training-iterations", training)

        cold, trained, long = run(0, 10), run(5, 10), run(0, 15)
        self.assertEqual([result["retired_instructions"] for result in (cold, trained)], [10 * (2 * 3 + 2)] * 2)
        self.assertEqual([result["observations"]["mispredicts"] for result in (cold, trained)], [2 + 1, 1])
        for key in ("final_state", "whole_program_cycles", "verified"):
            self.assertEqual(trained[key], long[key])

    def test_skip_warms_nothing_and_warm_up_does(self):
        skipped, warmed = (self.on("advanced", *LOOP, option, 2 + 3 * 4, "--instructions", 30)
                           for option in ("--skip", "--warmup"))
        self.assertEqual([(r["status"], r["cycles"]) for r in (skipped, warmed)],
                         [("region", 4 + 30 + 2 * 2), ("region", 30)])


class CycleTraces(BareCase):
    def test_at_most_4096_cycles_are_accepted(self):
        for limit in ([], ["--max-cycles", 4097]):
            self.assert_refused("at most 4096", "--core", "single", *LOOP, "--trace-cycles", *limit)

    def test_every_cycle_is_recorded_whatever_the_region(self):
        trace = self.on("baseline", *LOOP, "--start-pc", "done", "--trace-cycles", "--max-cycles", 4096)["cycle_trace"]
        self.assertEqual([cycle["cycle"] for cycle in trace], list(range(138)))
        self.assertEqual(sum(cycle["retire"]["valid"] for cycle in trace), 51)
        self.assertEqual(trace[4]["stages"], {"if": "0xc", "id": "0x8", "ex": None, "mem": "0x4", "wb": "0x0"})
        self.assertEqual(trace[4]["retire"], {"valid": True, "pc": "0x0", "rd": 11, "value": 16})
        self.assertEqual(trace[-1]["retire"], {"valid": True, "pc": "0x14", "trap": "ebreak"})

    def test_inactive_payload_and_unselected_bytes_are_left_out(self):
        program = self.assemble(f"li a0, -2; sb a0, 257(zero); {PASS}")
        trace = self.on("single", "--elf", program, "--trace-cycles", "--max-cycles", 9)["cycle_trace"]
        self.assertEqual(trace[0]["data"], {"valid": False})
        self.assertEqual((trace[1]["data"]["write_mask"], trace[1]["data"]["write_value"]), (0b10, 0xFE))

    def test_tracing_adds_no_events(self):
        options = [*LOOP, "--fidelity", "reference", "--max-cycles", 100]
        plain, traced = self.on("advanced", *options), self.on("advanced", *options, "--trace-cycles", "--trace")
        for key in ("processed_events", "evaluations", "wire_changes", "cycles", "run_id"):
            self.assertEqual(traced[key], plain[key])


class Budgets(BareCase):
    def test_allocation_caps_go_from_128_to_4096_mib(self):
        self.assert_refused("128", "--core", "single", *LOOP, "--allocation-limit-mib", 127)
        self.assert_refused("4096", "--core", "single", *LOOP, "--allocation-limit-mib", 4097)
        self.assertTrue(self.on("advanced", *LOOP, "--fidelity", "reference", "--allocation-limit-mib",
                                128)["completed"])

    def test_a_run_may_use_exactly_its_limit_and_no_limit_is_a_completion(self):
        for core in (["advanced"], ["advanced", "--fidelity", "reference"]):
            whole = self.on(*core, *LOOP)
            for option, used, status in [("--max-cycles", whole["cycles"], "cycle-limit"),
                                         ("--max-events", whole["processed_events"], "event-limit"),
                                         ("--max-instructions", 50, "instruction-limit")]:
                with self.subTest(option, core=core):
                    self.assertTrue(self.on(*core, *LOOP, option, used)["completed"])
                    result = self.on(*core, *LOOP, option, used - 1, status=1)
                    self.assertEqual((result["status"], result["completed"]), (status, False))

    def test_the_instruction_beyond_the_limit_is_counted_nowhere(self):
        for core in (*CORES, "ooo"):
            with self.subTest(core):
                result = self.on(core, *LOOP, "--max-instructions", 10, status=1)  # the 11th is the third branch
                self.assertEqual((result["retired_instructions"], result["tma"]["retiring"]), (10, 10))
                self.assertEqual(result["observations"]["branches"], 2)

    def test_the_terminal_attempt_needs_no_room_in_the_instruction_limit(self):
        retired = {9: 1, 10: 1, 11: 2, 12: 2, 13: 2, 14: 2, 15: 2, 16: 3, 20: 50}  # by program
        for core in ("advanced", "ooo"):
            for program, count in retired.items():
                with self.subTest(core, program=program):
                    result = self.on(core, "--program", program, "--max-instructions", count)
                    self.assertEqual((result["status"], result["retired_instructions"]), ("passed", count))

    def test_allow_incomplete_excuses_the_cycle_limit_alone(self):
        result = self.on("single", *LOOP, "--max-cycles", 40, "--allow-incomplete", "--max-events", 9, status=1)
        self.assertEqual(result["status"], "event-limit")

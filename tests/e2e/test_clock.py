"""Clock certificates: the netlist can falsify them, and Icarus Verilog and OpenSTA agree with them."""
import json
import re

from bare import CORES, PASS, PREDICTORS, BareCase, hazards
from campaigns import rows
from support import ROOT, call, microflow


def certify(*options, status=0):
    return json.loads(microflow("clock", "--core", *options, status=status).stdout)


class Clock(BareCase):
    def export(self, *machine):
        directory = self.new_path("netlist")
        return directory, certify(*machine, "--export", directory)

    def test_every_fixed_program_passes_at_the_certified_period_and_none_at_half_of_it(self):
        for core in CORES:
            period = certify(core)["safe_period_ticks"]
            for program in range(1, 23):
                with self.subTest(core, program=program):
                    options = [core, "--program", program, "--fidelity", "reference", "--period"]
                    self.assertTrue(self.on(*options, period)["completed"])
                    hurried = self.on(*options, period // 4 * 2, status=1)
                    self.assertEqual((hurried["status"], hurried["completed"]), ("timing-violation", False))
                    self.assertRegex(hurried["reason"], r"^[1-9]\d* setup")

    def test_a_period_is_judged(self):
        period = certify("single")["safe_period_ticks"]
        self.assertEqual(certify("single", "--period", period)["status"], "safe-under-contracts")
        self.assertEqual(certify("single", "--period", period - 2, status=1)["status"], "timing-violation")

    def test_no_period_is_guessed_without_a_netlist(self):
        certificate = certify("ooo", status=1)
        self.assertEqual((certificate["status"], certificate["safe_period_ticks"]), ("unknown", None))

    def test_a_delayed_memory_is_certified_up_to_its_port(self):
        self.assertIn("registered port", " ".join(certify("advanced", "--memory", "dram")["assumptions"]))

    def test_the_campaign_of_cores_compares_all_seven_targets_in_certified_time(self):
        results = self.new_path("results")
        microflow("run", ROOT / "campaigns" / "cores.json", "-o", results, "--jobs", 2)
        runs, speedups = ({(row["benchmark"], row["machine"]): row for row in rows(results, name)}
                          for name in ("runs", "speedup"))
        periods = {core: certify(core)["safe_period_ticks"] for core in CORES[:2]}
        periods |= {name: certify("advanced", "--predictor", name)["safe_period_ticks"] for name in PREDICTORS}
        self.assertEqual({machine for _, machine in runs}, set(periods))
        for (benchmark, machine), row in runs.items():
            ticks, speedup = int(row["cycles"]) * periods[machine], speedups[benchmark, machine]
            self.assertEqual((row["status"], int(row["modeled_time_ticks"]), speedup["basis"]),
                             ("passed", ticks, "time"))
            self.assertAlmostEqual(float(speedup["speedup"]),
                                   int(runs[benchmark, "single"]["modeled_time_ticks"]) / ticks)
        # 64 passes of 18 instructions; baseline adds three stalls before each branch and two cycles after it.
        self.assertEqual([int(runs["independent", core]["cycles"]) for core in CORES[:2]], [64 * 18, 64 * (18 + 3 + 2)])

    def test_opensta_finds_the_same_longest_path(self):
        for machine in [[core] for core in CORES] + [["advanced", "--memory", "sram", "--predictor", "one-bit"]]:
            with self.subTest(machine):
                directory, certificate = self.export(*machine)
                path = certificate["critical_path"]
                # Paths can tie, so OpenSTA is also asked for the longest one through each pin of ours.
                through = " ".join(f"-through [get_pins {{{step['pin']}}}]" for step in path["steps"])
                with open(directory / "timing.tcl", "a") as script:
                    script.write(f"report_checks -path_delay max {through}\n")
                report = call("sta", "-no_splash", "-exit", "timing.tcl", cwd=directory).stdout
                self.assertNotRegex(report, "Error|Warning")
                longest, _, ours = map(float, re.findall(r"Path Type.*?([\d.]+) +data arrival time", report, re.S))
                self.assertEqual((longest, ours), (path["arrival_ticks"],) * 2)
                setup, hold, _ = map(float, re.findall(r"(-?[\d.]+) +slack", report))
                self.assertIn(setup, (1, 2))
                self.assertEqual(hold - 1, certificate["hold_slack_ticks"])

    def test_icarus_verilog_runs_a_program_to_the_same_state(self):
        text = hazards(7, count=40).removesuffix(PASS) + "ebreak"
        program = self.assemble(text)
        image = program.with_suffix(".hex")
        call("riscv64-unknown-elf-objcopy", "-O", "verilog", program, image)
        for core in CORES:
            with self.subTest(core):
                result = self.on(core, "--elf", program, "--trace-cycles", "--max-cycles", 1024, status=1)
                directory, _ = self.export(core)
                call("iverilog", "-o", "core", "testbench.v", "core.v", "cells.v", cwd=directory)
                output = call("vvp", "-n", "core", f"+image={image}", "+max_cycles=1024", cwd=directory).stdout
                state = dict(re.findall(r"^(\S+) (\S+)$", output, re.M))
                self.assertEqual((state["trap"], int(state["pc"], 16), int(state["cycles"])),
                                 ("2", int(result["final_state"]["pc"], 16), result["cycles"]))
                self.assertEqual([int(state[f"x{n}"], 16) for n in range(32)], result["final_state"]["registers"])
                stored = bytearray(8)
                for store in filter(None, (cycle["retire"].get("store") for cycle in result["cycle_trace"])):
                    offset = int(store["address"], 16) - 0x1000
                    stored[offset:offset + store["bytes"]] = store["value"].to_bytes(store["bytes"], "little")
                self.assertTrue(any(stored))
                self.assertEqual(int(state.get("@00001004", "0") + state.get("@00001000", "0" * 8), 16),
                                 int.from_bytes(stored, "little"))

"""Campaigns whose machines are gem5 or ChampSim. Stand-ins take their place; the last tests use real ones."""
import json
import lzma
import os
import runpy
import shutil
import signal
import unittest

import traces
from campaigns import (BUDGET, CampaignCase, Launch, rows, run, stamps, statuses, wait_until, write_campaign,
                       write_script)
from runs import result_of
from stand_in import CANNOT_SHOW, write_binary
from support import ROOT, call, guest, microflow, table

OURS = {"name": "ours"}
ECHO = '#include <stdio.h>\n#include <stdlib.h>\nint main(int n, char **words) { printf("%s %s %c\\n", words[1], ' \
       'getenv("WHO"), getchar()); return 0; }\n'
CONFIG = """import sys
import stand_in
from sizes import ROB
elf, output, mshrs = sys.argv[1:]
stand_in.simulate(["--elf", elf, "--instructions", 900, "--set", f"core.rob={ROB}", "--set", f"l1d.mshrs={mshrs}"])
"""
# As gem5 does at a work marker: the first trace is never sealed.
TWICE = """import os, pathlib, shutil, sys, time
import stand_in
elf, trace = sys.argv[1], pathlib.Path(sys.argv[2])
os.environ["MICROFLOW_TRACE"] = "first/trace"
stand_in.simulate(["--elf", elf, "--instructions", 12000])
for partition in sorted(pathlib.Path("first/trace").glob("*.mtp"))[:3]:
    partition.rename(trace / partition.name)
time.sleep(0.5)
while found := list(trace.glob("partition-*")):
    for entry in found:
        shutil.rmtree(entry, ignore_errors=True) if entry.is_dir() else entry.unlink(missing_ok=True)
os.environ["MICROFLOW_TRACE"] = str(trace)
stand_in.simulate(["--elf", elf, "--instructions", 900])
"""


class HostCase(CampaignCase):
    def reasons(self):
        return {row["machine"]: (row["status"], row["reason"]) for row in rows(self.results, "runs")}

    def replay(self, benchmark, machine):
        """Runs the stored command in a new folder, and returns the run that it leaves and what it prints."""
        folder = self.new_directory()
        line = json.loads((self.results / "runs" / benchmark / machine / "run.json").read_text())["replay"]
        return folder / "replay", call("bash", "-c", f"set -o pipefail; {line} | cat", cwd=folder).stdout

    def cycles_of(self, run):
        return sum(row["cycles"] for row in table("analyze", run, "causes"))

    def echo_benchmark(self):
        program = self.executable("echo.c", ECHO, "riscv64-linux-gnu-gcc", "-O2", "-static")
        return {"name": "echo", "elf": str(program), "args": ["{a} b"], "env": {"WHO": "{elf}"},
                "stdin": str(self.new_file("in", "c")), "expect_stdout": str(self.new_file("out", "{a} b {elf} c\n"))}


class Gem5(HostCase):
    def setUp(self):
        super().setUp()
        self.gem5 = {"name": "g", "host": "gem5", "binary": write_binary(self.directory / "gem5.opt", "gem5")}
        self.window = {"name": "b", "elf": str(guest("cases/gather.c")), "skip": 9000, "warm": "all",
                       "instructions": 4000}
        self.start = {key: self.window[key] for key in ("name", "elf", "instructions")}

    def test_a_sweep_on_the_host_gives_what_the_core_behind_it_does(self):
        sweep = {"set": {"l1d.mshrs": [1, 24], "l1d.size": "16KiB"}}
        self.launch([self.window], [{**OURS, **sweep}, {**self.gem5, **sweep}])
        found = rows(self.results, "runs")
        self.assertNotEqual(found[0]["cycles"], found[1]["cycles"])
        for own, hosted in zip(found[:2], found[2:], strict=True):
            for column in ("status", "cycles", "retired_instructions", "mispredicts", "l1d_misses", "l1d_mpki",
                           "clock_basis", "modeled_time_ticks", "l1d.mshrs", "l1d.size"):
                self.assertEqual(hosted[column], own[column], column)
            self.assertEqual((hosted["status"], hosted["loads"], hosted["l1d_miss_ratio"]), ("region", "", ""))
            self.assertAlmostEqual(float(hosted["l1i_mpki"]), int(own["l1i_misses"]) / 4, places=3)
        speedups = [row["speedup"] for row in rows(self.results, "speedup")[:4]]
        self.assertEqual(speedups[:2], speedups[2:])
        hosted = self.results / "runs/b/g+l1d.mshrs=1"
        result = result_of(hosted)
        self.assertEqual((result["frequency_mhz"], result["cannot_show"]), (3500, CANNOT_SHOW))
        self.assertIn("does not show the return stack", " ".join((hosted / "diagnosis.txt").read_text().split()))
        self.assertEqual(self.cycles_of(self.replay("b", hosted.name)[0]), result["cycles"])

    def test_the_program_gets_its_inputs_and_its_output_is_its_own(self):
        self.launch([self.echo_benchmark()], [OURS, self.gem5])
        self.assertEqual(set(statuses(self.results).values()), {"passed"})
        self.assertIn("gem5 Simulator System", (self.results / "runs/echo/g/stderr.txt").read_text())
        self.assertIn("{a} b {elf} c\n", self.replay("echo", "g")[1])

    def test_a_run_is_known_by_the_contents_of_the_binary_the_config_and_its_imports(self):
        (self.directory / "my.py").write_text(CONFIG)
        (self.directory / "sizes.py").write_text("ROB = 8\n")
        (self.directory / "plot.py").write_text("")
        machine = {**self.gem5, "config": ["my.py", "{elf}", "{stdout}", "{mshrs}"], "set": {"mshrs": 2}}
        benchmark = {"name": "b", "elf": self.window["elf"]}

        def is_simulated_again(**changes):
            before = stamps(self.results)
            self.launch([benchmark], [{**machine, **changes}])
            return stamps(self.results) != before

        self.assertTrue(is_simulated_again())
        self.assertEqual(result_of(self.results / "runs/b/g")["settings"]["l1d.mshrs"], 2)
        (self.directory / "plot.py").write_text("# unrelated\n")
        self.assertFalse(is_simulated_again(binary=str(shutil.copy(self.gem5["binary"], self.directory / "moved"))))
        for name in "sizes.py", "my.py", "gem5.opt":
            with open(self.directory / name, "a") as file:
                file.write("# changed\n")
            self.assertTrue(is_simulated_again(), name)

    def test_a_host_that_passes_after_a_part_of_the_program_gets_a_warning(self):
        (self.directory / "part.py").write_text("import sys, stand_in\nstand_in.simulate(['--elf', sys.argv[1], "
                                                "'--instructions', sys.argv[2]], stopped=None)\n")
        machine = {**self.gem5, "config": ["part.py", "{elf}", "{n}"], "set": {"n": [1000, 990, 500]}}
        warnings = self.launch([{"name": "b", "elf": self.window["elf"]}], [machine]).stderr
        self.assertIn("b on g+n=500 retired 500 instructions, and on the baseline 1000", warnings)
        self.assertNotIn("retired 990", warnings)

    def test_the_budget_of_cycles_stops_the_host_until_it_is_raised(self):
        self.launch([self.window], [self.gem5], budget={**BUDGET, "max_cycles": 500}, status=1)
        self.assertEqual(self.reasons()["g"], ("cycle-limit", "it stopped at the limit of 500 cycles"))
        self.launch([self.window], [self.gem5])
        self.assertEqual(self.reasons()["g"][0], "region")

    def test_each_way_to_fail_has_its_reason(self):
        scripts = {"silent": "true",
                   "crash": "echo 'a.cc:9: panic: no memory there' >&2; echo trace >&2; kill -ABRT $$",
                   "refuses": "echo warning >&2; echo 'unknown key x' >&2; exit 2",
                   "warns": "echo 'run.py: too far' >&2; echo 'a.cc:3: warn: Microflow: no trace' >&2; exit 2"}
        for name, text in scripts.items():
            write_script(self.directory / name, f"#!/bin/sh\n{text}\n")
        (self.directory / "long.py").write_text(CONFIG.replace("from sizes import ROB", "ROB = 64"))
        machines = [{**self.gem5, "name": name, "binary": name} for name in scripts]
        machines.append({**self.gem5, "name": "deaf", "config": ["long.py", "{elf}", "{instructions}", "4"]})
        self.launch([self.start], machines, status=1)
        found = self.reasons()
        self.assertRegex(found["silent"][1], "listeners are not built in, or not attached; see docs/gem5.md")
        self.assertEqual(found["crash"],
                         ("crashed", "gem5 ended on signal 6 (Aborted): a.cc:9: panic: no memory there"))
        self.assertEqual(found["refuses"],
                         ("failed", "gem5 exited with status 2 and left no complete trace: unknown key x"))
        self.assertRegex(found["warns"][1], ": run.py: too far$")
        self.assertEqual(found["deaf"], ("failed", "it measured 900 instructions, and not the 4000 asked for"))
        self.launch([{"name": "b", "elf": shutil.which("true")}], [self.gem5], status=1)
        self.assertRegex(self.reasons()["g"][1], "fatal: .* is built for")

    def test_a_trace_may_begin_again_while_its_partitions_are_being_compiled(self):
        (self.directory / "twice.py").write_text(TWICE)
        campaign = write_campaign(self.directory, [{"name": "b", "elf": self.window["elf"]}],
                                  [{**self.gem5, "config": ["twice.py", "{elf}", "{trace}"]}])
        for jobs in 1, 2:
            results = self.directory / f"results-{jobs}"
            run(campaign, results, "--jobs", jobs)
            self.assertEqual(result_of(results / "runs/b/g")["retired_instructions"], 900)
            microflow("check", results / "runs/b/g")

    def test_the_settings_are_those_of_run_py(self):
        keys = runpy.run_path(ROOT / "tracer/hosts/gem5/run.py")["KEYS"]
        offered = {key: keys[key].default for key in keys.keys() - {"trace", "instructions", "fast_forward"}}
        run(write_campaign(self.directory, [self.window], [{**self.gem5, "set": offered}]), self.results, "--dry-run")
        for key, value in self.sim("--program", 1)[1]["machine"].items():
            if key not in keys:
                self.assert_preflight_refuses(f'no setting "{key}"', [self.window],
                                              [{**self.gem5, "set": {key: value}}])

    def test_what_the_host_would_ignore_is_refused_by_name(self):
        for key, value in [("regions", "auto"), ("machine", "small"), ("max_instructions", 9), ("queue", "lossy"),
                           ("core", "ooo"), ("warmup", 5), ("start_pc", "main"), ("warm", "auto"),
                           ("allow_incomplete", True), ("trace", False)]:
            self.assert_preflight_refuses(f'gem5 cannot honour .*"{key}"', [{**self.window, key: value}], [self.gem5])
        config = {"config": [str(self.new_file("my.py", "")), "{elf}", "{instructions}"]}
        for words, benchmark, machine in [
                ('only a benchmark that has "elf"', {"name": "b", "workload": "sort"}, {}),
                ("is not an ELF executable", {"name": "b", "elf": "gem5.opt"}, {}),
                ("did you mean 'l1d.mshrs'", self.window, {"set": {"l1d.mshr": 2}}),
                ('no setting "ideal.l1d"', self.window, {"set": {"ideal.l1d": True}}),
                ('give the benchmark "skip"', self.start, {"set": {"fast_forward": 5}}),
                ("core.rob", self.window, {"set": {"core.rob": "many"}}),
                ("built without Microflow's listeners", self.window, {"binary": shutil.which("true")}),
                ("not an executable file", self.window, {"binary": config["config"][0]}),
                ('cannot go with "command"', self.window, {"command": ["true"]}),
                ("absent.py is not a readable file", self.window, {"config": ["absent.py"]}),
                (r"config has no \{skip\}", {**self.start, "skip": 5}, config),
                (r"config has no \{args\}", {**self.start, "args": ["x"]}, config),
                (r"config has no \{w\}", self.window, {**config, "set": {"w": 2}}),
                (r"config has no \{env.A\}", {**self.window, "env": {"A": "b"}}, config),
                ("cannot be named 'elf'", self.window, {**config, "set": {"elf": "x"}}),
                (r"config has no \{stdout\}", {**self.window, "expect_stdout": "gem5.opt"}, config)]:
            with self.subTest(words):
                self.assert_preflight_refuses(words, [benchmark], [{**self.gem5, **machine}])
        self.assert_preflight_refuses('"binary" needs "host"', [self.window], [{"name": "m", "binary": "gem5.opt"}])
        self.assert_preflight_refuses('"host" needs "binary"', [self.window], [{"name": "m", "host": "gem5"}])


class ChampSim(HostCase):
    def setUp(self):
        super().setUp()
        self.champsim = {"name": "c", "host": "champsim",
                         "binary": write_binary(self.directory / "champsim", "champsim")}

    def benchmark(self, name="loop.xz", compress=lzma.compress, **keys):
        (self.directory / name).write_bytes(compress(traces.loop(1000)))
        return {"name": name, "champsim": name, "warmup": 500, "instructions": 3000, **keys}

    def test_a_window_that_is_overshot_still_has_a_speedup(self):
        self.launch([self.benchmark()], [{**OURS, "machine": "champsim"}, self.champsim])
        own, hosted = rows(self.results, "runs")
        self.assertEqual((hosted["status"], own["retired_instructions"], hosted["retired_instructions"]),
                         ("region", "3000", "3002"))
        self.assertAlmostEqual(float(rows(self.results, "speedup")[1]["speedup"]),
                               float(hosted["ipc"]) / float(own["ipc"]), 4)
        self.assertEqual(self.cycles_of(self.replay("loop.xz", "c")[0]), int(hosted["cycles"]))

    def test_a_trace_that_would_be_repeated_is_refused(self):
        words = "has 5000 instructions, and warmup and instructions need 5001"
        self.assert_preflight_refuses(words, [self.benchmark("raw", bytes, instructions=4501)], [self.champsim])
        self.launch([self.benchmark(instructions=4501)], [self.champsim], status=1)
        self.assertIn(words, self.reasons()["c"][1])

    def test_the_layout_of_the_records_is_passed_on(self):
        wide = self.benchmark("wide", lambda _: traces.loop(700, cloudsuite=True))
        self.assert_preflight_refuses("has 3500 instructions", [{**wide, "warmup": 501}], [self.champsim])
        self.assert_preflight_refuses("not a ChampSim trace", [{**wide, "champsim": "champsim"}], [self.champsim])
        self.launch([{**wide, "warmup": 0}, self.benchmark()], [self.champsim])
        self.assertEqual([(self.results / "runs" / name / "c/stdout.txt").read_text().split()[0]
                          for name in ("wide", "loop.xz")], ["--cloudsuite", "--warmup-instructions"])

    def test_what_champsim_would_misread_or_ignore_is_refused(self):
        for words, benchmark in [("must end in .xz", self.benchmark("loop.trace")),
                                 ("not compressed with gzip", self.benchmark("raw.gz", bytes)),
                                 ("zstd, which ChampSim does not read",
                                  self.benchmark("a.zst", traces.COMPRESSIONS["zst"])),
                                 ('cannot honour "skip"', self.benchmark(skip=10)),
                                 ('cannot honour "set"', self.benchmark(set={"core.rob": 8})),
                                 ('needs "instructions"', {"name": "b", "champsim": "loop.xz"})]:
            with self.subTest(words):
                self.assert_preflight_refuses(words, [benchmark], [self.champsim])

    def test_a_killed_launch_resumes_with_what_is_left(self):
        gate = self.directory / "gate"
        campaign = write_campaign(self.directory,
                                  [self.benchmark(), self.benchmark("held.xz", env={"GATE": str(gate)})],
                                  [self.champsim])
        with Launch(campaign, self.results, "--jobs", 2) as launch:
            wait_until((self.results / "runs/loop.xz/c/diagnosis.txt").exists, "one run is finished")
            launch.process.send_signal(signal.SIGKILL)
            launch.finish()
        before = stamps(self.results)
        gate.touch()
        run(campaign, self.results)
        self.assertEqual(set(statuses(self.results).values()), {"region"})
        self.assertEqual(before, {"loop.xz/c": stamps(self.results)["loop.xz/c"]})


def real_host(name):
    if not os.environ.get(name.upper()):
        raise unittest.SkipTest(f"{name.upper()} does not name a binary with Microflow's listeners")
    return {"name": name, "host": name, "binary": os.path.abspath(os.environ[name.upper()])}


class Real(HostCase):
    def test_gem5_runs_a_program_and_a_window(self):
        machine = real_host("gem5")
        window = {"name": "b", "elf": str(guest("cases/divide.c")), "instructions": 20000}
        self.launch([self.echo_benchmark(), window], [OURS, {**machine, "set": {"latency.div": [10, 40]}}])
        self.assertEqual(list(statuses(self.results).values()), ["passed"] * 3 + ["region"] * 3)
        fast, slow = (self.results / f"runs/b/gem5+latency.div={cycles}" for cycles in (10, 40))
        self.assertEqual([table("diff", fast, slow)[0][key] for key in ("cause", "function")], ["execute", "divide"])
        self.assertNotIn("", [row["speedup"] for row in rows(self.results, "speedup")])
        self.assertEqual(self.cycles_of(self.replay("b", fast.name)[0]), result_of(fast)["cycles"])

    def test_gem5_skips_to_the_window_that_our_core_does(self):
        window = {"name": "b", "elf": str(guest("cases/gather.c")), "skip": "50K", "warm": "all", "instructions": "10K"}
        done = self.launch([window], [{**OURS, "trace": True}, real_host("gem5")])
        self.assertNotIn("recordings", done.stderr)
        self.assertEqual({row["mechanism"] for row in rows(self.results, "findings") if row["rank"] == "1"},
                         {"mshr-limit"})
        notes = microflow("diff", self.results / "runs/b/ours", self.results / "runs/b/gem5").stderr
        self.assertNotIn("windows", notes)
        self.assertIn("count as one cause: dram, dram-queue", notes)

    def test_champsim_runs_a_window(self):
        machine = real_host("champsim")
        (self.directory / "loop.xz").write_bytes(lzma.compress(traces.loop(5000)))
        self.launch([{"name": "b", "champsim": "loop.xz", "warmup": 2000, "instructions": 20000}],
                    [{**OURS, "machine": "champsim", "trace": True}, machine])
        hosted = rows(self.results, "runs")[1]
        self.assertIn(f"instructions: {hosted['retired_instructions']} cycles: {hosted['cycles']}",
                      (self.results / "runs/b/champsim/stdout.txt").read_text())
        self.assertNotEqual(rows(self.results, "speedup")[1]["speedup"], "")
        self.assertNotIn("windows",
                         microflow("diff", *(self.results / "runs/b" / name for name in ("ours", "champsim"))).stderr)

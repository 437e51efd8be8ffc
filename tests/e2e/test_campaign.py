"""A campaign from its file to its summary."""
import contextlib
import json
import os
import pty
import re
import shlex
import shutil
import statistics
import subprocess
import tarfile
import zipfile

from campaigns import (KERNELS, OTHER_SIMULATOR, TRACED, TWO_MACHINES, CampaignCase, command, rows, run, stamps,
                       statuses, summaries, write_campaign, write_script)
from runs import result_of
from support import guest, microflow, settings, table

IN_ORDER = [{"name": "single", "core": "single", "period": "auto"},
            {"name": "advanced", "core": "advanced", "period": "auto"}]


class Summaries(CampaignCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.campaign = write_campaign(cls.scratch, defaults=TRACED)
        cls.alone = cls.scratch / "alone"
        cls.screen = run(cls.campaign, cls.alone).stdout

    def test_the_summary_is_the_same_for_any_number_of_ranks(self):
        for ranks in (1, 2, 4):
            run(self.campaign, self.directory / str(ranks), ranks=ranks)
            self.assertEqual(summaries(self.directory / str(ranks)), summaries(self.alone))

    def test_a_run_equals_the_same_simulation_alone(self):
        single, result = self.sim("--workload", "crc32", "--iterations", 6, "--machine", "small", "--trace")
        mine = {name: [row for row in rows(self.alone, name) if (row["benchmark"], row["machine"]) == ("crc32", "little")]
                for name in ("runs", "tma", "symptoms", "causes", "diagnosis")}
        self.assertEqual((mine["runs"][0]["run_id"], int(mine["runs"][0]["cycles"])), (result["run_id"], result["cycles"]))
        self.assertEqual({row["node"]: int(row["slots"]) for row in mine["tma"]},
                         {row["node"]: row["slots"] for row in table("analyze", single, "tma")})
        self.assertEqual([(row["pc"], int(row["total"])) for row in mine["symptoms"]],
                         [(row["pc"], row["total"]) for row in table("analyze", single, "symptoms", "--top", 10)])
        self.assertEqual(sum(int(row["cycles"]) for row in mine["causes"]), result["cycles"])
        self.assertEqual(mine["diagnosis"][0]["cause"], table("analyze", single, "diagnosis")[0]["cause"])
        self.assertEqual((self.alone / "runs/crc32/little/diagnosis.txt").read_text(), microflow("diagnose", single).stdout)

    def test_the_screen_ends_with_both_tables(self):
        self.assertRegex(self.screen, r"(?s)Top-down analysis.*calls +little +passed.*Worst symptoms.*calls +little +1 ")

    def test_reduce_rebuilds_the_summary(self):
        shutil.copytree(self.alone, self.results, ignore=shutil.ignore_patterns("summary", "mfir"))
        microflow("reduce", self.results)
        self.assertEqual(summaries(self.results), summaries(self.alone))

    def test_the_results_own_file_repeats_the_campaign(self):
        run(self.alone / "campaign.json", self.results)
        self.assertEqual(summaries(self.results), summaries(self.alone))

    def test_a_pack_works_elsewhere_with_or_without_mfir(self):
        microflow("pack", self.alone, "-o", self.directory / "all.tar.gz")
        microflow("pack", self.alone, "-o", self.directory / "light.zip", "--no-mfir")
        with tarfile.open(self.directory / "all.tar.gz") as whole, zipfile.ZipFile(self.directory / "light.zip") as light:
            whole.extractall(self.directory / "all")
            light.extractall(self.directory / "light")
            self.assertFalse([name for name in light.namelist() if "mfir" in name])
        microflow("check", self.directory / "all/study/runs/sort/big")
        for copy in (self.directory / "all/study", self.directory / "light/study"):
            shutil.rmtree(copy / "summary")
            microflow("reduce", copy)
            self.assertEqual(summaries(copy), summaries(self.alone))

    def test_means_leave_out_a_benchmark_that_one_machine_failed(self):
        cycles = {(row["benchmark"], row["machine"]): int(row["cycles"]) for row in rows(self.alone, "runs")}
        longest = max(cycles, key=cycles.get)
        machines = [{**machine, "max_cycles": cycles[longest] - 1} for machine in TWO_MACHINES]
        self.launch(KERNELS, machines, status=1)
        speedups = [cycles[b["name"], "big"] / cycles[b["name"], "little"] for b in KERNELS if b["name"] != longest[0]]
        means = {row["benchmark"]: row for row in rows(self.results, "speedup") if row["machine"] == "little"}
        self.assertAlmostEqual(float(means["geomean"]["speedup"]), statistics.geometric_mean(speedups))
        self.assertAlmostEqual(float(means["harmonic-mean"]["speedup"]), statistics.harmonic_mean(speedups))
        self.assertEqual((means["geomean"]["benchmarks"], means[longest[0]]["speedup"]), ("2 of 3", ""))
        self.assertNotIn(longest, [(row["benchmark"], row["machine"]) for row in rows(self.results, "tma")])
        self.assertIn("geomean (2 of 3)", (self.results / "summary/speedup.tex").read_text())

        shown = microflow("status", self.results, status=1).stdout
        self.assertIn(f"{longest[0]} on {longest[1]}: cycle-limit", shown)
        replay = shlex.split(shown.split("replay: ")[1].splitlines()[0])
        replayed = json.loads(microflow(*replay[1:], status=1, cwd=self.directory).stdout)
        self.assertEqual(replayed["run_id"], result_of(self.results.joinpath("runs", *longest))["run_id"])

    def test_machines_that_never_differ_are_pointed_out(self):
        done = self.launch(KERNELS[:1], [{"name": "m", "set": {"latency.fp_div": [20, 30]}}])
        self.assertIn("m+latency.fp_div=20 and m+latency.fp_div=30 give identical results", done.stderr)


class Resuming(CampaignCase):
    def test_adding_reordering_and_renaming_repeat_nothing(self):
        self.launch()
        before = stamps(self.results)
        swapped = [{"name": "little", "machine": "golden-cove"}, {"name": "renamed", "machine": "small"},
                   {"name": "new", "set": {"core.width": 2}}]
        self.assertIn("6 done already, 3 to do", self.launch(KERNELS[::-1], swapped).stderr)
        after = stamps(self.results)
        self.assertEqual((after["sort/little"], after["sort/renamed"]), (before["sort/big"], before["sort/little"]))

    def test_a_changed_program_runs_again_and_its_old_result_is_kept(self):
        program, machines = self.directory / "prögram one", [{"name": "m"}]
        benchmarks = [{"name": "b", "elf": program.name}]
        identities = []
        for build in ([], ["-O0"], []):
            shutil.copy(guest("campaign/unruly.c", *build), program)
            self.launch(benchmarks, machines)
            identities.append((result_of(self.results / "runs/b/m")["run_id"], stamps(self.results)["b/m"]))
        self.assertNotEqual(identities[0][0], identities[1][0])
        self.assertEqual(identities[0], identities[2])
        self.assertEqual(os.listdir(self.results / "superseded"), [identities[1][0]])

    def test_only_the_missing_stage_is_redone(self):
        self.launch(KERNELS[:2], TWO_MACHINES[:1])
        self.launch(KERNELS[:2], TWO_MACHINES[:1], defaults=TRACED)
        before, expected = stamps(self.results), summaries(self.results)
        for name in ("sort", "crc32"):
            (self.results / "runs" / name / "big/diagnosis.txt").unlink()
        next(self.results.glob("runs/crc32/big/mfir/*.h5")).write_text("damaged")
        self.launch(KERNELS[:2], TWO_MACHINES[:1], defaults=TRACED)
        after = stamps(self.results)
        self.assertEqual(after["sort/big"], before["sort/big"])
        self.assertNotEqual(after["crc32/big"], before["crc32/big"])
        self.assertEqual(summaries(self.results), expected)

    def test_files_of_the_users_are_never_replaced(self):
        (self.results / "runs/sort/big").mkdir(parents=True)
        (self.results / "runs/sort/big/stdout.txt").write_text("mine")
        campaign = write_campaign(self.directory, KERNELS[:1])
        run(campaign, self.results)
        self.assertEqual((self.results / "superseded/unknown/stdout.txt").read_text(), "mine")
        own = shutil.copy(campaign, self.directory / "campaign.json")
        self.assertIn("choose another directory", run(own, self.directory, status=2).stderr)
        self.assertEqual(own.read_text(), campaign.read_text())


class Clocks(CampaignCase):
    def test_times_are_compared_only_within_one_clock_basis(self):
        machines = [*IN_ORDER, {"name": "slow", "core": "advanced", "period": 100000}, {"name": "ooo"}]
        self.launch(KERNELS[:1], machines)
        results = {machine["name"]: result_of(self.results / "runs/sort" / machine["name"]) for machine in machines}
        speedups = {row["machine"]: row for row in rows(self.results, "speedup") if row["benchmark"] == "sort"}
        self.assertEqual([speedups[name]["basis"] for name in ("advanced", "slow", "ooo")], ["time", "cycles", "cycles"])
        times = {name: result["cycles"] * result["period_ticks"] for name, result in results.items()}
        self.assertAlmostEqual(float(speedups["advanced"]["speedup"]), times["single"] / times["advanced"])
        kept = json.loads((self.results / "runs/sort/advanced/clock.json").read_text())
        self.assertEqual(kept, json.loads(microflow("clock", "--core", "advanced", "--period", kept["period_ticks"]).stdout))

    def test_machines_with_different_frequencies_are_compared_in_time(self):
        self.launch(KERNELS[:1], [{"name": "m", "set": {"core.frequency_mhz": [1000, 3000]}}])
        slow, fast = (int(row["cycles"]) for row in rows(self.results, "runs"))
        row = rows(self.results, "speedup")[1]
        self.assertEqual(row["basis"], "time")
        self.assertAlmostEqual(float(row["speedup"]), 3 * slow / fast)

    def test_a_period_must_be_stated_and_safe(self):
        self.assert_preflight_refuses('must state its "period"', KERNELS, [{"name": "m", "core": "single"}])
        for fidelity in ("behavioral", "reference"):
            self.assert_preflight_refuses("below .* safe period", KERNELS,
                                          [{"name": "m", "core": "single", "period": 4, "fidelity": fidelity}])

    def test_repetitions_are_timed_and_must_agree(self):
        keys = {"host_warmups": 1, "repetitions": 2}
        self.launch(KERNELS[:1], IN_ORDER[:1], **keys)
        written = stamps(self.results)
        order = ["sort/single", *(f"sort/single/repeats/{name}" for name in ("warmup-1", "1", "2"))]
        self.assertCountEqual(written, order)
        self.assertEqual(sorted(order, key=written.get), order)  # a coarse clock may give two the same time
        self.assertEqual([row["repetition"] for row in rows(self.results, "host")], ["0", "1", "2"])
        repeat = self.results / "runs/sort/single/repeats/2"
        (repeat / "result.json").write_text(json.dumps({**result_of(repeat), "cycles": 1, "host": {}}))
        self.launch(KERNELS[:1], IN_ORDER[:1], status=1, **keys)
        self.assertEqual(statuses(self.results), {("sort", "single"): "mismatch"})


class Confirming(CampaignCase):
    def test_each_suggestion_is_simulated_beside_its_prediction(self):
        benchmarks = [{"name": "b", "elf": str(guest("cases/divide.c")), "start_pc": "roi_begin", "instructions": "20K"}]
        self.launch(benchmarks, [{"name": "m"}], defaults={"trace": True}, confirm=2)
        suggested = table("analyze", self.results / "runs/b/m", "suggestions")[:2]
        confirmed = rows(self.results, "whatif")
        self.assertTrue(suggested)
        self.assertEqual([(row["change"], int(row["predicted_cycles"])) for row in confirmed],
                         [(row["change"], row["predicted_cycles"]) for row in suggested])
        changes = settings(*suggested[0]["change"].split())
        _, result = self.sim("--elf", benchmarks[0]["elf"], "--start-pc", "roi_begin", "--instructions", "20K", *changes)
        self.assertEqual(int(confirmed[0]["simulated_cycles"]), result["cycles"])
        self.assertEqual(result_of(self.results / "runs/b/m/confirm/1")["run_id"], result["run_id"])

    def test_the_best_fixes_are_measured_once_and_the_summary_ignores_later_measurements(self):
        program, window = str(guest("cases/gather.c")), ["--start-pc", "roi_begin", "--instructions", "10K"]
        lists = [{"name": "b", "elf": program, "start_pc": "roi_begin", "instructions": "10K"}], [{"name": "m"}]
        self.launch(*lists, defaults={"trace": True}, confirm=2)
        directory, fixes = self.results / "runs/b/m", rows(self.results, "fixes")
        _, changed = self.sim("--elf", program, *window, *settings(*fixes[0]["change"].split()))
        self.assertAlmostEqual(float(fixes[0]["gain"]), 1 - changed["cycles"] / result_of(directory)["cycles"])
        self.assertEqual([(row["change"], row["basis"]) for row in fixes],
                         [(row["change"], "simulation") for row in table("analyze", directory, "fixes")])
        simulated = [result_of(path)["run_id"] for path in (*directory.glob("confirm/*"), *directory.glob("fixes/*"))]
        self.assertEqual(len(simulated), len(set(simulated)))
        self.assertIn(changed["run_id"], simulated)

        before, times, diagnosis = summaries(self.results), stamps(self.results), directory / "diagnosis.txt"
        text = diagnosis.read_text()
        microflow("diagnose", directory, "--confirm", "--candidates", 3)
        self.assertGreater(len(list(directory.glob("measured/*"))), 2)
        diagnosis.unlink()
        self.launch(*lists, defaults={"trace": True}, confirm=2)
        self.assertEqual((summaries(self.results), stamps(self.results), diagnosis.read_text()), (before, times, text))

        first = next(path for path in directory.glob("*/*/result.json") if changed["run_id"] in path.read_text())
        first.write_text(first.read_text().replace('"cycles": ', '"cycles": 1', 1))
        self.assertIn(f"{first.parent.parent.name}/{first.parent.name}", microflow("status", self.results, status=1).stdout)
        self.launch(*lists, defaults={"trace": True}, confirm=2)
        self.assertEqual(summaries(self.results), before)

    def test_a_fix_of_a_run_with_regions_gains_what_a_machine_with_it_gains(self):
        benchmarks = [{"name": "b", "elf": str(guest("campaign/phases.c")), "args": ["100"], "regions": "auto",
                       "max_regions": 2, "instructions": "4K", "warmup": "1K"}]
        base = {"name": "m", "machine": "small", "set": {"fetch.redirect": 60}, "trace": True}
        self.launch(benchmarks, [base], confirm=1)
        directory, fix = self.results / "runs/b/m", rows(self.results, "fixes")[0]
        self.assertEqual((fix["basis"], rows(self.results, "whatif")), ("simulation", []))
        shutil.rmtree(directory / "measured")
        microflow("diagnose", directory, "--confirm", "--candidates", 1)
        again = {row["change"]: row["simulated_cycles"] for row in table("analyze", directory, "fixes")}
        self.assertEqual(again[fix["change"]], int(fix["simulated_cycles"]))
        change = dict(word.split("=") for word in fix["change"].split())
        self.launch(benchmarks, [base, {"name": "fixed", "machine": "small", "set": {**base["set"], **change}}],
                    confirm=1)
        self.assertAlmostEqual(result_of(self.results / "runs/b/fixed")["cycles"], int(fix["simulated_cycles"]), delta=1)

    def test_the_mechanisms_are_counted_over_the_runs(self):
        benchmarks = [{"name": name, "elf": str(guest(f"cases/{name}.c")), "start_pc": "roi_begin", "instructions": "10K"}
                      for name in ("coin", "divide")]
        done = self.launch(benchmarks, defaults={"trace": True})
        findings, mechanisms = rows(self.results, "findings"), rows(self.results, "mechanisms")
        self.assertEqual([(row["mechanism"], row["function"]) for row in findings
                          if (row["benchmark"], row["machine"]) == ("coin", "big")],
                         [(row["mechanism"], row["function"])
                          for row in table("analyze", self.results / "runs/coin/big", "findings")[:5]])
        self.assertCountEqual([row["mechanism"] for row in mechanisms], {row["mechanism"] for row in findings})
        for row in mechanisms:
            own = [finding for finding in findings if finding["mechanism"] == row["mechanism"]]
            self.assertEqual(int(row["first_in"]), sum(finding["rank"] == "1" for finding in own))
            self.assertEqual(int(row["runs"]), len({(finding["benchmark"], finding["machine"]) for finding in own}))
            self.assertEqual(float(row["largest_gain"]), max(float(finding["gain"]) for finding in own))
        for text in (done.stdout, (self.results / "summary/summary.md").read_text()):
            self.assertIn("unpredictable-branch", text.split("Mechanisms")[1])


class ExternalMachines(CampaignCase):
    def test_another_simulator_is_compiled_and_reduced_like_ours(self):
        write_script(self.directory / "other", OTHER_SIMULATOR)
        words = ["./other", "{trace}", "--workload", "{workload}", "--iterations={iterations}", "--set", "core.width={w}"]
        machines = [{"name": "ours", "set": {"core.width": 2}}, {"name": "other", "command": words, "set": {"w": [2, 4]}}]
        self.launch(KERNELS[1:2], machines, defaults={"trace": True})
        for name, columns in (("runs", ["cycles", "retired_instructions"]), ("tma", ["node", "slots"])):
            ours, theirs, wider = ([[row[column] for column in columns] for row in rows(self.results, name)
                                    if row["machine"] == machine] for machine in ("ours", "other+w=2", "other+w=4"))
            self.assertEqual(ours, theirs)
            self.assertNotEqual(ours, wider)
        write_script(self.directory / "other", OTHER_SIMULATOR + "# changed\n")
        self.assertIn("1 done already, 2 to do", self.launch(KERNELS[1:2], machines, defaults={"trace": True}).stderr)

    def test_it_is_budgeted_and_judged(self):
        write_script(self.directory / "other", OTHER_SIMULATOR)
        scripts = {"timeout": "sleep 100", "output-limit": "yes", "failed": "true", "crashed": "kill -SEGV $$",
                   "cycle-limit": f"'{self.directory}/other' \"$0\" --workload calls --iterations 4"}
        self.launch([{"name": name, "env": {"SCRIPT": script}, **({"timeout_seconds": 1} if name == "timeout" else {})}
                     for name, script in scripts.items()],
                    [{"name": "m", "command": ["sh", "-c", 'eval "$SCRIPT"', "{trace}"], "max_output_mib": 1,
                      "max_cycles": 10}], status=1)
        self.assertEqual(statuses(self.results), {(name, "m"): name for name in scripts})

    def test_an_option_that_the_command_would_ignore_is_refused(self):
        self.assert_preflight_refuses(r"has no \{args\}", [{"name": "b", "args": ["1"]}],
                                      [{"name": "m", "command": ["true", "{trace}"]}])
        self.assert_preflight_refuses(r"has no \{trace\}", [{"name": "b"}], [{"name": "m", "command": ["true"]}])
        self.assert_preflight_refuses("absent is not an executable", [{"name": "b"}], [{"name": "m", "command": ["./absent"]}])


class Progress(CampaignCase):
    def on_a_terminal(self, results, **variables):
        ours, theirs = pty.openpty()
        inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        words = command(write_campaign(self.directory, KERNELS[:1]), self.directory / results, "--jobs", 1)
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=theirs,
                              env={**inherited, "TERM": "xterm", **variables}) as process:
            os.close(theirs)
            shown = b""
            # A terminal ends with an error, once nothing can write to it.
            with open(ours, "rb", buffering=0) as screen, contextlib.suppress(OSError):
                while piece := screen.read(4096):
                    shown += piece
        self.assertEqual(process.returncode, 0, shown)
        return shown.decode()

    def test_a_terminal_gets_one_redrawn_line_and_a_log_plain_ones(self):
        coloured, plain = self.on_a_terminal("a"), self.on_a_terminal("b", NO_COLOR="1")
        self.assertIn("\033[32mpassed", coloured)
        self.assertRegex(plain, r"\r\033\[K1 of 2 runs.* runs/min, about \d+:\d\d:\d\d left")
        self.assertNotIn("\033[32m", plain)
        log = self.launch(KERNELS[:1]).stderr
        self.assertRegex(log, r"\[2/2\] sort on \w+: passed\n")
        self.assertNotIn("\033", log)

    def test_the_longest_run_starts_first(self):
        lengths = {"short": 1000, "long": 30000, "middle": 10000}
        benchmarks = [{"name": name, "elf": str(guest("campaign/unruly.c")), "args": ["spin"], "instructions": length}
                      for name, length in lengths.items()]
        log = run(write_campaign(self.directory, benchmarks, [{"name": "m"}]), self.results, "-j1").stderr
        self.assertEqual(re.findall(r"\] (\w+) on m:", log), ["long", "middle", "short"])
